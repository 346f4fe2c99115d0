"""Exact values of results, and of the textbook matrices that they are held against. SymPy alone does both."""

import operator
import random
from functools import cache, reduce

import sympy
from hypothesis import assume
from hypothesis import strategies as st
from sympy import Matrix, Rational

import symreg

derived = cache(symreg.derive)
seeds = st.integers(0, 10**6)


def value(expr, at):
    """An exported result at a point, where columns and matrices are SymPy matrices."""
    match expr:
        case sympy.Symbol() | sympy.MatrixSymbol():
            return sympy.sympify(at[expr.name], strict=True)
        case sympy.Indexed():
            return at[expr.base.name][value(expr.indices[0], at) - 1]
        case sympy.Sum():
            *inner, (index, first, last) = expr.limits
            body = sympy.Sum(expr.function, *inner) if inner else expr.function
            rows = range(value(first, at), value(last, at) + 1)
            return sum(value(body, at | {index.name: row}) for row in rows)
        case sympy.ImmutableMatrix():
            return expr.applyfunc(lambda entry: value(entry, at))
    parts = [value(part, at) for part in expr.args]
    if isinstance(expr, sympy.Add | sympy.Mul):
        return reduce(operator.add if isinstance(expr, sympy.Add) else operator.mul, parts)
    if isinstance(expr, sympy.Identity | sympy.ZeroMatrix):
        return expr.func(*parts).as_explicit()
    return expr.func(*parts).doit() if parts else expr


def answer(problem, question):
    return list(derived(f"{problem}; find {question}").results.values())[-1]


def found(problem, question, at):
    return value(answer(problem, question), at)


def rules(problem):
    return [step.rule for step in derived(problem).steps]


def refusal(problem):
    """The key of the message that refuses a problem, or None."""
    try:
        symreg.derive(problem)
    except symreg.SymregError as error:
        return error.message.key
    return None


def point(seed):
    """Columns without ties, parameters, and the matrices of y = Xβ + ε with Var ε = Ω and Rβ = r."""
    source = random.Random(seed)
    n = source.randint(5, 7)

    def column(size=n):
        return Matrix(source.sample(range(1, 30), size))

    at = {"n": n, "i": source.randint(1, n), "k": 3, "beta": column(3) / 7, "r": column(2)}
    at |= {name: column() for name in "vw"} | {name: column() - sympy.ones(n, 1) * 21 / 2 for name in "xyz"}
    at |= {name: Rational(source.randint(-9, 9), 2) for name in "abcg"}
    at |= {name: Rational(source.randint(2, 9), 5) for name in ("sigma", "lambda_")}
    at["d"] = Matrix([0, 1, *(source.randint(0, 1) for _ in range(n - 2))])
    root = Matrix.hstack(column(), column())
    at |= {"Omega": root * root.T + sympy.diag(*column()), "R": Matrix.vstack(column(3).T, column(3).T)}
    at["X"] = Matrix.hstack(sympy.ones(n, 1), at["x"], at["z"])
    assume(at["X"].rank() == 3 and at["R"].rank() == 2 and sum(at["x"]))
    return at


def design(at, *regressors):
    """A regressor is a formula in Python's syntax, such as x**2; i is the number of the row."""
    formulas = [sympy.sympify(regressor) for regressor in regressors]

    def entry(row, column):
        return value(formulas[column], {name: at[name][row] for name in "xyzvwd"} | {"i": row + 1})

    return Matrix(at["n"], len(formulas), entry)


def weights(X, variance=None):
    """The matrix C of β̂ = Cy, by generalised least squares."""
    left = X.T if variance is None else X.T * variance.inv()
    assume((left * X).det())
    return (left * X).inv() * left


def quadratic_mean(A, mean, variance):
    """E(yᵀAy) = μᵀAμ + tr(AV)."""
    return (mean.T * A * mean)[0] + (A * variance).trace()
