"""From the cohorts and their scans to the people, inputs and folds of an analysis."""
