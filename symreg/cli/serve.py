"""`symreg serve`."""

import click

from symreg.cli import options
from symreg.cli.command import Command
from symreg.wording import say


@click.command(cls=Command, help="cli.about_serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS")
@options.lang
def serve(port: int, host: str, lang: str) -> None:
    from symreg.web import server

    def announce(address: str) -> None:
        click.echo(say("web.address", address=address).render(lang))

    server.serve(host or "127.0.0.1", port, lang, announce)
