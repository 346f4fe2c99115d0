"""A penalty taken apart into its terms: scale · Σ weight · residual²."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from symreg.notation.build import ONE, TWO, div, factors, mul, neg, unsigned
from symreg.notation.names import Name
from symreg.notation.tree import Add, Alias, Div, Mul, Neg, Node, Pow, Sum, names


@dataclass(frozen=True)
class Piece:
    """scale · Σ weight · core, over the limits of `over`, or with no sum. Only `core` has parameters."""

    scale: Node
    weight: Node
    core: Node
    over: Sum | None

    @property
    def residual(self) -> Node | None:
        """What is squared, if the piece is a square with no minus in front."""
        if unsigned(self.scale)[0]:
            return None
        if isinstance(self.core, Pow) and self.core.exponent == TWO:
            return self.core.base
        parts = factors(self.core)
        return parts[0] if len(parts) == 2 and parts[0] == parts[1] else None


def pieces(penalty: Node, parameters: Collection[Name]) -> list[Piece]:
    """The terms that depend on the parameters."""

    def depends(node: Node) -> bool:
        return any(name in parameters for name in names(node))

    def split(
        node: Node, above: tuple[Node, ...], below: tuple[Node, ...], over: Sum | None
    ) -> Iterator[Piece]:
        match node:
            case _ if not depends(node):
                return
            case Alias():
                yield from split(node.meaning, above, below, over)
            case Add() if over is None or any(
                isinstance(unsigned(t)[1], Pow | Mul | Div) for t in node.terms
            ):
                for term in node.terms:
                    yield from split(term, above, below, over)
            case Neg():
                yield from split(node.operand, (*above, neg(ONE)), below, over)
            case Div() if not depends(node.bottom):
                yield from split(node.top, above, (*below, *factors(node.bottom)), over)
            case Sum() if over is None:
                yield from split(node.body, above, below, node)
            case Mul() if not all(map(depends, factors(node))):
                fixed = [factor for factor in factors(node) if not depends(factor)]
                yield from split(mul(*filter(depends, factors(node))), (*above, *fixed), below, over)
            case _:
                scale, weight = (
                    div(*(mul(*(f for f in side if bool(f.free) == indexed)) for side in (above, below)))
                    for indexed in (False, True)
                )
                yield Piece(scale, weight, node, over)

    return list(split(penalty, (), (), None))
