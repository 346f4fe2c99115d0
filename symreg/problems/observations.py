"""A table's columns matched to a problem's observed symbols."""

from symreg.algebra.data import Data, DataEvaluator
from symreg.algebra.normal import restricted
from symreg.algebra.values import Singular, Undefined
from symreg.notation.build import ONE, number
from symreg.notation.names import Name
from symreg.notation.tree import Div, Index, Node, Pow, Sym, names, reindex, walk
from symreg.problems.regression import Regression
from symreg.tables import Table
from symreg.wording import SymregError, say


def observations(problem: Regression, table: Table) -> Data:
    """The rows that have every column that the penalty uses."""
    scope = problem.scope
    used = [name for name in scope.context.named("observed") if name in names(problem.penalty)]
    headings = {name: table.find(_heading(name, scope.index, table)) for name in used}
    complete = table.complete(list(headings.values()))
    if not len(complete):
        raise SymregError(say("problems.no_rows", columns=list(headings.values())))
    columns = {name: complete.numbers(heading) for name, heading in headings.items()}
    for name, column in columns.items():
        traits = scope.context[name].traits
        for row, value in zip(complete.rows, column.numerators, strict=True) if traits else ():
            if "dummy" in traits and value not in (0, column.denominator):
                raise SymregError(say("problems.not_dummy", column=headings[name], row=row))
            if "positive" in traits and value < 0:
                raise SymregError(say("problems.not_positive", column=headings[name], row=row))
    return Data(scope.context, scope.size, columns, list(complete.rows))


def _heading(name: Name, index: str, table: Table) -> str:
    plain = name.base + name.sub
    spellings = (plain, name.identifier, f"{plain}_{index}", f"{name.base}_{name.sub}{index}", plain + index)
    return next((spelling for spelling in spellings if table.has(spelling)), plain)


def undefined_on(data: Data, formula: Node) -> SymregError:
    """The error for a formula that has no value on the data, with the first row where it fails."""
    evaluate = DataEvaluator(data)
    for part in reversed(list(walk(formula))):
        part = Div(ONE, part.bottom) if isinstance(part, Div) and not data.determines(part) else part
        if (
            (isinstance(part, Div | Pow) or restricted(part, data.context))
            and len(part.free) == 1
            and data.determines(part)
        ):
            (letter,) = part.free
            lagged = any(isinstance(s, Sym) and s.index not in (None, Index(letter)) for s in walk(part))
            for position, row in enumerate(data.rows if not lagged else (), 1):
                try:
                    evaluate(reindex(part, letter, number(position)))
                except (Singular, Undefined):
                    return SymregError(say("problems.undefined_in_row", formula=part, row=row))
    return SymregError(say("problems.undefined_on_data", formula=formula))
