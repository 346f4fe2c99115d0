"""Sample statistics of whole columns, with R's n − 1."""

from collections.abc import Sequence

from symreg.notation.build import ONE, call, mean, sub, unindexed
from symreg.notation.tree import Call, Div, Mul, Node, Num, Pow, Sum

_SPELLED = {"Cov": "cov", "Var": "var", "sd": "sd", "Corr": "cor"}


def centred_sum(first: Node, second: Node, index: str, size: Node) -> Node:
    left, right = (sub(column, mean(column, index, size)) for column in (first, second))
    return Sum(Pow(left, Num("2")) if first == second else Mul((left, right)), index, ONE, size)


def statistic(function: str, columns: Sequence[Node], index: str, size: Node) -> Node:
    first, second = columns[0], columns[-1]
    products = centred_sum(first, second, index, size)
    if function == "Corr":
        spreads = Mul(tuple(centred_sum(column, column, index, size) for column in columns))
        return Div(products, call("sqrt", spreads))
    covariance = Div(products, sub(size, ONE))
    return call("sqrt", covariance) if function == "sd" else covariance


def named(letter: str, columns: Sequence[Node], index: str, size: Node) -> Node:
    """S_xy is the centred sum, s_xy the covariance, s_x the standard deviation and r_xy the correlation."""
    if letter == "S":
        return centred_sum(columns[0], columns[1], index, size)
    return statistic("Corr" if letter == "r" else "Cov" if columns[1:] else "sd", columns, index, size)


def shown(function: str, columns: Sequence[Node], index: str) -> Node:
    return Call(_SPELLED[function], tuple(unindexed(column, index) for column in columns))
