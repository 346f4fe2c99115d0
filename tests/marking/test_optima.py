import pytest

import symreg

MEDIAN = "y_i = m + e_i; method lad", None, {"y": [10, 0, 4, 5]}  # any value from 4 to 5
SQUARE = "y ~ x; method lad", "beta_2", {"x": [0, 0, 1, 1], "y": [0, 1, 0, 1]}  # any slope from -1 to 1
UNIQUE = "y ~ x; method lad", "beta_2", {"x": [1, 2, 0, 3], "y": [10, 0, 4, 5]}


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        (MEDIAN, ["4", "9/2", "5"], ["3.96", "5.1", "6"]),
        (SQUARE, ["-1", "0", "1/2", "1"], ["2", "-3/2"]),
        (UNIQUE, ["1/3", "0.33"], ["-2", "mean(y)"]),
    ],
)
def test_every_optimum_is_right_and_nothing_else(case, right, wrong):
    problem, target, data = case
    found = [symreg.check(problem, answer, target, data).status for answer in right + wrong]
    assert found == ["correct"] * len(right) + ["incorrect"] * len(wrong)


@pytest.mark.parametrize("statement", [r"find Var(\hat\beta_2)", "transform y_i -> 2 y_i"])
def test_what_needs_a_linear_estimator_is_refused(statement):
    with pytest.raises(symreg.SymregError, match="not linear"):
        symreg.derive(f"ols-line; method lad; {statement}", UNIQUE[2])


def test_a_constraint_gives_the_other_estimate():
    data = UNIQUE[2] | {"z": [1, 5, 2, 2]}
    found = symreg.derive("y_i = a x_i + b z_i + e_i; subject to a + b = 1; method lad", data)
    assert found["a"] + found["b"] == 1
