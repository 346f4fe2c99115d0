"""The part that each equation plays in a regression: model, true model, definition or known value."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symreg.problems import declarations
from symreg.problems.noise import law_arguments
from symreg.problems.statements import Statement, statements
from symreg.wording import Place, SymregError

_NUMBERS = re.compile(r"(?:[-−+\d\s.,/{}&;\[\]]|\\frac|\de|\\\\|\\(?:begin|end)\{\w+\})+")
_OF_THE_INDEX = re.compile(r"(?:\\(?:frac|sqrt|ln)|[\W\d_itn])+")
_HATTED = re.compile(r"\\(?:wide)?hat|hat\b|[ŷ\u0302]")
_AFTER_FITTING = re.compile(_HATTED.pattern + r"|[RET]SS|(?<![A-Za-z\\])e(?:[_ᵢ']|\^\{?(?:T|\\top))|\bb\d\b")
_STATISTIC = re.compile(
    r"n|[RET]SS|R\^?\{?[2²]\}?|[Ssr]_?\{?\w{1,4}\}?(?:\^\{?2\}?|²)?|s\^\{?2\}?(?:_\{?\w\}?)?"
)


def arranged(given: Sequence[Statement]) -> list[Statement]:
    found = _with_model(given)
    models = [s for s in found if s.kind in ("equation", "formula") and not _NUMBERS.fullmatch(s.right.typed)]
    fitted = [s for s in models[1:] if s.kind == "formula" or _HATTED.search(s.left.typed)]
    result = []
    for statement in found:
        kind = statement.kind
        if kind == "equation" and _NUMBERS.fullmatch(statement.right.typed):
            kind = "definition" if _is_constant(statement.left) else "value"
        elif kind == "equation" and models[1:] and _OF_THE_INDEX.fullmatch(statement.right.typed):
            kind = "definition"
        elif kind == "equation" and fitted and statement is models[0]:
            kind, statement = "true", replace(statement, right=statement.place)
        result.append(replace(statement, kind=kind))
    return _with_late_definitions(result)


def _is_constant(text: Place) -> bool:
    """λ = 2 gives a constant its value, while n = 10 and x̄ = 2 tell something about the data."""
    try:
        named = declarations.head(text, frozenset("ijt"))
    except SymregError:
        return False
    return not (_STATISTIC.fullmatch(text.typed) or named.name.accents or named.arguments)


def _with_model(given: Sequence[Statement]) -> Sequence[Statement]:
    """A sample y_i ~ N(m, v) is the model y_i = m + ε_i with Gaussian noise."""
    laws = [statement for statement in given if statement.kind == "law"]
    if len(laws) != 1 or any(statement.kind in ("equation", "formula", "minimize") for statement in given):
        return given
    mean, variance = law_arguments(laws[0])
    index = declarations.head(laws[0].left, frozenset("ijt")).index
    text = (
        rf"{laws[0].left.typed} = {mean.typed} + \epsilon_{index}; \epsilon_{index} ~ N(0, {variance.typed})"
    )
    return [*statements(Place(text, 0, len(text))), *(s for s in given if s is not laws[0])]


def _with_late_definitions(given: list[Statement]) -> list[Statement]:
    """A definition that uses the fit is read after it."""
    late: list[str] = []
    for _ in given:
        for at, statement in enumerate(given):
            text = statement.right.typed
            if statement.kind == "definition" and (
                _AFTER_FITTING.search(text) or any(name in text for name in late)
            ):
                given[at] = replace(statement, kind="late")
                late.append(statement.left.typed.removesuffix("_i"))
        if not late:
            break
    return given


def of_kind(given: Sequence[Statement], *kinds: str) -> list[Statement]:
    return [statement for statement in given if statement.kind in kinds]
