"""Answers on a table of data: exact values, and decimals that are correctly rounded."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from flint import fmpq

from symreg.algebra.data import Data, DataEvaluator
from symreg.algebra.equality import Different, Equal, Reference
from symreg.algebra.values import Singular, TooBig, Undefined, Value, differ, is_matrix
from symreg.derive import numbers
from symreg.derive.numbers import with_data
from symreg.derive.quantiles import is_optimal
from symreg.marking.targets import Target
from symreg.marking.task import Task
from symreg.marking.verdict import Verdict, from_outcome
from symreg.notation.build import ZERO
from symreg.notation.tree import Node, Num, names, walk
from symreg.problems.regression import Regression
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
    if is_matrix(found) or (isinstance(wanted, fmpq) and found == wanted):
        return False
    value = numbers.exact(found)
    unit = _unit(side, value)
    return unit is not None and 2 * abs(value - numbers.exact(wanted)) <= unit


def _unit(side: Node, value: Fraction) -> Fraction | None:
    """The last place of a decimal that has two significant digits with a point, or three without.

    In arithmetic on decimals, the one with the fewest places sets the precision.
    """
    literals = [part.digits for part in walk(side) if isinstance(part, Num)]
    rounded = [Decimal(digits) for digits in literals if not digits.isdigit() or len(literals) == 1]
    if not rounded or names(side):
        return None
    unit = Fraction(10) ** max(int(decimal.as_tuple().exponent) for decimal in rounded)
    return unit if abs(value) >= unit * (100 if unit == 1 else 10) else None


def among_optima(task: Task, target: Target, side: Node, verdict: Verdict) -> Verdict:
    """Where a LAD or quantile fit is not unique, the estimate of any optimum is right."""
    problem, data = task.problem, task.data
    if verdict.status != "incorrect" or not any(step.rule == "not_unique" for step in task.solution.steps):
        return verdict
    assert isinstance(problem, Regression) and data is not None and target.formula
    if target.symbol not in problem.estimates or not data.determines(side) or side.free:
        return Verdict("undecided", say("verdicts.many_optima"))
    evaluate = DataEvaluator(data)
    with suppress(Singular, Undefined):
        found, ours = (numbers.exact(evaluate(node)) for node in (side, target.formula))
        slack = (_unit(side, found) or Fraction(0)) / 2
        nearest = min(max(ours, found - slack), found + slack)  # the optima are a convex set
        if is_optimal(problem, data, problem.estimates.index(target.symbol), nearest):
            return Verdict("correct", say("verdicts.other_optimum"), "proof")
    return verdict
