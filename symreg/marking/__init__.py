"""Verdicts on answers and claims, with their witnesses and hints."""
