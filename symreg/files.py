"""Writing results: every file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from symreg.wording import SymregError, say


def write_files(contents: Mapping[Path, bytes], inputs: Iterable[object] = (), folders: bool = False) -> None:
    """All are drafted before any is replaced. A device or a pipe is written to, not replaced.

    With `folders`, missing folders are made.
    """
    sources = [path for path in inputs if isinstance(path, Path) and path.exists()]
    drafts: dict[Path, Path] = {}
    try:
        for target in contents:
            if target.exists() and any(map(target.samefile, sources)):
                raise SymregError(say("cli.over_input", path=str(target)))
        for target, content in contents.items():
            if folders:
                target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists() and not target.is_file():
                target.write_bytes(content)
                continue
            drafts[target] = target.resolve().with_name(f".symreg-{os.urandom(6).hex()}")
            drafts[target].write_bytes(content)
            if target.exists():
                shutil.copymode(target, drafts[target])
        for target, draft in drafts.items():
            draft.replace(target.resolve())
    except OSError as error:
        raise SymregError(say("cli.unwritable", path=str(target), reason=error.strerror)) from None
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()
