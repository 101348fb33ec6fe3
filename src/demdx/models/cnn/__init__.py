"""The 3-D convolutional network of Qiu et al."""
