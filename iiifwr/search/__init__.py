"""Search by hand, named hands, and text search."""
