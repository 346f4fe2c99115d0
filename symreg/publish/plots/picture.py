"""A finished picture, for a notebook or a file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from symreg.wording import SymregError, say


@dataclass(frozen=True)
class Picture:
    content: bytes = field(repr=False)
    form: str

    def save(self, target: Path, inputs: Iterable[object] = ()) -> None:
        """The file gets the whole picture or stays as it was, and is none of the `inputs`."""
        real = Path(os.path.realpath(target))
        draft = real.with_name(f".symreg-{os.urandom(6).hex()}")
        try:
            if any(isinstance(path, Path) and real.exists() and real.samefile(path) for path in inputs):
                raise SymregError(say("cli.over_input", path=str(target)))
            try:
                draft.write_bytes(self.content)
                draft.replace(real)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise SymregError(say("cli.unwritable", path=str(target), reason=error.strerror)) from None

    def _repr_svg_(self) -> str | None:
        return self.content.decode() if self.form == "svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.content if self.form == "png" else None
