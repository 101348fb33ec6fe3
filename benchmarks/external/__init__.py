"""Benchmarks that need real scans or an outside program. `make benchmark` leaves them out."""
