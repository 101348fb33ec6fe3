"""Cohort exports, harmonized to the Uniform Data Set, and the choice of people."""
