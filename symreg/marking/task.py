"""A problem prepared once for marking: its solution, its scopes and its targets."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from symreg.algebra.context import SCALAR, Shape
from symreg.algebra.data import Data, DataEvaluator
from symreg.algebra.equality import Reference
from symreg.algebra.ring import NoForm
from symreg.algebra.shapes import is_zero, shape_of
from symreg.algebra.values import Singular
from symreg.derive.engine import general_solution, solve
from symreg.derive.known import Known
from symreg.derive.numbers import with_data
from symreg.derive.questions import under_constraints
from symreg.derive.steps import Solution
from symreg.derive.terms import free_scope, solved_scope, unknowns_of
from symreg.marking.links import chain_verdict, link_verdict, resolved_chain
from symreg.marking.operators import asked_operators
from symreg.marking.verdict import Verdict, weakest
from symreg.notation.build import TWO
from symreg.notation.names import Name
from symreg.notation.parser import parse
from symreg.notation.tree import (
    Alias,
    Call,
    Derivative,
    Listing,
    Node,
    Pow,
    Relation,
    Sym,
    look,
    names,
    rewrite,
    substitute,
    walk,
)
from symreg.problems.densities import Densities
from symreg.problems.gaussian import RandomVectors
from symreg.problems.observations import observations
from symreg.problems.questions import LawQuestion
from symreg.problems.reader import Problem
from symreg.problems.regression import Regression
from symreg.problems.resolve import resolve
from symreg.problems.results import matching_result
from symreg.problems.scope import Scope
from symreg.tables import Table
from symreg.wording import Beyond, Message, SymregError, say

NORMAL_EQUATIONS = re.compile(
    r"normal[\s_-]*equations?|foc|first[\s-]order conditions?|нормальн\w+ уравнени\w", re.I
)


@dataclass(frozen=True)
class Target:
    """What is asked. `formula` is None for the normal equations, whose parameters are always `free`."""

    symbol: Node | None
    formula: Node | None
    scope: Scope
    key: str | None = None  # the result's name, if it is one
    is_free: bool = False
    forms: tuple[Node, ...] = ()
    labels: frozenset[Name] = frozenset()  # names that an answer may call it by
    barred: Mapping[Name, Message] = field(default_factory=dict)  # names that an answer may not rest on
    operators: frozenset[str] = frozenset()  # those that it was asked to work out
    wants_true: bool = False  # a plain `beta` is the true parameter
    notes: dict[str, Any] = field(default_factory=dict, compare=False)  # what hints prepare, once

    @cached_property
    def reference(self) -> Reference:
        assert self.formula
        return Reference(self.formula, self.scope.context, standard=True)

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.formula, self.scope.context) if self.formula else SCALAR


class Task:
    def __init__(self, problem: Problem, table: Table | None = None) -> None:
        self.problem = problem
        is_silent = isinstance(problem, RandomVectors) and not problem.questions and not problem.loss
        self.solution = (
            Solution(problem.scope.context, (), (), {}) if is_silent else general_solution(problem)
        )
        self.data: Data | None = None
        if table is not None:
            solve(problem, table)  # refuses data that have no estimate
            assert isinstance(problem, Regression)
            self.data = observations(problem, table)
        self.scope = solved_scope(problem, self.solution)
        self.is_conditional = not isinstance(
            problem, Regression
        )  # in a model, only fixed regressors are given
        self.known: Known | None = None
        if isinstance(problem, Regression) and problem.values:
            solve(problem)  # refuses values that no data have
            self.known = Known(problem.values, self.scope)
        # What an answer in numbers is evaluated on.
        self.numbers = Data(self.scope.context, self.scope.size, {}, []) if self.known else self.data
        self.unknowns = unknowns_of(problem)
        self.estimates = list(dict.fromkeys(self.unknowns + self.scope.context.named("estimate")))
        self.true = {name.without("hat"): name for name in self.estimates if name.without("hat") != name}
        self.targets: dict[str | None, Target] = {}

    @cached_property
    def free(self) -> Scope:
        return free_scope(self.problem, self.solution)

    def target(self, text: str | None) -> Target:
        if text not in self.targets:
            target = self.read_target(text.strip() if text else None)
            if not target.operators and isinstance(self.problem, Regression):
                target = replace(target, scope=replace(target.scope, operators={}))
            formula = target.formula and self.prepared(target.formula, target.wants_true)
            if self.known and formula and (missing := self.known.missing(formula)):
                raise SymregError(say("properties.lacks", name=target.symbol, parts=missing))
            self.targets[text] = replace(target, formula=formula)
        return self.targets[text]

    def prepared(self, formula: Node, is_moment: bool) -> Node:
        """With the known values put in, and for a moment with true parameters that meet the constraints."""
        if is_moment and isinstance(self.problem, Regression) and self.problem.constraints:
            formula = substitute(formula, under_constraints(self.problem, self.scope.context))
        with suppress(NoForm, Singular):
            return self.known.filled(formula) if self.known and not formula.free else formula
        return formula

    def read_target(self, text: str | None) -> Target:
        results = self.solution.results
        if not text:
            if len(results) != 1:
                raise SymregError(self.solution.obstacle or say("verdicts.which_target", known=list(results)))
            return self.result(next(iter(results)))
        if key := matching_result(re.sub(r"^\\?(sigma|tau)(?:_hat)?\^\{?2\}?$", r"\g<1>2", text), results):
            return self.result(key)
        if NORMAL_EQUATIONS.fullmatch(text) and self.unknowns:
            return Target(
                None,
                None,
                self.free,
                is_free=True,
                barred=self.restating(self.penalties),
                operators=frozenset("∂"),
            )
        spelled = {name.identifier: name for name in self.scope.definitions}
        try:
            tree = Sym(spelled[text]) if text in spelled else parse(text, self.scope.vocabulary)
            uses_penalty = any(name in self.penalties for name in self.mentioned(tree))
            is_free = uses_penalty or any(isinstance(part, Derivative) for part in walk(tree))
            scope = self.free if is_free else self.scope
            formula = resolve(
                tree if is_free or asked_operators(tree) else self.as_estimates(tree, lone=True), scope
            )
        except SymregError as error:
            if not text.isidentifier() or isinstance(error, Beyond):
                raise
            raise SymregError(
                self.solution.obstacle or say("problems.no_result", name=text, known=list(results))
            ) from None
        if isinstance(formula, Relation | Listing):
            raise SymregError(say("verdicts.bad_target"), tree.place)
        key = next((key for key, result in results.items() if str(result.symbol) == str(formula)), None)
        if key and not is_free:
            return self.result(key)
        if not is_free and (open_ := [name for name in names(formula) if name in self.unknowns]):
            raise SymregError(
                self.solution.obstacle or say("problems.no_result", name=open_[0], known=list(results))
            )
        own = [
            name
            for name in self.mentioned(formula)
            if name in scope.definitions
            and (
                uses_penalty
                or look(formula) in (Sym(name), Pow(Alias(Sym(name), scope.definitions[name].value), TWO))
            )
        ]
        own += [name._replace(sub="2") for name in own if isinstance(look(formula), Pow)]
        operators = asked_operators(formula, self.is_conditional)
        barred = self.restating(own + (self.residuals if uses_penalty else []))
        if not operators and not is_free and not set(self.true) & set(names(formula)):
            barred |= self.unobservable
        return Target(
            formula,
            formula,
            scope,
            None,
            is_free,
            (),
            frozenset(own),
            barred,
            operators,
            bool(operators) and not is_free,
        )

    def result(self, key: str) -> Target:
        results = self.solution.results
        result, order = results[key], list(results)
        symbol = look(result.symbol)
        root = look(symbol.base) if isinstance(symbol, Pow) else symbol  # σ̂² goes by σ̂, and plainly by σ̂2
        own = (
            [root.name, *([] if root is symbol else [root.name._replace(sub="2")])]
            if isinstance(root, Sym)
            else []
        )
        later = (look(results[other].symbol) for other in order[order.index(key) + 1 :])
        barred = {
            symbol.name: say("verdicts.later", name=symbol)
            for symbol in later
            if isinstance(symbol, Sym) and symbol.name not in self.problem.scope.definitions
        }
        operators = asked_operators(result.symbol, self.is_conditional)
        barred |= self.restating(own) | ({} if operators and self.unknowns else self.unobservable)
        labels = {*own, *(name.without("hat") for name in own)}
        if isinstance(self.problem, RandomVectors):
            operators |= {"|"} if key.startswith(("gain", "mean", "cov")) else set()
            barred |= {
                name: say("verdicts.random", name=name)
                for name in self.scope.context.named("random")
                if name not in names(result.formula) and not self.is_given(name)
            }
        forms = tuple(dict.fromkeys((result.formula, *result.forms.values())))
        return Target(
            result.symbol,
            result.formula,
            self.scope,
            key,
            False,
            forms,
            frozenset(labels),
            barred,
            operators,
            bool(operators),
        )

    def is_given(self, name: Name) -> bool:
        assert isinstance(self.problem, RandomVectors)
        asked = (question for question in self.problem.questions if isinstance(question, LawQuestion))
        return any(name in names(node) for question in asked for node in question.given)

    @cached_property
    def penalties(self) -> list[Name]:
        return [name for name in self.solution.named if self.scope.definitions[name].arguments]

    @cached_property
    def residuals(self) -> list[Name]:
        model = self.problem.model if isinstance(self.problem, Regression) else None
        noise = model.noise.name if model and model.noise else Name("ε")
        return [noise, noise.accented("hat"), Name("RSS")] if model else []

    @cached_property
    def unobservable(self) -> dict[Name, Message]:
        """With no model there is no true parameter, and an unhatted one is the estimate."""
        return {name: say("verdicts.truth", name=name) for name in (*self.true, *self.residuals[:1])}

    def restating(self, own: Iterable[Name]) -> dict[Name, Message]:
        return {name: say("verdicts.restates", name=name) for name in own}

    def mentioned(self, node: Node) -> list[Name]:
        functions = (part.function for part in walk(node, shown=True) if isinstance(part, Call))
        return [*names(node, shown=True), *(function for function in functions if isinstance(function, Name))]

    def as_estimates(self, tree: Node, lone: bool = False) -> Node:
        """A plain `beta_2` or a Latin `b` is the estimate; β₂ is the true value if there is a model."""
        everywhere = not self.residuals or (lone and isinstance(tree, Sym))

        def rule(part: Node) -> Node | None:
            if (
                isinstance(part, Sym)
                and part.name in self.true
                and (part.plain or everywhere or part.name.base.isascii())
            ):
                return Sym(self.true[part.name], place=part.place)
            return None

        return rewrite(tree, rule) if self.true else tree

    def at_solution(self, formula: Node) -> Node:
        """With the estimates, and with the problem's numbers if it has any."""
        formula = self.prepared(substitute(formula, self.values), False)
        return with_data(formula, DataEvaluator(self.data)) if self.data and not formula.free else formula

    def holds(self, tree: Node, scope: Scope | None = None) -> Verdict:
        """The verdict on a line of working: it holds at the solution, and a gradient everywhere."""
        scope = scope or self.scope
        context, values = scope.context, self.values
        if isinstance(self.problem, RandomVectors | Densities) and not self.unknowns:
            return chain_verdict(resolved_chain(tree, scope), context, lambda side: substitute(side, values))
        free = self.free.defining(
            {name: d for name, d in scope.definitions.items() if self.scope.definitions.get(name) is not d}
        )
        uses_truth = any(name in self.unobservable for name in names(tree)) and any(
            name in self.unknowns for name in names(tree)
        )
        about_penalty = any(isinstance(p, Derivative) for p in walk(tree)) or set(self.mentioned(tree)) & set(
            self.penalties
        )
        if asked_operators(tree) - {"∂"} or (not about_penalty and uses_truth and self.residuals):
            return chain_verdict(
                resolved_chain(tree, scope),
                context,
                lambda side: self.prepared(substitute(side, values), True),
            )
        chain = resolved_chain(tree, replace(free, headings=scope.headings))

        def link(at: int, left: Node, right: Node) -> Verdict:
            position = at if chain.children[2:] else None
            has_gradient = any(
                isinstance(p, Derivative) for side in (left, right) for p in walk(side, shown=True)
            )
            if has_gradient and not is_zero(left) and not is_zero(right):
                return link_verdict(left, right, free.context, position)
            one, other = (self.at_solution(side) for side in (left, right))
            return link_verdict(one, other, context, position)

        verdict = weakest(
            link(at, left, right) for at, (left, right) in enumerate(pairwise(chain.children), 1)
        )
        return replace(verdict, reading=(chain,))

    @cached_property
    def values(self) -> dict[Name, Node]:
        """The estimates at the solution, and related vectors in those that they are built from."""
        found: dict[Name, Node] = {
            name: Alias(Sym(name), self.scope.definitions[name].value)
            for name in self.estimates
            if name in self.scope.definitions
        }
        for name, relation in (
            self.problem.laws.relations.items() if isinstance(self.problem, RandomVectors) else ()
        ):
            found[name] = Alias(Sym(name), substitute(relation, found))
        return found
