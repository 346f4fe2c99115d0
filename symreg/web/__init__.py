"""The local page: a thin front over the public functions."""
