"""Working out which scans a folder holds, and whose they are. `docs/finding.md` explains it."""
