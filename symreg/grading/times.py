"""The order in which a student's attempts were made, from an export's column of times."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from symreg.tables import Table
from symreg.tables.table import row_error, shortened
from symreg.wording import SymregError, say

_HEADINGS = (  # in order of preference: an attempt that has no end still has a start
    r"started( on)?|start time|тест начат|начат[оа]?|(время )?начал[оа]",
    r"timestamp|отметка времени|completed|completion time|submitted( on| at)?|заверш[её]но?|время выполнения",
    r"time|date|date and time|время|дата|дата и время|время (создания|отправки)",
)
_MONTHS = "jan|янв feb|фев mar|мар apr|апр may|ма[йя] jun|июн jul|июл aug|авг sep|сен oct|окт nov|ноя dec|дек"
_CLOCK = re.compile(
    r"(?:(?<![\d.])(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*(am|pm|дп|пп)?"
    r"\s*(?:(?:gmt|utc|z)?(?:([-+])(\d\d?)(?::?(\d\d))?)?|[a-z]{3,4}))?$"
)


def attempt_order(table: Table, repeats: Sequence[Sequence[int]]) -> dict[int, int] | None:
    """For the rows of each student, how many of them are earlier. None if no column has times."""
    places = (
        at for form in _HEADINGS for at, name in enumerate(table.names) if re.fullmatch(form, name, re.I)
    )
    place = next(places, None)
    if place is None:
        return None
    cells = dict(zip(table.rows, table.columns[place].texts(), strict=True))
    moments = {row: _moments(cell) for row, cell in cells.items()}
    rows = [row for group in repeats for row in group]
    # A spreadsheet that expects the other order converts 3/4/2026 wrongly, and leaves 13/4/2026 as text.
    converted = [row for row in rows if re.match(r"\d{4}-", cells[row])]
    if converted and any(any(pair) and not all(pair) for pair in moments.values()):
        raise _refusal(table, converted[0], "grading.doubtful_time", cells[converted[0]])
    # One cell such as 13/9/2026 shows how all the others are meant.
    forms = [form for form in (0, 1) if all(pair[form] for pair in moments.values() if any(pair))]
    orders = [
        _ranks({row: time for row in rows if (time := moments[row][form])}, repeats)
        for form in forms
        if all(moments[row][form] for row in rows)
    ]
    if not orders:
        row = next(
            row for row in (*rows, *cells) if not all(moments[row]) and not (forms and any(moments[row]))
        )
        raise _refusal(table, row, "grading.not_time", cells[row])
    for row in rows:
        if orders[0][row] != orders[-1][row]:
            raise _refusal(table, row, "grading.doubtful_time", cells[row])
    return orders[0]


def _refusal(table: Table, row: int, key: str, cell: str) -> SymregError:
    return row_error(str(table.source), row, say("grading.no_order", cause=say(key, text=shortened(cell))))


def _ranks(times: Mapping[int, datetime], repeats: Sequence[Sequence[int]]) -> dict[int, int]:
    ordered = (sorted(times[row] for row in group) for group in repeats)
    return {
        row: bisect_left(own, times[row])
        for group, own in zip(repeats, ordered, strict=True)
        for row in group
    }


def _moments(cell: str) -> tuple[datetime | None, datetime | None]:
    """The time with the day first and with the month first, which differ only in a form like 3/4/2026."""
    text = " ".join(cell.casefold().split())
    clock = _CLOCK.search(text)
    assert clock  # it matches the end of any text
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("0")
    date = text[: clock.start()]
    numbers = re.findall(r"\d+", date)
    months = [at for at, name in enumerate(_MONTHS.split(), 1) if re.search(rf"\b({name})", date)]
    if len(months) == 1 and len(numbers) == 2 and len(numbers[1]) == 4:
        readings = [(numbers[1], str(months[0]), numbers[0])] * 2
    elif months or len(numbers) != 3:
        return None, None
    elif len(numbers[0]) == 4:
        readings = [(numbers[0], numbers[1], numbers[2])] * 2
    else:
        day, month, year = numbers
        readings = [(year, month, day), (year, month, day) if "." in date else (year, day, month)]
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half in ("pm", "пп"))
    zone = timedelta(hours=int(zone_hours), minutes=int(zone_minutes)) * (-1 if sign == "-" else 1)
    since_midnight = timedelta(hours=hours, minutes=int(minute), seconds=float(second)) - zone

    def moment(year: str, month: str, day: str) -> datetime | None:
        with suppress(ValueError, OverflowError):
            return datetime(int(year) + 2000 * (len(year) == 2), int(month), int(day)) + since_midnight
        return None

    return moment(*readings[0]), moment(*readings[1])
