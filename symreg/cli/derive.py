"""`symreg derive`."""

from collections.abc import Callable
from pathlib import Path

import click

from symreg.api import derivation as api
from symreg.cli import options
from symreg.cli.command import Command
from symreg.cli.output import emit, text_width
from symreg.wording import SymregError, say

_BY_EXTENSION = {".txt": "text", ".tex": "latex", ".md": "markdown", ".json": "json", ".py": "python"}


@click.command(cls=Command, help="cli.about_derive")
@options.problem
@options.data
@options.method
@options.formats(*_BY_EXTENSION.values())
@click.option("--standalone", is_flag=True)
@options.lang
@options.output
def derive(
    problem: str | Path,
    data: Path | None,
    method: str | None,
    form: str | None,
    standalone: bool,
    lang: str,
    output: Path | None,
) -> None:
    if standalone and form not in (None, "latex"):
        raise SymregError(say("cli.standalone", form=form))
    implied = "latex" if standalone else _BY_EXTENSION.get(output.suffix.lower() if output else "", "text")
    derivation = api.derive(problem, data, method)
    writers: dict[str, Callable[[], str]] = {
        "text": lambda: derivation.text(lang, text_width(output)),
        "latex": lambda: derivation.latex(lang, standalone),
        "markdown": lambda: derivation.markdown(lang),
        "json": lambda: derivation.json(lang),
        "python": lambda: derivation.python(lang),
    }
    emit(writers[form or implied](), output, inputs=(problem, data))
