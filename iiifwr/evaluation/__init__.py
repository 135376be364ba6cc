"""Measuring detectors and hand systems on labelled pages."""
