"""In and out: exports, merging people's work between workspaces, and snapshots."""
