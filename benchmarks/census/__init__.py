"""Benchmarks of the census and of review."""
