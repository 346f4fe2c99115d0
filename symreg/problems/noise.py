"""What a problem says about its model's noise."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symreg.notation.build import TWO, ZERO, factors
from symreg.notation.names import Name
from symreg.notation.tree import Div, Node, Pow, Sym, meaning
from symreg.problems import declarations
from symreg.problems.statements import Statement, listed, moment_of
from symreg.wording import Place, SymregError, say

NOISE = {"ε", "u", "e"}


@dataclass(frozen=True)
class NoiseVariance:
    value: Node
    is_normal: bool


def law_arguments(statement: Statement) -> tuple[Place, Place]:
    """The mean and the variance in N(…, …)."""
    text = statement.right.typed
    closing = re.search(r"(?:\\right)?\)[\s$.]*(?:,?\s*i\.?i\.?d\.?)?$", text)
    arguments = listed(statement.right.part(text.index("(") + 1, closing.start()), ",;") if closing else []
    if len(arguments) != 2 + (
        statement.place.text[statement.left.end] == ")"
    ):  # a density names its variable first
        raise SymregError(say("gaussian.law"), statement.right)
    return arguments[-2], arguments[-1]


def noise_variance(
    statements: Sequence[Statement], noise: Sym | None, read: Callable[[Place], Node], indices: frozenset[str]
) -> NoiseVariance | None:
    """The variance that a law or a moment gives the noise, as read. Its mean must be zero."""
    found = None
    for statement in statements:
        if statement.kind not in ("law", "moment"):
            continue
        function, subjects = moment_of(statement) or ("N", [statement.left])
        if noise is None or any(declarations.head(s, indices).name != noise.name for s in subjects):
            raise SymregError(say("problems.not_the_noise"), statement.left)
        mean, variance = law_arguments(statement) if function == "N" else (statement.right, statement.right)
        if function != "Var" and read(mean) != ZERO:
            raise SymregError(
                say("problems.noise_mean" if function in "NE" else "problems.noise_correlated"), mean
            )
        if function in ("N", "Var"):
            if found:
                raise SymregError(say("gaussian.twice", what=statement.left.typed), statement.place)
            found = NoiseVariance(read(variance), function == "N")
    return found


def scale_of(variance: NoiseVariance | None) -> Sym | None:
    """The σ of a variance σ²·w, where w is known; σ itself by default."""
    if variance is None:
        return Sym(Name("σ"))
    value = meaning(variance.value)
    parts = factors(value.top if isinstance(value, Div) else value)
    found = [part.base for part in parts if isinstance(part, Pow) and part.exponent == TWO and not part.free]
    return found[0] if len(found) == 1 and isinstance(found[0], Sym) else None


def spread_of(variance: NoiseVariance | None) -> Name:
    """The name of the estimate of that σ."""
    return (scale_of(variance) or Sym(Name("σ"))).name.accented("hat")
