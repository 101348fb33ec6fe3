# Steps run with the Python that demdx is installed in, so a shell is all that they need besides.
channels: [conda-forge]
dependencies: [bash]
