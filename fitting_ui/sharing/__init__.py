"""Links and files that carry an analysis to another browser."""
