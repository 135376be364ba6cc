"""Reading labelled sets for training and evaluation."""
