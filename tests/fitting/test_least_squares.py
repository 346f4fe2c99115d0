import json
import math
from decimal import Context, Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import symreg

NIST = Path(__file__).parents[3] / "shared" / "data" / "nist"
CERTIFIED = json.loads((NIST / "certified.json").read_text("utf-8")) if NIST.exists() else {}
LECTURE = {"x": [1, 2, 0], "y": [10, 0, 4]}
DATA = {"x": [1, 2, 3, 5, 8, 9], "z": [2, 1, 4, 4, 7, 3], "y": [3.5, 1, 4, 8, 9, 20], "w": [1, 2, 0, 1, 3, 2]}


def test_the_lecture():
    fit = symreg.fit("y ~ x", LECTURE)
    assert (fit.terms, fit.exact, fit.exact_penalty) == (["(Intercept)", "x"], ["20/3", "-2"], "128/3")
    found = [*fit.residuals, *fit.std_errors, *fit.t_values, *fit.p_values, fit.residual_sd]
    expected = [5.333, -2.667, -2.667, 5.963, 4.619, 1.118, -0.433, 0.465, 0.740, 6.532]
    assert found == pytest.approx(expected, abs=5e-4)
    assert (fit.r_squared, fit.adj_r_squared, fit.f_statistic) == (3 / 19, -13 / 19, 3 / 16)
    assert fit["x"] == fit["beta_2"] == fit.estimates[1] == -2
    assert dict(fit) == {"(Intercept)": 20 / 3, "x": -2}


@pytest.mark.skipif(not CERTIFIED, reason="NIST's data are not in ../shared")
@pytest.mark.parametrize("name", CERTIFIED or [None])
def test_nist_to_every_certified_digit(name):
    certified = CERTIFIED[name]
    fitted = symreg.fit(certified["model"], NIST / f"{name}.csv").fitted
    found = [*fitted.exact, *fitted.statistics.std_errors]
    found += [fitted.statistics.residual_sd, fitted.statistics.r_squared]
    digits = [
        *certified["estimates"],
        *certified["std_errors"],
        certified["residual_sd"],
        certified["r_squared"],
    ]
    for ours, theirs in zip(found, map(Decimal, digits), strict=True):
        assert abs(Fraction(ours) - Fraction(theirs)) <= Fraction(10) ** theirs.as_tuple().exponent / 2


@given(st.lists(st.tuples(*[st.integers(-50, 50)] * 3, st.integers(1, 5)), min_size=5, max_size=12))
def test_weighted_fit_agrees_with_numpy(rows):
    x, z, y, w = np.array(rows).T
    design, target = np.column_stack([x**0, x, z / 10]) * np.sqrt(w)[:, None], y * np.sqrt(w)
    estimates, rss, rank, _ = np.linalg.lstsq(design, target)
    assume(rank == 3)
    problem = r"minimize \frac{1}{2} \sum w_i (y_i - a - b x_i - c z_i)^2 over a, b, c"
    fit = symreg.fit(problem, {"x": x, "z": z / 10, "y": y, "w": w})
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * rss / (len(rows) - 3))
    assert [*fit.estimates, *fit.std_errors] == pytest.approx([*estimates, *errors], abs=1e-6)
    assert fit.penalty == pytest.approx(rss[0] / 2, abs=1e-6)


@pytest.mark.parametrize(
    "problem",
    [
        "y ~ x*z",
        "y ~ 0 + I(1/x) + offset(z)",
        "y_t = a + b y_{t-1} + c t + e_t",
        r"minimize \sum (b x_i + a - y_i)^2 / z_i over a, b",
        r"minimize \sum (y_i - a - b x_i)^2 + \lambda b^2 over a, b; \lambda = 2.5",
        r"minimize \sum (y_i - a - b x_i)^2 + 3 a b + b over a, b",
        r"y_i = a + b x_i + \epsilon_i; Var(\epsilon_i) = \sigma^2 x_i^2; method gls",
        "y_i = a + b x_i + c z_i + e_i; subject to b + c = 1",
    ],
)
def test_estimates_are_those_of_the_derivation(problem):
    fit, derivation = symreg.fit(problem, DATA), symreg.derive(problem, DATA)
    assert len(fit.terms) == len(derivation.keys())
    assert {name: fit[name] for name in derivation} == {name: float(derivation[name]) for name in derivation}


def test_constraints_keep_each_term_with_its_estimate():
    fit = symreg.fit(r"y ~ x + z; subject to \beta_1 = 2", DATA)
    free = symreg.fit("I(y - 2) ~ 0 + x + z", DATA)
    assert (fit.terms, fit.exact) == (["(Intercept)", "x", "z"], ["2", *free.exact])
    assert (fit.std_errors, fit.r_squared) == ([None, *free.std_errors], None)


