"""Answers are built here twice over: as text, and as a function that Python itself evaluates."""

import random
from fractions import Fraction
from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

import symreg


class Formula(NamedTuple):
    text: str
    value: object


def operation(template, function):
    return lambda *parts: Formula(
        template.format(*(part.text for part in parts)),
        lambda x, y: function(*(p.value(x, y) for p in parts)),
    )


def dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def mean(column):
    return sum(column) / len(column)


def slope(x, y):
    return (dot(x, y) - len(x) * mean(x) * mean(y)) / (dot(x, x) - len(x) * mean(x) ** 2)


PLUS, MINUS = operation("({} + {})", lambda a, b: a + b), operation("({} - {})", lambda a, b: a - b)
TIMES = [
    operation(t, lambda a, b: a * b) for t in ("({})*({})", r"\left({}\right)\left({}\right)", "({})·({})")
]
OVER = [operation(t, lambda a, b: a / b) for t in ("(({})/({}))", r"\frac{{{}}}{{{}}}", "({})({})^{{-1}}")]
N = Formula("n", lambda x, y: Fraction(len(x)))
ATOMS = {
    "x": ([r"\sum x_i", "sum(x)", "Σxᵢ", r"\sum_{j=1}^n x_j", "n*xbar", r"n \bar х"], lambda x, y: sum(x)),
    "y": ([r"\sum y_i", "sum(y_i)", r"y_1 + \ldots + y_n", "n·ȳ", "length(y)*mean(y)"], lambda x, y: sum(y)),
    "xy": ([r"\sum_k x_k y_k", "sum(y*x)", "x'y", r"n\overline{xy}", "crossprod(x, y)"], dot),
    "xx": (
        [r"\sum x_i^2", "sum(x**2)", "Σxᵢ²", r"\|x\|^2", "(n-1)*var(x) + n*xbar^2"],
        lambda x, y: dot(x, x),
    ),
}


@st.composite
def slopes(draw, slips):
    """The slope in raw sums, respelled and rewritten; each part goes wrong with a chance of `slips` in 12."""

    def slip():
        return draw(st.integers(1, 12)) <= slips

    def atom(name):
        spellings, value = ATOMS[draw(st.sampled_from(list(ATOMS))) if slip() else name]
        return Formula(f"({draw(st.sampled_from(spellings))})", value)

    def times(*parts):
        return draw(st.sampled_from(TIMES))(*draw(st.permutations(parts)))

    def over(*parts):
        return draw(st.sampled_from(OVER))(*parts)

    def rewritten(part):
        other = atom(draw(st.sampled_from(list(ATOMS))))
        return draw(st.sampled_from([part, MINUS(PLUS(part, other), other), over(times(part, other), other)]))

    def centred(products, first, second):
        scaled = atom(products) if slip() else times(N, atom(products))
        return rewritten((PLUS if slip() else MINUS)(rewritten(scaled), times(atom(first), atom(second))))

    return over(centred("xy", "x", "y"), centred("xx", "x", "x"))


@given(slopes(slips=0))
def test_a_right_answer_stays_right_however_it_is_written(answer):
    assert symreg.check("ols-line", answer.text, "beta_2").status == "correct"


@given(slopes(slips=2))
def test_a_mutated_answer_is_judged_as_independent_code_judges_it(answer):
    generator = random.Random(0)
    tables = [[[Fraction(generator.randint(-999, 999)) for _ in range(n)] for _ in "xy"] for n in (4, 7)]
    try:
        agrees = all(answer.value(*table) == slope(*table) for table in tables)
    except ZeroDivisionError:
        agrees = False
    assert symreg.check("ols-line", answer.text, "beta_2").status == ("correct" if agrees else "incorrect")


SIGNS = r"""x y n i j _ ^ { } ( ) [ ] | ‖ + - * / = , . ; ' 1 2 0 0.5 \sum \frac \bar \hat \beta \sqrt \ln
\left( \right) Σ ² ᵢ ⁻¹ sum( mean( cov( var( t( inv( E( Var( \partial d Q \\ & \begin{pmatrix} \end{pmatrix}
P H K I ^T ^x _i _{ \int \nabla %*% <- ... \text{ \mathbf е ж ̂ ` $ \| \mid where ≈ < ~ :="""
PIECES = [*SIGNS.split(), " ", "\n"]
TASKS = [
    ("ols-line", "beta_1"),
    ("ols-line", "normal equations"),
    ("kalman-update", "cov"),
    ("ols-origin", "Q"),
]


@given(st.integers().map(random.Random))
def test_random_text_always_gets_a_verdict(generator):
    for _ in range(25):
        text = " " * generator.randrange(2)
        text = text.join(generator.choices(PIECES, k=generator.randint(1, 9)))
        problem, target = generator.choice(TASKS)
        for verdict in (symreg.check(problem, text, target), symreg.verify(f"{text} = x")):
            assert verdict.status in ("correct", "incorrect", "unreadable", "undecided")
            assert str(verdict)
