"""Generated linear-Gaussian problems and matrix penalties, against code that is independent of the engine."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from filterpy.kalman import predict, update
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import minimize
from scipy.stats import multivariate_normal, norm

import symreg
from symreg.notation import tree
from tests.numeric.functions import covariance, function

SEEDS = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@dataclass
class Network:
    """Each vector is `offset` + Σ matrix · source, kept as a dict by source with the offset under ""."""

    random: np.random.Generator
    is_scalar: bool
    statements: list = field(default_factory=list)
    inputs: dict = field(default_factory=dict)
    blocks: dict = field(default_factory=dict)
    vectors: dict = field(default_factory=dict)

    def constant(self, name, *shape, value=None):
        value = self.random.normal(size=shape) if value is None else value
        name = name.lower() if self.is_scalar else name
        self.inputs[name] = value.item() if self.is_scalar else value
        return name, value

    def source(self, name, label, size, has_mean):
        cov = self.blocks[name, name] = covariance(self.random, size)
        spread = self.constant(f"S_{label}", value=np.sqrt(cov) if self.is_scalar else cov)[0]
        mean, offset = self.constant(f"a_{label}", size) if has_mean else ("0", np.zeros(size))
        self.statements.append(f"{name} ~ N({mean}, {spread}{'^2' * self.is_scalar})")
        self.vectors[name] = {"": offset, name: np.eye(size)}

    def relation(self, name, label, parent, size, has_constant, is_correlated):
        noise = f"v_{label}"
        self.source(noise, label, size, has_constant)
        letter, matrix = self.constant(f"H_{label}", size, len(self.vectors[parent][""]))
        shift, offset = self.constant(f"c_{label}", size) if has_constant else ("", 0)
        self.statements.append(f"{name} = {letter} {parent} + {noise}" + f" + {shift}" * has_constant)
        found = {source: matrix @ part for source, part in self.vectors[parent].items()}
        self.vectors[name] = found | {"": found[""] + offset + self.vectors[noise][""], noise: np.eye(size)}
        if is_correlated:
            cross = self.random.uniform(-0.1, 0.1, (len(self.vectors["x_0"][""]), size))
            self.blocks["x_0", noise], self.blocks[noise, "x_0"] = cross, cross.T
            self.statements.append(f"Cov(x_0, {noise}) = {self.constant(f'B_{label}', value=cross)[0]}")

    def cov(self, left, right):
        left, right = self.vectors[left], self.vectors[right]
        found = np.zeros((len(left[""]), len(right[""])))
        return found + sum(
            left[a] @ block @ right[b].T for (a, b), block in self.blocks.items() if a in left and b in right
        )

    def conditional(self, target, observed):
        values = [self.constant(name, len(self.vectors[name][""]))[1] for name in observed]
        innovation = np.concatenate(
            [v - self.vectors[name][""] for v, name in zip(values, observed, strict=True)]
        )
        cross = np.hstack([self.cov(target, name) for name in observed])
        gain = cross @ np.linalg.inv(np.block([[self.cov(a, b) for b in observed] for a in observed]))
        mean, cov = self.vectors[target][""] + gain @ innovation, self.cov(target, target) - gain @ cross.T
        return {"gain": gain, "mean": mean, "cov": cov}


@st.composite
def problems(draw):
    network = Network(draw(SEEDS), draw(st.integers(0, 3)) == 3)
    sizes = iter([1] * 4 if network.is_scalar else draw(st.permutations([2, 3, 4, 1])))
    network.source("x_0", 0, next(sizes), draw(st.booleans()))
    states, readings = ["x_0", "z"][: draw(st.integers(1, 2))], ["y_1", "y_2"][: draw(st.integers(1, 2))]
    correlated = draw(st.sampled_from([None, *states[1:], *readings]))
    for label, name in enumerate(states[1:] + readings, 1):
        parent = draw(st.sampled_from(states[::-1])) if name in readings else "x_0"
        network.relation(name, label, parent, next(sizes), draw(st.booleans()), name == correlated)
    target, observed = draw(st.sampled_from([*((state, readings) for state in states), ("y_1", ["x_0"])]))
    expected = network.conditional(target, observed)
    return (
        "; ".join([*network.statements, f"find {target} | {', '.join(observed)}"]),
        network.inputs,
        expected,
    )


def printed(node, inputs, context):
    """A formula as it reads, with explicit inverses."""
    sizes = {
        dim: length
        for name, quantity in context.quantities.items()
        for dim, length in zip(quantity.shape, np.shape(inputs.get(name.identifier)), strict=False)
    }

    def value(part):
        parts = [] if isinstance(part, tree.Alias) else list(map(value, part.children))
        match part:
            case tree.Alias():
                return value(part.meaning)
            case tree.Num():
                return np.array([[float(part.digits)]])
            case tree.Sym():
                found = np.array(sizes.get(part.name) or inputs[part.name.identifier], float, ndmin=1)
                return found.reshape(len(found), -1)
            case tree.Mul():
                while len(parts) > 1:
                    a, b = parts[:2]
                    parts[:2] = [a * b if 1 in (a.size, b.size) else a @ b]
                return parts[0]
            case tree.Pow():
                return np.linalg.matrix_power(parts[0], int(parts[1].item()))
            case tree.Matrix():
                return np.block([list(map(value, row)) for row in part.rows])
            case tree.Call():
                return {"identity": np.eye, "zeros": lambda *s: np.zeros(s)}[part.function](
                    *(int(p.item()) for p in parts)
                )
        simple = {tree.Add: lambda *terms: sum(terms), tree.Neg: np.negative, tree.Div: np.divide}
        return simple.get(type(part), np.transpose)(*parts)

    return value(node)


@given(problems())
def test_function_and_printed_formulas_agree_with_direct_conditioning(problem):
    text, inputs, expected = problem
    derivation = symreg.derive(text)
    found = derivation.lambdify()(**inputs)
    assert list(found) == list(expected)
    for key, result in derivation.solution.results.items():
        forms = (
            printed(form, inputs, derivation.solution.context)
            for form in (result.formula, *result.forms.values())
        )
        for value in (found[key], *forms):
            assert np.ravel(value) == pytest.approx(expected[key].ravel(), rel=1e-7, abs=1e-9)


@given(SEEDS, st.integers(1, 7), st.integers(1, 4), st.sampled_from([1, 3, 40]))
def test_a_kalman_step_agrees_with_filterpy(random, k, m, count):
    x, P, Q, F = (
        random.normal(size=k),
        covariance(random, k),
        covariance(random, k),
        random.normal(size=(k, k)),
    )
    prior = function("kalman-prediction")(x_bar=x, P_x=P, F=F, Q=Q)
    x, P = predict(x, P, F, Q)
    H, R, y = random.normal(size=(count, m, k)), covariance(random, m), random.normal(size=(count, m))
    common = {"x_bar": prior["mean"], "P_x": prior["cov"], "P_v": R}
    together, alone = (function("kalman-update")(H=H[part], y=y[part], **common) for part in (..., -1))
    mean, cov, _, gain, *_ = update(x, P, y[-1], R, H[-1], return_all=True)
    for key, expected in {"gain": gain, "mean": mean, "cov": cov}.items():
        for value in (together[key][-1], alone[key]):
            assert value == pytest.approx(expected, rel=1e-8, abs=1e-10)


@pytest.mark.parametrize(("h", "y", "s", "r"), [(2, 1.5, 1.2, 0.7), (-0.3, -4, 3, 1)])
def test_a_scalar_posterior_agrees_with_integration(h, y, s, r):
    problem = "x ~ N(1, s^2); v ~ N(0, r^2); y = h x + v; find f(x | y)"
    found, prior, noise = function(problem)(h=h, y=y, s=s, r=r, x=0.5), norm(1, s), norm(0, r)

    def joint(x, power=0):
        return x**power * np.exp(-(((x - 1) / s) ** 2 + ((y - h * x) / r) ** 2) / 2) / (2 * np.pi * s * r)

    mass, first, second = (quad(joint, -40, 40, (power,), points=[0])[0] for power in range(3))
    expected = first / mass, second / mass - (first / mass) ** 2, prior.pdf(0.5) * noise.pdf(y - h / 2) / mass
    assert (found["mean"], found["cov"], found["f_x_given_y"]) == pytest.approx(expected, rel=1e-8)


def test_a_joint_density_has_a_value_and_its_integral_an_error():
    random = np.random.default_rng(0)
    x, y, P, R = (
        random.normal(size=(5, 3)),
        random.normal(size=2),
        covariance(random, 3),
        covariance(random, 2),
    )

    def s(x):
        return np.array([x[0] * x[1], np.sin(x[2])])

    found = function("nonlinear-posterior")(x=x, y=y, s=s, x_bar=x[0], v_bar=-y, P_x=P, P_v=R)
    expected = [multivariate_normal(x[0], P).pdf(at) * multivariate_normal(s(at) - y, R).pdf(y) for at in x]
    assert found["f_x_y"] == pytest.approx(expected, rel=1e-10, abs=0)
    with pytest.raises(symreg.SymregError, match=r"∫.* cannot be computed"):
        found["f_x_given_y"]


@pytest.mark.parametrize(
    ("problem", "key", "names", "penalty"),
    [
        ("ols-matrix", "beta", "X y", lambda b, X, y: np.sum((y - X @ b) ** 2)),
        ("ridge-matrix", "beta", "X y lambda_", lambda b, X, y, c: np.sum((y - X @ b) ** 2) + c * b @ b),
        ("gls-matrix", "beta", "X y Omega", lambda b, X, y, V: (y - X @ b) @ np.linalg.solve(V, y - X @ b)),
        (
            "minimize (y - X b)' W (y - X b) + (b - m)' A (b - m) over b",
            "b",
            "X y W m A",
            lambda b, X, y, W, m, A: (y - X @ b) @ W @ (y - X @ b) + (b - m) @ A @ (b - m),
        ),
        (
            r"y = X\beta + Z\gamma + u",
            "beta",
            "X y Z",
            lambda b, X, y, Z: np.linalg.lstsq(Z, y - X @ b)[1].item(),
        ),
    ],
)
def test_a_matrix_penalty_agrees_with_a_minimiser(problem, key, names, penalty):
    random = np.random.default_rng(1)
    values = {
        name: random.normal(size=size) for name, size in {"X": (7, 3), "Z": (7, 2), "y": 7, "m": 3}.items()
    }
    values |= {name: covariance(random, size) for name, size in {"Omega": 7, "W": 7, "A": 3}.items()}
    inputs = {name: values.get(name, 1.5) for name in names.split()}
    best = minimize(penalty, np.zeros(3), tuple(inputs.values()), jac="3-point", tol=1e-10).x
    assert function(problem)(**inputs)[key] == pytest.approx(best, abs=1e-6)
