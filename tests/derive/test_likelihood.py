"""Maximum likelihood under Gaussian noise."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import minimize
from scipy.stats import norm

from tests.derive.exact import derived, design, found, point, seeds, value, weights

MATRIX = r"y = X\beta + \epsilon; \epsilon ~ N(0, \sigma^2 I); method ml"


@pytest.mark.parametrize(
    ("problem", "regressors", "shape"),
    [
        (r"y_i ~ N(a, \sigma^2)", {"a": "1"}, "1"),
        ("y_i = b x_i + u_i", {"b": "x"}, "1"),
        ("y_i = a + b x_i + u_i", {"a": "1", "b": "x"}, "1"),
        (r"y_i = b x_i + u_i; u_i ~ N(0, \sigma^2 x_i^2)", {"b": "x"}, "x**2"),
        (r"y_i = a + b x_i + u_i; u_i ~ N(0, \sigma^2/v_i)", {"a": "1", "b": "x"}, "1/v"),
    ],
)
@settings(max_examples=4)
@given(seeds)
def test_a_numeric_search_finds_the_same_maximum(problem, regressors, shape, seed):
    at, derivation = point(seed), derived(f"{problem}; method ml")
    X = np.array(design(at, *regressors.values()), float)
    y, shape = np.array(design(at, "y", shape), float).T

    def loss(guess):
        return -norm.logpdf(y, X @ guess[:-1], np.sqrt(np.exp(guess[-1]) * shape)).sum()

    *best, log_variance = minimize(loss, [0] * len(regressors) + [5], jac="3-point", tol=1e-9).x
    ours = [float(value(derivation[name], at)) for name in (*regressors, "sigma2")]
    assert ours == pytest.approx([*best, np.exp(log_variance)], rel=1e-4, abs=1e-5)


@given(seeds)
def test_the_matrix_form(seed):
    at = point(seed)
    beta = weights(at["X"]) * at["y"]
    assert value(derived(MATRIX)["beta"], at) == beta
    assert value(derived(MATRIX)["sigma2"], at) == (at["y"] - at["X"] * beta).norm() ** 2 / at["n"]


@pytest.mark.parametrize(
    ("problem", "k"), [(r"y_i ~ N(\mu, \sigma^2); method ml", 1), ("ols-line; method ml", 2), (MATRIX, 3)]
)
def test_the_variance_estimate_has_the_moments_of_a_chi_squared(problem, k):
    at = {"n": 10, "k": k, "sigma": 3}
    assert found(problem, r"bias(\hat\sigma^2)", at) * 10 == -9 * k
    assert found(problem, "Var(RSS)", at) == 2 * 81 * (10 - k)
    assert found(problem, r"MSE(\hat\sigma^2)", at) * 100 == 81 * (2 * (10 - k) + k**2)
