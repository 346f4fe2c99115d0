"""Pictures of a fit: the data with the fitted curve, and the penalty around its minimum."""

from collections.abc import Sequence
from pathlib import Path

from symreg.fitting.fit import Fit
from symreg.wording import SymregError, say
from symreg.wording.messages import check_language

FORMATS = ("svg", "pdf", "png")
PANELS = ("data", "penalty", "both")


def format_of(path: Path) -> str:
    form = path.suffix[1:].lower()
    if form not in FORMATS:
        raise SymregError(say("plots.extension", path=str(path), known=[f".{known}" for known in FORMATS]))
    return form


def plot(
    fit: Fit, others: Sequence[Fit] = (), *, form: str = "svg", panels: str = "both", lang: str = "en"
) -> bytes:
    """A picture file's content. `others` are fits of the same model and table, drawn beside the first."""
    for choice, known in ((form, FORMATS), (panels, PANELS)):
        if choice not in known:
            raise SymregError(say("plots.choice", choice=choice, known=known))
    from symreg.publish.plots.figure import rendered

    return rendered([fit, *others], form, panels, check_language(lang))
