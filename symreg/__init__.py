"""Symbolic derivations for regression and estimation."""
