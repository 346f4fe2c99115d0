"""decisions.csv, where the teacher gives points by hand. A run adds rows to it and changes none.

A row is tied to its answer by a code, because a spreadsheet may rewrite the answer's text on saving.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

from symreg.grading.assignment import Question
from symreg.grading.spreadsheet import Cell, csv_bytes, figure
from symreg.tables import Table, read_records
from symreg.tables.table import row_error, shortened
from symreg.wording import LANGUAGES, SymregError, say

_COLUMNS = ("code", "question", "answer", "feedback", "out_of", "points", "comment")


@dataclass(frozen=True)
class Decision:
    row: int = field(compare=False)
    points: Decimal | None
    comment: str


@dataclass(frozen=True)
class Decisions:
    path: Path | None
    table: Table | None = None
    by_code: Mapping[str, Decision] = field(default_factory=dict)

    def on(self, question: Question, answer: str) -> Decision | None:
        decision = self.by_code.get(code(question, answer)) if self.by_code else None
        if decision and decision.points and decision.points > question.points:
            cause = say("grading.over", points=figure(decision.points), limit=figure(question.points))
            raise row_error(str(self.path), decision.row, cause)
        return decision

    def extended(self, entries: Sequence[Mapping[str, Cell]], lang: str, separator: str) -> bytes | None:
        """The file with the entries that it lacks, or None if it is to stay as it is."""
        new = {entry["code"]: entry for entry in entries if entry["code"] not in self.by_code}.values()
        if not new:
            return None
        header = self.table.names if self.table else [_heading(column, lang) for column in _COLUMNS]
        old = zip(*(column.texts() for column in self.table.columns), strict=True) if self.table else ()
        meaning = {_heading(column, each): column for column in _COLUMNS for each in LANGUAGES}
        added = ([entry.get(meaning.get(name.casefold(), "")) for name in header] for entry in new)
        return csv_bytes([header, *old, *added], separator)


def code(question: Question, answer: str) -> str:
    """Of an answer's text and of what was asked; neither the student nor the row comes into it."""
    files = [
        source.name if isinstance(source, Path) else source for source in (question.problem, question.data)
    ]
    asked = ["".join(str(part).split()) for part in (question.column, question.target, *files)]
    digest = sha256("\0".join([*asked, answer]).encode("utf-8", "replace")).hexdigest()
    return "k" + digest[:12]  # the letter keeps a spreadsheet from seeing a number


def read_decisions(path: Path | None) -> Decisions:
    if not path or not path.exists():
        return Decisions(path)
    try:
        table = read_records(path, [_heading(column, lang) for column in _COLUMNS for lang in LANGUAGES])
    except SymregError as error:
        if error.message.key == "tables.no_rows":
            return Decisions(path)
        raise
    found: dict[str, Decision] = {}
    columns = (_cells(table, column) for column in ("code", "points", "comment"))
    for row, key, points, comment in zip(table.rows, *columns, strict=True):
        if not re.fullmatch(r"(\d{1,9}([.,]\d*)?|[.,]\d+)?", points, re.A):
            raise row_error(str(path), row, say("grading.not_points", text=shortened(points)))
        if (points or comment) and not re.fullmatch("k[0-9a-f]{12}", key):
            raise row_error(str(path), row, say("grading.not_code", text=shortened(key)))
        if comment.isdecimal() and (points.isdecimal() or not points):  # 1,5 unquoted is two cells
            raise row_error(
                str(path), row, say("grading.split_points", whole=points or "0", part=comment[:9])
            )
        amount = Decimal(points.replace(",", ".")) if points else None
        decision, earlier = Decision(row, amount, comment.removeprefix("'")), found.get(key)
        if not earlier or earlier.points is None:
            found[key] = decision
        elif points and amount != earlier.points:
            raise row_error(str(path), row, say("grading.conflict", row=earlier.row))
    return Decisions(path, table, found)


def _heading(column: str, lang: str) -> str:
    return say(f"grading.column_{column}").render(lang)


def _cells(table: Table, column: str) -> list[str]:
    headings = [_heading(column, lang) for lang in LANGUAGES]
    return [cell.strip() for cell in table.texts(next(filter(table.has, headings), headings[0]))]
