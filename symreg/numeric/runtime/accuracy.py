"""When a result in floats is good enough."""

import sys

import numpy as np

from symreg.numeric.runtime.inputs import WHOLE_LIMIT, Array

EPSILON = sys.float_info.epsilon
ROUNDING = 8 * EPSILON  # how far a few float operations move a value, with a margin
FORMULA_TOLERANCE = 1e-10  # the relative error allowed in a result that is computed from its formula
ASYMMETRY = 1e-9  # how far the correlations on the two sides of a diagonal may differ

# An estimate whose term is smaller than the residual may well be zero, so it counts as that large.
LINE_TOLERANCE = 1e-12  # the relative error allowed with one or two parameters
TOLERANCE = 1e-11  # and with more
SAFE = 1e120  # between 1/SAFE and SAFE, sums of squares and their products neither overflow nor underflow


def sum_rounding(count: int) -> float:
    """The relative error of a dot product, which grows as a random walk does."""
    return float(4e-16 + 6e-18 * count**0.5)


def is_unrounded(value: Array) -> Array:
    """Whole numbers and short binary fractions bear no trace of rounding."""
    return (value == value.astype(np.float32)) | ((value % 1 == 0) & (abs(value) <= WHOLE_LIMIT))


def disturbed(value: Array, random: np.random.Generator) -> Array:
    """The values, each moved by about the rounding error that it may carry."""
    if value.dtype == object:
        return value
    shift = ROUNDING * random.uniform(1, 2, value.shape) * random.choice((-1, 1), value.shape)
    return np.where(is_unrounded(value), value, value * (1 + shift))
