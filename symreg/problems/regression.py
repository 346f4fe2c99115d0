"""An estimation problem: a model or a penalty, with a role for each of its symbols."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symreg.algebra.context import Context
from symreg.algebra.normal import restricted
from symreg.algebra.signs import is_nonnegative
from symreg.notation.build import (
    ONE,
    TWO,
    ZERO,
    add,
    call,
    div,
    equation,
    factors,
    integer,
    mul,
    neg,
    number,
    terms,
    unsigned,
)
from symreg.notation.names import Name
from symreg.notation.tree import (
    Alias,
    Call,
    Div,
    Index,
    Listing,
    Matrix,
    Node,
    Pow,
    Relation,
    Sum,
    Sym,
    names,
    substitute,
    walk,
)
from symreg.problems import declarations
from symreg.problems.noise import NoiseVariance
from symreg.problems.penalties import pieces
from symreg.problems.resolve import resolve
from symreg.problems.roles import Cast, cast
from symreg.problems.scope import Scope
from symreg.problems.statements import Statement
from symreg.tables import Table
from symreg.wording import Message, SymregError, say

METHODS = ("ols", "gls", "lad", "quantile 0.25")
_SPELLINGS = {"мнк": "ols", "ls": "ols", "wls": "gls", "омнк": "gls", "мнм": "lad", "median": "lad"}


@dataclass(frozen=True)
class Model:
    """response = fit + noise. `fit` is written in the estimates, `equation` in the true parameters."""

    equation: Relation
    response: Node
    fit: Node
    noise: Sym | None

    @property
    def residual(self) -> Node:
        return add(self.response, *map(neg, terms(self.fit)))


@dataclass(frozen=True)
class Regression:
    scope: Scope
    model: Model | None
    penalty: Node
    estimates: tuple[Sym, ...]
    assumptions: tuple[Message, ...]
    method: str
    is_plain: bool  # the penalty comes from the model and the method
    variance: NoiseVariance | None = None
    term_labels: tuple[str, ...] = ()  # R's names for the coefficients, if the model is an R formula

    @property
    def quantile(self) -> Fraction | None:
        return quantile_of(self.method)


def read_regression(statements: Sequence[Statement], table: Table | None, method: str | None) -> Regression:
    roles, method = cast(statements, table), method_of(statements, method)
    scope = declarations.with_definitions(roles.scope, roles.definitions)
    for inequality in roles.inequalities:
        scope = declarations.with_inequality(scope, inequality)
    hats = {name: Sym(estimate) for name, estimate in roles.estimates.items()}
    model = _model(roles, scope, hats) if roles.model else None
    if roles.penalty is not None:
        penalty = substitute(resolve(roles.penalty, scope), hats)
        if penalty.free:
            raise SymregError(say("problems.loose_index", letter=min(penalty.free)), roles.penalty.place)
    else:
        assert model
        penalty = _over_observations(_loss(model.residual, method), scope)
    if unfit := next((part for part in walk(penalty) if isinstance(part, Matrix | Relation | Listing)), None):
        raise SymregError(
            say("problems.matrix_in_sum" if isinstance(unfit, Matrix) else "problems.inner_relation"),
            unfit.place,
        )
    for name, estimate in hats.items():
        if estimate.name not in names(penalty):
            raise SymregError(say("problems.unused_parameter", name=name), roles.places.get(name))
    context, conditions = _implied(penalty, scope.context, set(roles.estimates.values()))
    stated = [resolve(inequality, scope) for inequality in roles.inequalities]
    assumptions = _assumptions(context, scope, model, list(dict.fromkeys(stated + conditions)))
    scope = replace(scope, context=context)
    return Regression(
        scope,
        model,
        penalty,
        tuple(hats.values()),
        assumptions,
        method,
        roles.penalty is None,
        None,
        roles.term_labels,
    )


def _model(roles: Cast, scope: Scope, hats: Mapping[Name, Sym]) -> Model:
    assert roles.model
    true = {estimate.name: Sym(name) for name, estimate in hats.items()}
    left, right = (substitute(resolve(side, scope), true) for side in roles.model.sides)
    noise = [term for term in terms(right) if _is_noise(unsigned(term)[1], scope.context)]
    fit = add(*(term for term in terms(right) if term not in noise))
    for part in (*walk(left), *walk(fit), *noise[1:]):
        if _is_noise(unsigned(part)[1], scope.context):
            raise SymregError(say("problems.noise_not_added", name=part), part.place or roles.model.place)
    if (left.free | right.free) - {scope.index}:
        letter = min((left.free | right.free) - {scope.index})
        raise SymregError(say("problems.loose_index", letter=letter), roles.model.place)
    if not any(scope.context[name].role == "observed" for name in names(left) + names(fit)):
        raise SymregError(say("problems.no_data"), roles.model.place)
    symbol = unsigned(noise[0])[1] if noise else None
    assert isinstance(symbol, Sym | None)
    return Model(equation(left, right), substitute(left, hats), substitute(fit, hats), symbol)


def _loss(residual: Node, method: str) -> Node:
    level = quantile_of(method)
    if level is None:
        return Pow(residual, TWO)
    if method == "lad":
        return call("abs", residual)
    tilted = div(add(call("abs", residual), mul(number(2 * level - 1), residual)), TWO)
    return Alias(Call(Name("ρ", sub=method.split()[1]), (residual,)), tilted)


def quantile_of(method: str) -> Fraction | None:
    """τ for a quantile fit, and 1/2 for LAD, whose penalty is twice the median's."""
    return Fraction(1, 2) if method == "lad" else Fraction(method.split()[1]) if " " in method else None


