"""`symreg fit`."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from symreg.api import fit as api
from symreg.cli import options
from symreg.cli.command import Command
from symreg.cli.output import emit, text_width
from symreg.publish import plots
from symreg.publish.plots.picture import Picture
from symreg.wording import SymregError, say

_BY_EXTENSION = {".txt": "text", ".tex": "latex", ".md": "markdown", ".json": "json"}


def _picture_file(_context: click.Context, _parameter: click.Parameter, path: Path | None) -> Path | None:
    """A wrong extension is refused before any work."""
    if path:
        plots.format_of(path)
    return path


plot_option = click.option("--plot", type=options.FILE, metavar="FILE", callback=_picture_file)


def write_plot(fitted: api.Fit, path: Path, lang: str, output: Path | None, inputs: Iterable[object]) -> None:
    if output and os.path.realpath(output) == os.path.realpath(path):
        raise SymregError(say("plots.same_file", path=str(path)))
    form = plots.format_of(path)
    Picture(plots.plot(fitted.fitted, form=form, lang=lang), form).save(path, inputs)


@click.command(cls=Command, help="cli.about_fit")
@options.problem
@click.argument("file", type=options.FILE)
@options.method
@options.formats(*_BY_EXTENSION.values())
@click.option("--standalone", is_flag=True)
@plot_option
@options.lang
@options.output
def fit(
    problem: str | Path,
    file: Path,
    method: str | None,
    form: str | None,
    standalone: bool,
    plot: Path | None,
    lang: str,
    output: Path | None,
) -> None:
    if standalone and form not in (None, "latex"):
        raise SymregError(say("cli.standalone", form=form))
    implied = "latex" if standalone else _BY_EXTENSION.get(output.suffix.lower() if output else "", "text")
    fitted = api.fit(problem, file, method)
    writers: dict[str, Callable[[], str]] = {
        "text": lambda: fitted.text(lang, text_width(output)),
        "latex": lambda: fitted.latex(lang, standalone),
        "markdown": lambda: fitted.markdown(lang),
        "json": lambda: fitted.json(lang),
    }
    result = writers[form or implied]()
    if plot:
        write_plot(fitted, plot, lang, output, inputs=(problem, file))
    emit(result, output, inputs=(problem, file))
