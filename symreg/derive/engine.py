"""From a problem, and perhaps data, to its solution."""

from symreg.derive.least_squares import derive_least_squares
from symreg.derive.steps import Solution
from symreg.problems.observations import observations
from symreg.problems.reader import Problem
from symreg.tables import Table


def solve(problem: Problem, table: Table | None = None) -> Solution:
    return derive_least_squares(problem, None if table is None else observations(problem, table))
