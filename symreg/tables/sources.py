"""Where tables come from: text files, workbooks, mappings and data frames."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from symreg.tables.column import Column, cell_text, pack
from symreg.tables.delimited import cuts, long_cells, read_delimited
from symreg.tables.layout import HEAD, assemble, filled, find_header
from symreg.tables.records import Grid, records
from symreg.tables.table import Table
from symreg.tables.workbook import SIGNATURES, read_sheets
from symreg.wording import SymregError, say


class Frame(Protocol):
    """What pandas and Polars frames have in common."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, name: Any, /) -> Any: ...


TableSource: TypeAlias = str | os.PathLike[str] | Table | Mapping[str, Any] | Frame

MAX_BYTES = 2**30
# One legacy code page only: with more, a few Russian words among Latin ones are misdetected.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251")


def read_table(source: TableSource) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source))
    if hasattr(source, "items"):  # a mapping or a pandas frame
        return _from_columns(source.items())
    if hasattr(source, "get_columns"):  # a Polars frame
        return _from_columns((series.name, series) for series in source.get_columns())
    raise SymregError(say("tables.not_source", kind=type(source).__name__))


def read_records(path: Path, headings: Collection[str]) -> Table:
    """A file of free text, such as a form's responses, whose header should have some of these headings."""
    source, data = str(path), _read_bytes(path)
    if data.startswith(SIGNATURES):
        sheets = read_sheets(source, data, every_formula=True)
        grids = [Grid(sheet.rows, sheet.first, sheet.formulas) for sheet in sheets]
    else:
        grids = [Grid(rows, 1, {}) for rows in cuts(source, _decode(source, data))]
    with long_cells(MAX_BYTES):
        return records(source, grids, headings)


def read_text(path: Path) -> str:
    """A text file, in any encoding that a table may have."""
    return _decode(str(path), _read_bytes(path))


def _read_bytes(path: Path) -> bytes:
    source = str(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise SymregError(say("tables.no_file", source=source)) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise SymregError(say("tables.unreadable", source=source, reason=reason)) from None
    if len(data) > MAX_BYTES:
        raise SymregError(say("tables.too_large", source=source, limit=MAX_BYTES // 2**30))
    return data


def _read_file(path: Path) -> Table:
    source, data = str(path), _read_bytes(path)
    if data.startswith(SIGNATURES):
        return _read_workbook(source, data)
    text = _decode(source, data)
    del data
    return read_delimited(source, text)


def _decode(source: str, data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="cp1251"
    )
    try:
        return data.decode(found["encoding"] or "")
    except (LookupError, UnicodeError):
        raise SymregError(say("tables.not_table", source=source)) from None


def _read_workbook(source: str, data: bytes) -> Table:
    """The first visible sheet with rows and several columns, which passes over a cover; else with one."""
    sheets = read_sheets(source, data, every_formula=False)
    sheet = max(sheets, key=lambda sheet: sheet.width > 1)
    rows = sheet.rows()
    head = list(islice(rows, HEAD))
    if not any(map(filled, head)):
        raise SymregError(say("tables.no_rows", source=source))
    if len(sheets) > 1:
        source = f"{source} [{sheet.name}]"
    start = find_header(head)
    body = chain(head[start + 1 :], rows)
    unsaved = {
        head[start][column].strip(): sheet.first + at
        for at, columns in reversed([*sheet.unsaved.items()])
        for column in columns
        if at > start
    }
    return replace(assemble(source, head[start], sheet.first + start, body, {".": "."}), unsaved=unsaved)


def _from_columns(items: Iterable[tuple[object, Any]]) -> Table:
    source = say("tables.data")
    names, columns, length = list[str](), list[Column](), 0
    for name, values in items:
        cells = _cells(str(name), values)
        if names and len(cells) != length:
            lengths = {"first": names[0], "length": length, "name": name, "cells": len(cells)}
            raise SymregError(say("tables.unequal_columns", **lengths))
        categorical = str(getattr(values, "dtype", "")).lower().startswith(("categor", "enum"))
        names.append(str(name))
        columns.append(Column(pack(cells), categorical=categorical))
        length = len(cells)
    if not length:
        raise SymregError(say("tables.no_rows", source=source))
    return Table(source, tuple(names), tuple(columns), range(1, length + 1))


def _cells(name: str, values: Any) -> list[str]:
    ordered = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | set | frozenset)
    if not ordered or getattr(values, "ndim", 1) != 1:
        raise SymregError(say("tables.not_column", name=name))
    if str(getattr(values, "dtype", "")).lower().startswith(("float16", "float32")):
        # As a Python float, a single-precision 0.1 would be 0.10000000149011612.
        values = values.to_numpy() if hasattr(values, "to_numpy") else values
    elif hasattr(values, "tolist"):
        values = values.tolist()
    try:
        return list(map(cell_text, values))
    except ValueError as error:  # Python refuses to write an integer of thousands of digits.
        raise SymregError(say("tables.unreadable", source=name, reason=error)) from None
