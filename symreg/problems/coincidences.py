"""Cov(εᵢ, εⱼ) is worked out for i ≠ j, so a sum over j owes its term at j = i."""

from collections.abc import Callable

from symreg.notation.build import ONE, add, integer, sub
from symreg.notation.tree import Alias, Call, Index, Node, Sum, Sym, reindex, walk
from symreg.problems.scope import Scope
from symreg.wording import Beyond, say


def with_coincidences(total: Sum, typed: Node, scope: Scope, resolved: Callable[[Node], Node]) -> Node:
    """Σⱼ f(i, j) = Σⱼ g(i, j) + f(i, i) − g(i, i), if f = g for j ≠ i. `typed` is the sum's body as read."""
    own = Index(total.index)
    others: dict[Node, None] = {}
    for part in walk(total.body, shown=True):
        moment = part.shown if isinstance(part, Alias) else part
        if isinstance(moment, Call) and moment.function in scope.operators:
            rows = [p.index for p in walk(moment) if isinstance(p, Sym) and p.index is not None]
            rows = [row for row in rows if row.free <= moment.free & typed.free]
            others |= dict.fromkeys(row for row in rows if own in rows and total.index not in row.free)
    others = {row: None for row in others if not _is_outside(row, total)}
    if not others:
        return total
    may_overlap = len(others) > 1 and any(row.free for row in others)
    if may_overlap or (total.lower, total.upper) != (ONE, scope.n):
        raise Beyond(say("verdicts.coincidence"), total.place)
    owed = (
        sub(resolved(reindex(typed, total.index, row)), reindex(total.body, total.index, row))
        for row in others
    )
    return Alias(total, add(total, *owed), place=total.place)


def _is_outside(row: Node, total: Sum) -> bool:
    is_early = 0 < (integer(row) or 0) < (integer(total.lower) or 0)
    return is_early or total.lower == add(row, ONE) or total.upper == sub(row, ONE)
