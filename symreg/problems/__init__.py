"""Statements to a problem: roles, spellings resolved, and the built-in problems."""
