"""The Bayesian network of Bate St Cliere and Fenton."""
