"""The public functions, and the objects that users hold."""
