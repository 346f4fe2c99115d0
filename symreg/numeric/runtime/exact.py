"""The normal equations in exact arithmetic, for data that floats cannot be trusted with."""

import math
import sys
from decimal import Context, Decimal, DecimalException, localcontext
from fractions import Fraction

import numpy as np

from symreg.numeric.runtime.accuracy import disturbed
from symreg.numeric.runtime.arithmetic import Decimals
from symreg.numeric.runtime.inputs import Arguments, Array, Refusal
from symreg.numeric.runtime.penalty import Model

LONG = Context(prec=5000, Emax=20_000, Emin=-20_000)  # a product of two floats has under 1600 digits
FINE_DIGITS, COARSE_DIGITS = 70, 50


def solve_exactly(model: Model, arguments: Arguments) -> list[float]:
    """Data that are collinear but for rounding are refused too.

    With the inputs moved by a rounding error the matrix A becomes A′. Along a direction that only rounding
    supports, the curvature then grows many times over, and 2A − A′ is not positive definite.
    """
    try:
        with localcontext(LONG):
            fine = Decimals(FINE_DIGITS)
            equations = normal_equations(model, fine, arguments, arguments.converted(fine.number))
            solution = eliminate(model, equations)
            eliminate(model, 2 * equations - disturbed_equations(model, arguments, equations))
        estimates = [float(value) for value in solution]
    except (DecimalException, OverflowError):
        raise Refusal("out_of_range") from None
    if any(0 < abs(value) < sys.float_info.min for value in solution):
        raise Refusal("out_of_range")
    return estimates


def normal_equations(model: Model, ops: Decimals, arguments: Arguments, values: list[Array]) -> Array:
    """The matrix, with the right side as one more column."""
    parts = model.penalty(ops, *arguments.sizes.values(), *values)
    if not model.has_squares:
        return np.array([[ops.number(entry).item() for entry in row] for row in parts], object)
    size, count = len(model.results), sum(squares.rows for squares in parts)
    if count < size:
        raise Refusal("too_few", count=count, size=size)
    equations = np.zeros((size, size + 1), object)
    for weight, response, regressors, count in parts:
        columns = [np.broadcast_to(ops.number(column), count) for column in (*regressors, response)]
        for row in range(size):
            weighted = weight * columns[row]
            equations[row, row:] += [np.dot(weighted, column) for column in columns[row:]]
            equations[row:, row] = equations[row, row:size]
    return equations


def disturbed_equations(model: Model, arguments: Arguments, equations: Array) -> Array:
    ops, random = Decimals(COARSE_DIGITS), np.random.default_rng(0)

    try:
        return normal_equations(
            model, ops, arguments, arguments.converted(lambda value: ops.number(disturbed(value, random)))
        )
    except (Refusal, DecimalException):  # the data lie on the very edge of a domain, as for √(x − 0.1)
        return equations


def eliminate(model: Model, equations: Array) -> list[Fraction]:
    """Bareiss's elimination in integers. Its pivots are the leading minors, which must all be positive."""
    ratios = [[Fraction(Decimal(entry)) for entry in row] for row in equations]
    scales = [math.lcm(*(entry.denominator for entry in row)) for row in ratios]
    rows = np.array(
        [[int(e * scale) for e in row] for row, scale in zip(ratios, scales, strict=True)], object
    )
    minor = 1
    for k in range(len(rows)):
        row = rows[k]
        if row[k] <= 0:
            name = next(name for name, number in model.results.items() if number == k)
            raise Refusal("collinear" if model.has_squares else "no_minimum", name=name)
        rows = (row[k] * rows - np.outer(rows[:, k], row)) // minor
        rows[k], minor = row, row[k]
    return [Fraction(top, minor) for top in rows[:, -1]]
