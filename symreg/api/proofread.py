"""`proofread`."""

from pathlib import Path
from typing import TYPE_CHECKING

from symreg.wording import check_language

if TYPE_CHECKING:
    from symreg.proofreading.report import Proofreading


def proofread(file: str | Path, given: str | Path = "", lang: str = "en") -> "Proofreading":
    """The wrong formulas of a LaTeX, Markdown or plain-text file. `given` is as for `verify`."""
    from symreg.proofreading.reader import proofread_file

    return proofread_file(Path(file), given or "", check_language(lang))
