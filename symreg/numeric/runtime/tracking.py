"""Floats that carry an estimate of their rounding error through a formula."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from symreg.numeric.runtime.accuracy import EPSILON, sum_rounding
from symreg.numeric.runtime.inputs import Array
from symreg.numeric.runtime.matrices import MatrixArithmetic, joined

LINEAR = 1e-8  # the squared relative change of an inverse up to which first-order estimates hold


class Rounded:
    """Errors are taken to be independent, so their squares, the `noise`, add up."""

    def __init__(self, value: Array, noise: Array = None) -> None:
        self.value, self.shape = value, value.shape
        self.noise = 0 * value if noise is None else noise

    @property
    def mT(self) -> "Rounded":
        return Rounded(self.value.mT, self.noise.mT)

    def __getitem__(self, index: Any) -> "Rounded":
        return Rounded(self.value[index], self.noise[index])

    def __neg__(self) -> "Rounded":
        return Rounded(-self.value, self.noise)

    def __add__(self, other: Array) -> "Rounded":
        other = tracked(other)
        return rounded(self.value + other.value, self.noise + other.noise)

    def __mul__(self, other: Array) -> "Rounded":
        other = tracked(other)
        noise = self.value**2 * other.noise + self.noise * (other.value**2 + other.noise)
        return rounded(self.value * other.value, noise)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Array) -> "Rounded":
        return self + -tracked(other)

    def __rsub__(self, other: Array) -> "Rounded":
        return tracked(other) + -self

    def __pow__(self, exponent: int) -> "Rounded":
        return through(np.power, self, tracked(exponent))

    def __matmul__(self, other: "Rounded") -> "Rounded":
        squares, rounding = other.value**2, sum_rounding(self.shape[-1]) ** 2 / 4
        noise = self.value**2 @ (other.noise + rounding * squares) + self.noise @ (squares + other.noise)
        value = self.value @ other.value
        return Rounded(value, noise + rounding * value**2)

    def __eq__(self, other: Array) -> Array:
        return self.value == tracked(other).value


def tracked(value: Array) -> Rounded:
    return value if isinstance(value, Rounded) else Rounded(np.atleast_2d(np.asarray(value, float)))


def rounded(value: Array, noise: Array) -> Rounded:
    return Rounded(value, noise + (EPSILON / 2 * value) ** 2)


def through(function: Callable[..., Array], *args: Rounded) -> Rounded:
    """A function of each entry. Its noise is how far it moves when an argument does, either way."""
    values = [arg.value for arg in args]
    value, noise = function(*values), 0
    for k, arg in enumerate(args):
        if arg.noise.any():
            step = 2 * np.sqrt(arg.noise)  # twice, so that it survives rounding
            ends = (function(*values[:k], arg.value + move, *values[k + 1 :]) for move in (step, -step))
            noise = noise + reduce(np.maximum, ((end - value) ** 2 for end in ends))
    return rounded(value, noise)


class TrackedMatrices(MatrixArithmetic):
    """Outside a formula's domain the noise is not finite, so nothing is checked on the way."""

    def number(self, value: Array) -> Rounded:
        return rounded(tracked(value).value, 0) if isinstance(value, str) else tracked(value)

    def floats(self, value: Array) -> Array:
        return tracked(value).value

    def apply(self, function: str, *args: Array) -> Rounded:
        return through(getattr(np, function), *map(tracked, args))

    def divide(self, top: Array, bottom: Array, formula: str) -> Rounded:
        bottom = tracked(bottom)
        return self.apply("divide", top, doubted(bottom, bottom.noise < LINEAR * bottom.value**2))

    def power(self, base: Array, exponent: Array, formula: str) -> Rounded:
        return self.apply("power", base, exponent)

    def ln(self, value: Array, formula: str) -> Rounded:
        return self.apply("log", value)

    def sqrt(self, value: Array, formula: str) -> Rounded:
        return self.apply("sqrt", value)

    def require(self, holds: Array, formula: str, key: str = "undefined") -> None:
        """A value that is not finite already has such noise."""

    def total(self, terms: Array, rows: Array) -> Rounded:
        return (tracked(terms) * np.ones(len(rows))) @ tracked(np.ones((len(rows), 1)))

    def side_by_side(self, values: Sequence[Array]) -> Rounded:
        return self.blocks([values])

    def blocks(self, rows: Sequence[Sequence[Array]]) -> Rounded:
        parts = [list(map(tracked, row)) for row in rows]
        return Rounded(
            *(joined([[getattr(p, side) for p in row] for row in parts]) for side in ("value", "noise"))
        )

    def solve(self, matrix: Array, right: Array, formula: str) -> Rounded:
        """δX = A⁻¹(B − AX), where the residual has its value and its noise. A⁻¹ serves only this estimate."""
        matrix, right = tracked(matrix), tracked(right)
        regular, weights, slip = sensitivity(matrix)
        solution = np.linalg.solve(regular, right.value)
        residual = right - matrix @ Rounded(solution)
        return doubted(Rounded(solution, weights @ (residual.value**2 + residual.noise)), slip < LINEAR)

    def det(self, matrix: Array) -> Rounded:
        regular, _, slip = sensitivity(tracked(matrix))
        value = np.linalg.det(regular)[..., None, None]
        return doubted(rounded(value, slip * value**2), (slip < LINEAR) & (value**2 * EPSILON**4 > 0))


def sensitivity(matrix: Rounded) -> tuple[Array, Array, Array]:
    """The matrix with I for singular members, its inverse's squared entries, and the noise of ln det."""
    is_regular = np.isfinite(np.linalg.slogdet(matrix.value)[1])[..., None, None]
    regular = np.where(is_regular, matrix.value, np.eye(matrix.shape[-1]))
    weights = np.linalg.inv(regular) ** 2
    slip = (weights.mT * (matrix.noise + (EPSILON * regular) ** 2)).sum((-2, -1), keepdims=True)
    return regular, weights, np.where(is_regular, slip, np.nan)


def doubted(number: Rounded, is_sound: Array) -> Rounded:
    return Rounded(number.value, np.where(is_sound, number.noise, np.nan))