def test_other_penalties_have_a_minimum_but_no_inference():
    fit = symreg.fit(r"minimize \sum (y_i - b x_i)^2 + 5 b^2 + 1 over b", LECTURE)
    assert (fit.exact, fit.penalty, fit.std_errors, fit.r_squared) == (["1"], 107, None, None)
    assert "do not apply" in fit.text(width=200)


def test_least_squares_under_unequal_variances_has_no_usual_errors():
    fit = symreg.fit(r"y_i = b x_i + \epsilon_i; Var(\epsilon_i) = \sigma^2 x_i^2", DATA)
    assert (fit.exact, fit.std_errors) == (symreg.fit("y ~ 0 + x", DATA).exact, None)


def test_an_offset_is_taken_from_the_response():
    assert symreg.fit("y ~ x + offset(z)", DATA).json() == symreg.fit("I(y - z) ~ x", DATA).json()


def test_likelihood_adds_its_variance():
    assert "128/9" in symreg.fit("y ~ x", LECTURE, "ml").text()


@pytest.mark.parametrize(
    ("data", "errors", "r_squared", "note"),
    [
        ({"x": [1, 2, 3], "y": [0.1, 0.2, 0.3]}, [0, 0], 1, "fit is perfect"),
        ({"x": [1, 2], "y": [5, 3]}, [None, None], 1, "no degrees of freedom"),
        ({"x": [1, 2, 3], "y": [4, 4, 4]}, [0, 0], None, "does not vary"),
    ],
)
def test_degenerate_fits(data, errors, r_squared, note):
    report = json.loads(symreg.fit("y ~ x", data).json())
    assert (report["std_errors"], report["r_squared"]) == (errors, r_squared)
    assert (report["t_values"], report["p_values"], report["f_statistic"]) == ([None] * 2, [None] * 2, None)
    assert note in " ".join(report["notes"])


def test_rounding_is_not_taken_for_a_residual():
    fit = symreg.fit("log(y) ~ log(x)", {"x": [2, 3, 5, 7], "y": [4, 9, 25, 49]})
    assert (fit.exact, fit.is_exact, fit.penalty, fit.t_values) == (["0", "2"], False, 0, [None, None])
    assert "not exact" in fit.text()


def test_logs_keep_thirty_digits():
    (value,) = symreg.fit("log(y) ~ 1", {"y": [1, 4]}).exact
    assert value == str(Decimal(2).ln(Context(prec=30)))


def test_without_an_intercept_r_squared_is_uncentred():
    fit = symreg.fit("y = b*x", LECTURE)
    assert (fit.terms, fit.r_squared) == (["b"], 5 / 29)
    assert "uncentred" in fit.text()


def test_rows_with_gaps_are_dropped_and_counted():
    fit = symreg.fit("y ~ x", {"x": [1, None, 2, 0, 7], "y": [10, 3, 0, 4, math.nan], "unused": [None] * 5})
    assert (fit.exact, fit.dropped, fit.observations) == (["20/3", "-2"], 2, 3)
    assert "missing values: 2 rows" in fit.text()


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("y ~ x + w + z + I(x-2*z)", r"columns x, z and I\(x - 2 \* z\) are collinear"),
        ("y ~ z + log(x) + log(x^3)", r"columns log\(x\) and log\(x\^3\) are collinear"),
        ("y ~ x + I(z - abs(z))", "zero in every row"),
        ("y ~ x*z*w", "8 parameters cannot be found from 6"),
        ("y ~ log(w)", "row 3"),
        ("y ~ I(1/w)", "row 3"),
        ("y ~ exp(x^9)", "too large"),
        ("y_i = a x_i^b + e_i", "quadratic"),
        (r"minimize \sum (x_i - 4)(y_i - b)^2 over b", "negative in row 1"),
        (r"minimize \sum (y_i - b x_i)^2 + \lambda b^2 over b", "λ needs a value"),
        (r"minimize \sum (y_i - b x_i)^2 - 900 b^2 over b", "no unique minimum"),
        ("kalman-update", "Only a model"),
        ("y ~ xx", "“x”"),
    ],
)
def test_refusals(problem, words):
    with pytest.raises(symreg.SymregError, match=words):
        symreg.fit(problem, DATA)


@pytest.mark.parametrize(
    ("problem", "method", "exact", "penalty", "unique"),
    [
        ("y ~ x", "lad", ["4", "-2"], 8, True),
        ("y ~ x", "quantile 0.5", ["4", "-2"], 4, True),
        (r"minimize \sum |y_i - b x_i| over b", None, ["0"], 14, True),
    ],
)
def test_absolute_deviations(problem, method, exact, penalty, unique):
    fit = symreg.fit(problem, LECTURE, method)
    assert (fit.exact, fit.penalty, fit.unique, fit.std_errors) == (exact, penalty, unique, None)


def test_a_median_that_is_not_unique():
    fit = symreg.fit("y ~ 1", {"y": [1, 2, 3.5, 9]}, "lad")
    assert (fit.unique, fit.interval) == (False, ["2", "7/2"])
    assert "from 2 to 7/2" in fit.text()
