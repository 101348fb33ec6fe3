"""The transformer of Xue et al. 2024, computed in closed form, and what the default adds to it."""
