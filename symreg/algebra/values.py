"""Exact rationals, and rigorous intervals where a log or a root leaves them."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import arb, fmpq

Value = Any  # fmpq or arb

PRECISION = 256
MAX_BITS = 100_000


class Singular(ArithmeticError):
    """A division by zero, or by an interval that holds zero."""


class Undefined(ArithmeticError):
    """A log or a root outside its domain."""


class TooBig(ArithmeticError):
    """The work would pass a limit."""


@lru_cache(maxsize=1024)
def rational(digits: str) -> fmpq:
    return fmpq(*Fraction(digits).as_integer_ratio())


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def bounded(value: Value) -> Value:
    if type(value) is fmpq and value.height_bits() > MAX_BITS:
        raise TooBig
    return value


def divide(top: Value, bottom: Value) -> Value:
    if not (bottom > 0 or bottom < 0):
        raise Singular
    return top / bottom


def power(base: Value, exponent: Value) -> Value:
    if type(exponent) is fmpq and exponent.q == 1:
        bits = base.height_bits() - 1 if type(base) is fmpq else 1
        if bits * abs(exponent.p) > MAX_BITS or abs(exponent.p) > MAX_BITS:
            raise TooBig
        return base ** int(exponent.p) if exponent >= 0 else divide(fmpq(1), base ** int(-exponent.p))
    if base == 0 and exponent > 0:
        return base
    _require_positive(base)
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q < 100:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return power(root, fmpq(exponent.p))
    return apply("exp", exponent * arb(base).log())


def apply(function: str, value: Value) -> Value:
    match function:
        case "abs":
            return abs(value)
        case "sqrt":
            return power(value, fmpq(1, 2))
        case "sign":
            return fmpq(0) if value == 0 else fmpq(1 if divide(1, value) > 0 else -1)
        case "ln":
            _require_positive(value)
            return fmpq(0) if value == 1 else arb(value).log()
        case "exp" if abs(value) > 10**12:
            raise TooBig
    result = getattr(arb(value), function)()
    if not result.is_finite():
        raise Singular
    return fmpq(result.unique_fmpz()) if value == 0 else result


def _require_positive(value: Value) -> None:
    if not value > 0:
        raise Undefined if value < 0 else Singular


def differ(left: Value, right: Value) -> bool:
    """Whether two values are certainly unequal; intervals that overlap are not."""
    return bool(left != right)
