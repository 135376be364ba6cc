"""SQLite, the only record: its schema, and reading and writing books, pages and results."""
