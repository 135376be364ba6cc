"""Measurements. `python -m benchmarks` times the product; the other modules measure its accuracy."""
