"""Writing a command's result."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

import click

from symreg.files import write_files
from symreg.wording import SymregError, say

_WIDTH = 100
FORMATS = {".txt": "text", ".tex": "latex", ".md": "markdown", ".json": "json"}


class Written(Protocol):
    def text(self, lang: str, width: int) -> str: ...
    def latex(self, lang: str, standalone: bool) -> str: ...


def text_width(target: Path | None) -> int:
    """The terminal's width, up to a readable line; a file does not depend on the terminal."""
    return _WIDTH if target else min(shutil.get_terminal_size((_WIDTH, 0)).columns, _WIDTH)


def chosen_format(form: str | None, standalone: bool, target: Path | None, known: Mapping[str, str]) -> str:
    """The one that was asked for, or else that of the output's extension."""
    if standalone and form not in (None, "latex"):
        raise SymregError(say("cli.standalone", form=form))
    return form or ("latex" if standalone else known.get(target.suffix.lower() if target else "", "text"))


def in_format(result: Written, form: str, lang: str, standalone: bool, target: Path | None) -> str:
    if form == "text":
        return result.text(lang, text_width(target))
    return result.latex(lang, standalone) if form == "latex" else str(getattr(result, form)(lang))


def emit(
    result: str,
    target: Path | None,
    inputs: Iterable[object] = (),
    beside: Mapping[Path, bytes] | None = None,
) -> None:
    """Write to standard output, or to a file that is not among the `inputs`; other files go `beside` it."""
    files = dict(beside or {})
    if target and any(path.resolve() == target.resolve() for path in files):
        raise SymregError(say("plots.same_file", path=str(target)))
    write_files(files | ({target: result.encode("utf-8", "replace")} if target else {}), inputs)
    if target is None:
        click.echo(result, nl=False)
