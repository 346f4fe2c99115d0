"""A formula as read to a formula with a meaning: sums get their limits, and names what they stand for."""

import difflib
from collections.abc import Callable
from typing import Any

from symreg.algebra.calculus import differentiate
from symreg.notation.build import MINUS_ONE, ONE, TWO, call, integer, mean, unindexed
from symreg.notation.names import Name
from symreg.notation.parser import parse
from symreg.notation.products import product
from symreg.notation.tree import (
    Add,
    Alias,
    Call,
    Derivative,
    Div,
    Dots,
    Index,
    Mul,
    Node,
    Num,
    Pow,
    Sum,
    Sym,
    Transpose,
    look,
    map_children,
    meaning,
    reindex,
    substitute,
)
from symreg.problems import sample
from symreg.problems.ellipsis import without_dots
from symreg.problems.scope import Scope
from symreg.wording import Place, SymregError, say

_PLAIN_FUNCTIONS = {"ln", "exp", "sqrt", "abs", "sign", "sin", "cos", "tan"}
_E, _PI = Name("e"), Name("π")


def read_formula(source: str | Place, scope: Scope) -> Node:
    return resolve(parse(source, scope.vocabulary), scope)


def resolve(node: Node, scope: Scope) -> Node:
    return Resolver(scope).visit(node)


