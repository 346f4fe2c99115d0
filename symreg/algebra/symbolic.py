"""Formulas to SymPy and back. The way back keeps the user's own spelling and order."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from symreg.algebra.context import SCALAR, Context
from symreg.algebra.shapes import Matrices, dim_formula
from symreg.notation import build
from symreg.notation.names import Name
from symreg.notation.tree import (
    Add,
    Alias,
    Call,
    Div,
    Index,
    Matrix,
    Mul,
    Neg,
    Node,
    Num,
    Pow,
    Sum,
    Sym,
    Transpose,
    walk,
)

Expr = Any  # sympy.Expr

_FUNCTIONS = {
    "ln": sympy.log,
    "exp": sympy.exp,
    "sqrt": sympy.sqrt,
    "abs": sympy.Abs,
    "sign": sympy.sign,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "δ": sympy.KroneckerDelta,
    "π": lambda: sympy.pi,
    "det": sympy.Determinant,
    "tr": sympy.Trace,
}
_FUNCTION_NAMES = {function: name for name, function in _FUNCTIONS.items()}


def to_sympy(node: Node, context: Context) -> Expr:
    """A self-contained expression in `Symbol`, `IndexedBase`, `Sum` and `MatrixSymbol`, by ASCII names."""
    return _MatrixExport(context).expression(node)


class _Export:
    def __init__(self) -> None:
        self.done: dict[int, tuple[Node, Expr]] = {}

    def expression(self, node: Node) -> Expr:
        if id(node) not in self.done:
            self.done[id(node)] = node, self.convert(node)
        return self.done[id(node)][1]

    def convert(self, node: Node) -> Expr:
        of = self.expression
        match node:
            case Num():
                return sympy.Rational(*Decimal(node.digits).as_integer_ratio())
            case Index():
                return sympy.Symbol(node.letter)
            case Sym() if node.index is None:
                return sympy.Symbol(node.name.identifier)
            case Sym(index=Node() as index):
                return sympy.IndexedBase(sympy.Symbol(node.name.identifier))[of(index)]
            case Alias():
                return of(node.meaning)
            case Add():
                return sympy.Add(*map(of, node.terms))
            case Neg():
                return -of(node.operand)
            case Mul():
                return sympy.Mul(*map(of, node.factors))
            case Div():
                return of(node.top) / of(node.bottom)
            case Pow():
                return of(node.base) ** of(node.exponent)
            case Sum(upper=Node() as upper):
                return self.summation(node, upper)
            case Matrix():
                return sympy.ImmutableMatrix([[of(entry) for entry in row] for row in node.rows])
            case Call(function=Name() as name):
                return sympy.Function(name.identifier)(*map(of, node.args))
            case Call(function=str() as function):
                return _FUNCTIONS[function](*map(of, node.args))
        raise TypeError(node)

    def summation(self, node: Sum, upper: Node) -> Expr:
        """SymPy confuses nested sums over one letter, so an outer sum makes the inner ones rename theirs."""
        body, index = self.expression(node.body), sympy.Symbol(node.index)
        inner = {part for part in body.atoms(sympy.Sum) if index in part.variables}
        if inner:
            taken = {symbol.name for symbol in body.atoms(sympy.Symbol)}
            fresh = sympy.Symbol(next(letter for letter in "jlsrqpabcdefgh" if letter not in taken))
            body = body.xreplace({part: part.xreplace({index: fresh}) for part in inner})
        return sympy.Sum(body, (index, self.expression(node.lower), self.expression(upper)))


class _MatrixExport(_Export):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.matrices = Matrices(context)

    def convert(self, node: Node) -> Expr:
        of, shape = self.expression, self.matrices.shape(node)
        dims = [of(dim_formula(dim)) for dim in shape] if shape != SCALAR else []
        match node:
            case Alias(shown=Call(function="∫" | "N") as shown):
                return of(shown)
            case Sym() if dims:
                return sympy.MatrixSymbol(node.name.identifier, *dims)
            case Transpose():
                return of(node.operand).T if dims else of(node.operand)
            case Add() if dims:
                return sympy.MatAdd(*map(of, node.terms))
            case Mul() if not all(map(self.matrices.is_scalar, node.factors)):
                product = sympy.MatMul(*map(of, node.factors))
                return product if dims else sympy.Trace(product)
            case Matrix() if not all(map(self.matrices.is_scalar, node.children)):
                return sympy.BlockMatrix([[_as_matrix(of(block)) for block in row] for row in node.rows])
            case Call(function="identity" | "zeros"):
                return sympy.Identity(dims[0]) if node.function == "identity" else sympy.ZeroMatrix(*dims)
            case Call(function="tr" | "det") if self.matrices.is_scalar(node.args[0]):
                return of(node.args[0])
            case Call(function="∫"):
                return sympy.Integral(of(node.args[0]), *(sympy.Symbol(str(v)) for v in node.args[1:]))
            case Call(function="N"):
                return sympy.Function("N")(*map(of, node.args))
            case Call(function=Name() as name) if not dims and self.matrices.context[name].role == "function":
                pass
            case Call(function=Name() | "E"):
                return sympy.MatrixSymbol(str(node), *dims) if dims else sympy.Symbol(str(node))
        return super().convert(node)


def _as_matrix(block: Expr) -> Expr:
    return block if block.is_Matrix else sympy.ImmutableMatrix([[block]])


class Bridge(_Export):
    """For SymPy to work on a summand: whatever does not depend on `unknowns` is one symbol to it.

    `users` are the formulas whose spelling and order of symbols the results should keep.
    """

    def __init__(self, context: Context, unknowns: Iterable[Name], users: Iterable[Node] = ()) -> None:
        super().__init__()
        self.context = context
        self.unknowns = set(unknowns)
        self.symbols: dict[Node, Expr] = {}
        self.nodes: dict[Expr, Node] = {}
        self.sums: list[Sum] = []
        self.order: dict[Expr, int] = {}
        self.is_users = True
        for formula in users:
            self.expression(formula)
        self.is_users = False

    def convert(self, node: Node) -> Expr:
        is_root = isinstance(node, Call) and node.function == "sqrt"
        whole = isinstance(node, Alias | Sum | Call) and not is_root and not self.depends(node)
        if not (whole or isinstance(node, Sym | Index)):
            result = super().convert(node) if not isinstance(node, Sum) else self.sum_of_unknowns(node)
            if self.is_users and not result.is_Atom:
                self.nodes.setdefault(result, node)
            return result
        if node not in self.symbols:
            positive = isinstance(node, Sym) and self.context.is_positive(node.name)
            symbol = sympy.Symbol(f"s{len(self.symbols)}", real=True, positive=positive or None)
            self.symbols[node], self.nodes[symbol], self.order[symbol] = symbol, node, len(self.order)
        return self.symbols[node]

    def depends(self, node: Node) -> bool:
        return any(isinstance(part, Sym) and part.name in self.unknowns for part in walk(node))

    def sum_of_unknowns(self, node: Sum) -> Expr:
        self.sums.append(node)
        return _Total(self.expression(node.body), sympy.Integer(self.sums.index(node)))

    def formula(self, expr: Expr) -> Node:
        if expr in self.nodes:
            return self.nodes[expr]
        if expr.is_Rational:
            return build.number(Fraction(int(expr.p), int(expr.q)))
        if expr.is_Float:
            return build.signed(bool(expr < 0), Num(f"{abs(float(expr)):.6g}"))
        if not expr.is_Atom and -expr in self.nodes and not expr.is_Add:
            return build.neg(self.nodes[-expr])
        if expr.is_Add:
            return self.sum_of_terms(expr)
        if isinstance(expr, _Total):
            shape = self.sums[int(expr.args[1])]
            return shape.rebuilt([self.formula(expr.args[0]), *shape.children[1:]])
        if expr.is_Mul or (expr.is_Pow and expr.exp.could_extract_minus_sign() and expr.exp.is_Rational):
            return self.quotient(expr)
        if expr.is_Pow:
            base = self.formula(expr.base)
            return build.call("sqrt", base) if expr.exp == sympy.S.Half else Pow(base, self.formula(expr.exp))
        if expr is sympy.E:
            return build.call("exp", build.ONE)
        return build.call(_FUNCTION_NAMES[expr.func], *map(self.formula, expr.args))

    def rank(self, expr: Expr) -> list[int]:
        return sorted(self.order.get(symbol, 0) for symbol in expr.free_symbols)

    def sum_of_terms(self, expr: Expr) -> Node:
        """In the user's order, with a number first (1 + x) unless that would open with a minus (x − 1)."""
        ordered = sorted(expr.args, key=lambda term: (self.rank(term), sympy.count_ops(term)))
        first = next((term for term in ordered if not term.could_extract_minus_sign()), ordered[0])
        ordered.remove(first)
        return build.add(*map(self.formula, [first, *ordered]))

    def quotient(self, expr: Expr) -> Node:
        coefficient, parts = expr.as_coeff_Mul()
        size = abs(coefficient)
        top, bottom = ([sympy.Integer(size.p)], [sympy.Integer(size.q)]) if size.is_Rational else ([size], [])
        for factor in sorted(sympy.Mul.make_args(parts), key=self.factor_rank):
            below = factor.is_Pow and factor.exp.is_Rational and factor.exp < 0
            (bottom if below else top).append(1 / factor if below else factor)
        above, below = (build.mul(*map(self.formula, side)) for side in (top, bottom))
        return build.signed(bool(coefficient < 0), build.div(above, below))

    def factor_rank(self, factor: Expr) -> tuple[bool, bool, list[int]]:
        """Constants, then data; plain symbols, then brackets and functions."""
        node = self.formula(factor.base if factor.is_Pow else factor)
        return bool(node.free), not isinstance(node, Sym | Index | Alias), self.rank(factor)


class _Total(sympy.Function):  # type: ignore[misc]
    """A sum inside a summand: linear in its body. The second argument stands for its limits."""

    is_real = True

    @classmethod
    def eval(cls, body: Expr, limits: Expr) -> Expr:
        return body if body == 0 else None

    def _eval_derivative(self, symbol: Expr) -> Expr:
        return _Total(self.args[0].diff(symbol), self.args[1])
