"""Invented people, written as each cohort exports them.

A writer takes the people and a folder, writes the download there, and returns the visits that must
come back. The writers follow the cohorts' dictionaries. They must never import or read the
mappings or `uds.csv`, or a wrong code would be wrong on both sides and pass.
"""
