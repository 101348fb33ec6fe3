# The CNN fits that fusion learns from.


def fit_parts(wildcards):
    return []
