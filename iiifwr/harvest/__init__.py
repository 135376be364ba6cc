"""From a source to books, pages, pixels and lines."""
