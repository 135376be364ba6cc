"""Benchmarks of search by hand, and the calibration of its strengths."""
