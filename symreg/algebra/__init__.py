"""Symbols and assumptions, sums with symbolic n, exact evaluation, and the one equality test."""
