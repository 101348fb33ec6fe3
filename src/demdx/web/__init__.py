"""The live case page."""
