"""Derivatives of formulas, also by a single observation under a sum."""

from dataclasses import replace

from symreg.notation.build import ONE, TWO, ZERO, add, call, div, integer, mul, neg, power, sub
from symreg.notation.tree import (
    Add,
    Alias,
    Call,
    Div,
    Index,
    Matrix,
    Mul,
    Neg,
    Node,
    Pow,
    Sum,
    Sym,
    fresh_index,
    reindex,
)
from symreg.wording import Beyond, say


def differentiate(node: Node, variable: Sym) -> Node:
    done: dict[int, tuple[Node, Node]] = {}

    def d(part: Node) -> Node:
        if id(part) not in done:
            done[id(part)] = part, by_rule(part)
        return done[id(part)][1]

    def by_rule(part: Node) -> Node:
        match part:
            case Sym() if part.name == variable.name:
                return call("δ", part.index, variable.index) if part.index and variable.index else ONE
            case Alias():
                inner = ONE if part.shown == variable else d(part.meaning)
                return inner if inner in (ZERO, ONE) else Alias(inner, inner)  # worked out once
            case Add():
                return add(*map(d, part.terms))
            case Neg():
                return neg(d(part.operand))
            case Mul():
                return add(
                    *(
                        mul(*part.factors[:k], d(f), *part.factors[k + 1 :])
                        for k, f in enumerate(part.factors)
                    )
                )
            case Div():
                return sub(
                    div(d(part.top), part.bottom), div(mul(part.top, d(part.bottom)), power(part.bottom, 2))
                )
            case Pow():
                whole = integer(part.exponent)
                lowered = (
                    Pow(part.base, sub(part.exponent, ONE)) if whole is None else power(part.base, whole - 1)
                )
                by_exponent = mul(part, call("ln", part.base), d(part.exponent))
                return add(mul(part.exponent, lowered, d(part.base)), by_exponent)
            case Sum():
                if part.index in variable.free:
                    letter = fresh_index(part.body.free | variable.free)
                    part = replace(part, body=reindex(part.body, part.index, Index(letter)), index=letter)
                return ZERO if (body := d(part.body)) == ZERO else replace(part, body=body)
            case Call(function="det", args=(Matrix() as matrix,)):  # one row at a time
                rows = matrix.rows
                changed = ((*rows[:k], tuple(map(d, row)), *rows[k + 1 :]) for k, row in enumerate(rows))
                return add(
                    *(call("det", Matrix(new)) for k, new in enumerate(changed) if set(new[k]) != {ZERO})
                )
            case Call(function="δ"):
                return ZERO
            case Call() if any(d(arg) != ZERO for arg in part.args):
                return mul(outer_derivative(part), d(part.args[0]))
        return ZERO

    return d(node)


def outer_derivative(node: Call) -> Node:
    inner = node.args[0]
    match node.function:
        case "ln":
            return div(ONE, inner)
        case "exp":
            return node
        case "sqrt":
            return div(ONE, mul(TWO, node))
        case "abs":
            return call("sign", inner)
        case "sign":
            return ZERO
        case "sin":
            return call("cos", inner)
        case "cos":
            return neg(call("sin", inner))
        case "tan":
            return power(call("cos", inner), -2)
    raise Beyond(say("problems.derivative_unknown", function=node), node.place)
