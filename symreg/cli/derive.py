"""`symreg derive`."""

from collections.abc import Callable
from pathlib import Path

import click

from symreg.api import derivation as api
from symreg.api.fit import fit
from symreg.cli import options
from symreg.cli.command import Command
from symreg.cli.fit import plot_option, write_plot
from symreg.cli.output import emit, text_width
from symreg.tables import read_table
from symreg.wording import SymregError, say

_BY_EXTENSION = {".txt": "text", ".tex": "latex", ".md": "markdown", ".json": "json", ".py": "python"}


@click.command(cls=Command, help="cli.about_derive")
@options.problem
@options.data
@options.method
@options.formats(*_BY_EXTENSION.values())
@click.option("--standalone", is_flag=True)
@plot_option
@options.lang
@options.output
def derive(
    problem: str | Path,
    data: Path | None,
    method: str | None,
    form: str | None,
    standalone: bool,
    plot: Path | None,
    lang: str,
    output: Path | None,
) -> None:
    if standalone and form not in (None, "latex"):
        raise SymregError(say("cli.standalone", form=form))
    if plot and data is None:
        raise SymregError(say("plots.needs_data"))
    implied = "latex" if standalone else _BY_EXTENSION.get(output.suffix.lower() if output else "", "text")
    table = None if data is None else read_table(data)
    derivation = api.derive(problem, table, method)
    writers: dict[str, Callable[[], str]] = {
        "text": lambda: derivation.text(lang, text_width(output)),
        "latex": lambda: derivation.latex(lang, standalone),
        "markdown": lambda: derivation.markdown(lang),
        "json": lambda: derivation.json(lang),
        "python": lambda: derivation.python(lang),
    }
    result = writers[form or implied]()
    if plot and table is not None:
        write_plot(fit(problem, table, method), plot, lang, output, inputs=(problem, data))
    emit(result, output, inputs=(problem, data))
