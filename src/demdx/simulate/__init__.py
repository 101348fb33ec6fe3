"""Invented cohorts and scans whose truth is known."""
