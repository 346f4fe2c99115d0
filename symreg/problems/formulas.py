"""R's model formulas: y ~ x + I(x^2), with 0 +, - 1, a:b, a*b, (a + b)^2, offset() and the dot."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod

from symreg.notation.build import integer, power
from symreg.notation.names import Name, column_name
from symreg.notation.parser import parse
from symreg.notation.tree import Add, Call, Div, Mul, Neg, Node, Num, Pow, Relation, Sym, names, rewrite
from symreg.notation.vocabulary import Vocabulary
from symreg.problems.factors import Term, categories, contrasted, sorted_levels
from symreg.problems.statements import Statement
from symreg.tables import Table
from symreg.wording import SymregError, say

MAX_TERMS = 200
_FACTOR = ("factor", "as.factor")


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
    spellings = {name: heading for heading, name in headings.items()}
    expansion = _Expansion(formula, others if headings else None, spellings)
    terms = expansion.terms(parse(statement.right, vocabulary))
    order = list(expansion.labels).index
    formula.terms = [tuple(sorted(term, key=order)) for term in sorted(terms, key=len)]
    _code(formula, expansion.labels, _factors(formula, table, spellings), set(spellings))
    return formula


def _factors(
    formula: Formula, table: Table | None, spellings: Mapping[Name, str]
) -> dict[Node, tuple[str, list[str]]]:
    """Each categorical variable's column, and the levels in the rows that the fit will use."""

    def heading(name: Name) -> str:
        return spellings.get(name, name.base + name.sub)

    variables = dict.fromkeys(variable for term in formula.terms for variable in term)
    columns: dict[Node, str] = {}
    for variable in variables:
        match variable:
            case Call(function=function, args=args) if function in _FACTOR:
                if table is None or len(args) != 1 or not isinstance(args[0], Sym):
                    raise SymregError(say("fit.factor"), variable.place)
                columns[variable] = table.find(heading(args[0].name))
            case Sym(name=name) if table and table.has(heading(name)) and table.is_text(heading(name)):
                columns[variable] = table.find(heading(name))
    if table is None or not columns:
        return {}
    used = (
        heading(name) for part in (formula.response, *variables, *formula.offsets) for name in names(part)
    )
    complete = table.complete(filter(table.has, used))
    found = {node: (column, sorted_levels(categories(complete, column))) for node, column in columns.items()}
    for node, (column, levels) in found.items():
        if not 2 <= len(levels) <= MAX_TERMS:
            raise SymregError(
                say("fit.levels", column=column, count=len(levels), limit=MAX_TERMS), node.place
            )
    return found


def _code(
    formula: Formula,
    labels: Mapping[Node, str],
    factors: Mapping[Node, tuple[str, list[str]]],
    taken: set[Name],
) -> None:
    """Put dummies in place of factors, and name the coefficients."""
    coded: dict[Node, list[tuple[Node, str]]] = {node: [(node, label)] for node, label in labels.items()}
    for node, (column, levels) in factors.items():
        coded[node] = []
        for level in levels:
            name = Name(column + level)
            while name in taken:
                name = Name(name.base + "_")
            taken.add(name)
            formula.levels[name] = column, level
            coded[node].append((Sym(name), labels[node] + level))
    columns: list[tuple[tuple[Node, str], ...]] = []
    for term, reduced in zip(
        formula.terms, contrasted(formula.terms, factors, formula.intercept), strict=True
    ):
        choices = [coded[variable][variable in reduced :] for variable in term]
        if len(columns) + prod(map(len, choices)) > MAX_TERMS:
            raise SymregError(say("problems.many_parameters", limit=MAX_TERMS))
        columns += [choice[::-1] for choice in product(*choices[::-1])]  # the first variable runs fastest
    formula.terms = [tuple(node for node, _ in column) for column in columns]
    formula.labels = ("(Intercept)",) * formula.intercept
    formula.labels += tuple(":".join(label for _, label in column) for column in columns)
    used = {node for term in formula.terms for node in term}
    formula.levels = {name: level for name, level in formula.levels.items() if Sym(name) in used}


def _deparsed(node: Node) -> str:
    """A call as it was typed, with R's spacing."""
    parts = (node.place.typed if node.place else str(node)).split("`")
    for at in range(0, len(parts), 2):
        tight = re.sub(r"\s*([-+*/^=,()])\s*", r"\1", parts[at]).replace("**", "^").replace(",", ", ")
        parts[at] = re.sub(r"(?<![(^*/ ])(?<!\de)[-+]|[*=]", r" \g<0> ", tight)
    return "`".join(parts)


class _Expansion:
    def __init__(
        self, formula: Formula, others: Sequence[Node] | None, spellings: Mapping[Name, str]
    ) -> None:
        self.formula = formula
        self.others = others
        self.spellings = spellings
        self.labels: dict[Node, str] = {}  # of the variables, as they first appear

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
                return self.variable_terms(
                    {p: f"{_deparsed(node)}{k}" for k, p in enumerate(_powers(node), 1)}
                )
            case Sym(name=Name(".")):
                if self.others is None:
                    raise SymregError(say("problems.r_dot"), node.place)
                return self.variable_terms({other: self.label(other) for other in self.others})
            case Sym() | Call():
                return self.variable_terms({_arithmetic(node): self.label(node)})
        key = "problems.r_slash" if isinstance(node, Div) else "problems.r_term"
        raise SymregError(say(key, formula=node), node.place)

    def label(self, node: Node) -> str:
        is_column = isinstance(node, Sym) and node.name in self.spellings
        return self.spellings[names(node)[0]] if is_column else _deparsed(node)

    def variable_terms(self, variables: Mapping[Node, str]) -> list[frozenset[Node]]:
        for variable, label in variables.items():
            self.labels.setdefault(variable, label)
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
