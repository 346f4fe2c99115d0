import csv

import pytest

import symreg
from symreg.grading.decisions import code

FIRST, SECOND, THIRD = "sum(x*y", "-(x", "y)"


@pytest.fixture
def decide(written, tmp_path):
    """Edit the first row, and save the file as a Russian spreadsheet would."""

    def edit(*more, **cells):
        rows = written("decisions.csv")
        rows[0] |= {"answer": "#ИМЯ?", "my notes": "обсудить на семинаре", **cells}
        with (tmp_path / "out" / "decisions.csv").open("w", newline="", encoding="cp1251") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
            writer.writeheader()
            writer.writerows([*rows, *(rows[0] | row for row in more)])

    return edit


def test_a_decision_follows_its_answer_through_reruns(grade, decide, written, tmp_path):
    assert grade([FIRST]).rows[0].total is None
    decide(points="1,5", comment="Не хватает скобки")
    saved = (tmp_path / "out" / "decisions.csv").read_bytes()
    assert grade([FIRST]).rows[0].answers[0].feedback == "Не хватает скобки"
    assert (tmp_path / "out" / "decisions.csv").read_bytes() == saved
    assert "fit no answer" in repr(grade([THIRD]))
    assert [row.total for row in grade([SECOND, FIRST, THIRD, FIRST], "ru").rows] == [None, 1.5, None, 1.5]
    kept = written("decisions.csv", ";")
    assert (len(kept), kept[0]["points"], kept[0]["my notes"]) == (3, "1,5", "обсудить на семинаре")


def test_a_verdict_can_be_overruled_but_not_for_another_problem(grade, decide):
    question = grade([FIRST, "1"]).assignment.questions[0]
    decide(code=code(question, "1"), points="2")
    assert grade(["1"]).rows[0].total == 2
    other = "[[question]]\ncolumn = 'Response 1'\nproblem = 'ols-line'\nfor = 'beta_2'\npoints = 2"
    assert grade(["1"], assignment=other).rows[0].total == 0


@pytest.mark.parametrize(
    ("cells", "more", "told"),
    [
        ({"points": "01.май"}, (), "row 2: “01.май” is not a number"),
        ({"points": "3"}, (), "row 2: the decision gives 3, but the question is worth 2"),
        ({"points": "1", "code": ""}, (), "not an answer’s code"),
        ({"points": "1"}, ({"points": "0"},), "row 3: row 2 gives the same answer different points"),
    ],
)
def test_a_bad_decision_is_refused(grade, decide, cells, more, told):
    grade([FIRST])
    decide(*more, **cells)
    with pytest.raises(symreg.SymregError, match=told):
        grade([FIRST])


@pytest.mark.parametrize("typed", ["1,5", "1,5,", ",5"])
def test_an_unquoted_decimal_comma_is_not_points_and_a_comment(grade, tmp_path, typed):
    grade([FIRST])
    path = tmp_path / "out" / "decisions.csv"
    path.write_bytes(path.read_bytes().rstrip().removesuffix(b",") + typed.encode())
    with pytest.raises(symreg.SymregError, match=r"row 2: .* write [01]\.5"):
        grade([FIRST])
