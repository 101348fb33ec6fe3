"""Model folders, and their answers for new people."""
