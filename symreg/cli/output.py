"""Writing a command's result."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import click

from symreg.wording import SymregError, say

_WIDTH = 100


def text_width(target: Path | None) -> int:
    """The terminal's width, up to a readable line; a file does not depend on the terminal."""
    return _WIDTH if target else min(shutil.get_terminal_size((_WIDTH, 0)).columns, _WIDTH)


def emit(result: str, target: Path | None, inputs: Iterable[object] = ()) -> None:
    """Write to standard output, or to a file that is not among the `inputs`."""
    if target is None:
        click.echo(result, nl=False)
        return
    try:
        if target.exists() and any(isinstance(path, Path) and target.samefile(path) for path in inputs):
            raise SymregError(say("cli.over_input", path=str(target)))
        write_whole(target, result.encode("utf-8", "replace"))
    except OSError as error:
        raise SymregError(say("cli.unwritable", path=str(target), reason=error.strerror)) from None


def write_whole(target: Path, content: bytes) -> None:
    """A file gets all of the content or stays as it was. A device or a pipe is written to, not replaced."""
    if target.exists() and not target.is_file():
        target.write_bytes(content)
        return
    target = Path(os.path.realpath(target))
    draft = target.with_name(f".symreg-{os.urandom(6).hex()}")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