class Resolver:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.running = scope.index  # the index that a bare column takes
        self.bound: frozenset[str] = frozenset()

    def visit(self, node: Node) -> Node:
        return _RULES.get(type(node), Resolver.inside)(self, node)

    def inside(self, node: Node) -> Node:
        return map_children(node, self.visit)

    def under(self, letter: str, node: Node) -> Node:
        outer = self.running, self.bound
        self.running, self.bound = letter, self.bound | {letter}
        try:
            return self.visit(node)
        finally:
            self.running, self.bound = outer

    def letter_of(self, body: Node) -> str:
        """The index that a bare sum or a mean runs over."""
        letters = body.free - self.bound or body.free
        if len(letters) > 1:
            raise SymregError(say("problems.which_index", letters=sorted(letters)), body.place)
        return next(iter(letters), self.running)

    def symbol(self, node: Sym) -> Node:
        scope, name = self.scope, node.name
        name = name if scope.knows(name) else scope.synonyms.get(name, name)
        index = None if node.index is None else self.visit(node.index)
        if scope.knows(name):
            if index is not None and not scope.is_column(name):
                raise SymregError(say("problems.not_a_column", name=name), node.place)
            if index is None and scope.is_column(name):
                index = Index(self.running)
            symbol = node if (name, index) == (node.name, node.index) else Sym(name, index, place=node.place)
            definition = scope.definitions.get(name)
            if definition is None:
                return symbol
            value = definition.value if index is None else reindex(definition.value, definition.index, index)
            return Alias(symbol, value, place=node.place)
        if name.accents[-1:] == ("bar",):
            base = name.without("bar")
            base = base._replace(sub="") if base.sub == scope.size.base else base  # x̄ₙ
            if scope.is_column(scope.synonyms.get(base, base)):
                return self.mean(Sym(base, place=node.place))
        if name in scope.sample_names:
            columns = [self.under(scope.index, Sym(column)) for column in scope.sample_names[name]]
            return Alias(node, sample.named(name.base, columns, scope.index, scope.n), place=node.place)
        if name == _PI:
            return Alias(node, call("π"), place=node.place)
        if scope.open and not (self.bound and len(name.sub) > 1 and set(name.sub) & self.bound):
            return node
        raise self.unknown(node)

    def unknown(self, node: Sym) -> SymregError:
        if self.scope.open:
            return SymregError(say("problems.double_index", name=node), node.place)
        known = [*self.scope.context.quantities, *self.scope.definitions]
        spelled = {name.identifier.lower(): name for name in reversed(known)}
        nearest = difflib.get_close_matches(node.name.identifier.lower(), spelled, 1, 0.6)
        if nearest:
            return SymregError(
                say("problems.unknown_near", name=node, nearest=spelled[nearest[0]]), node.place
            )
        return SymregError(say("problems.unknown", name=node, known=known[:12]), node.place)

    def add(self, node: Add) -> Node:
        if any(isinstance(term, Dots) for term in node.terms):
            return self.visit(without_dots(node, self.scope))
        return self.inside(node)

    def multiply(self, node: Mul) -> Node:
        """A transposed column and the next column make a dot product."""
        done: list[Node] = []
        row: int | None = None
        for factor in node.factors:
            operand = _untransposed(factor)
            if operand is not None and self.is_columnar(operand):
                if row is not None:
                    break
                row, factor = len(done), operand
            elif row is not None and self.is_columnar(factor):
                done[row:], row = [self.dot(product([*done[row:], self.visit(factor)]))], None
                continue
            done.append(self.visit(factor))
        if row is not None:
            raise SymregError(say("problems.lone_row"), node.place)
        return Mul(tuple(done), place=node.place) if len(done) > 1 else done[0]

    def is_columnar(self, node: Node) -> bool:
        """Whether a formula, as written, is a whole column."""
        return not node.free and self.running in self.visit(node).free

    def dot(self, body: Node) -> Node:
        return Sum(body, self.running, ONE, self.scope.n, place=body.place)

    def power(self, node: Pow) -> Node:
        is_free = not self.scope.knows(_E) or (self.scope.is_column(_E) and integer(node.exponent) is None)
        if node.base == Sym(_E) and is_free:
            return Call("exp", (self.visit(node.exponent),), place=node.place)
        base, exponent = self.visit(node.base), self.visit(node.exponent)
        value, whole = meaning(base), integer(exponent)
        result = Pow(base, exponent, place=node.place)
        if isinstance(base, Alias) and isinstance(value, Call) and value.function == "sqrt" and whole == 2:
            return Alias(result, value.args[0], place=node.place)  # s_x² needs no root
        return result

    def transpose(self, node: Transpose) -> Node:
        if self.is_columnar(node.operand):
            raise SymregError(say("problems.lone_row"), node.place)
        return self.inside(node)

    def summation(self, node: Sum) -> Node:
        letter = node.index or self.letter_of(node.body)
        upper = self.scope.n if node.upper is None else self.visit(node.upper)
        return Sum(self.under(letter, node.body), letter, self.visit(node.lower), upper, place=node.place)

    def mean(self, body: Node) -> Node:
        letter = self.letter_of(body)
        value = self.under(letter, body)
        if letter not in value.free:
            raise SymregError(say("problems.mean_of_constant", formula=body), body.place)
        return mean(value, letter, self.scope.n)

    def derivative(self, node: Derivative) -> Node:
        shown = self.inside(node)
        value, *variables = shown.children
        for variable, typed in zip(variables, node.variables, strict=True):
            if not isinstance(symbol := look(variable), Sym) or symbol.name == self.scope.size:
                raise SymregError(say("problems.derivative_by", formula=typed), typed.place)
            value = differentiate(value, symbol)
        return Alias(shown, value, place=node.place)

    def call(self, node: Call) -> Node:
        function, count = node.function, len(node.args)
        if isinstance(function, Name):
            return self.application(node, function)
        if function in _PLAIN_FUNCTIONS and count == 1:
            return self.inside(node)
        rule = _CALLS.get(function)
        result = rule(self, node) if rule else None
        if result is None:
            key = "problems.arguments" if rule or function in _PLAIN_FUNCTIONS else "problems.function"
            raise SymregError(say(key, function=function), node.place)
        return result

    def application(self, node: Call, name: Name) -> Node:
        shown, definition = self.inside(node), self.scope.definitions.get(name)
        if definition is None:
            return shown
        if len(definition.arguments) != len(node.args):
            raise SymregError(say("problems.arguments", function=name), node.place)
        values = dict(zip(definition.arguments, shown.children, strict=True))
        return Alias(shown, substitute(definition.value, values), place=node.place)

    def logarithm(self, node: Call) -> Node | None:
        shown = self.inside(node)
        argument, *base = shown.children
        base += [Num(digits)] if (digits := str(node.function)[3:]) else []
        value = call("ln", argument)
        return None if base[1:] else Alias(shown, Div(value, call("ln", base[0])) if base else value)

    def statistic(self, node: Call) -> Node | None:
        """cov, var, sd and cor of whole columns."""
        if len(node.args) != (2 if node.function in ("Cov", "Corr") else 1):
            return None
        if node.given or not any(map(self.is_columnar, node.args)):
            raise SymregError(say("problems.not_sample", formula=node), node.place)
        columns = [self.under(self.running, arg) for arg in node.args]
        shown = sample.shown(str(node.function), columns, self.running)
        return Alias(shown, sample.statistic(str(node.function), columns, self.running, self.scope.n))

    def inner_product(self, node: Call) -> Node | None:
        left, right = node.args[0], node.args[-1]
        if node.function == "%*%" and not (self.is_columnar(left) and self.is_columnar(right)):
            return self.visit(Mul((left, right), place=node.place))
        return self.visit(Mul((Transpose(left), right), place=node.place)) if len(node.args) < 3 else None

    def norm(self, node: Call) -> Node | None:
        if len(node.args) > 1:
            return None
        inside = self.visit(node.args[0])
        square: Node = Pow(inside, TWO)
        square = self.dot(square) if self.is_columnar(node.args[0]) else square
        return Alias(Call("norm", (look_whole(inside, self.running, node.args[0]),)), call("sqrt", square))

    def pairs(self, node: Call) -> Node:
        """Σ_{j≠i} is a single sum where i is already running, and a double one elsewhere."""
        outer = node.args[0]
        assert isinstance(outer, Sum)
        return self.visit(outer.body if outer.index in self.bound else outer)


