"""Results from their formulas: in floats by any form that keeps the digits, else in long decimals."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import DecimalException, localcontext
from functools import cache  # noqa: F401  (the generated `forms` calls it)
from typing import Any, NamedTuple

import numpy as np

from symreg.numeric.runtime.accuracy import FORMULA_TOLERANCE, ROUNDING, disturbed, is_unrounded
from symreg.numeric.runtime.covariances import (
    insist,
    is_semidefinite,
    spreads,
    symmetrised,
    tidied_covariance,
)
from symreg.numeric.runtime.inputs import Array, Input, Refusal, listed, spellings
from symreg.numeric.runtime.matrices import DecimalMatrices, MatrixArithmetic
from symreg.numeric.runtime.operands import Operands, read_operands
from symreg.numeric.runtime.tracking import TrackedMatrices, tracked

MODERATE = 1e30  # with inputs between 1/MODERATE and MODERATE, squared errors do not underflow
MANY_ENTRIES = 200


class Output(NamedTuple):
    """`needs` has keywords and sizes. `inverted` has, for each form, the sizes of the matrices solved with.

    A result with no form cannot be computed. The `kind` is "cov", "condition" or none.
    """

    formula: str
    needs: tuple[str, ...] = ()
    inverted: tuple[tuple[str, ...], ...] = ()
    axes: int = 0
    kind: str = ""


class Formulas(NamedTuple):
    """`forms` takes an arithmetic, the sizes and the inputs, and gives each output's equal forms, to call.

    The first form is the derived one; the others may need more to be invertible.
    `fitted` are the inputs that estimates computed elsewhere need.
    """

    inputs: tuple[Input, ...]
    sizes: tuple[str, ...]
    outputs: dict[str, Output]
    forms: Callable[..., Mapping[str, Sequence[Callable[[], Array]]]]
    fitted: tuple[str, ...]
    error: Callable[[Refusal], Exception]


class Results(dict[str, Any]):
    """Asked for a result that was left out, it says why."""

    def __init__(self, model: Formulas, found: Mapping[str, Any], absent: Mapping[str, Refusal]) -> None:
        super().__init__(found)
        self.absent = {key: model.error(refusal) for key, refusal in absent.items()}

    def __missing__(self, key: str) -> Any:
        raise self.absent.get(key) or KeyError(key)


def evaluate(model: Formulas, given: Mapping[str, object]) -> dict[str, Any]:
    try:
        with np.errstate(all="ignore"):
            needed = {name for output in model.outputs.values() for name in output.needs} | {*model.fitted}
            spelled = spellings(model.inputs, given)
            operands = read_operands(
                {e: name for e, name in spelled.items() if e.keywords[0] in needed}, given
            )
            absent = left_out(model, operands)
            found = computed(model, operands, [key for key in model.outputs if key not in absent])
    except Refusal as refusal:
        raise model.error(refusal) from None
    absent = {key: refusal for key, refusal in absent.items() if model.outputs[key].kind != "condition"}
    return Results(model, found, absent) if absent else found


def left_out(model: Formulas, operands: Operands) -> dict[str, Refusal]:
    """A result may lack an input, unless that leaves one of the given inputs with no use."""
    given = {entry.keywords[0] for entry in operands.values}
    absent, used, idle = {}, set(model.fitted), []
    for key, output in model.outputs.items():
        lacking = [name for name in output.needs if name not in given and name not in operands.sizes]
        if not output.inverted:
            absent[key] = Refusal("unsupported", formula=output.formula)
        elif lacking:
            absent[key] = Refusal("missing", name=lacking[0], expected=listed(model.inputs))
            idle += [key] if output.kind != "condition" else []
        elif output.kind != "condition":
            used |= {key, *output.needs}
    for key in idle:
        if not used or given.intersection(model.outputs[key].needs) - used:
            raise absent[key]
    return absent


def computed(model: Formulas, operands: Operands, keys: list[str]) -> dict[str, Any]:
    forms = bound(model, TrackedMatrices(), operands)
    for key in [key for key in keys if model.outputs[key].kind == "condition"]:
        margin = tracked(forms[key][0]())  # the boundary is allowed, as is a miss by rounding
        slack = 8 * np.sqrt(np.nan_to_num(margin.noise)) * np.eye(margin.shape[-1])
        key_of_message = "not_covariance" if model.outputs[key].axes else "broken"
        insist(
            is_semidefinite(symmetrised(margin.value + slack)),
            key_of_message,
            formula=model.outputs[key].formula,
        )
        keys.remove(key)
    values: dict[str, Array] = {}
    trusted, moderate = {}, is_moderate(operands)
    for key in keys:
        values[key], trusted[key] = 0, np.zeros(operands.batch, bool)
        for number in cheapest_first(model.outputs[key], operands):
            value = tracked(forms[key][number]())
            values[key] = np.where(trusted[key][..., None, None], values[key], value.value)
            trusted[key] = trusted[key] | (moderate & is_accurate(value, model.outputs[key]))
            if trusted[key].all():
                break
    for position in map(tuple, np.argwhere(~np.all([*trusted.values()], 0)).tolist()):
        doubtful = [key for key in keys if not trusted[key][position]]
        try:
            for key, value in in_decimals(model, operands.member(position), doubtful):
                values[key][position] = value
        except Refusal as refusal:
            refusal.member = list(position)
            raise
    return {key: presented(values[key], model.outputs[key]) for key in keys}


def bound(model: Formulas, ops: MatrixArithmetic, operands: Operands) -> Mapping[str, Sequence[Array]]:
    values = [operands.values.get(entry) for entry in model.inputs if "size" not in entry.traits]
    numbers = [value if value is None or callable(value) else ops.number(value) for value in values]
    return model.forms(ops, *map(operands.sizes.get, model.sizes), *numbers)


def cheapest_first(output: Output, operands: Operands) -> list[int]:
    """Forms that solve with a far larger matrix than need be are dropped, but for the derived one."""
    sizes = [
        max((sum(operands.sizes.get(p) or int(p) for p in axis.split(" + ")) for axis in axes), default=0)
        for axes in output.inverted
    ]
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    return [number for number in order if not number or sizes[number] <= max(1000, sizes[0])]


def is_moderate(operands: Operands) -> Array:
    found: Array = np.True_
    for value in operands.values.values():
        if not callable(value):
            largest = abs(value).max((-2, -1)) if value.dtype != object else np.inf
            found = found & (largest < MODERATE) & ((largest > 1 / MODERATE) | (largest == 0))
    return found


def is_accurate(number: Array, output: Output) -> Array:
    """Entry by entry, but among many some are next to zero by chance: their neighbours set the scale."""
    size = abs(number.value)
    if math.prod(size.shape[-2:]) > MANY_ENTRIES:
        around = np.minimum(size.max(-1, keepdims=True), size.max(-2, keepdims=True))
        size = spreads(size) if output.kind == "cov" else np.maximum(size, around / 10)
    return (np.isfinite(number.noise) & (np.sqrt(number.noise) <= FORMULA_TOLERANCE * size)).all((-2, -1))


def in_decimals(model: Formulas, operands: Operands, keys: list[str]) -> Iterator[tuple[str, Array]]:
    """A matrix is singular if its determinant hangs on the rounding of the inputs or of the arithmetic."""
    random, digits = np.random.default_rng(0), 60 + 6 * decades(operands)
    moved = {entry: shaken(entry, value, random) for entry, value in operands.values.items()}
    fine, coarse = DecimalMatrices(digits), DecimalMatrices(digits - 15)
    runs = [(fine, operands), (coarse, operands._replace(values=moved))]
    forms = [bound(model, ops, inputs) for ops, inputs in runs]

    def attempt(key: str, number: int) -> Array:
        with localcontext(fine.context):
            value = fine.floats(forms[0][key][number]())
        if len(fine.pivots) > len(coarse.pivots):
            with localcontext(coarse.context):
                forms[1][key][number]()
        for (refusal, first), (_, second) in zip(fine.pivots, coarse.pivots, strict=True):
            if not 0.5 < second / first < 2:
                raise refusal
        if not np.isfinite(value).all():
            raise Refusal("overflow")
        return value

    for key in keys:
        for number in cheapest_first(model.outputs[key], operands):
            try:
                yield key, attempt(key, number)
                break
            except DecimalException:
                raise Refusal("overflow") from None
            except Refusal:
                if not number:
                    raise
                fine.pivots, coarse.pivots = [], []
                forms = [bound(model, ops, inputs) for ops, inputs in runs]


def decades(operands: Operands) -> int:
    """How many orders of magnitude the inputs and 1 span."""
    arrays = [value[value != 0] for value in operands.values.values() if not callable(value)]
    return 1 + int(np.ptp(np.log10(abs(np.concatenate([[1], *arrays]).astype(float)))))


def shaken(entry: Input, value: Array, random: np.random.Generator) -> Array:
    """In a symmetric matrix the diagonal grows, which lifts every eigenvalue."""
    if callable(value) or value.dtype == object or is_unrounded(value).all():
        return value
    if "symmetric" in entry.traits:
        return value * (1 + ROUNDING * len(value) * np.eye(len(value)))
    return disturbed(value, random)


def presented(value: Array, output: Output) -> Any:
    value = tidied_covariance(value) if output.kind == "cov" else value
    value = value[..., *[0] * (2 - output.axes)]
    return value if value.ndim else float(value)
