"""A short cut for one small fit whose regressors are plain columns: one Gram matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symreg.numeric.runtime.accuracy import SAFE, TOLERANCE
from symreg.numeric.runtime.line import BLOCK, BLOCK_ROUNDING, ONES, float_column


@np.errstate(all="ignore")
def quick_plane(given: Sequence[Any], intercept: int | None) -> list[float] | None:
    """`given` has the regressors but for the constant, then the response. None if there is any doubt."""
    columns = list(map(float_column, given))
    lengths = {0 if column is None else len(column) for column in columns}
    if len(lengths) > 1 or not len(columns) < (n := lengths.pop()) <= BLOCK:
        return None
    if intercept is not None:
        columns.insert(intercept, ONES[:n])
    table = np.array(columns)
    gram = table.dot(table.T)
    squares = gram.diagonal().tolist()
    if not (min(squares) > 1 / SAFE and sum(squares) < SAFE):  # also where NaN and infinity show
        return None
    norms = np.sqrt(squares)
    cosines = gram / norms / norms[:, None]
    try:
        inverse = np.linalg.inv(cosines[:-1, :-1])
    except np.linalg.LinAlgError:
        return None
    shares = inverse.dot(cosines[-1, :-1])
    # To first order δβ = A⁻¹(δb − δA·β), here with every column scaled to length 1.
    sizes, floor = abs(shares).tolist(), max(1 - shares.dot(cosines[-1, :-1]), 0) ** 0.5
    moved = BLOCK_ROUNDING * (2 + sum(sizes))
    for growth, size in zip(abs(inverse).dot(ONES[: len(sizes)]).tolist(), sizes, strict=True):
        if not (growth < 1000 and growth * moved <= TOLERANCE * max(size, floor)):
            return None
    return list((shares * norms[-1] / norms[:-1]).tolist())