def look_whole(resolved: Node, letter: str, typed: Node) -> Node:
    return resolved if typed.free else unindexed(resolved, letter)


def _untransposed(node: Node) -> Node | None:
    is_call = isinstance(node, Call) and node.function == "transpose" and len(node.args) == 1
    return node.children[0] if is_call or isinstance(node, Transpose) else None


def _refuse_dots(_: Resolver, node: Node) -> Node:
    raise SymregError(say("problems.dots"), node.place)


def _one_argument(rule: Callable[[Resolver, Node], Node]) -> Callable[[Resolver, Call], Node | None]:
    return lambda self, node: rule(self, node.args[0]) if len(node.args) == 1 else None


def _inverse(self: Resolver, node: Call) -> Node | None:
    inverse = Pow(node.args[0], MINUS_ONE, place=node.place)
    return self.visit(product([inverse, *node.args[1:]])) if len(node.args) < 3 else None


_RULES: dict[type, Callable[[Resolver, Any], Node]] = {
    Num: lambda _, node: node,
    Index: lambda _, node: node,
    Sym: Resolver.symbol,
    Add: Resolver.add,
    Mul: Resolver.multiply,
    Pow: Resolver.power,
    Transpose: Resolver.transpose,
    Sum: Resolver.summation,
    Call: Resolver.call,
    Derivative: Resolver.derivative,
    Dots: _refuse_dots,
}
_CALLS: dict[str, Callable[[Resolver, Call], Node | None]] = {
    **dict.fromkeys(("log", "log2", "log10"), Resolver.logarithm),
    **dict.fromkeys(("mean", "bar"), _one_argument(Resolver.mean)),
    **dict.fromkeys(("Cov", "Var", "sd", "Corr"), Resolver.statistic),
    **dict.fromkeys(("crossprod", "%*%"), Resolver.inner_product),
    "norm": Resolver.norm,
    "pairs": Resolver.pairs,
    "inv": _inverse,
    "transpose": _one_argument(lambda self, arg: self.visit(Transpose(arg, place=arg.place))),
    "pow": lambda self, node: self.visit(Pow(*node.args, place=node.place)) if len(node.args) == 2 else None,
    "length": lambda self, node: self.scope.n if self.is_columnar(node.args[0]) else None,
}
