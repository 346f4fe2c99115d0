"""What is known about each symbol."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from symreg.notation.names import Name
from symreg.notation.tree import Relation

Role = Literal["observed", "parameter", "estimate", "noise", "constant", "size", "function"]


@dataclass(frozen=True)
class Quantity:
    """A symbol's part in the problem. `traits` are among: positive, dummy."""

    role: Role = "constant"
    column: bool = False
    traits: frozenset[str] = frozenset()

    def having(self, *traits: str) -> "Quantity":
        return replace(self, traits=self.traits | set(traits))


_REAL = Quantity()


@dataclass(frozen=True)
class Context:
    """A symbol that is not listed is a real number. `conditions` have two sides and the sign > or ≥."""

    quantities: Mapping[Name, Quantity] = field(default_factory=dict)
    conditions: tuple[Relation, ...] = ()

    def __getitem__(self, name: Name) -> Quantity:
        return self.quantities.get(name, _REAL)

    def named(self, *roles: Role) -> list[Name]:
        return [name for name, quantity in self.quantities.items() if quantity.role in roles]

    def is_positive(self, name: Name) -> bool:
        quantity = self[name]
        return quantity.role == "size" or "positive" in quantity.traits

    def extended(self, quantities: Mapping[Name, Quantity]) -> "Context":
        return replace(self, quantities={**self.quantities, **quantities})
