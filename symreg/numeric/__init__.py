"""Derived results as NumPy functions."""
