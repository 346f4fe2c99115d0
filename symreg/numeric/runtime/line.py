"""A short cut for one straight line: five dot products."""

from math import sqrt
from typing import Any

import numpy as np

from symreg.numeric.runtime.accuracy import LINE_TOLERANCE, SAFE, sum_rounding
from symreg.numeric.runtime.inputs import WHOLE_LIMIT, Array

BLOCK = 8192  # observations whose temporaries stay in the cache
ONES = np.ones(BLOCK)
BLOCK_ROUNDING = sum_rounding(BLOCK)


@np.errstate(all="ignore")
def quick_line(x: Any, y: Any) -> tuple[float, float] | None:
    """The intercept and the slope, or None if the inputs or the sums give any cause for doubt."""
    x, y = float_column(x), float_column(y)
    if x is None or y is None or (n := len(x)) != len(y) or n < 2:
        return None
    x0, y0 = rough_centre(x), rough_centre(y)
    for _ in range(2):  # the second time about the true means
        sx, sy, xx, xy, yy = moments(x, y, x0, y0)
        x_bar, y_bar = x0 + sx / n, y0 + sy / n
        s_xx, s_xy, s_yy = xx - sx * sx / n, xy - sx * sy / n, yy - sy * sy / n
        if not (1 / SAFE < xx < SAFE and 1 / SAFE < yy < SAFE):  # also where NaN and infinity show
            return None
        if s_xx > 1e-24 * n * x_bar * x_bar:  # else the spread of x may be only its rounding
            slope = s_xy / s_xx
            intercept = y_bar - slope * x_bar
            moved = BLOCK_ROUNDING * (sqrt(yy) + abs(slope) * sqrt(xx))
            slope_error = moved * sqrt(xx) / s_xx
            intercept_error = moved / sqrt(n) + abs(x_bar) * slope_error + BLOCK_ROUNDING * abs(y_bar)
            floor = sqrt(abs(s_yy - slope * s_xy))
            if slope_error <= LINE_TOLERANCE * (abs(slope) + floor / sqrt(s_xx)) and (
                intercept_error <= LINE_TOLERANCE * (abs(intercept) + floor / sqrt(n))
            ):
                return intercept, slope
        x0, y0 = x_bar, y_bar
    return None


def float_column(given: Any) -> Array:
    if type(given) is not np.ndarray:
        if np.ma.is_masked(given):
            return None
        try:
            given = np.asarray(given)
        except ValueError:
            return None
    if given.ndim != 1:
        return None
    if given.dtype == ONES.dtype:
        return given
    if given.dtype.kind not in "biuf":
        return None
    floats = given.astype(float)
    return floats if floats.dot(floats) < WHOLE_LIMIT**2 else None


def rough_centre(column: Array) -> float:
    """Zero, which saves a pass, unless the two ends suggest an offset."""
    first, last = column.item(0), column.item(-1)
    return (first + last) / 2 if abs(first) > 4 * abs(first - last) else 0.0


def moments(x: Array, y: Array, x0: float, y0: float) -> list[float]:
    """Σx, Σy, Σx², Σxy and Σy², measured from (x0, y0)."""
    if len(x) > BLOCK:
        blocks = [moments(x[k : k + BLOCK], y[k : k + BLOCK], x0, y0) for k in range(0, len(x), BLOCK)]
        return [float(np.sum(sums)) for sums in zip(*blocks, strict=True)]
    x, y, ones = x - x0 if x0 else x, y - y0 if y0 else y, ONES[: len(x)]
    return [float(x.dot(ones)), float(y.dot(ones)), float(x.dot(x)), float(x.dot(y)), float(y.dot(y))]
