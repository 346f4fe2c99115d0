"""What the document has said so far: the names that it defined, and the equations that it assumed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from symreg.notation.names import Name
from symreg.notation.tree import Node, names
from symreg.problems.declarations import Head, mentioned

MAX_NAMES = 200
MAX_FACTS = 30
VALUE_LIFE = 12  # chains for which `x = 2` is trusted to be about the same example


def letters(*trees: Node) -> set[Name]:
    return {name.without("bar") for tree in trees for name in names(tree)} - {Name("n")}


@dataclass
class Memory:
    """A definition may always confirm a link; only a `trusted` one may refute it."""

    defined: dict[Name, tuple[Head, Node]] = field(default_factory=dict)
    expiry: dict[Name, float] = field(default_factory=dict)
    facts: deque[tuple[Node, Node]] = field(default_factory=lambda: deque(maxlen=MAX_FACTS))
    clock: int = 0

    @property
    def trusted(self) -> dict[Name, tuple[Head, Node]]:
        return {name: value for name, value in self.defined.items() if self.expiry[name] >= self.clock}

    def forget(self, name: Name) -> None:
        """What was defined through the old meaning goes with it."""
        if self.defined.pop(name, None):
            for other in [n for n, (_, value) in self.defined.items() if name in mentioned(value)]:
                self.forget(other)

    def define(self, head: Head, value: Node, is_supposed: bool) -> None:
        self.forget(head.name)
        reached, pending = set[Name](), mentioned(value)
        while pending:
            reached.add(name := pending.pop())
            pending |= mentioned(self.defined[name][1]) - reached if name in self.defined else set()
        if head.name not in reached:
            self.defined[head.name] = head, value
            life = -1 if is_supposed else float("inf") if names(value) else VALUE_LIFE
            self.expiry[head.name] = self.clock + life
        if len(self.defined) > MAX_NAMES:
            self.forget(next(iter(self.defined)))

    def new_section(self) -> None:
        self.clock += VALUE_LIFE
        self.facts.clear()

    def bearing_on(self, *trees: Node) -> Iterator[tuple[Node, Node]]:
        """The assumed equations that speak only of these formulas' letters, the latest first."""
        own = letters(*trees)
        return (fact for fact in reversed(self.facts) if set() < letters(*fact) <= own)
