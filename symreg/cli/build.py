"""`symreg build`."""

from pathlib import Path

import click

from symreg.api import build as api
from symreg.cli import options
from symreg.cli.command import Command
from symreg.wording import LANGUAGES


@click.command(cls=Command, help="cli.about_build")
@click.argument("lecture", type=options.FILE)
@options.output_folder
@click.option("--format", "form", type=click.Choice(api.FORMATS), default=api.FORMATS[0])
@click.option("--no-solutions", is_flag=True)
@click.option("--lang", type=click.Choice(LANGUAGES))
def build(lecture: Path, output: Path, form: str, no_solutions: bool, lang: str | None) -> None:
    for path in api.build(lecture, output, form, lang, solutions=not no_solutions):
        click.echo(path)
