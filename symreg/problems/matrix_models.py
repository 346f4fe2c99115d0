"""An estimation problem in matrix form: y = Xβ + ε, or a quadratic penalty in vectors and matrices."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from symreg.algebra.context import SCALAR, Context, Quantity
from symreg.algebra.shapes import Matrices, dim_formula, shape_of
from symreg.notation.build import ONE, ZERO, add, div, equation, factors, mul, neg, terms, unsigned
from symreg.notation.names import Name
from symreg.notation.parser import readings
from symreg.notation.tree import (
    Alias,
    Div,
    Matrix,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Sum,
    Sym,
    Transpose,
    look,
    meaning,
    names,
    substitute,
    walk,
)
from symreg.notation.vocabulary import Vocabulary
from symreg.problems import declarations
from symreg.problems.arrangement import of_kind
from symreg.problems.methods import method_of, quantile_of
from symreg.problems.noise import NOISE, NoiseVariance, noise_variance
from symreg.problems.regression import Regression, asked
from symreg.problems.resolve import resolve
from symreg.problems.roles import main_statement, without_name
from symreg.problems.shaping import Shaping, transpose_sign, with_definite
from symreg.problems.standard import Model, with_late_definitions, with_standard_names
from symreg.problems.statements import Statement, listed
from symreg.wording import Beyond, SymregError, say

_DATA = set("xyzwt")
_NO_INDEX: frozenset[str] = frozenset()


def is_matrix_problem(statements: Sequence[Statement]) -> bool:
    """Whether a shape is declared, or a capital stands before a parameter or under a norm or a transpose."""
    is_declared = any(q.shape != SCALAR for q in declarations.declared(statements, _NO_INDEX).values())
    for statement in of_kind(statements, "equation", "minimize"):
        text = statement.place if statement.kind == "equation" else statement.left
        tree = readings(text, Vocabulary(words="name"))[0][0]
        parts = list(walk(tree))
        if any(isinstance(part, Transpose) and part.free for part in parts):  # xᵢ'β
            raise Beyond(say("problems.stack_rows"), text)
        if any(part.free or isinstance(part, Sum) for part in parts):
            return is_declared
        has_capital = any(isinstance(part, Sym) and part.name.base.isupper() for part in parts)
        vectorial = (isinstance(p, Transpose | Matrix) or getattr(p, "function", "") == "norm" for p in parts)
        if statement.kind == "minimize" and has_capital and any(vectorial):
            return True
        if statement.kind == "equation" and any(map(_coefficient, terms(tree.children[-1]))):
            return True
    return is_declared


def _coefficient(term: Node) -> Sym | None:
    """The parameter of a term such as Xβ; in Xw too, but not in Ax."""
    *before, last = factors(unsigned(term)[1]) or (term,)
    capitals = [part.name.base for part in before if isinstance(part, Sym) and part.name.base.isupper()]
    if not capitals or not isinstance(last, Sym) or last.name.is_word or last.name.base.isupper():
        return None
    return last if last.name.base not in _DATA or capitals[0] in "XΦ" else None


def read_matrix_regression(statements: Sequence[Statement], method: str | None) -> Regression:
    # A matrix with a value stays a letter until the values are put in.
    statements = [
        replace(s, kind="value")
        if s.kind == "definition"
        and re.search(r"\\begin|\[", s.right.typed)
        and s.place.typed[len(s.left.typed) :].lstrip()[0] == "="
        else s
        for s in statements
    ]
    for statement in of_kind(statements, "transform", "formula"):
        raise SymregError(say("problems.statement_here"), statement.place)
    shaping = Shaping(statements, "nkmpqrl")
    stated, minimised = (
        main_statement(statements, "equation", "formula"),
        main_statement(statements, "minimize"),
    )
    if stated is None and minimised is None:
        raise SymregError(say("problems.no_model"), statements[0].place)
    unknowns = (
        [declarations.head(item, _NO_INDEX).name for item in listed(minimised.right)] if minimised else []
    )
    model = _unhatted(shaping.read(stated.place), shaping) if stated else None
    noise = true_noise = None
    if model is not None:
        if not isinstance(model, Relation) or model.signs != ("=",):
            raise SymregError(say("problems.model_shape"), model.place)
        noise = next((t for t in terms(model.sides[1]) if isinstance(t, Sym) and t.name.base in NOISE), None)
        known = {
            declarations.head(i, _NO_INDEX).name
            for s in statements
            if s.kind == "known"
            for i in listed(s.left)
        }
        ends = (factors(unsigned(term)[1])[-1:] for term in terms(model.sides[1]) if term is not noise)
        unknowns = unknowns or [
            e[0].name for e in ends if e and isinstance(e[0], Sym) and e[0].name not in known
        ]
        shaping.alike(*model.sides)
        for name in names(model.sides[0]):
            shaping.cast(name, "observed", vector=True)
        if noise:
            shaping.cast(noise.name, "noise", vector=True)
    if not unknowns:
        raise SymregError(say("problems.no_parameters"), statements[0].place)
    for name in unknowns:
        shaping.cast(name, "parameter", vector=True)
    penalty = without_name(shaping.read(minimised.left)) if minimised else None
    if penalty is not None:
        shaping.alike(ONE, penalty, vectors=False)
    true = main_statement(statements, "true")
    truth = shaping.read(true.right) if true else None
    if truth is not None and model is not None and truth.children[:1] != model.children[:1]:
        raise SymregError(say("problems.statement_here"), truth.place)
    constraints = [shaping.read(item) for s in of_kind(statements, "constraint") for item in listed(s.right)]
    for stated_too in filter(None, (truth, *constraints)):
        if not isinstance(stated_too, Relation) or stated_too.signs != ("=",):
            raise SymregError(
                say("problems.model_shape" if stated_too is truth else "problems.constraint_form"),
                stated_too.place,
            )
        shaping.alike(*stated_too.sides)
    for parameter in filter(None, map(_coefficient, terms(truth.children[1]) if truth else ())):
        shaping.cast(parameter.name, "parameter", vector=True)
    if truth is not None and (
        found := next(
            (t for t in terms(truth.children[1]) if isinstance(t, Sym) and t.name.base in NOISE), None
        )
    ):
        true_noise, noise = found, noise or found
        shaping.cast(found.name, "noise", vector=True)
    variance = noise_variance(statements, noise, shaping.read, _NO_INDEX)
    if variance and noise:
        shaping.alike(Mul((noise, Transpose(noise))), variance.value, vectors=False)

    scope = shaping.finished()
    hats = {name: Sym(name if name.accents else name.accented("hat")) for name in unknowns}
    estimates = {hat.name: replace(scope.context[name], role="estimate") for name, hat in hats.items()}
    scope = declarations.with_definitions(
        replace(scope, context=scope.context.extended(estimates)), shaping.values
    )
    context, fitted = scope.context, None
    if model is not None:
        left, right = resolve(model, scope).children
        fit = add(*(term for term in terms(right) if term != noise))
        true_terms = terms(resolve(truth, scope).children[1]) if truth else terms(fit)
        true_mean = add(*(term for term in true_terms if term not in (noise, true_noise)))
        fitted = Model(equation(left, right), left, substitute(fit, hats), noise, true_mean)
        context = context.extended({fitted.noise_name: Quantity("noise", shape=shape_of(left, context))})
    if variance and noise:
        rows = context[noise.name].shape[0]
        value = resolve(variance.value, scope, (rows, rows))
        if isinstance(value, Div):  # as a factor, a scalar stays out of the weights
            value = mul(div(ONE, value.bottom), value.top)
        variance = replace(variance, value=value)
        context = with_definite(context, variance.value)
    method = method_of(statements, method)
    if quantile_of(method):
        raise SymregError(say("problems.scalar_method", method=method))
    if penalty is not None:
        penalty = substitute(resolve(penalty, scope), hats)
        context = with_positive_weights(context, penalty, set(estimates))
    else:
        assert fitted
        penalty = _squared_residual(fitted.residual, variance if method != "ols" else None, Matrices(context))
    for name, hat in hats.items():
        if hat.name not in names(penalty):
            raise SymregError(
                say("problems.unused_parameter", name=name), minimised.right if minimised else None
            )
    assumptions = (
        say("problems.assume_parameters", items=list(map(Sym, unknowns))),
        *shaping.assumptions(replace(scope, context=context)),
    )
    sign = transpose_sign(statements, shaping.transpose)
    scope = replace(scope, context=context, transpose=sign)
    restrictions = tuple(substitute(resolve(constraint, scope), hats) for constraint in constraints)
    if fitted:
        sizes = [dim_formula(context[name].shape[0]) for name in unknowns]
        sizes += [neg(dim_formula(shape_of(r.children[0], context)[0])) for r in restrictions]
        lost = ZERO if method == "ml" else add(*sizes)
        weighted = None
        if variance and method in ("gls", "ml"):  # a name such as Ω may hide σ²
            spelled = replace(variance, value=meaning(variance.value))
            weighted = _squared_residual(fitted.residual, spelled, Matrices(context))
        scope = with_standard_names(scope, fitted, None, lost, variance, weighted)
    values, questions = asked(statements)
    return Regression(
        with_late_definitions(scope, statements),
        fitted,
        penalty,
        tuple(hats.values()),
        assumptions,
        method,
        minimised is None,
        variance,
        constraints=tuple(r for r in restrictions if isinstance(r, Relation)),
        values=values,
        questions=questions,
    )


def _unhatted(model: Node, shaping: Shaping) -> Node:
    """ŷ = Xβ̂ describes the model y = Xβ."""
    hatted = {name: name.without("hat") for name in names(model) if name.accents == ("hat",)}
    for name, plain in hatted.items():
        shaping.quantities.setdefault(plain, shaping.quantities.pop(name, Quantity()))
    return substitute(model, {name: Sym(plain) for name, plain in hatted.items()})


def _squared_residual(residual: Node, variance: NoiseVariance | None, matrices: Matrices) -> Node:
    """A factor such as σ² does not move the minimum, so the weight leaves it out."""
    parts = matrices.factors(variance.value) if variance else []
    weight = (
        [matrices.inverse(mul(*chain))] if (chain := [p for p in parts if not matrices.is_scalar(p)]) else []
    )
    return matrices.trace(matrices.times(Transpose(residual), *weight, residual))


def with_positive_weights(context: Context, penalty: Node, unknowns: Collection[Name]) -> Context:
    """Assume that λ in λ‖β‖² is positive, and that W in e'We is positive definite."""
    for term in terms(penalty):
        term = (
            term.shown.children[0]
            if isinstance(term, Alias) and getattr(term.shown, "function", "") == "E"
            else term
        )
        parts = factors(term.top if isinstance(term, Div) else term)
        varying = [at for at, part in enumerate(parts) if any(name in unknowns for name in names(part))]
        if isinstance(term, Neg) or not varying:
            continue
        first, last = parts[varying[0]], parts[varying[-1]]
        is_form = first == Transpose(last)
        if is_form or (first is last and isinstance(look(first), Pow)):
            context = with_definite(
                context, mul(*(part for at, part in enumerate(parts) if at not in varying))
            )
    return context
