"""What is known about each symbol."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from symreg.notation.names import Name
from symreg.notation.tree import Relation

Role = Literal["observed", "parameter", "estimate", "noise", "constant", "size", "function", "random"]
Dim: TypeAlias = "int | Name | tuple[Dim, ...]"  # a number, a size, or the sum of several
Shape = tuple[Dim, Dim]
SCALAR: Shape = (1, 1)


@dataclass(frozen=True)
class Quantity:
    """A symbol's part in the problem. `traits` are among: positive, symmetric, diagonal, dummy."""

    role: Role = "constant"
    column: bool = False
    traits: frozenset[str] = frozenset()
    shape: Shape = SCALAR

    def having(self, *traits: str) -> "Quantity":
        return replace(self, traits=self.traits | set(traits))


_REAL = Quantity()


@dataclass(frozen=True)
class Context:
    """A symbol that is not listed is a real number.

    `conditions` have two sides and the sign > or ≥; a matrix that exceeds 0 is positive definite.
    """

    quantities: Mapping[Name, Quantity] = field(default_factory=dict)
    conditions: tuple[Relation, ...] = ()

    def __getitem__(self, name: Name) -> Quantity:
        return self.quantities.get(name, _REAL)

    @cached_property
    def has_matrices(self) -> bool:
        return any(quantity.shape != SCALAR for quantity in self.quantities.values())

    def named(self, *roles: Role) -> list[Name]:
        return [name for name, quantity in self.quantities.items() if quantity.role in roles]

    def is_positive(self, name: Name) -> bool:
        quantity = self[name]
        return quantity.role == "size" or ("positive" in quantity.traits and quantity.shape == SCALAR)

    def extended(self, quantities: Mapping[Name, Quantity]) -> "Context":
        return replace(self, quantities={**self.quantities, **quantities})
