"""Analysing one page: marks, ink and samples."""
