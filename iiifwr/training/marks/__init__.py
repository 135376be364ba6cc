"""Training the default detector: composed pages, the networks, export and calibration."""
