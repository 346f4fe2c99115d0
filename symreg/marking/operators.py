"""The operators in a formula, which an answer may not use if the question does."""

from symreg.notation.spelling import OPERATOR_NAMES
from symreg.notation.tree import Call, Derivative, Node, walk

_MOMENTS = ({"E", "bias"}, {"Var", "Cov", "sd", "Corr", "MSE"}, {"blue"}, {"se"})


def operators_in(node: Node, conditional: bool = True) -> set[str]:
    """The operators that a formula uses: moments, "∂", and "|" where being `conditional` matters."""
    found: set[str] = set()
    for part in walk(node, shown=True):
        if isinstance(part, Derivative):
            found.add("∂")
        elif isinstance(part, Call):
            function = OPERATOR_NAMES.get(str(part.function), str(part.function))
            if any(function in family for family in _MOMENTS):
                found.add("|" if part.given and conditional else function)
    return found


def asked_operators(node: Node, conditional: bool = True) -> frozenset[str]:
    """Those that an answer may not use: each operator of the question, and its near kin."""
    used = operators_in(node, conditional)
    is_spread = "MSE" in used or (not conditional and used & _MOMENTS[1])  # E(T²) − β² only restates Var T
    used |= {"E"} if is_spread else set()
    return frozenset(used.union(*(family for family in _MOMENTS if family & used)))
