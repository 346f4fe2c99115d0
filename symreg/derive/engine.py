"""From a problem, and perhaps data, to its solution."""

from dataclasses import replace
from typing import Any

from symreg.derive.densities import derive_densities
from symreg.derive.least_squares import derive_least_squares
from symreg.derive.quadratic import derive_matrix_regression
from symreg.derive.random_vectors import derive_random_vectors
from symreg.derive.steps import Line, Result, Solution, Step
from symreg.notation.tree import Node, Transpose, rewrite
from symreg.problems.densities import Densities
from symreg.problems.observations import observations
from symreg.problems.reader import Problem
from symreg.problems.regression import Regression
from symreg.tables import Table
from symreg.wording import Message, SymregError, say


def solve(problem: Problem, table: Table | None = None) -> Solution:
    if isinstance(problem, Regression) and not problem.scope.context.has_matrices:
        return derive_least_squares(problem, None if table is None else observations(problem, table))
    if table is not None:
        raise SymregError(say("matrices.no_table"))
    if isinstance(problem, Densities):
        return derive_densities(problem)
    solution = (
        derive_matrix_regression(problem)
        if isinstance(problem, Regression)
        else derive_random_vectors(problem)
    )
    return with_transpose_sign(solution, problem.scope.transpose) if problem.scope.transpose else solution


def with_transpose_sign(solution: Solution, sign: str) -> Solution:
    """The solution with the user's sign on every transpose."""

    def restyled(part: Any) -> Any:
        if isinstance(part, Node):
            return rewrite(
                part, lambda n: Transpose(restyled(n.operand), sign) if isinstance(n, Transpose) else None
            )
        if isinstance(part, Solution | Step | Line | Result | Message):
            return replace(part, **{name: restyled(value) for name, value in vars(part).items()})
        if type(part) in (tuple, list):
            return type(part)(map(restyled, part))
        return {key: restyled(value) for key, value in part.items()} if isinstance(part, dict) else part

    found: Solution = restyled(solution)
    return found
