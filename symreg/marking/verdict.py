"""A verdict: its status, what it rests on, and how the input was read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from symreg.algebra.context import Quantity
from symreg.algebra.equality import Different, Equal, Outcome
from symreg.algebra.inference import ShapeError
from symreg.marking.witness import Witness
from symreg.notation.build import equation
from symreg.notation.latex import latex
from symreg.notation.parser import readings
from symreg.notation.tree import Alias, Node, Sym, walk
from symreg.problems.scope import Scope
from symreg.wording import Beyond, Message, Place, SymregError, say

Status = Literal["correct", "incorrect", "unreadable", "undecided"]
Evidence = Literal["proof", "sampling", "rounding", "counterexample", "shape", "rule"]


@dataclass(frozen=True)
class Verdict:
    """The texts are in `lang`. A hint is worked out only when it is read."""

    status: Status
    reason: Message
    evidence: Evidence | None = None
    reading: tuple[Node, ...] = ()
    witness: Witness | None = None
    place: Place | None = None
    notes: tuple[Message, ...] = ()
    find_hint: Callable[[], Message | None] | None = field(default=None, compare=False, repr=False)
    lang: str = "en"

    @cached_property
    def advice(self) -> Message | None:
        return self.find_hint() if self.find_hint else None

    @property
    def sentences(self) -> list[Message]:
        """What is to be said, in order."""
        example = self.witness.sentence if self.witness else None
        return [sentence for sentence in (self.reason, self.advice, example, *self.notes) if sentence]

    @property
    def hint(self) -> str | None:
        return self.advice.render(self.lang) if self.advice else None

    @property
    def message(self) -> str:
        words = " ".join(sentence.render(self.lang) for sentence in self.sentences)
        return f"{words}\n{self.place.marked()}" if self.place else words

    @property
    def read_as(self) -> str:
        return "; ".join(map(str, self.reading))

    @property
    def counterexample(self) -> dict[str, Any] | None:
        return self.witness.report() if self.witness else None

    def report(self) -> dict[str, Any]:
        """The verdict as plain data."""
        keys = ("status", "message", "read_as", "evidence", "counterexample", "hint")
        return {key: getattr(self, key) for key in keys} | {"latex": list(map(latex, self.reading))}

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __repr__(self) -> str:
        heading = say(f"verdicts.{self.status}").render(self.lang)
        if self.reading:
            heading += " " + say("verdicts.read_as", formulas=self.read_as).render(self.lang)
        lines = [heading, *(sentence.render(self.lang) for sentence in self.sentences)]
        return "\n".join([*lines, *([self.place.marked()] if self.place else [])])


def refused(error: SymregError, reading: tuple[Node, ...] = ()) -> Verdict:
    """The verdict on a formula that could not be given a meaning."""
    if isinstance(error, ShapeError):
        return Verdict("incorrect", error.message, "shape", reading, place=error.place)
    return Verdict(
        "undecided" if isinstance(error, Beyond) else "unreadable",
        error.message,
        None,
        reading,
        place=error.place,
    )


def from_outcome(
    outcome: Outcome, left: Node, right: Node, wrong: Message, is_answer: bool = False
) -> Verdict:
    if isinstance(outcome, Equal):
        if outcome.points:
            return Verdict("correct", say("verdicts.sampled", points=outcome.points), "sampling")
        return Verdict("correct", say("verdicts.proved"), "proof")
    if isinstance(outcome, Different):
        return Verdict("incorrect", wrong, "counterexample", witness=Witness(outcome, left, right, is_answer))
    return Verdict("undecided", say("verdicts.too_big" if outcome.too_big else "verdicts.unknown"))


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """The first that is incorrect or unreadable, else one that is undecided, else the least certain."""
    order = {None: 2, "rounding": 1, "sampling": 1}
    found = None
    for verdict in verdicts:
        if verdict.status in ("incorrect", "unreadable"):
            return verdict
        if found is None or order.get(verdict.evidence, 0) > order.get(found.evidence, 0):
            found = verdict
    assert found is not None
    return found


def of_lines(verdicts: Sequence[Verdict]) -> Verdict:
    """The weakest verdict, with the reading of every line."""
    return replace(weakest(verdicts), reading=tuple(formula for each in verdicts for formula in each.reading))


def of_readings(text: Place, scope: Scope, judge: Callable[[Node], Verdict]) -> Verdict:
    """The verdict on each reading of a text, if they agree. `judge` takes the formula as read."""
    try:
        trees, fork = readings(text, scope.vocabulary)
    except SymregError as error:
        return refused(error)
    verdicts = []
    for tree in trees:
        try:
            verdicts.append(judge(tree))
        except SymregError as error:
            verdicts.append(refused(error, (tree,)))
        except RecursionError:
            verdicts.append(Verdict("undecided", say("verdicts.too_big"), reading=(tree,)))
    if fork is None:
        return verdicts[0]
    meant = [verdict for verdict in verdicts if verdict.reason.key != "verdicts.loose_index"] or verdicts
    if len({verdict.status for verdict in meant}) == 1:
        return meant[0]
    return Verdict(
        "unreadable",
        say("notation.ambiguous", first=trees[0], second=trees[-1]),
        None,
        tuple(trees),
        place=fork,
    )


def with_notes(verdict: Verdict, scope: Scope) -> Verdict:
    """Say what was taken for granted: a textbook name, or a capital that nothing declares."""
    parts = dict.fromkeys(
        part
        for formula in verdict.reading
        for part in walk(formula, shown=True)
        if isinstance(part, Sym | Alias)
    )
    notes = [
        say("verdicts.textbook", definition=equation(part, part.meaning))
        for part in parts
        if isinstance(part, Alias) and isinstance(part.shown, Sym) and part.shown.name in scope.sample_names
    ]
    capitals = [part for part in parts if isinstance(part, Sym) and is_undeclared_capital(part, scope)]
    notes += [say("verdicts.scalars", names=capitals)] if capitals[1:] else []
    return replace(verdict, notes=(*verdict.notes, *notes)) if notes else verdict


def is_undeclared_capital(symbol: Sym, scope: Scope) -> bool:
    name = symbol.name
    is_letter = (
        scope.open and name.base.isupper() and not name.is_word and name.base != "I" and not name.accents
    )
    return (
        is_letter
        and name not in scope.definitions
        and name not in scope.sample_names
        and scope.context[name] == Quantity()
    )
