"""What a method shows of itself: a `section` of the report, and a `panel` of the case page."""
