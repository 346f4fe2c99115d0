"""Answers on a table of data: exact values, and decimals that are correctly rounded."""

from decimal import Decimal
from fractions import Fraction

from flint import fmpq

from symreg.algebra.data import Data, DataEvaluator
from symreg.algebra.equality import Different, Equal, Reference
from symreg.algebra.values import Singular, TooBig, Undefined, Value, differ, is_matrix
from symreg.derive import numbers
from symreg.derive.numbers import with_data
from symreg.marking.task import Target
from symreg.marking.verdict import Verdict, from_outcome
from symreg.notation.build import ZERO
from symreg.notation.tree import Node, Num, names, walk
from symreg.wording import Message, say


def number_verdict(side: Node, target: Target, data: Data, wrong: Message) -> Verdict:
    assert target.formula
    evaluate = DataEvaluator(data)
    try:
        if data.determines(side) and data.determines(target.formula) and not side.free:
            found, wanted = evaluate(side), evaluate(target.formula)
            if is_rounding(side, found, wanted):
                return Verdict("correct", say("verdicts.rounded"), "rounding")
            if differ(found, wanted):
                return from_outcome(Different(data, found, wanted), ZERO, ZERO, wrong, is_answer=True)
            if isinstance(found, fmpq) and isinstance(wanted, fmpq):
                return Verdict("correct", say("verdicts.exact"), "proof")
        if isinstance(general := target.reference.compare(side), Equal) or side.free:
            return from_outcome(general, side, target.formula, wrong, is_answer=True)
        left, right = with_data(side, evaluate), with_data(target.formula, evaluate)
    except (Singular, Undefined):
        return Verdict("incorrect", say("problems.undefined_on_data", formula=side), "rule")
    except TooBig:
        return Verdict("undecided", say("verdicts.too_big"))
    outcome = Reference(right, target.scope.context, standard=True).compare(left)
    return from_outcome(outcome, left, right, wrong, is_answer=True)


def is_rounding(side: Node, found: Value, wanted: Value) -> bool:
    """Whether a decimal is the value rounded: to two significant digits with a point, or to three without.

    In arithmetic on decimals, the one with the fewest places sets the precision.
    """
    literals = [part.digits for part in walk(side) if isinstance(part, Num)]
    rounded = [Decimal(digits) for digits in literals if not digits.isdigit() or len(literals) == 1]
    if not rounded or names(side) or is_matrix(found) or (isinstance(wanted, fmpq) and found == wanted):
        return False
    unit = Fraction(10) ** max(int(decimal.as_tuple().exponent) for decimal in rounded)
    value = numbers.exact(found)
    return abs(value) >= unit * (100 if unit == 1 else 10) and 2 * abs(value - numbers.exact(wanted)) <= unit
