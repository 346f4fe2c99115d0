"""The matrix operations that formulas call, and their version in long decimals."""

from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np

from symreg.numeric.runtime.arithmetic import Arithmetic, Decimals
from symreg.numeric.runtime.inputs import Array, Refusal, real_array


def joined(rows: Sequence[Sequence[Array]]) -> Array:
    batch = np.broadcast_shapes(*(block.shape[:-2] for row in rows for block in row))
    return np.block([[np.broadcast_to(block, batch + block.shape[-2:]) for block in row] for row in rows])


class MatrixArithmetic(Arithmetic):
    """Values have a matrix on the last two axes, and a number is 1×1."""

    def solve(self, matrix: Array, right: Array, formula: str) -> Array:
        raise NotImplementedError

    def det(self, matrix: Array) -> Array:
        raise NotImplementedError

    def identity(self, size: int) -> Array:
        return self.number(np.eye(size))

    def zeros(self, height: int, width: int) -> Array:
        return self.number(np.zeros((height, width)))

    def trace(self, matrix: Array) -> Array:
        ones = self.number(np.ones((matrix.shape[-1], 1)))
        return ones.mT @ (matrix * self.identity(matrix.shape[-1])) @ ones

    def density(self, deviation: Array, cov: Array, formula: str) -> Array:
        """N(x; m, P) = exp(−(x − m)ᵀP⁻¹(x − m)/2) / √det(2πP)."""
        distance = deviation.mT @ self.solve(cov, deviation, formula)
        height = self.apply("exp", self.number(-0.5) * distance)
        return self.divide(height, self.sqrt(self.det(2 * self.pi() * cov), formula), formula)

    def mapped(self, function: Callable[..., Array], formula: str, shape: Array, *args: Array) -> Array:
        """The user's function, on one member of the batch at a time.

        `args` pair a value with its number of axes. In `shape`, a size that no input has is None.
        """
        arrays = [(self.floats(value), axes) for value, axes in args]
        batch, values = np.broadcast_shapes(*(array.shape[:-2] for array, _ in arrays)), []
        for position in np.ndindex(batch):
            members = [
                np.broadcast_to(array, batch + array.shape[-2:])[
                    *position, *[slice(None)] * axes, *[0] * (2 - axes)
                ]
                for array, axes in arrays
            ]
            value = real_array(formula, function(*(member.copy() for member in members))).astype(float)
            value = value.reshape(value.shape + (1,) * (2 - value.ndim))
            shape = tuple(size or length for size, length in zip(shape, value.shape, strict=False))
            if value.shape != shape:
                raise Refusal("returned", position, formula=formula, shape=value.shape, expected=shape)
            if not np.isfinite(value).all():
                raise Refusal("undefined", position, formula=formula)
            values.append(value)
        return self.number(np.reshape(values, batch + shape))


class DecimalMatrices(Decimals, MatrixArithmetic):
    """`pivots` has each divisor and each determinant solved with, beside what to say if it counts as 0."""

    def __init__(self, digits: int) -> None:
        super().__init__(digits)
        self.pivots: list[tuple[Refusal, Decimal]] = []

    def number(self, value: Array) -> Array:
        return np.atleast_2d(super().number(value))

    def floats(self, value: Array) -> Array:
        return self.number(value).astype(float)

    def blocks(self, rows: Sequence[Sequence[Array]]) -> Array:
        return joined([list(map(self.number, row)) for row in rows])

    def divide(self, top: Array, bottom: Array, formula: str) -> Array:
        quotient = super().divide(top, bottom, formula)
        if np.size(bottom) == 1:
            self.pivots.append((Refusal("undefined", formula=formula), self.number(bottom).item()))
        return quotient

    def det(self, matrix: Array) -> Array:
        return self.number(triangulate(self.number(matrix)))

    def solve(self, matrix: Array, right: Array, formula: str) -> Array:
        rows = self.blocks([[matrix, right]])
        refusal = Refusal("singular", formula=formula)
        if not (determinant := triangulate(rows)):
            raise refusal
        self.pivots.append((refusal, determinant))
        solution = rows[:, len(rows) :]
        for k in reversed(range(len(rows))):
            later = k + 1 + np.flatnonzero(rows[k, k + 1 : len(rows)])
            solution[k] = (solution[k] - rows[k, later] @ solution[later]) / rows[k, k]
        return solution


def triangulate(rows: Array) -> Decimal:
    """Gaussian elimination in place, with partial pivoting. Gives the determinant."""
    determinant = Decimal(1)
    for k in range(len(rows)):
        best = k + abs(rows[k:, k]).argmax()
        rows[[k, best]] = rows[[best, k]]
        determinant *= rows[k, k] if best == k else -rows[k, k]
        if not determinant:
            break
        below = k + 1 + np.flatnonzero(rows[k + 1 :, k])
        rows[below, k:] -= np.outer(rows[below, k] / rows[k, k], rows[k, k:])
    return determinant
