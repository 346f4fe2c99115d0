"""`check`, `preview` and `verify`."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from symreg.marking.answers import check_answer
from symreg.marking.claims import verify_claim
from symreg.marking.preview import Preview, preview_answer
from symreg.marking.targets import target_of
from symreg.marking.task import Task
from symreg.marking.verdict import Verdict
from symreg.problems.reader import read_problem
from symreg.tables import TableSource, read_table
from symreg.wording import check_language


def check(
    problem: str | Path,
    answer: str | float,
    target: str | None = None,
    data: TableSource | None = None,
    lang: str = "en",
) -> Verdict:
    """The verdict on an answer for `target`: a result's name, or any expression in the problem's terms.

    A bad answer gives a verdict; a bad problem or target raises `SymregError`.
    """
    task = task_of(problem, data)
    return _in(lang, check_answer(task, target_of(task, target), _as_text(answer)))


def preview(
    problem: str | Path, answer: str, target: str | None = None, data: TableSource | None = None
) -> Preview:
    """How `check` reads an answer, without a verdict on it."""
    task = task_of(problem, data)
    return preview_answer(task, target_of(task, target), _as_text(answer))


def verify(claim: str, given: str | Path = "", lang: str = "en") -> Verdict:
    """The verdict on an identity or a chain. `given` has declarations and definitions, or a problem."""
    return _in(lang, verify_claim(_as_text(claim), given or ""))


def task_of(problem: str | Path, data: TableSource | None) -> Task:
    if isinstance(problem, str) and data is None:
        return _prepared(problem)
    table = None if data is None else read_table(data)
    return Task(read_problem(problem, table), table)


@lru_cache(maxsize=128)
def _prepared(problem: str) -> Task:
    return Task(read_problem(problem))


def _as_text(formula: object) -> str:
    return "" if formula is None else str(formula)


def _in(lang: str, verdict: Verdict) -> Verdict:
    return verdict if lang == verdict.lang else replace(verdict, lang=check_language(lang))
