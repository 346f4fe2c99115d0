"""R's model formulas: y ~ x + I(x^2), with 0 +, - 1, a:b, a*b, (a + b)^2, offset() and the dot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from symreg.notation.build import integer, power
from symreg.notation.names import Name, column_name
from symreg.notation.parser import parse
from symreg.notation.tree import Add, Call, Div, Mul, Neg, Node, Num, Pow, Relation, Sym, names, rewrite
from symreg.notation.vocabulary import Vocabulary
from symreg.problems.statements import Statement
from symreg.tables import Table
from symreg.wording import SymregError, say

MAX_TERMS = 200

Term = tuple[Node, ...]  # the variables that are multiplied


@dataclass
class Formula:
    response: Node
    intercept: bool = True
    terms: list[Term] = field(default_factory=list)
    offsets: list[Node] = field(default_factory=list)
    levels: dict[Name, tuple[str, str]] = field(default_factory=dict)  # each dummy's column and level
    labels: tuple[str, ...] = ()  # R's name for each coefficient


def table_headings(table: Table | None) -> dict[str, Name]:
    return {
        heading: column_name(heading)
        for heading in (table.names if table is not None else ())
        if heading.strip()
    }


def read_r_formula(statement: Statement, table: Table | None) -> Formula:
    """The terms in R's order: by degree, then as they first appear."""
    headings = table_headings(table)
    vocabulary = Vocabulary(indices=frozenset(), headings=headings, words="every")
    formula = Formula(_arithmetic(parse(statement.left, vocabulary)))
    others = [Sym(name) for name in dict.fromkeys(headings.values()) if name not in names(formula.response)]
    expansion = _Expansion(formula, others if headings else None)
    terms = expansion.terms(parse(statement.right, vocabulary))
    order = expansion.variables.index
    formula.terms = [tuple(sorted(term, key=order)) for term in sorted(terms, key=len)]
    return formula


class _Expansion:
    def __init__(self, formula: Formula, others: Sequence[Node] | None) -> None:
        self.formula = formula
        self.others = others
        self.variables: list[Node] = []

    def terms(self, node: Node) -> list[frozenset[Node]]:
        match node:
            case Num(digits="0" | "1"):
                self.formula.intercept = node.digits == "1"
                return []
            case Add() | Neg():
                return self.added(node.terms if isinstance(node, Add) else (node,))
            case Mul():
                found = self.terms(node.factors[0])
                for factor in node.factors[1:]:
                    found = self.crossed(found, self.terms(factor), node)
                return found
            case Call(function=":"):
                return self.interactions(self.terms(node.args[0]), self.terms(node.args[1]), node)
            case Pow() if (order := integer(node.exponent) or 0) > 0:
                found = base = self.terms(node.base)
                if len(base) == 1:  # R would silently read x^2 as x
                    raise SymregError(say("problems.r_power", formula=node), node.place)
                for _ in range(min(order, len(base)) - 1):
                    found = self.crossed(found, base, node)
                return found
            case Call(function="offset"):
                self.formula.offsets += map(_arithmetic, node.args)
                return []
            case Call(function="poly"):
                return self.variable_terms(_powers(node))
            case Sym(name=Name(".")):
                if self.others is None:
                    raise SymregError(say("problems.r_dot"), node.place)
                return self.variable_terms(self.others)
            case Sym() | Call():
                return self.variable_terms([_arithmetic(node)])
        key = "problems.r_slash" if isinstance(node, Div) else "problems.r_term"
        raise SymregError(say(key, formula=node), node.place)

    def variable_terms(self, variables: Sequence[Node]) -> list[frozenset[Node]]:
        self.variables += variables
        return [frozenset((variable,)) for variable in variables]

    def added(self, parts: Sequence[Node]) -> list[frozenset[Node]]:
        found: list[frozenset[Node]] = []
        for part in parts:
            if not isinstance(part, Neg):
                found = list(dict.fromkeys(found + self.terms(part)))
            elif part.operand in (Num("0"), Num("1")):
                self.formula.intercept = part.operand == Num("0")
            else:
                removed = self.terms(part.operand)
                found = [term for term in found if term not in removed]
        return found

    def crossed(
        self, left: list[frozenset[Node]], right: list[frozenset[Node]], node: Node
    ) -> list[frozenset[Node]]:
        return list(dict.fromkeys(left + right + self.interactions(left, right, node)))

    def interactions(
        self, left: list[frozenset[Node]], right: list[frozenset[Node]], node: Node
    ) -> list[frozenset[Node]]:
        if not left or not right:
            raise SymregError(say("problems.r_term", formula=node), node.place)
        found = list(dict.fromkeys(one | other for one, other in product(left, right)))
        if len(found) > MAX_TERMS:
            raise SymregError(say("problems.many_parameters", limit=MAX_TERMS), node.place)
        return found


def _powers(node: Call) -> list[Node]:
    """poly(x, 3, raw = TRUE). Without `raw`, R fits orthogonal polynomials, whose coefficients differ."""
    values = [arg.sides[1] if isinstance(arg, Relation) else arg for arg in node.args]
    degree = integer(values[1]) if len(values) == 3 else None
    if not degree or not 0 < degree <= MAX_TERMS or values[2] not in (Sym(Name("TRUE")), Sym(Name("T"))):
        raise SymregError(say("problems.r_poly"), node.place)
    return [power(_arithmetic(values[0]), exponent) for exponent in range(1, degree + 1)]


def _arithmetic(node: Node) -> Node:
    def rule(part: Node) -> Node | None:
        is_identity = isinstance(part, Call) and part.function == "I" and len(part.args) == 1
        return _arithmetic(part.children[0]) if is_identity else None

    return rewrite(node, rule)
