"""The tables on which accuracy is measured."""
