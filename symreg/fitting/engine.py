"""From a problem and a table to a fit, by the problem's method."""

from dataclasses import replace
from fractions import Fraction

from flint import arb, ctx, fmpq

from symreg.algebra.data import Data
from symreg.algebra.values import PRECISION, Singular, TooBig, Undefined
from symreg.derive.gradient import Gradient
from symreg.fitting.design import Design, design_of
from symreg.fitting.fit import Fit
from symreg.fitting.least_squares import minimum
from symreg.fitting.tails import decimal
from symreg.notation.build import ONE, TWO
from symreg.notation.tree import Pow, Sum
from symreg.problems.formulas import MAX_TERMS
from symreg.problems.observations import observations, undefined_on
from symreg.problems.reader import Problem
from symreg.problems.regression import Regression
from symreg.tables import Table
from symreg.wording import SymregError, say

SHORT_TABLE = 10  # rows; a longer table's residuals are shown by their quartiles


def fit_table(problem: Problem, table: Table) -> Fit:
    if not isinstance(problem, Regression) or problem.scope.context.has_matrices:
        raise SymregError(say("fit.not_regression"))
    if len(problem.estimates) > MAX_TERMS:
        raise SymregError(say("problems.many_parameters", limit=MAX_TERMS))
    data = observations(problem, table)
    terms = problem.term_labels or tuple(e.name.without("hat").identifier for e in problem.estimates)
    blank = Fit(problem, data, terms, (), Fraction(0), True, len(table) - len(data))
    try:
        fit, design = _least_squares(blank) if problem.quantile is None else _quantile(blank)
        for value in fit.exact:
            float(value)  # overflows here, and not while the summary is written
        fit = _with_residuals(fit, design) if design else fit
    except (Singular, Undefined):
        raise undefined_on(data, problem.penalty) from None
    except (TooBig, OverflowError):
        raise SymregError(say("fit.too_big")) from None
    return fit if fit.is_exact else replace(fit, exact=tuple(map(_rounded, fit.exact)))


def _least_squares(fit: Fit) -> tuple[Fit, Design | None]:
    found = minimum(fit.problem, fit.data)
    fit = replace(fit, exact=found.estimates, penalty=found.penalty, is_exact=found.is_exact)
    return replace(fit, statistics=found.statistics), found.design


def _quantile(fit: Fit) -> tuple[Fit, Design | None]:
    from symreg.derive.quantiles import optimum

    found = optimum(fit.problem, fit.data)
    fit = replace(fit, exact=tuple(found.coefficients), penalty=found.penalty, is_exact=found.is_exact)
    return replace(fit, unique=found.unique, interval=found.interval), _model_design(fit.problem, fit.data)


def _model_design(problem: Regression, data: Data) -> Design | None:
    assert problem.model and isinstance(problem.penalty, Sum)
    squared = replace(problem.penalty, body=Pow(problem.model.residual, TWO))
    gradient = Gradient(squared, problem.estimates, problem.scope.context)
    squares = gradient.as_squares(gradient.pieces[0], ONE)
    return design_of(squares, data) if squares else None


def _with_residuals(fit: Fit, design: Design) -> Fit:
    tops, bottom = design.residuals(fit.exact)
    if not fit.is_exact and not fit.penalty:  # what is left is rounding
        tops = (0 for _ in tops)
    if len(design.rows) <= SHORT_TABLE:
        fit = replace(fit, exact_residuals=tuple(Fraction(top, bottom) for top in tops))
    residuals = tuple(map(float, fit.exact_residuals)) or tuple(top / bottom for top in tops)
    weights = (
        tuple(top / design.weights.denominator for top in design.weights.numerators) if design.weights else ()
    )
    return replace(fit, residuals=residuals, residual_rows=design.rows, weights=weights)


def _rounded(value: Fraction) -> Fraction:
    with ctx.workprec(PRECISION):
        return Fraction(decimal(arb(fmpq(value.numerator, value.denominator))))
