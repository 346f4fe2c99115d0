"""`verify`: the verdict on an identity or a chain, under given declarations and definitions."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from symreg.marking.lines import lines_of
from symreg.marking.links import at_line, chain_verdict, resolved_chain
from symreg.marking.task import Task
from symreg.marking.verdict import Verdict, of_readings, refused, weakest, with_notes
from symreg.marking.working import holds
from symreg.notation.tree import Node, substitute
from symreg.problems.givens import open_scope, states_a_problem
from symreg.problems.reader import problem_of
from symreg.problems.scope import Scope
from symreg.problems.sources import problem_text
from symreg.problems.statements import Statement, statements
from symreg.wording import Place, SymregError


def verify_claim(claim: str, given: str | Path = "") -> Verdict:
    text = Place(claim, 0, len(claim))
    stated = statements(problem_text(given))
    try:
        lines = lines_of(text)
    except SymregError as error:
        return refused(error)
    if states_a_problem(stated):
        task = Task(problem_of(stated))
        scope, judge = task.scope, partial(holds, task, is_claim=True)
    else:
        own = [
            Statement("definition", line.place, line.head, line.rest)
            for line in lines
            if line.sign == ":=" and line.head
        ]
        lines = [line for line in lines if line.sign != ":="] or lines
        claims = [line.place for line in lines]
        try:
            scope = open_scope([*stated, *own], claims)
        except SymregError as error:
            open_scope(
                stated, [*claims, *(statement.right for statement in own)]
            )  # raises if the fault is there
            return refused(error)
        judge = partial(_holds, scope=scope)
    verdicts = [at_line(of_readings(line.place, scope, judge), line, lines) for line in lines]
    verdict = weakest(verdicts)
    if verdict.status == "correct":
        verdict = replace(verdict, reading=tuple(formula for each in verdicts for formula in each.reading))
    return with_notes(verdict, scope)


def _holds(tree: Node, scope: Scope) -> Verdict:
    size = scope.definitions.get(scope.size)  # n = 10
    fixed = {scope.size: size.value} if size else {}
    return chain_verdict(
        resolved_chain(tree, scope), scope.context, lambda side: substitute(side, fixed) if fixed else side
    )
