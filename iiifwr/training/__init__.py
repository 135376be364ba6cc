"""Training the networks. It needs the `train` extra."""
