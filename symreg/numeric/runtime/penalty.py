"""A quadratic penalty on given data."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symreg.numeric.runtime.inputs import Array, Input, Refusal


class Squares(NamedTuple):
    """Σ weight · (response − Σₖ βₖ regressorₖ)², over so many `rows`."""

    weight: Array
    response: Array
    regressors: Sequence[Array]
    rows: int


class Model(NamedTuple):
    """`penalty` takes an arithmetic, the sizes and the inputs, and gives a list of `Squares`.

    Unless `has_squares`, it gives the rows of the normal equations. `results` number the parameters, and
    `intercept` is the one whose regressor is constant in the first squares and zero in the others.
    In a model that `is_plain`, no arithmetic stands between the inputs and the squares.
    """

    inputs: tuple[Input, ...]
    penalty: Callable[..., Sequence[Array]]
    results: dict[str, int]
    intercept: int | None
    has_squares: bool
    is_plain: bool
    error: Callable[[Refusal], Exception]
