"""From a problem's text to the problem."""

from pathlib import Path

from symreg.problems.regression import Regression, read_regression
from symreg.problems.sources import problem_text
from symreg.problems.statements import statements
from symreg.tables import Table
from symreg.wording import SymregError, say

Problem = Regression

_READ = {
    "equation",
    "formula",
    "minimize",
    "method",
    "known",
    "declaration",
    "definition",
    "inequality",
    "range",
}


def read_problem(source: str | Path, table: Table | None = None, method: str | None = None) -> Problem:
    found = statements(problem_text(source))
    for statement in found:
        if statement.kind not in _READ:
            raise SymregError(say("problems.statement_here"), statement.place)
    return read_regression(found, table, method)
