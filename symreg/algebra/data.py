"""Formulas evaluated on a table of data."""

from collections.abc import Mapping

from flint import fmpq

from symreg.algebra.context import Context
from symreg.algebra.evaluate import MAX_WORK, Evaluator
from symreg.algebra.points import FRIENDLY, Point
from symreg.algebra.values import Value
from symreg.notation.names import Name
from symreg.notation.tree import Node, Sym, walk
from symreg.tables import Numbers
from symreg.wording import SymregError, say


class Data(Point):
    """The point whose observations are a table's. `rows` are their numbers in the source, for messages."""

    def __init__(
        self, context: Context, size: Name, columns: Mapping[Name, Numbers], rows: list[int]
    ) -> None:
        super().__init__(context, {size: len(rows)}, FRIENDLY[0], "data")
        self.columns = columns
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def value(self, name: Name, position: int | None = None) -> Value:
        if position is None:
            if name not in self.sizes:
                raise SymregError(say("problems.needs_value", name=name))
            return fmpq(self.sizes[name])
        if not 1 <= position <= len(self.rows):
            raise SymregError(
                say("problems.no_observation", name=name, position=position, rows=len(self.rows))
            )
        column = self.columns[name]
        return fmpq(column.numerators[position - 1], column.denominator)

    def determines(self, node: Node) -> bool:
        """Whether the data alone give the formula a value."""
        symbols = (part for part in walk(node) if isinstance(part, Sym))
        return all(symbol.name in (self.columns if symbol.index else self.sizes) for symbol in symbols)


class DataEvaluator(Evaluator):
    """The limit on work grows with the table."""

    def __init__(self, data: Data) -> None:
        super().__init__(data)
        self.data = data
        self.max_work = MAX_WORK + 20_000 * len(data)
