"""Problems whose matrices are written out."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symreg
from symreg.notation.tree import Matrix


def results(problem):
    return {name: result.formula for name, result in symreg.derive(problem).solution.results.items()}


@pytest.mark.parametrize(
    ("problem", "name", "expected"),
    [
        (
            "x ~ N([0, 1], [2, 1; 1, 2]); H = [1, 0]; v ~ N(0, 1); y = Hx + v; find x | y = 3",
            "mean",
            "[2; 2]",
        ),
        (
            "x ~ N(0, I); F = [1, t; 0, 1]; w ~ N(0, qI); z = Fx + w; find Cov(z, x)",
            "Cov_z_x",
            "[1, t; 0, 1]",
        ),
        ("x ~ N([a; b], I); F = [1, t; 0, 1]; z = Fx; find z", "cov", "[t² + 1, t; t, 1]"),
        ("x ~ N(0, s); v ~ N(0, rI); y = [1; 1]x + v; find x | y", "cov", "sr / (2s + r)"),
        ("x ~ N(0, 4); v ~ N(0, 0.25); y = 2x + v; find y", "cov", "65/4"),
    ],
)
def test_matrices_are_multiplied_out(problem, name, expected):
    assert str(results(problem)[name]) == expected


@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 1000))
def test_numbers_match_direct_conditioning(states, measurements, seed):
    draw = np.random.default_rng(seed).integers
    size = states + measurements
    root = draw(-2, 3, (size, size))
    sources, means = root @ root.T + np.eye(size, dtype=int), draw(-3, 4, (size, 1))
    design, observed = draw(1, 4, (measurements, states)), draw(-3, 4, (measurements, 1))
    x, v = slice(states), slice(states, size)

    def typed(matrix):
        return "[" + "; ".join(", ".join(map(str, row)) for row in matrix) + "]"

    found = results(
        f"x ~ N({typed(means[x])}, {typed(sources[x, x])}); v ~ N({typed(means[v])}, {typed(sources[v, v])});"
        f"Cov(x, v) = {typed(sources[x, v])}; y = {typed(design)} x + v; find x | y = {typed(observed)}"
    )
    mapping = np.hstack([design, np.eye(measurements)])
    cross = sources[x] @ mapping.T
    gain = np.linalg.solve(mapping @ sources @ mapping.T, cross.T).T
    mean, cov = means[x] + gain @ (observed - mapping @ means), sources[x, x] - gain @ cross.T
    for name, expected in {"gain": gain, "mean": mean, "cov": cov}.items():
        entries = found[name].children if isinstance(found[name], Matrix) else [found[name]]
        values = [float(Fraction(str(entry).replace("−", "-"))) for entry in entries]
        np.testing.assert_allclose(values, expected.ravel(), atol=1e-9)
