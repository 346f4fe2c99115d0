import pytest

import symreg

DATA = {"y": [1, 2, 6, 8, 3, 5], "sex": ["male", "female", " male", "male", "female", "NA"], "x": range(6)}


def test_text_becomes_dummies_in_fit_and_derive():
    fit = symreg.fit("y ~ sex", DATA)
    assert (fit.terms, fit.exact, fit.dropped) == (["(Intercept)", "sexmale"], ["5/2", "5/2"], 1)
    assert symreg.derive("y ~ 0 + sex", DATA).results == {"beta_1": pytest.approx(2.5), "beta_2": 5}


@pytest.mark.parametrize(
    ("cells", "levels"),
    [("b A c D", "A b c D"), ("ёж Яма ель йод игла", "ёж ель игла йод Яма"), ("10 2 2.0 -1.50", "-1.5 2 10")],
)
def test_levels_are_sorted_as_in_r(cells, levels):
    fit = symreg.fit("y ~ 0 + factor(g)", {"g": cells.split(), "y": range(len(cells.split()))})
    assert fit.terms == [f"factor(g){level}" for level in levels.split()]


def test_a_dummy_is_not_confused_with_a_column_of_its_name():
    assert (
        symreg.fit("y ~ sex + sexmale", DATA | {"sexmale": DATA["x"]}).exact
        == symreg.fit("y ~ sex + x", DATA).exact
    )


@pytest.mark.parametrize("problem", ["y_i = a + b sex_i + e_i", "y ~ log(sex)", "sex ~ x"])
def test_text_is_no_number(problem):
    with pytest.raises(symreg.SymregError, match="holds text"):
        symreg.fit(problem, DATA)


@pytest.mark.parametrize("count", [1, 201])
def test_too_few_or_too_many_levels(count):
    with pytest.raises(symreg.SymregError, match=f"has {count}"):
        symreg.fit("y ~ g", {"g": [f"id{k % count}" for k in range(300)], "y": range(300)})


def test_slopes_by_group_without_an_intercept_are_not_collinear():
    assert symreg.fit("y ~ 0 + x + x:sex", DATA).terms == ["x", "x:sexmale"]


def test_composed_and_decomposed_letters_are_one_level():
    assert symreg.fit("y ~ 0 + g", {"g": ["й", "и\u0306", "а"], "y": [1, 3, 5]}).exact == ["5", "2"]


def test_letter_case_makes_no_new_level():
    fit = symreg.fit("y ~ 0 + g", {"g": ["male", "MALE", "male", "Female"], "y": [1, 2, 6, 5]})
    assert (fit.terms, fit.exact) == (["gFemale", "gmale"], ["5", "3"])


def test_short_codes_that_differ_in_case_are_ambiguous():
    with pytest.raises(symreg.SymregError, match="“Aa” and “aa”"):
        symreg.fit("y ~ g", {"g": ["Aa", "aa", "Aa"], "y": [1, 2, 6]})
