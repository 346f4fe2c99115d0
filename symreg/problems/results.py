"""The names that users call results by."""

from collections.abc import Collection

from symreg.wording import SymregError, say


def matching_result(name: str, known: Collection[str]) -> str | None:
    """`b1` finds `b_1`, and `lambda` finds `lambda_`."""
    found = [key for key in known if key.replace("_", "") == str(name).strip().replace("_", "")]
    return name if name in known else found[0] if len(found) == 1 else None


def result_named(name: str, known: Collection[str]) -> str:
    found = matching_result(name, known)
    if found is None:
        raise SymregError(say("problems.no_result", name=name, known=list(known)))
    return found
