"""Writing steps down. No identity or rearranged equation gets on the sheet without the equality test."""

from itertools import pairwise

from symreg.algebra.context import Context
from symreg.algebra.equality import equal
from symreg.derive.steps import Grid, Line, Step
from symreg.notation.build import ONE, equation
from symreg.notation.names import Name
from symreg.notation.tree import Add, Alias, Mul, Neg, Node, Relation, Sym, look
from symreg.wording import Message, SymregError, say


def difference(relation: Node) -> Node:
    """Left minus right, of an equation."""
    return Add((relation.children[0], Neg(relation.children[-1])))


class Worksheet:
    def __init__(self, context: Context, taken: set[Name]) -> None:
        self.context = context
        self.taken = {name.base for name in (*context.quantities, *taken)}
        self.steps: list[Step] = []
        self.named: dict[Name, Node] = {}

    def step(self, reason: Message, *lines: Line, grid: Grid | None = None) -> None:
        self.steps.append(Step(reason, lines, grid))

    def check(self, left: Node, right: Node) -> None:
        if left != right and not equal(left, right, self.context):
            raise SymregError(say("steps.unverified", formula=equation(left, right)))

    def identity(self, *sides: Node, then: Node | None = None, result: bool = False) -> Line:
        """A chain of equal formulas, less any that would only repeat the last; `then` is set equal to it."""
        for left, right in pairwise(sides):
            self.check(left, right)
        shown = [side for at, side in enumerate(sides) if not at or str(side) != str(sides[at - 1])]
        return Line(equation(*shown, *([then] if then else [])), "identity", result)

    def equation(
        self, left: Node, right: Node, source: Node, times: Node = ONE, result: bool = False
    ) -> Line:
        """left = right, which multiplied by `times` is the equation `source` = 0."""
        relation = equation(left, right)
        self.check(Mul((times, difference(relation))), source)
        return Line(relation, "equation", result)

    def letter(self, *wanted: str) -> str:
        """The first of these letters that the problem does not use."""
        return next(letter for letter in (*wanted, *"ABCDFGLUVWΦΨ") if letter not in self.taken)

    def name(self, name: Name, value: Node) -> Alias:
        self.named[name] = value
        return Alias(Sym(name), value)


def definition(named: Alias) -> Relation:
    return equation(look(named), named.meaning)


def stated(formula: Node, result: bool = False) -> Line:
    return Line(formula, "statement", result)
