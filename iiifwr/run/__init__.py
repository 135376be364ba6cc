"""A run: harvesting sources, handing pages out for analysis, and committing the results."""
