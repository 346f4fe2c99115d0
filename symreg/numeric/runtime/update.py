"""A short cut for the Kalman update, where HPHᵀ + R is well conditioned and P − KHP cancels little."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from math import prod
from typing import Any

import numpy as np

from symreg.numeric.runtime.accuracy import ASYMMETRY, EPSILON, FORMULA_TOLERANCE, SAFE
from symreg.numeric.runtime.covariances import is_definite, is_symmetric, symmetrised
from symreg.numeric.runtime.inputs import Array

GROWTH = FORMULA_TOLERANCE / EPSILON * 4  # allowed for rounding errors, by a bound that overstates it
SMALL_STATE, SMALL_MEASUREMENT = 6, 3  # up to these sizes, code is written entry by entry
MEMBERS = 4096  # of a batch, whose temporaries stay in the cache
FLOAT = np.dtype(float)
UPDATE_AXES = (1, 2, 2, 2, 1)  # of x̄, P, H, R and y


def quick_update(
    given: Mapping[str, Any], keywords: Sequence[str], careful: Callable[[Mapping[str, Any]], Any]
) -> Any:
    """`keywords` name x̄, P, H, R and y. Whatever gives cause for doubt goes to `careful`.

    If S and the posterior are positive definite then so is the prior, which is the posterior plus KSKᵀ.
    """
    try:
        x, P, H, R, y = arrays = [
            v if type(v := given[k]) is np.ndarray and v.dtype is FLOAT else short(v) for k in keywords
        ]
        m, k = H.shape[-2:]
    except (KeyError, ValueError):
        return careful(given)
    is_small = 0 < k <= SMALL_STATE and 0 < m <= SMALL_MEASUREMENT
    shapes = (k,), (k, k), (m, k), (m, m), (m,)
    if len(given) != 5:
        return careful(given)
    if is_small and (x.shape, P.shape, H.shape, R.shape, y.shape) == shapes:
        try:
            is_sound, gain, mean, cov = entrywise(k, m)(
                x.tolist(), P.tolist(), H.tolist(), R.tolist(), y.tolist()
            )
        except ZeroDivisionError:
            is_sound = False
        if not is_sound:
            return careful(given)
        return {
            "gain": np.array(gain).reshape(k, m),
            "mean": np.array(mean),
            "cov": np.array(cov).reshape(k, k),
        }
    try:
        batch = np.broadcast_shapes(*(a.shape[:-axes] for a, axes in zip(arrays, UPDATE_AXES, strict=True)))
    except ValueError:
        return careful(given)
    if not (k and m and all(batch)) or any(
        a.shape[-len(s) :] != s for a, s in zip(arrays, shapes, strict=True)
    ):
        return careful(given)
    stacks = [np.broadcast_to(a, batch + s).reshape(-1, *s) for a, s in zip(arrays, shapes, strict=True)]
    with np.errstate(all="ignore"):
        is_sound, *values = (by_entries if is_small and prod(batch) > 30 else by_matrices)(*stacks)
    found = dict(zip(("gain", "mean", "cov"), values, strict=True))
    if not is_sound.any():
        return careful(given)
    if not is_sound.all():
        try:
            others = careful({name: stack[~is_sound] for name, stack in zip(keywords, stacks, strict=True)})
        except Exception:  # again with the whole batch, so that the error names the right member
            return careful(given)
        for key, value in found.items():
            value[~is_sound] = others[key]
    return {key: value.reshape(batch + value.shape[1:]) for key, value in found.items()}


def short(given: Any) -> Array:
    """Floats, if they hold the values exactly."""
    array = np.asarray(given)
    kind = array.dtype.kind
    if np.ma.is_masked(given) or not (kind == "f" or (kind in "iu" and abs(array).max() < 2**53)):
        raise ValueError
    return array.astype(float)


def by_matrices(x: Array, P: Array, H: Array, R: Array, y: Array) -> tuple[Array, ...]:
    """Whether each update of a stack is sound, and the gains, means and covariances."""
    is_sound, m = np.ones(len(x), bool), y.shape[-1]
    if (P.mT != P).any() or (R.mT != R).any():
        is_sound, P, R = is_symmetric(P) & is_symmetric(R), symmetrised(P), symmetrised(R)
    cross = H @ P
    spread, variances = cross @ H.mT + R, P.diagonal(0, 1, 2)
    try:
        solved = np.linalg.solve(spread, np.concatenate([cross, np.broadcast_to(np.eye(m), R.shape)], -1))
    except np.linalg.LinAlgError:
        return ~np.ones_like(is_sound), H.mT, x, P
    gain, precisions = solved[..., :-m].mT, solved[..., -m:].diagonal(0, 1, 2)
    mean = x + np.vecdot(gain, (y - np.vecdot(H, x[:, None]))[:, None])
    cov = symmetrised(P - gain @ cross)
    left = cov.diagonal(0, 1, 2)
    growth = np.vecdot(np.vecdot(H * H, variances[:, None]) + R.diagonal(0, 1, 2), precisions)
    is_sound &= (growth * (variances / left).max(1) < GROWTH) & np.isfinite(mean).all(1)
    is_sound &= (precisions.min(1) > 0) & (precisions.max(1) < SAFE) & (left.min(1) > 1 / SAFE)
    return is_sound & all(is_definite(matrix[is_sound]) for matrix in (cov, spread, R)), gain, mean, cov


def by_entries(*stacks: Array) -> tuple[Array, ...]:
    """The same as `by_matrices`, with each entry an array over the stack."""
    count, m, k = stacks[2].shape
    is_sound, tables = np.empty(count, bool), [np.empty((size, count)) for size in (k * m, k, k * k)]
    for start in range(0, count, MEMBERS):
        part = slice(start, start + MEMBERS)
        is_sound[part], *values = entrywise(k, m)(
            *(np.moveaxis(stack[part], 0, -1).copy() for stack in stacks)
        )
        for table, entries in zip(tables, values, strict=True):
            np.stack(entries, out=table[:, part])
    return is_sound, tables[0].T.reshape(count, k, m), tables[1].T, tables[2].T.reshape(count, k, k)


@cache
def entrywise(k: int, m: int) -> Callable[..., Any]:
    """The update as straight-line code, for floats or arrays alike. S = LDLᵀ is solved by substitution."""
    states, readings = range(k), range(m)
    lines: list[str] = []

    def grid(name: str, height: int, width: int) -> str:
        return "".join("(" + "".join(f"{name}{i}{j}, " for j in range(width)) + "), " for i in range(height))

    def at(name: str, i: int, j: int) -> str:
        return f"{name}{max(i, j)}{min(i, j)}"

    def factor(name: str, size: int) -> None:
        """`name`d is DLᵀ transposed, with the pivots on its diagonal, and `name`l is L."""
        for i in range(size):
            for j in range(i + 1):
                earlier = "".join(f" - {name}d{i}{t} * {name}l{j}{t}" for t in range(j))
                lines.append(f"{name}d{i}{j} = {name}{i}{j}{earlier}")
                lines.extend([f"{name}l{i}{j} = {name}d{i}{j} / {name}d{j}{j}"] if j < i else [])

    lines += [f"{grid('P', k, k)}= P", f"{grid('H', m, k)}= H", f"{grid('R', m, m)}= R"]
    lines += [
        "".join(f"{name}{i}, " for i in range(size)) + f"= {name}" for name, size in (("x", k), ("y", m))
    ]
    for j in readings:
        lines += [f"C{i}{j} = " + " + ".join(f"{at('P', i, t)} * H{j}{t}" for t in states) for i in states]
        lines += [
            f"S{j}{i} = R{j}{i}" + "".join(f" + H{j}{t} * C{t}{i}" for t in states) for i in range(j + 1)
        ]
        lines.append(f"e{j} = y{j}" + "".join(f" - H{j}{t} * x{t}" for t in states))
    factor("S", m)
    for i in states:
        lines += [
            f"U{i}{j} = C{i}{j}" + "".join(f" - Sl{j}{t} * U{i}{t}" for t in range(j)) for j in readings
        ]
        for j in reversed(readings):
            lines.append(
                f"K{i}{j} = U{i}{j} / Sd{j}{j}" + "".join(f" - Sl{t}{j} * K{i}{t}" for t in range(j + 1, m))
            )
        lines.append(f"M{i} = x{i}" + "".join(f" + K{i}{j} * e{j}" for j in readings))
        lines += [
            f"V{i}{t} = P{i}{t}" + "".join(f" - K{i}{j} * C{t}{j}" for j in readings) for t in range(i + 1)
        ]
    factor("V", k)
    factor("R", m)
    # Each ratio is how much of a pivot, or of a variance, cancelled.
    growth = [
        f"(R{j}{j}" + "".join(f" + H{j}{t} * H{j}{t} * P{t}{t}" for t in states) + f") / Sd{j}{j}"
        for j in readings
    ]
    growth.append("(" + " + ".join(f"P{i}{i} / V{i}{i}" for i in states) + ")")
    tests = [f"{' * '.join(growth)} < {GROWTH}", f"abs({' + '.join(f'M{i}' for i in states)}) < {SAFE}"]
    tests += [
        f"{name}d{i}{i} > {1 / SAFE}" for name, size in (("V", k), ("S", m), ("R", m)) for i in range(size)
    ]
    for name, size in (("P", k), ("R", m)):
        for i in range(1, size):
            gaps = (f"(g := {name}{i}{j} - {name}{j}{i}) * g / {name}{j}{j}" for j in range(i))
            tests.append(f"{' + '.join(gaps)} <= {(ASYMMETRY / 1e4) ** 2} * {name}{i}{i}")
    gain, mean = [f"K{i}{j}" for i in states for j in readings], [f"M{i}" for i in states]
    cov = [at("V", i, j) for i in states for j in states]
    returned = ", ".join(f"({', '.join(entries)},)" for entries in (gain, mean, cov))
    lines.append(f"return ({') & ('.join(tests)}), {returned}")
    space: dict[str, Callable[..., Any]] = {}
    exec("\n    ".join(["def update(x, P, H, R, y):", *lines]), space)
    return space["update"]
