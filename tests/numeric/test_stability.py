import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from tests.numeric.functions import entries, exact, function

NIST = Path(__file__).parents[3] / "shared" / "data" / "nist"
pytestmark = pytest.mark.filterwarnings("error")


def polynomial(x, y, degree):
    x, y = ([fmpq(*Fraction(value).as_integer_ratio()) for value in column.tolist()] for column in (x, y))
    design = fmpq_mat([[value**k for k in range(degree + 1)] for value in x])
    solution = (design.transpose() * design).solve(design.transpose() * fmpq_mat(len(y), 1, y))
    return entries(solution)


def in_order(found):
    return [found[f"beta_{k + 1}"] for k in range(len(found))]


@pytest.mark.parametrize(("problem", "degree", "rel"), [("y ~ x", 1, 1e-12), ("y ~ x + I(x^2)", 2, 1e-10)])
@pytest.mark.parametrize("offset", [0, 10, 1e3, 1e6, 1e9])
def test_digits_survive_an_offset(problem, degree, rel, offset):
    fit, random = function(problem), np.random.default_rng(0)
    for n in (4, 100, 9000):
        x, noise = offset + random.normal(size=n), random.normal(size=n)
        responses = [3 + 2 * x + noise, x - offset + noise, 3 + 2 * x]
        together = np.transpose(in_order(fit(x=x, y=responses)))
        for y, member in zip(responses, together, strict=True):
            expected = pytest.approx(polynomial(x, y, degree), rel=rel, abs=1e-14)
            assert in_order(fit(x=x, y=y)) == expected
            assert member == expected


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e200, 1), (1e-200, 1), (1e-160, 1e-160), (1e200, 1e200)])
def test_extreme_units(x_unit, y_unit):
    x, y = x_unit * np.array([1, 2, 0.3]), y_unit * np.array([10, 0, 4])
    found = function("y ~ x")(x=x, y=y)
    assert in_order(found) == pytest.approx(polynomial(x, y, 1), rel=1e-12, abs=0)


def test_long_integers_are_not_rounded():
    x, y = 1_700_000_000_000_000_000 + np.array([0, 1001, 2003, 2500]), np.array([1, 5, 2, 7])
    assert in_order(function("y ~ x")(x=x, y=y)) == polynomial(x, y, 1)


def test_cancellation_inside_a_formula():
    x = 1e9 + np.array([1.0, 2, 4, 7])
    found = function("y_i = x_i^2 + b + e_i")(x=x, y=x**2)
    assert found["b"] == sum(int(value**2) - int(value) ** 2 for value in x) / 4


@pytest.mark.skipif(not NIST.is_dir(), reason="NIST's reference data are not beside the checkout")
def test_nist_certified_values():
    for name, certified in json.loads((NIST / "certified.json").read_text("utf-8")).items():
        table = np.genfromtxt(NIST / f"{name}.csv", delimiter=",", names=True)
        found = function(certified["model"])(**{k: table[k] for k in table.dtype.names})
        estimates = [found["beta"]] if len(found) == 1 else in_order(found)
        assert estimates == pytest.approx(list(map(float, certified["estimates"])), rel=1e-11, abs=0), name


@pytest.mark.parametrize("offset", [0, 3, 30, 1e3, 1e9])
@pytest.mark.parametrize("problem", ["y ~ x + z", "y ~ 0 + x + z"])
def test_several_regressors_at_an_offset(problem, offset):
    x, z, noise = np.random.default_rng(0).normal(size=(3, 200))
    x, y = x + offset, x - z + noise
    design = exact(np.column_stack([x, z] if "0" in problem else [x**0, x, z]))
    best = (design.transpose() * design).solve(design.transpose() * exact(y))
    assert in_order(function(problem)(x=x, z=z, y=y)) == pytest.approx(entries(best), rel=1e-10, abs=0)
