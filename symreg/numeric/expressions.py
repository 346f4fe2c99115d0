"""Formula trees as Python expressions over arrays, with `ops` a `runtime.arithmetic.Arithmetic`."""

from collections.abc import Mapping

from symreg.notation.build import ONE, integer
from symreg.notation.names import Name
from symreg.notation.tree import (
    Add,
    Alias,
    Call,
    Div,
    Index,
    Mul,
    Neg,
    Node,
    Num,
    Pow,
    Sum,
    Sym,
    look,
    meaning,
)
from symreg.numeric.naming import Namespace
from symreg.wording import SymregError, say

_RESTRICTED = ("ln", "sqrt")
_TOTAL = ("exp", "abs", "sign", "sin", "cos", "tan")


class Writer:
    """Writes the body of one function. A sum is worked out once, in one of the `statements`.

    `sizes` gives each column the symbol for its length.
    """

    def __init__(self, space: Namespace, variables: Mapping[Name, str], sizes: Mapping[Name, Name]) -> None:
        self.space, self.variables, self.sizes = space, variables, sizes
        self.statements: list[str] = []
        self.letters: dict[str, str] = {}
        self.shared: dict[Node, str] = {}
        self.covers: dict[str, Node | None] = {}  # the upper limit of each index that is an array from 1

    def letter(self, index: str) -> str:
        if index not in self.letters:
            self.letters[index] = self.space.fresh(index)
        return self.letters[index]

    def open(self, index: str, lower: Node, upper: Node) -> str:
        """Start an index that runs through the statements that follow."""
        self.statements.append(f"{self.letter(index)} = ops.span({self.whole(lower)}, {self.whole(upper)})")
        self.covers = {index: upper if lower == ONE else None}
        return self.letter(index)

    def value(self, node: Node) -> str:
        match node:
            case Num():
                return str(int(node.digits)) if _is_small(node) else f"ops.number({node.digits!r})"
            case Index():
                return f"ops.number({self.letter(node.letter)})"
            case Sym():
                return self.symbol(node)
            case Alias() | Sum() if not node.free:
                return self.named(node)
            case Alias():
                return self.value(node.meaning)
            case Sum():
                outer = ", ".join(map(self.letter, sorted(node.free)))
                return f"ops.each(lambda {outer}: {self.summation(node)}, {outer})"
            case Add():
                return added([self.operand(term, Add) for term in node.terms])
            case Neg():
                return "-" + self.operand(node.operand, Add, Neg)
            case Mul():
                return " * ".join(self.operand(factor, Add) for factor in node.factors)
            case Div():
                return f"ops.divide({self.value(node.top)}, {self.value(node.bottom)}, {quoted(node)})"
            case Pow() if _is_small(node.exponent) and integer(node.exponent):
                base = self.operand(node.base, Add, Neg, Mul, Pow)
                return f"{base if node.base.free else f'ops.number({base})'} ** {integer(node.exponent)}"
            case Pow():
                return f"ops.power({self.value(node.base)}, {self.value(node.exponent)}, {quoted(node)})"
            case Call():
                return self.call(node)
        raise SymregError(say("numeric.unsupported", formula=node))

    def operand(self, node: Node, *looser: type[Node]) -> str:
        written = self.value(node)
        return f"({written})" if isinstance(meaning(node), looser) and not written.isidentifier() else written

    def symbol(self, node: Sym) -> str:
        variable = self.variables[node.name]
        if node.index is None:
            return f"ops.number({variable})" if node.name in self.sizes.values() else variable
        if isinstance(node.index, Index) and self.covers.get(node.index.letter) == Sym(self.sizes[node.name]):
            return variable
        return f"ops.at({variable}, {self.whole(node.index)}, {node.name.identifier!r})"

    def whole(self, node: Node) -> str:
        """A subscript or a limit, in integers."""
        match node:
            case Num() if _is_small(node):
                return self.value(node)
            case Index():
                return self.letter(node.letter)
            case Sym() if node.name in self.sizes.values():
                return self.variables[node.name]
            case Neg():
                return "-" + self.whole(node.operand)
            case Add():
                return f"({added([self.whole(term) for term in node.terms])})"
        return f"ops.whole({self.value(node)}, {quoted(node)})"

    def named(self, node: Node) -> str:
        computed, shown = meaning(node), look(node)
        if computed not in self.shared:
            written = self.summation(computed) if isinstance(computed, Sum) else self.value(computed)
            self.shared[computed] = self.space.fresh(
                shown.name.identifier if isinstance(shown, Sym) else "total"
            )
            self.statements.append(f"{self.shared[computed]} = {written}")
        return self.shared[computed]

    def summation(self, node: Sum) -> str:
        assert node.upper
        outer, self.covers = self.covers, {}  # within a sum, the outer indices are single numbers
        limits = f"{self.whole(node.lower)}, {self.whole(node.upper)}"
        self.covers = {node.index: node.upper if node.lower == ONE else None}
        body, self.covers = self.value(node.body), outer
        return f"ops.sum(lambda {self.letter(node.index)}: {body}, {limits})"

    def call(self, node: Call) -> str:
        args = [self.value(arg) for arg in node.args]
        if isinstance(node.function, Name):
            return f"ops.call({self.variables[node.function]}, {quoted(node)}, {', '.join(args)})"
        if node.function in _RESTRICTED:
            return f"ops.{node.function}({args[0]}, {quoted(node)})"
        if node.function in _TOTAL:
            return f"ops.apply({node.function!r}, {args[0]})"
        if node.function == "δ":
            return f"ops.number({args[0]} == {args[1]})"
        if node.function == "π":
            return "ops.pi()"
        raise SymregError(say("numeric.unsupported", formula=node))


def quoted(node: Node) -> str:
    return repr(str(node))


def added(terms: list[str]) -> str:
    return terms[0] + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])


def _is_small(node: Node) -> bool:
    return isinstance(node, Num) and node.digits.isdigit() and len(node.digits) < 7
