"""Keyword arguments as checked arrays."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

Array = Any  # a NumPy array, or a number that broadcasts as one
WHOLE_LIMIT = 2**53  # floats hold every integer up to here


class Refusal(Exception):
    """Why the inputs have no result: the key of a message, its arguments, and the member of the batch."""

    def __init__(self, key: str, member: Sequence[int] = (), **details: object) -> None:
        super().__init__(key)
        self.key, self.member, self.details = key, [int(k) for k in member], details


def value_errors(messages: Mapping[str, str]) -> Callable[[Refusal], Exception]:
    def error(refusal: Refusal) -> Exception:
        text = messages[refusal.key].format(**refusal.details)
        if refusal.member:
            text = messages["in_batch"].format(member=refusal.member, text=text)
        return ValueError(text)

    return error


class Input(NamedTuple):
    """`keywords` are its spellings. A column's `size` names the number of its observations.

    `axes` are the sizes of a vector or a matrix, such as "k", "2" or "k + m".
    """

    keywords: tuple[str, ...]
    size: str = ""
    traits: tuple[str, ...] = ()
    axes: tuple[str, ...] = ()


class Arguments(NamedTuple):
    """`values` have the observations, or a constant's one value, on the last axis."""

    sizes: dict[str, int]
    values: list[Array]
    batch: tuple[int, ...]

    def converted(self, convert: Callable[[Array], Array]) -> list[Array]:
        return [value if callable(value) else convert(value) for value in self.values]

    def member(self, position: tuple[int, ...]) -> "Arguments":
        values = self.converted(lambda value: np.broadcast_to(value, self.batch + value.shape[-1:])[position])
        return Arguments(self.sizes, values, ())


def spellings(inputs: Sequence[Input], given: Mapping[str, object]) -> dict[Input, str]:
    """The keyword under which each input was given, if it was."""
    for name in given:
        if not any(name in entry.keywords for entry in inputs):
            raise Refusal("unknown", name=name, expected=listed(inputs))
    found: dict[Input, str] = {}
    for entry in inputs:
        for name in filter(given.__contains__, entry.keywords):
            if found.setdefault(entry, name) != name:
                raise Refusal("twice", name=found[entry], other=name)
            if "function" in entry.traits and not callable(given[name]):
                raise Refusal("not_function", name=name)
    return found


def listed(inputs: Sequence[Input]) -> str:
    return ", ".join(entry.keywords[0] for entry in inputs) or "—"


def batch_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values()) if any(shapes.values()) else ()
    except ValueError:
        raise Refusal("shapes", shapes=", ".join(f"{k}: {shape}" for k, shape in shapes.items())) from None


def read_arguments(inputs: Sequence[Input], given: Mapping[str, object]) -> Arguments:
    spelled = spellings(inputs, given)
    values: list[Array] = []
    lengths: dict[str, tuple[str, int]] = {}
    shapes: dict[str, tuple[int, ...]] = {}
    for entry in inputs:
        if (name := spelled.get(entry)) is None:
            raise Refusal("missing", name=entry.keywords[0], expected=listed(inputs))
        if "function" in entry.traits:
            values.append(given[name])
            continue
        value = checked(entry, name, real_array(name, given[name]))
        values.append(value)
        shapes[name] = value.shape[:-1]
        if entry.size:
            other, length = lengths.setdefault(entry.size, (name, value.shape[-1]))
            if length != value.shape[-1]:
                raise Refusal("lengths", name=name, length=value.shape[-1], other=other, expected=length)
    return Arguments({size: length for size, (_, length) in lengths.items()}, values, batch_shape(shapes))


def real_array(name: str, given: Any) -> Array:
    """Floats, unless they would round an integer: then Python's own numbers."""
    try:
        array = np.asarray(given)
        kind = array.dtype.kind
        if kind == "O" and all(isinstance(cell, Real | Decimal | None) for cell in array.flat):
            kind = "i"
        if kind not in "biuf":
            raise Refusal("not_real", name=name)
        floats = array.astype(float, copy=False)
    except (ValueError, OverflowError):
        raise Refusal("not_real", name=name) from None
    if np.ma.is_masked(given):
        return np.where(given.mask, np.nan, floats)
    if kind != "f" and np.isfinite(floats).all() and (abs(floats) >= WHOLE_LIMIT).any():
        cells = [int(cell) if cell == int(cell) else float(cell) for cell in array.flat]
        return np.array(cells, object).reshape(array.shape)
    return floats


def checked(entry: Input, name: str, array: Array) -> Array:
    if entry.size and not array.ndim:
        raise Refusal("not_column", name=name)
    if entry.size and not array.shape[-1]:
        raise Refusal("empty", name=name)
    floats = array.astype(float, copy=False)
    tests = {"not_finite": np.isfinite(floats)}
    if "positive" in entry.traits:
        tests["negative"] = floats >= 0
    if "dummy" in entry.traits:
        tests["not_dummy"] = (floats == 0) | (floats == 1)
    for key, passed in tests.items():
        if not passed.all():
            position = np.argwhere(~passed)[0].tolist()
            raise Refusal(key, cell=f"{name}{position or ''}", value=float(floats[tuple(position)]))
    return array if entry.size else array[..., None]
