import itertools

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symreg
from symreg.problems.sources import built_in_names

KALMAN = r"x ~ N(\bar x, P^x); v ~ N(0, P^v); y = Hx + v; "


def results(problem):
    return {name: str(result.formula) for name, result in symreg.derive(problem).solution.results.items()}


def lines(problem):
    return [str(line.formula) for step in symreg.derive(problem).steps for line in step.lines]


@pytest.mark.parametrize("name", built_in_names())
@pytest.mark.parametrize("lang", ["en", "ru"])
def test_every_built_in_has_results_that_print_and_export(name, lang):
    derivation = symreg.derive(name)
    assert derivation.results
    assert all(isinstance(value, sympy.Basic) for value in derivation.results.values())
    assert r"\boxed" in derivation.latex(lang)


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (r"x ~ N(0, 1); y ~ N(1, 4); Cov(x, y) = 1; find x - y | x + y", {"gain": "−3/7", "cov": "12/7"}),
        (r"x ~ N(0, P); y = h^T x + v; v ~ N(0, r); find x | y", {"gain": "Ph / (hᵀPh + r)", "mean": "Ky"}),
        (
            r"t ~ N(0, \tau^2); y | t ~ N(at + b, s); find t | y; limit \tau -> oo",
            {"mean_limit": "(y − b) / a"},
        ),
        (r"x ~ N(\mu, \Sigma); find Cov(Ax, Bx)", {"Cov_A_x_B_x": "AΣBᵀ"}),
        (r"x ~ N(\mu, \Sigma); find E(x'Ax)", {"E_x_A_x": "tr(AΣ) + μ'Aμ"}),
        (r"b ~ N(0, I); e ~ N(0, \sigma^2 I); y = Xb + e; find y", {"cov": "XXᵀ + σ²I"}),
        (KALMAN + "find E(x | y)", {"mean": "x̄ + K(y − Hx̄)"}),
        (KALMAN + "find x | y; transpose '", {"gain": "PˣH'(HPˣH' + Pᵛ)⁻¹"}),
        (KALMAN + r"minimize E\|x - d - Ky\|^2 over K, d", {"K": "PˣHᵀ(HPˣHᵀ + Pᵛ)⁻¹"}),
        (KALMAN + r"g: function; minimize E\|x - g(y)\|^2 over g", {"g": "x̄ + K(y − Hx̄)"}),
        (r"minimize E\|x - d - Ky\|^2 over K, d", {"K": "Pˣʸ(Pʸ)⁻¹", "d": "x̄ − Kȳ"}),
        ("minimize (y - Xb)'W(y - Xb) + (b - m)'A(b - m) over b", {"b": "(X'WX + A)⁻¹(X'Wy + Am)"}),
        (r"minimize \|Y - XB\|^2 + \lambda \|B\|^2 over B", {"B": "(XᵀX + λI)⁻¹XᵀY"}),
        (r"y = X_1 b_1 + X_2 b_2 + u", {"b_1": "(X₁ᵀX₁)⁻¹X₁ᵀ(y − X₂b̂₂)"}),
        ("known f(x), f(y); independent x, y; find f(x/y)", {"f_x_given_y": "f(x)"}),
    ],
)
def test_problems_of_the_users_own(problem, expected):
    found = results(problem)
    assert {name: found[name] for name in expected} == expected


def test_the_kalman_update_shows_its_other_forms():
    forms = symreg.derive("kalman-update").solution.results["cov"].forms
    assert {name: str(form) for name, form in forms.items()} == {
        "joseph": "(I − KH)Pˣ(I − KH)ᵀ + KPᵛKᵀ",
        "information": "((Pˣ)⁻¹ + Hᵀ(Pᵛ)⁻¹H)⁻¹",
    }


def test_the_bar_follows_the_user():
    assert lines(KALMAN + "find y / x")[-1] == "f(y/x) = N(y; Hx, Pᵛ)"


def test_the_inner_expectation_shows_its_condition():
    assert "J = E[E[‖x − g(y)‖² | y]]" in lines("best-estimate")


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (r"y = X\beta + e; X: n x k; \beta: m x 1", "X is n×k and β is m×1"),
        ("x ~ N(0, P); v ~ N(0, R); y = s(x) + v; find y | x", "s: function"),
        ("x ~ N(0, 1); y ~ N(0, 1); Cov(x, y) = 2; find x | y", "not a valid covariance"),
        ("x ~ N(0, -1); find x", "not a valid covariance"),
        ("x ~ N(0, P); y = 2x; z = 3x; find x | y, z", "has no inverse"),
        ("E(x) = m; Var(x) = P; y = Hx; find x | y", "only moments"),
        ("x ~ N(0, 1); v ~ N(0, 1); find x v", "not linear"),
        (KALMAN + "find x | z", "no symbol z"),
        (KALMAN + "Var(y) = S; find x | y", "follow from its relation"),
        (KALMAN, "asks nothing"),
        ("known f(x | y); find f(x)", "does not follow"),
    ],
)
def test_bad_problems(problem, cause):
    with pytest.raises(symreg.SymregError, match=cause):
        symreg.derive(problem)


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (r"minimize \|AX + XB - C\|^2 over X", "no closed form"),
        (r"minimize -x'A'Ax + b'x over x", "no unique minimum"),
    ],
)
def test_penalties_without_a_result(problem, reason):
    assert reason in str(symreg.derive(problem).solution.obstacle)


def test_sympy_results_have_symbolic_sizes():
    n, k = sympy.symbols("n k")
    X, y = sympy.MatrixSymbol("X", n, k), sympy.MatrixSymbol("y", n, 1)
    assert symreg.derive("ols-matrix")["beta"].doit() == ((X.T * X).inv() * X.T * y).doit()


@given(st.data())
def test_a_derived_density_matches_a_table_of_probabilities(data):
    """f(a | b) from the factors of a random chain rule, against sums over a random joint table."""
    order = data.draw(st.permutations("xyzw"))
    roles = data.draw(st.lists(st.sampled_from("tg-"), min_size=4, max_size=4).filter(lambda r: "t" in r))
    targets, given_ = (
        [v for v, role in zip("xyzw", roles, strict=True) if role == wanted] for wanted in "tg"
    )
    known = ", ".join(f"f({v}{' | ' * bool(k)}{', '.join(order[:k])})" for k, v in enumerate(order))
    asked = f"f({', '.join(targets)}{' | ' * bool(given_)}{', '.join(given_)})"
    (result,) = symreg.derive(f"known {known}; find {asked}").solution.results.values()
    table = np.random.default_rng(1).uniform(1, 2, (2, 3, 2, 3))

    def marginal(variables):
        return table.sum(axis=tuple(k for k, v in enumerate("xyzw") if v not in variables), keepdims=True)

    def value(node):
        node = getattr(node, "shown", node)
        parts = [value(child) for child in node.children] if not hasattr(node, "function") else []
        if getattr(node, "function", "") == "∫":
            return value(node.args[0]).sum(
                axis=tuple("xyzw".index(str(v)) for v in node.args[1:]), keepdims=True
            )
        if hasattr(node, "function"):
            return marginal([*map(str, node.children)]) / marginal([*map(str, node.given)])
        return (
            parts[0] / parts[1]
            if hasattr(node, "top")
            else list(itertools.accumulate(parts, np.multiply))[-1]
        )

    np.testing.assert_allclose(value(result.formula), marginal(targets + given_) / marginal(given_))
