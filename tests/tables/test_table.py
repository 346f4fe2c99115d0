import pytest

from symreg.tables import read_table
from symreg.wording import SymregError


def test_names_match_up_to_case_spacing_and_look_alikes():
    table = read_table({"х": [1], "Net  income ": [2], "Y": [3], "y": [4]})
    assert [table.find(name) for name in ("x", "net income", "Y", "y")] == ["х", "Net  income ", "Y", "y"]
    assert table.has("X")
    assert not table.has("z")


def test_mistyped_name_gets_the_nearest():
    with pytest.raises(SymregError, match=r"Did you mean “Income”\? The columns are: Income, age"):
        read_table({"Income": [1], "age": [2]}).find("incme")


def test_unused_columns_cause_no_errors(table_of, values):
    table = table_of("x,a,a,b\n1,2,3,1e99999\n2,4,5,oops\n")
    assert values(table.complete(["x"]), "x") == [1, 2]
    with pytest.raises(SymregError, match="“a” fits 2 columns"):
        table.numbers("a")


def test_complete_keeps_the_source_rows(table_of, values):
    table = table_of("Title\n\nx;y;z\n1;NA;\n2;5;\n;6;\n\n4;-;\n5;7,,5;\n").complete(["x", "y"])
    assert (len(table), values(table, "x")) == (2, [2, 5])
    with pytest.raises(SymregError, match=r"data\.csv, row 9, column “y”: “7,,5”"):
        table.numbers("y")


def test_a_dash_or_none_may_be_a_category():
    table = read_table({"g": ["+", "-", "None", "NA", ""]})
    assert table.complete(["g"]).texts("g") == ["+", "-", "None"]


def test_nothing_may_be_left(values):
    table = read_table({"x": [None]}).complete(["x"])
    assert (len(table), values(table, "x")) == (0, [])
