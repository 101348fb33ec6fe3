# The CNN fits that fusion learns from.
