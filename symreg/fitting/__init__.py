"""Estimates from a table, in exact arithmetic, with their statistics."""
