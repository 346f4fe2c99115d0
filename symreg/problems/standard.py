"""The names that any model knows: fitted values, residuals, RSS, ESS, TSS, R² and σ̂²."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symreg.algebra.context import Quantity
from symreg.algebra.equality import equal
from symreg.algebra.shapes import Matrices, dim_formula, shape_of
from symreg.notation.build import ONE, TWO, add, call, div, mean, neg, sub, term_count, terms
from symreg.notation.names import Name
from symreg.notation.parser import parse
from symreg.notation.tree import Alias, Div, Index, Mul, Node, Pow, Relation, Sum, Sym, Transpose, look, walk
from symreg.problems import declarations
from symreg.problems.arrangement import of_kind
from symreg.problems.noise import NoiseVariance, at_unit_scale, spread_of
from symreg.problems.scope import Definition, Scope
from symreg.problems.statements import Statement

RSS, ESS, TSS, R = Name("RSS"), Name("ESS"), Name("TSS"), Name("R")


@dataclass(frozen=True)
class Model:
    """response = fit + noise. `fit` is written in the estimates, and `mean` is the response's true mean."""

    equation: Relation
    response: Node
    fit: Node
    noise: Sym | None
    mean: Node

    @property
    def residual(self) -> Node:
        return add(self.response, *map(neg, terms(self.fit)))

    @property
    def noise_name(self) -> Name:
        return self.noise.name if self.noise else Name("ε")


def with_standard_names(
    scope: Scope,
    model: Model,
    over: Sum | None,
    lost: Node,
    variance: NoiseVariance | None,
    weighted: Node | None,
) -> Scope:
    """`over` has the limits of a scalar model's sums, and `lost` is what σ̂² takes off their length.

    If the fit is `weighted` by the noise's variance, that sum of squares, not RSS, estimates σ².
    """
    index = scope.index if over else ""
    position = Index(index) if index else None
    response = look(model.response)
    fitted = response.name.accented("hat") if isinstance(response, Sym) else Name("y", ("hat",))
    errors = next(
        (name for name in (Name("e"), model.noise_name.accented("hat")) if not scope.knows(name)),
        Name("ε", ("hat",)),
    )
    prediction = Alias(Sym(fitted, position), model.fit)
    residual = Alias(Sym(errors, position), sub(model.response, prediction))
    found = {fitted: Definition(model.fit, index), errors: Definition(residual.meaning, index)}
    if over is not None:
        count = term_count(over)
        centre = (
            mean(model.response, index, scope.n)
            if count == scope.n
            else Div(replace(over, body=model.response), count)
        )
        squares = {RSS: residual, ESS: sub(prediction, centre), TSS: sub(model.response, centre)}
        found |= {name: Definition(replace(over, body=Pow(value, TWO))) for name, value in squares.items()}
        ratio = Div(*(Alias(Sym(name), found[name].value) for name in (RSS, TSS)))
        found |= squared(R, sub(ONE, ratio))
    else:
        count = dim_formula(shape_of(model.response, scope.context)[0])
        found[RSS] = Definition(Matrices(scope.context).trace(Mul((Transpose(residual), residual))))
    spread = spread_of(variance)
    total: Node = Alias(Sym(RSS), found[RSS].value)
    if weighted and variance:
        total = at_unit_scale(
            total if equal(weighted, total, scope.context) else weighted, variance, scope.context
        )
    found |= squared(spread, div(total, sub(count, lost)))
    found = {name: definition for name, definition in found.items() if not scope.knows(name)}
    same = {Name(letter, ("hat",)): errors for letter in "εue"} | {Name("s"): spread, Name("SST"): TSS}
    estimates = (name for name in scope.context.named("estimate") if name.base == "β")
    same |= {
        name._replace(base="b", accents=accents): name for name in estimates for accents in ((), ("hat",))
    }
    same = {name: meant for name, meant in same.items() if not scope.knows(name) and name not in found}
    scope = scope.defining(found | {model.noise_name: Definition(sub(model.response, model.mean), index)})
    return replace(scope, synonyms=same)


def squared(name: Name, square: Node) -> dict[Name, Definition]:
    """R² and its plain spelling R2."""
    return {name: Definition(call("sqrt", square)), name._replace(sub="2"): Definition(square)}


def with_late_definitions(scope: Scope, given: Sequence[Statement]) -> Scope:
    """The user's definitions that rest on the fit; they may replace a standard name or bring constants."""
    for statement in of_kind(given, "late"):
        named = declarations.head(statement.left, scope.indices)
        tree = parse(statement.right, scope.vocabulary)
        known = (*scope.synonyms, *scope.sample_names, *named.arguments, Name("I"), Name("π"))
        new = [
            s
            for s in walk(tree)
            if isinstance(s, Sym) and not s.name.accents and not scope.knows(s.name) and s.name not in known
        ]
        quantities = {s.name: Quantity("observed", column=True) if s.index else Quantity() for s in new}
        scope = replace(scope, context=scope.context.extended(quantities))
        scope = scope.defining({named.name: declarations.defined_as(named, tree, scope)})
    return scope
