"""`built_ins` and `outline`: what there is to solve, without the solutions."""

from dataclasses import dataclass
from pathlib import Path

from symreg.api.marking import task_of
from symreg.derive.steps import Solution
from symreg.notation.tree import Node
from symreg.problems.sources import built_in_names
from symreg.tables import TableSource
from symreg.wording import say


@dataclass(frozen=True)
class Outline:
    """`statement` has only the steps that state the problem; `targets` has each result's symbol, by name."""

    statement: Solution
    targets: dict[str, Node]
    has_normal_equations: bool


def built_ins(lang: str = "en") -> dict[str, str]:
    """The titles of the built-in problems, by name."""
    return {name: say(f"cli.problem_{name.replace('-', '_')}").render(lang) for name in built_in_names()}


def outline(problem: str | Path, data: TableSource | None = None) -> Outline:
    """A problem as it was read, and the results that an answer may be for."""
    solution = task_of(problem, data).solution
    stated = (step for step in solution.steps[1:2] if step.rule in ("own_penalty", "criterion"))
    return Outline(
        Solution(solution.context, (), (*solution.steps[:1], *stated), {}),
        {name: result.symbol for name, result in solution.results.items()},
        any("normal" in step.rule for step in solution.steps),
    )
