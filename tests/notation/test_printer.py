import pytest
from hypothesis import given
from hypothesis import strategies as st

from symreg.algebra.context import Context, Quantity
from symreg.notation import build
from symreg.notation.latex import escape, latex
from symreg.notation.names import Name
from symreg.notation.parser import parse
from symreg.notation.text import text
from symreg.notation.tree import Add, Alias, Call, Div, Index, Mul, Neg, Num, Pow, Sum, Sym, map_children
from symreg.problems.resolve import read_formula
from symreg.problems.scope import Scope

SCALARS = [Name("a"), Name("λ"), Name("β", ("hat",), "2"), Name("S", sub="zy"), Name("y", sup="*"), Name("t")]
COLUMNS = [Name("x"), Name("z", sub="1"), Name("wage"), Name("Air.Flow"), Name("вес"), Name("a_b %")]
N = Sym(Name("n"))
SCOPE = Scope(
    Context(
        {N.name: Quantity("size")}
        | dict.fromkeys(SCALARS, Quantity())
        | dict.fromkeys(COLUMNS, Quantity("observed", column=True))
    ),
    headings={name.base: name for name in COLUMNS if name.is_word},
)

observations = st.builds(
    Sym, st.sampled_from(COLUMNS), st.sampled_from([Index("i"), Index("j"), Num("1"), N])
)
leaves = st.one_of(
    st.sampled_from([Num("2"), Num("10"), Num("0.5"), N, Index("i")]),
    st.builds(Sym, st.sampled_from(SCALARS)),
    observations,
    st.sampled_from(COLUMNS).map(lambda name: build.mean(Sym(name, Index("i")), "i", N)),
)


@st.composite
def formulas(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 5)) == 0:
        return draw(leaves)
    first, second = draw(formulas(depth - 1)), draw(formulas(depth - 1))
    choices = [Add((first, second)), Mul((first, second)), Div(first, second), Neg(first)]
    choices += [Mul((first, draw(leaves), second))]
    choices += [Pow(first, exponent) for exponent in (Num("2"), Neg(Num("1")), second)]
    choices += [build.call(function, first) for function in ("ln", "exp", "sqrt", "abs")]
    choices += [Sum(first, index, Num(lower), N) for index, lower in ("i1", "j1", "i2")]
    return choices[draw(st.integers(0, len(choices) - 1))]


def flattened(node):
    """The same formula whatever the grouping of its products."""
    if isinstance(node, Alias):
        return flattened(node.shown)
    node = map_children(node, flattened)
    if isinstance(node, Mul):
        return Mul(
            tuple(
                f
                for factor in node.factors
                for f in (factor.factors if isinstance(factor, Mul) else [factor])
            )
        )
    return node


@given(formulas(), st.sampled_from([text, latex]))
def test_whatever_is_printed_parses_back(formula, printer):
    assert flattened(read_formula(printer(formula), SCOPE)) == flattened(formula)


@pytest.mark.parametrize(
    ("typed", "as_text", "as_latex"),
    [
        ("(y_i - a - b x_i)^2", "(yᵢ − a − bxᵢ)²", "(y_i - a - b x_i)^2"),
        (r"\bar x \bar y", "x̄ȳ", r"\bar{x}\,\bar{y}"),
        (r"\sum x_i y_i / \sum x_i^2", "Σxᵢyᵢ / Σxᵢ²", r"\frac{\sum x_i y_i}{\sum x_i^2}"),
        ("a - (b - c)", "a − (b − c)", "a - (b - c)"),
        ("x * 2", "x·2", r"x \cdot 2"),
        ("y^* + 2", "y^* + 2", "y^* + 2"),
        (r"\hat\beta_{МНК}", "β̂_МНК", r"\hat{\beta}_{\text{МНК}}"),
    ],
)
def test_order_and_look(typed, as_text, as_latex):
    assert (text(parse(typed)), latex(parse(typed))) == (as_text, as_latex)


def test_users_words_stay_text_in_latex():
    assert escape(r"\input{x}%β") == r"\textbackslash{}input\{x\}\%$\beta$"
    assert latex(Call("ln", (Sym(Name("a}$b")),))) == r"\ln \text{a\}\$b}"
