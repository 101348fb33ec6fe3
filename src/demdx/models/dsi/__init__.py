"""The Disease State Index of Tolonen et al."""
