"""What the document has said so far: the names that it defined, and the equations that it assumed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from symreg.notation.names import Name
from symreg.notation.tree import Derivative, Index, Mul, Node, Sum, Sym, Transpose, names, rewrite, walk
from symreg.problems.declarations import Head, mentioned

MAX_NAMES = 200
MAX_FACTS = 30
VALUE_LIFE = 12  # chains for which `x = 2` is trusted to be about the same example


def letters(*trees: Node) -> set[Name]:
    return {name.without("bar") for tree in trees for name in names(tree)} - {Name("n")}


def _observed(number: str, part: Node) -> Node | None:
    is_column = isinstance(part, Sym) and isinstance(part.index, Index)
    return (
        Sym(part.name._replace(sub=part.name.sub + number)) if isinstance(part, Sym) and is_column else None
    )


@dataclass
class Memory:
    """A definition may always confirm a link; only a `trusted` one may refute it."""

    defined: dict[Name, tuple[Head, Node]] = field(default_factory=dict)
    expiry: dict[Name, float] = field(default_factory=dict)
    facts: deque[tuple[Node, Node]] = field(default_factory=lambda: deque(maxlen=MAX_FACTS))
    models: set[Name] = field(default_factory=set)  # the responses among the defined names
    clock: int = 0

    @property
    def trusted(self) -> dict[Name, tuple[Head, Node]]:
        return {name: value for name, value in self.defined.items() if self.expiry[name] >= self.clock}

    def forget(self, name: Name) -> None:
        """What was defined through the old meaning goes with it."""
        self.models.discard(name)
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

    def instances(self, *trees: Node) -> dict[Name, tuple[Head, Node]]:
        """ŷ₁ = a + bx₁ from ŷᵢ = a + bxᵢ. These are never trusted, as x₁ may also be a regressor."""
        found = {}
        for name in (name for tree in trees for name in names(tree) if name.sub.isdigit()):
            head, value = self.defined.get(name._replace(sub=""), (None, None))
            if head and value and head.index and not any(isinstance(part, Sum) for part in walk(value)):
                found[name] = replace(head, name=name, index=""), rewrite(value, partial(_observed, name.sub))
        return found

    def as_derivative(self, node: Node) -> Node | None:
        """Q′(b) is no transpose where Q(b) was defined."""
        match node:
            case Mul((Transpose(Sym(name) as function, "'" | "′"), Sym() as variable)) if (
                name in self.defined
            ):
                is_generic = name.base in "fgh"  # any function, whatever an example once called so
                if self.defined[name][0].arguments == (variable.name,) and not is_generic:
                    return Derivative(function, (variable,), place=node.place)
        return None

    def new_section(self) -> None:
        self.clock += VALUE_LIFE
        self.facts.clear()

    def bearing_on(self, *trees: Node) -> Iterator[tuple[Node, Node]]:
        """The assumed equations that speak only of these formulas' letters, the latest first."""
        own = letters(*trees)
        return (fact for fact in reversed(self.facts) if set() < letters(*fact) <= own)
