"""A problem to its steps and results, as plain data."""
