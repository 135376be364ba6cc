"""The speed targets, measured through each interface."""
