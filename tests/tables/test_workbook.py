from zipfile import ZipFile

import openpyxl
import pytest

import symreg
from symreg.tables import read_table


@pytest.fixture
def workbook(tmp_path):
    """openpyxl saves no values, so `saved` gives formulas a type and a value, as a spreadsheet would."""

    def write(rows, saved=()):
        book = openpyxl.Workbook()
        for row in [[], *rows]:
            book.active.append([None, *row])
        book.save(tmp_path / "bare.xlsx")
        with ZipFile(tmp_path / "bare.xlsx") as bare, ZipFile(tmp_path / "book.xlsx", "w") as full:
            for name in bare.namelist():
                text = bare.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
                for formula, kind, value in saved:
                    text = text.replace(f"><f>{formula}</f><v>", f' t="{kind}"><f>{formula}</f><v>{value}')
                full.writestr(name, text)
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize("last", [[3, "=B5*2", 1], [None, "=B5*2"]])
def test_a_formula_with_no_value_is_refused_where_it_is_used(workbook, values, last):
    table = read_table(workbook([["x", "y", "z"], [1, 2, 1], [2, 5, 1], last]))
    assert values(table.complete(["x"]), "x")[:2] == [1, 2]
    with pytest.raises(symreg.SymregError, match="row 5, column “y”: this formula has no saved value"):
        table.complete(["x", "y"])


def test_saved_values_are_data_and_a_saved_empty_string_is_missing(workbook, values):
    rows = [["x", "y"], [1, "=1+1"], [2, "=T(1)"], [3, 4]]
    table = read_table(workbook(rows, [("1+1", "n", 2), ("T(1)", "str", "")]))
    assert values(table.complete(["y"]), "y") == [2, 4]


@pytest.mark.parametrize("kind, value", [("n", ""), ("n", 0), ("e", "#NAME?"), ("str", "text")])
def test_an_answer_held_as_a_formula_is_marked_by_its_text(workbook, tmp_path, kind, value):
    answer = "SUM(x*y)/SUM(x^2)"
    rows = [["ID number", "Answer"], ["=3+4", "=" + answer], [None, "=" + answer]]
    export = workbook(rows, [("3+4", "n", 7), (answer, kind, value)])
    (tmp_path / "work.toml").write_text("[[question]]\ncolumn = 'Answer'\nproblem = 'ols-origin'")
    grades = symreg.grade(tmp_path / "work.toml", export)
    assert [(row.attempt.details, row.total) for row in grades.rows] == [(("7",), 1), (("",), 1)]
