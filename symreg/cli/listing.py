"""`symreg list`."""

import json
from pathlib import Path

import click

from symreg.cli import options
from symreg.cli.command import Command
from symreg.cli.output import emit
from symreg.problems.sources import built_in_names
from symreg.wording import say


@click.command("list", cls=Command, help="cli.about_list")
@options.formats("text", "json")
@options.lang
@options.output
def listing(form: str | None, lang: str, output: Path | None) -> None:
    titles = {name: say(f"cli.problem_{name.replace('-', '_')}").render(lang) for name in built_in_names()}
    if form == "json":
        emit(json.dumps(titles, ensure_ascii=False, indent=2) + "\n", output)
    else:
        width = max(map(len, titles))
        emit("".join(f"{name:{width}}  {title}\n" for name, title in titles.items()), output)
