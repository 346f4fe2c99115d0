"""Quantile regression on whole numbers, as a linear programme solved exactly."""

from symreg.simplex.programme import Collinear, Programme, Vertex
from symreg.simplex.search import optimal_vertex
from symreg.simplex.uniqueness import other_optimum

__all__ = ["Collinear", "Programme", "Vertex", "optimal_vertex", "other_optimum"]
