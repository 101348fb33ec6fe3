"""Scans: from a raw head to a checked image in template space and its embedding."""