def _is_noise(node: Node, context: Context) -> bool:
    return isinstance(node, Sym) and context[node.name].role == "noise"


def _over_observations(body: Node, scope: Scope) -> Sum:
    """The sum over every observation for which the lags and leads exist."""
    shifts = [0]
    for part in walk(body):
        if isinstance(part, Sym) and part.index is not None and part.free:
            shifts += [shift for term in terms(part.index) if (shift := integer(term))]
    lower, upper = 1 - min(shifts), add(scope.n, neg(number(max(shifts))))
    return Sum(body, scope.index, number(lower), upper)


def _implied(penalty: Node, context: Context, estimates: set[Name]) -> tuple[Context, list[Node]]:
    """What the penalty takes for granted: logs and roots of positive numbers, and positive weights."""
    positive = restricted(penalty, context)
    for piece in pieces(penalty, estimates):
        if piece.residual is not None:
            for side in (piece.scale, piece.weight):
                positive += [
                    f for part in (side.children if isinstance(side, Div) else (side,)) for f in factors(part)
                ]
    conditions: list[Node] = []
    for argument in dict.fromkeys(positive):
        if not is_nonnegative(argument, context) and names(argument) != context.named("size"):
            context = declarations.assuming(context, argument)
            conditions.append(
                Relation((argument, ZERO), ("≥" if call("sqrt", argument) in walk(penalty) else ">",))
            )
    for part in walk(penalty):
        is_reciprocal = isinstance(part, Pow) and (integer(part.exponent) or 0) < 0
        divisor = part.bottom if isinstance(part, Div) else part.children[0] if is_reciprocal else ONE
        divisor = divisor.base if isinstance(divisor, Pow) else divisor
        if (
            divisor.free
            and any(not context.is_positive(name) for name in names(divisor))
            and divisor not in positive
        ):
            conditions.append(Relation((divisor, ZERO), ("≠",)))
    return context, conditions


def _assumptions(
    context: Context, scope: Scope, model: Model | None, conditions: list[Node]
) -> tuple[Message, ...]:
    def symbols(found: Iterable[Name]) -> list[Node]:
        return [Sym(name, Index(scope.index) if context[name].column else None) for name in found]

    groups = {
        "observed": symbols(context.named("observed")),
        "parameters": symbols(context.named("parameter")),
        "constants": symbols(name for name in context.named("constant") if name not in scope.definitions),
        "dummies": symbols(
            name for name, quantity in context.quantities.items() if "dummy" in quantity.traits
        ),
        "noise": [model.noise] if model and model.noise else [],
        "conditions": conditions,
    }
    return tuple(say(f"problems.assume_{key}", items=items) for key, items in groups.items() if items)


def method_of(statements: Sequence[Statement], chosen: str | None) -> str:
    typed = [statement.right for statement in statements if statement.kind == "method"]
    if len(typed) > 1:
        raise SymregError(say("problems.two_methods"), typed[1])
    method = re.sub(r"\s+", " ", (chosen or (typed[0].typed if typed else "ols")).strip().lower())
    method = _SPELLINGS.get(method, method)
    place = typed[0] if typed and not chosen else None
    if level := re.fullmatch(r"(?:quantile|квантиль)[ =:]*(0?[.,]\d{1,12}|\d{1,6}/[1-9]\d{0,6})", method):
        method = "quantile " + re.sub(r"^0?[.,]", "0.", level[1])
    if method not in METHODS and not (level and 0 < Fraction(method.split()[1]) < 1):
        raise SymregError(say("problems.method", method=method, known=METHODS), place)
    if method != "ols" and any(statement.kind == "minimize" for statement in statements):
        raise SymregError(say("problems.method_and_penalty"), place)
    return method
