"""Counting marks by book and collection, and putting pages in the order in which to check them."""
