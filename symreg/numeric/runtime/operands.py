"""Numbers, columns, vectors and matrices, each checked and laid out as a stack of matrices."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from symreg.numeric.runtime.covariances import insist, is_semidefinite, is_symmetric, symmetrised
from symreg.numeric.runtime.inputs import Array, Input, Refusal, batch_shape, checked, real_array


class Operands(NamedTuple):
    """A number is 1×1, a vector k×1, and a column of observations 1×n."""

    sizes: dict[str, int]
    values: dict[Input, Array]
    batch: tuple[int, ...]

    def member(self, position: tuple[int, ...]) -> "Operands":
        values = {
            entry: value
            if callable(value)
            else np.broadcast_to(value, self.batch + value.shape[-2:])[position]
            for entry, value in self.values.items()
        }
        return Operands(self.sizes, values, ())


def read_operands(spelled: Mapping[Input, str], given: Mapping[str, object]) -> Operands:
    values: dict[Input, Array] = {}
    measured: list[tuple[str, int, str]] = []
    for entry, name in spelled.items():
        if "function" in entry.traits:
            values[entry] = given[name]
            continue
        array = real_array(name, given[name])
        checked(entry, name, array)
        if "size" in entry.traits:
            if array.ndim or array % 1 or array < 1:
                raise Refusal("not_size", name=name)
            measured.append((entry.keywords[0], int(array), name))
            continue
        values[entry] = value = laid_out(entry, name, array)
        lengths = value.shape[-1:] if entry.size else value.shape[-2:]
        axes = (entry.size,) if entry.size else entry.axes
        label = f"{name} ({'×'.join(axes)})"
        measured += [(axis, length, label) for axis, length in zip(axes, lengths, strict=False)]
    sizes = agreed_sizes(measured)
    arrays = {entry: value for entry, value in values.items() if not callable(value)}
    batch = batch_shape({spelled[entry]: value.shape[:-2] for entry, value in arrays.items()})
    values |= {entry: structured(entry, spelled[entry], value) for entry, value in arrays.items()}
    return Operands(sizes, values, batch)


def laid_out(entry: Input, name: str, array: Array) -> Array:
    if entry.size:
        return array[..., None, :]
    if not entry.axes or not array.ndim:
        return array[..., None, None]
    if len(entry.axes) == 1:
        array = array[..., None]
    elif array.ndim == 1 and entry.axes[0] == "1":
        array = array[None]
    if array.ndim < 2 or 0 in array.shape[-2:]:
        raise Refusal("not_matrix", name=name, axes="×".join(entry.axes))
    return array


def agreed_sizes(measured: list[tuple[str, int, str]]) -> dict[str, int]:
    """From each axis, its length and the input that has it. In k + m, one size follows from the other."""
    sizes: dict[str, int] = {}
    sources: dict[str, str] = {}
    for axis, length, label in sorted(measured, key=lambda found: found[0].count("+")):
        parts = axis.split(" + ")
        known = sum(int(part) if part.isdigit() else sizes.get(part, 0) for part in parts)
        unknown = [part for part in parts if not part.isdigit() and part not in sizes]
        if len(set(unknown)) == 1 and length > known and (length - known) % len(unknown) == 0:
            sizes[unknown[0]], sources[unknown[0]] = (length - known) // len(unknown), label
        elif len(set(unknown)) < 2 and (unknown or known != length):
            if axis in sources:
                raise Refusal(
                    "sizes", size=axis, name=label, length=length, other=sources[axis], expected=known
                )
            raise Refusal("wrong_size", size=axis, name=label, length=length)
    return sizes


def structured(entry: Input, name: str, value: Array) -> Array:
    """A matrix that has what the problem says of it."""
    if len(entry.axes) < 2 or not entry.traits:
        return value
    floats = value.astype(float, copy=False)
    if "diagonal" in entry.traits:
        insist((floats == floats * np.eye(*value.shape[-2:])).all((-2, -1)), "not_diagonal", name=name)
    if "symmetric" in entry.traits and (floats != floats.mT).any():
        insist(is_symmetric(floats), "not_symmetric", name=name)
        value = floats = symmetrised(floats)
    if "semidefinite" in entry.traits:
        insist(is_semidefinite(symmetrised(floats)), "not_semidefinite", name=name)
    return value
