"""The operations that formulas call, in floats and in long decimals."""

from collections.abc import Callable, Sequence
from decimal import Context, Decimal, localcontext
from typing import Any

import numpy as np

from symreg.numeric.runtime.inputs import Array, Refusal, real_array

PI = "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899862803482534"


class Arithmetic:
    """Values have observations on the last axis. `formula` is the text that an error quotes."""

    def __init__(self) -> None:
        self.rows: Array = None  # the numbers of the observations now on the last axis

    def number(self, value: Any) -> Array:
        raise NotImplementedError

    def apply(self, function: str, *args: Array) -> Array:
        raise NotImplementedError

    def require(self, holds: Array, formula: str, key: str = "undefined") -> None:
        raise NotImplementedError

    def floats(self, value: Array) -> Array:
        return np.asarray(value, float)

    def pi(self) -> Array:
        return self.number(PI)

    def divide(self, top: Array, bottom: Array, formula: str) -> Array:
        self.require(bottom != 0, formula)
        return self.apply("divide", top, bottom)

    def power(self, base: Array, exponent: Array, formula: str) -> Array:
        self.require(((base >= 0) | (exponent % 1 == 0)) & ((base != 0) | (exponent >= 0)), formula)
        return self.apply("power", base, exponent)

    def ln(self, value: Array, formula: str) -> Array:
        self.require(value > 0, formula)
        return self.apply("log", value)

    def sqrt(self, value: Array, formula: str) -> Array:
        self.require(value >= 0, formula)
        return self.apply("sqrt", value)

    def call(self, function: Callable[..., Array], formula: str, *args: Array) -> Array:
        """The user's own function, which takes floats."""
        value = real_array(formula, function(*map(self.floats, args)))
        self.require(np.isfinite(value.astype(float)), formula)
        return self.number(value)

    def whole(self, value: Array, formula: str) -> Array:
        """A subscript or a limit, which the whole batch has to share."""
        floats = np.atleast_1d(self.floats(value))
        first = floats.reshape(-1, floats.shape[-1])[0]
        if not ((floats == first) & (floats % 1 == 0) & (abs(floats) < 2**31)).all():
            raise Refusal("not_whole", formula=formula)
        return first.astype(int) if first.size > 1 else int(first[0])

    def span(self, lower: int, upper: int) -> Array:
        self.rows = np.arange(lower, upper + 1)
        return self.rows

    def at(self, column: Array, position: Array, name: str) -> Array:
        """Observations are numbered from 1."""
        position, count = np.atleast_1d(position), column.shape[-1]
        outside = position[(position < 1) | (position > count)]
        if outside.size:
            raise Refusal("no_observation", name=name, position=int(outside[0]), count=count)
        return column[..., position - 1]

    def sum(self, summand: Callable[[Array], Array], lower: int, upper: int) -> Array:
        if upper < lower - 1:  # so that Σ from a to b plus Σ from b + 1 to c is always Σ from a to c
            return -self.sum(summand, upper + 1, lower - 1)
        outer, rows = self.rows, self.span(lower, upper)
        terms, self.rows = self.number(summand(rows)), outer
        return self.total(terms, rows)

    def total(self, terms: Array, rows: Array) -> Array:
        return self.number(np.broadcast_arrays(terms, rows)[0].sum(-1, keepdims=True))

    def each(self, inner: Callable[..., Array], *indices: Array) -> Array:
        """An inner sum at each value of the outer indices in turn, so that memory stays linear."""
        values = [inner(*map(int, position)) for position in np.broadcast(*indices)]
        return self.side_by_side(values) if values else self.number(())

    def side_by_side(self, values: Sequence[Array]) -> Array:
        return np.concatenate(np.broadcast_arrays(*values), -1)


class Floats(Arithmetic):
    """`doubtful` marks the members of the batch that seem to leave a formula's domain."""

    def __init__(self, dtype: type = np.float64) -> None:
        super().__init__()
        self.dtype = dtype
        self.doubtful: Array = np.False_

    def number(self, value: Any) -> Array:
        return np.asarray(value, self.dtype)

    def apply(self, function: str, *args: Array) -> Array:
        return getattr(np, function)(*map(self.number, args))

    def require(self, holds: Array, formula: str, key: str = "undefined") -> None:
        self.doubtful = self.doubtful | ~np.atleast_1d(holds).all(-1)


class Decimals(Arithmetic):
    """For one member of a batch. Quotients and functions are rounded to `digits`.

    A decimal is a scaled integer, so in a long enough context sums and products of floats are exact.
    """

    def __init__(self, digits: int) -> None:
        super().__init__()
        self.context = Context(prec=digits)

    def number(self, value: Any) -> Array:
        return np.asarray(np.frompyfunc(Decimal, 1, 1)(np.asarray(value, object)), object)

    def pi(self) -> Array:
        return self.number(self.context.create_decimal(PI))

    def apply(self, function: str, *args: Array) -> Array:
        with localcontext(self.context):
            return np.frompyfunc(DECIMAL_FUNCTIONS[function], len(args), 1)(*map(self.number, args))

    def require(self, holds: Array, formula: str, key: str = "undefined") -> None:
        failed = np.flatnonzero(np.logical_not(holds))
        if failed.size and self.rows is not None and np.shape(holds) == self.rows.shape:
            raise Refusal(key + "_at", formula=formula, row=int(self.rows[failed[0]]))
        if failed.size:
            raise Refusal(key, formula=formula)


def taylor(angle: Decimal, degree: int) -> Decimal:
    """The series of the cosine (from degree 0) or the sine (from degree 1)."""
    angle = angle.remainder_near(2 * Decimal(PI))
    total, term = Decimal(0), angle if degree else Decimal(1)
    while total + term != total:
        total, degree = total + term, degree + 2
        term *= -angle * angle / (degree * (degree - 1))
    return total


DECIMAL_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "divide": lambda top, bottom: top / bottom,
    "power": lambda base, exponent: (+base) ** exponent if exponent else Decimal(1),
    "log": Decimal.ln,
    "exp": Decimal.exp,
    "sqrt": Decimal.sqrt,
    "abs": Decimal.copy_abs,
    "sign": lambda value: value.compare(0),
    "sin": lambda angle: taylor(angle, 1),
    "cos": lambda angle: taylor(angle, 0),
    "tan": lambda angle: taylor(angle, 1) / taylor(angle, 0),
}
