"""An answer as it is read, before anything is said about whether it is right."""

from dataclasses import dataclass

from symreg.algebra.inference import ShapeError
from symreg.marking.answers import Marker
from symreg.marking.lines import Line, lines_of
from symreg.marking.links import sides_of, with_own_definition
from symreg.marking.targets import Target
from symreg.marking.task import Task
from symreg.notation.latex import latex
from symreg.notation.parser import readings
from symreg.notation.tree import Node, Relation
from symreg.problems.resolve import resolve
from symreg.wording import Place, SymregError


@dataclass(frozen=True)
class Preview:
    """A formula for each line, up to the first that cannot be read; `fault` says why it cannot."""

    reading: tuple[Node, ...]
    fault: SymregError | None = None

    @property
    def read_as(self) -> str:
        return "; ".join(map(str, self.reading))

    @property
    def latex(self) -> list[str]:
        return list(map(latex, self.reading))

    def __repr__(self) -> str:
        return "\n".join(str(part) for part in (self.read_as, self.fault) if part)


def preview_answer(task: Task, target: Target, answer: str) -> Preview:
    marker, found = Marker(task, target), list[Node]()
    try:
        lines = lines_of(Place(answer, 0, len(answer)))
        for line in lines:
            found.append(_read(marker, line, is_alone=len(lines) == 1))
    except SymregError as error:
        return Preview(tuple(found), error)
    return Preview(tuple(found))


def _read(marker: Marker, line: Line, is_alone: bool) -> Node:
    wanted = marker.target.formula
    head = marker.head_of(line) if wanted else "formula"
    if head == "new" and not is_alone:
        marker.scope, stated = with_own_definition(line, marker.scope)
        return stated
    trees, _ = readings(line.place if head == "formula" else line.rest, marker.scope.vocabulary)
    meanings = [_meaning(marker, tree) for tree in trees]
    # As in a verdict, a reading that leaves an index outside its sum is not the one that was meant.
    return min(meanings, key=lambda meaning: bool(wanted and meaning.free - wanted.free))


def _meaning(marker: Marker, tree: Node) -> Node:
    try:
        if not isinstance(tree, Relation):
            return marker.meaning(*sides_of(tree))
        is_estimate = marker.target.formula and not (marker.target.wants_true or marker.target.is_free)
        return resolve(marker.task.as_estimates(tree) if is_estimate else tree, marker.scope)
    except ShapeError:  # readable, and wrong: that is for the verdict to say
        return tree
