"""Least squares in floats with an estimate of the error, and exactly wherever that is too large."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symreg.numeric.runtime.accuracy import LINE_TOLERANCE, ROUNDING, SAFE, TOLERANCE, sum_rounding
from symreg.numeric.runtime.arithmetic import Floats
from symreg.numeric.runtime.exact import solve_exactly
from symreg.numeric.runtime.inputs import Arguments, Array, Refusal, read_arguments
from symreg.numeric.runtime.penalty import Model, Squares

SINGLE_TO_DOUBLE = 2.0**-29  # the ratio of the two precisions' rounding errors


def minimise(model: Model, given: Mapping[str, object]) -> dict[str, Any]:
    position: tuple[int, ...] = ()
    try:
        with np.errstate(all="ignore"):
            arguments = read_arguments(model.inputs, given)
            estimates: Array = np.empty((len(model.results), *arguments.batch))
            trusted = np.zeros(arguments.batch, bool)
            has_long_integers = any(getattr(value, "dtype", None) == "O" for value in arguments.values)
            if model.has_squares and estimates.size and not has_long_integers:
                np.moveaxis(estimates, 0, -1)[...], trusted[...] = solve_in_floats(model, arguments)
            for position in map(tuple, np.argwhere(~trusted).tolist()):
                estimates[:, *position] = solve_exactly(model, arguments.member(position))
    except Refusal as refusal:
        refusal.member = list(position)
        raise model.error(refusal) from None
    return {
        name: estimates[k] if arguments.batch else float(estimates[k]) for name, k in model.results.items()
    }


def solve_in_floats(model: Model, arguments: Arguments) -> tuple[Array, Array]:
    """The estimates, along the last axis, and whether each member of the batch has them accurately."""
    ops, size, intercept = Floats(), len(model.results), model.intercept
    parts = model.penalty(ops, *arguments.sizes.values(), *arguments.values)
    gram, means = centred_gram(parts, intercept)
    rounding = sum_rounding(max(squares.rows for squares in parts))

    diagonal = np.einsum("...kk->...k", gram)
    trusted = ~ops.doubtful & ((diagonal > 1 / SAFE) & (diagonal < SAFE)).all(-1)
    norms = np.sqrt(diagonal)
    cosines = np.where(trusted[..., None, None], gram / norms[..., None] / norms[..., None, :], 0)
    eigenvalues, vectors = np.linalg.eigh(np.nan_to_num(cosines[..., :size, :size]))
    inverse = (vectors / eigenvalues[..., None, :]) @ vectors.mT
    shares = (inverse @ cosines[..., :size, size:])[..., 0]

    # To first order δβ = A⁻¹(δb − δA·β), here with every column scaled to length 1.
    slips = rounding + (0 if model.is_plain else formula_errors(model, arguments, parts)) / norms
    moved = slips[..., size:] + (slips[..., :size] * abs(shares)).sum(-1, keepdims=True)
    residual = np.sqrt(np.maximum(1 - (shares * cosines[..., :size, size]).sum(-1, keepdims=True), 0))
    errors = (abs(inverse) @ (moved + slips[..., :size] * residual)[..., None])[..., 0]
    trusted = trusted & (eigenvalues[..., 0] > 1000 * slips[..., :size].max(-1))

    units = norms[..., size:] / norms[..., :size]
    estimates, errors, floor = shares * units, errors * units, residual * units
    if intercept is not None:
        # Centring hides how much of a column's spread is only the rounding of its values.
        blur = (100 * ROUNDING * means[..., :size] * norms[..., intercept, None] / norms[..., :size]) ** 2
        trusted = trusted & (blur.max(-1) < eigenvalues[..., 0])
        shifts = means[..., :size] * estimates
        cancelled = ROUNDING / 4 * (abs(means[..., size]) + abs(shifts).sum(-1))
        errors[..., intercept] += (abs(means[..., :size]) * errors).sum(-1) + cancelled
        estimates[..., intercept] += means[..., size] - shifts.sum(-1)
    tolerance = LINE_TOLERANCE if size <= 2 else TOLERANCE
    trusted = trusted & (errors <= tolerance * np.maximum(abs(estimates), floor)).all(-1)
    if intercept is not None:
        level = np.where(np.arange(size) == intercept, parts[0].regressors[intercept], 1)
        estimates = estimates / level
        trusted = trusted & ((abs(level) > 1 / SAFE) & (abs(level) < SAFE)).all(-1)
    return estimates, trusted


def centred_gram(parts: Sequence[Squares], intercept: int | None) -> tuple[Array, Array]:
    """The weighted products of the regressors and the response, and the means taken out of them.

    The intercept's column stays in, as ones, and so makes up for the rounding of the means.
    """
    gram, means = 0, None
    for weight, response, regressors, count in parts:
        columns, weight = (*regressors, response), np.atleast_1d(np.asarray(weight, float))
        centre = intercept is not None and means is None
        varies = weight.shape[-1] != 1
        batch = np.broadcast_shapes(*(np.shape(c)[:-1] for c in (*columns, weight if varies else 1)))
        table = np.empty((*batch, len(columns), count))
        for k, column in enumerate(columns):
            table[..., k, :] = column
        if centre:
            shares = weight / weight.sum(-1, keepdims=True) if varies else np.ones(count) / count
            means = (table @ shares[..., None])[..., 0]
            means[..., intercept] = 0
            table -= means[..., None]
            table[..., intercept, :] = 1
        if varies:
            table *= np.sqrt(weight)[..., None, :]
        gram = gram + (1 if varies else weight[..., None]) * np.vecdot(
            table[..., None, :], table[..., None, :, :]
        )
    return gram, means


def formula_errors(model: Model, arguments: Arguments, parts: Sequence[Squares]) -> Array:
    """The length of each column's rounding error, scaled down from its error in single precision."""
    ops = Floats(np.float32)
    rough_parts = model.penalty(ops, *arguments.sizes.values(), *arguments.converted(ops.number))
    totals: list[Array] = [0.0] * (len(model.results) + 1)
    for fine, rough in zip(parts, rough_parts, strict=True):
        weight_slip = np.where(fine.weight == rough.weight, 0, np.divide(rough.weight, fine.weight) - 1)
        pairs = zip((*fine.regressors, fine.response), (*rough.regressors, rough.response), strict=True)
        for k, (column, rough_column) in enumerate(pairs):
            is_input = any(column is value for value in arguments.values)
            slip = abs(weight_slip * column) + (0 if is_input else abs(column - rough_column))
            totals[k] = totals[k] + (fine.weight * slip**2 * np.ones(fine.rows)).sum(-1)
    return 4 * SINGLE_TO_DOUBLE * np.sqrt(np.stack(np.broadcast_arrays(*totals), -1))
