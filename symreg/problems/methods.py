"""The estimation methods, and the loss that each puts on a residual."""

import re
from collections.abc import Sequence
from fractions import Fraction

from symreg.notation.build import ONE, TWO, add, call, div, mul, number, separated
from symreg.notation.names import Name
from symreg.notation.tree import Alias, Call, Div, Node, Pow, meaning
from symreg.problems.noise import NoiseVariance
from symreg.problems.statements import Statement
from symreg.wording import SymregError, say

METHODS = ("ols", "gls", "ml", "lad", "quantile 0.25")
_SPELLINGS = {
    "мнк": "ols",
    "ls": "ols",
    "wls": "gls",
    "омнк": "gls",
    "мнм": "lad",
    "median": "lad",
    "mle": "ml",
    "ммп": "ml",
}


def method_of(statements: Sequence[Statement], chosen: str | None) -> str:
    typed = [statement.right for statement in statements if statement.kind == "method"]
    if len(typed) > 1:
        raise SymregError(say("problems.two_methods"), typed[1])
    method = re.sub(r"\s+", " ", (chosen or (typed[0].typed if typed else "ols")).strip().lower())
    method = _SPELLINGS.get(method, method)
    place = typed[0] if typed and not chosen else None
    if level := re.fullmatch(r"(?:quantile|квантиль)[ =:]*(0?[.,]\d{1,12}|\d{1,6}/[1-9]\d{0,6})", method):
        method = "quantile " + re.sub(r"^0?[.,]", "0.", level[1])
    if method not in METHODS and not (level and 0 < Fraction(method.split()[1]) < 1):
        raise SymregError(say("problems.method", method=method, known=METHODS), place)
    if method != "ols" and any(statement.kind == "minimize" for statement in statements):
        raise SymregError(say("problems.method_and_penalty"), place)
    return method


def quantile_of(method: str) -> Fraction | None:
    """τ for a quantile fit, and 1/2 for LAD, whose penalty is twice the median's."""
    return Fraction(1, 2) if method == "lad" else Fraction(method.split()[1]) if " " in method else None


def loss(residual: Node, method: str, variance: NoiseVariance | None) -> Node:
    level = quantile_of(method)
    if level is None:
        weight = separated(meaning(variance.value))[1] if variance and method != "ols" else ONE
        top, bottom = weight.children if isinstance(weight, Div) else (weight, ONE)
        return div(mul(bottom, Pow(residual, TWO)), top)  # a factor such as σ² does not move the minimum
    if method == "lad":
        return call("abs", residual)
    tilted = div(add(call("abs", residual), mul(number(2 * level - 1), residual)), TWO)
    return Alias(Call(Name("ρ", sub=method.split()[1]), (residual,)), tilted)
