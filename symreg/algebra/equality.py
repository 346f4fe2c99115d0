"""The one equality test: refute at small points, then prove; sample only where no normal form decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from symreg.algebra.context import Context
from symreg.algebra.evaluate import Evaluator, settle
from symreg.algebra.normal import Normaliser, restricted
from symreg.algebra.points import Point, candidates
from symreg.algebra.ring import NoForm
from symreg.algebra.values import Singular, TooBig, Undefined, Value, differ
from symreg.notation.build import integer
from symreg.notation.tree import Add, Alias, Call, Div, Mul, Node, Pow, Sum, Sym, walk

FRIENDLY_POINTS = 12
WILD_POINTS = 8
MAX_WILD_POINTS = 100


@dataclass(frozen=True)
class Equal:
    """Proved for every n if `points` is 0; else exactly equal at that many random points."""

    points: int = 0


@dataclass(frozen=True)
class Different:
    """The two values at a point; None where a side is undefined, there and all around."""

    point: Point
    left: Value | None
    right: Value | None


@dataclass(frozen=True)
class Unknown:
    too_big: bool = False


Outcome = Equal | Different | Unknown


def compare(left: Node, right: Node, context: Context) -> Outcome:
    return Reference(right, context).compare(left)


def equal(left: Node, right: Node, context: Context) -> bool:
    return isinstance(compare(left, right, context), Equal)


class Reference:
    """A formula prepared once, for others to be compared with.

    If it is the `standard`, only the points where it is defined count; otherwise the sides are peers.
    """

    def __init__(self, node: Node, context: Context, standard: bool = False) -> None:
        self.node = node
        self.context = context
        self.standard = standard
        self._points = candidates(context, True, 4 * FRIENDLY_POINTS, "friendly")
        self._samples: list[tuple[Evaluator, Value | None]] = []

    def compare(self, other: Node) -> Outcome:
        try:
            return self._compare(other)
        except TooBig:
            return Equal() if self._proves(other)[0] else Unknown(too_big=True)

    def refute(self, other: Node, points: int) -> Different | None:
        """A small point where the formulas differ, among the first few."""
        for evaluator, value in islice(self.friendly(), points):
            found = self._at(evaluator.fork(), value, other)
            if isinstance(found, Different):
                return found
        return None

    def friendly(self) -> Iterator[tuple[Evaluator, Value | None]]:
        """Small points, with the reference's value at each."""
        at = 0
        while True:
            while at == len(self._samples):
                point = next(self._points, None)
                if point is None:
                    return
                self._samples += self._sample(point)
            yield self._samples[at]
            at += 1

    def _compare(self, other: Node) -> Outcome:
        if found := self.refute(other, 1):
            return found
        proved, independent = self._proves(other)
        if proved and independent:
            return Equal()
        if found := self.refute(other, FRIENDLY_POINTS):
            return found
        needed = max(
            WILD_POINTS, _size_degree(other, self.context) + _size_degree(self.node, self.context) + 2
        )
        needed = WILD_POINTS if proved else needed
        agreed, singular = list[Point](), list[Different]()
        # The seed is the formula itself, so no formula can be fitted to its own points.
        for point in candidates(self.context, False, min(needed, MAX_WILD_POINTS), str(other)):
            for evaluator, value in self._sample(point):
                outcome = self._at(evaluator, value, other)
                if isinstance(outcome, Different):
                    return outcome
                if outcome:
                    agreed.append(point)
                elif value is not None:
                    singular.append(Different(point, None, value))
        if len(singular) > 1 and (self.standard or not agreed):  # random points miss isolated singularities
            return self._friendly_singularity(other) or singular[0]
        if proved:
            return Equal() if agreed else Unknown()
        enough = needed <= MAX_WILD_POINTS and len(agreed) >= max(3, needed - WILD_POINTS + 3)
        if enough and not independent and self._same_domain(other) and self._exactly_equal(other, agreed):
            return Equal(len(agreed))
        return Unknown()

    def _sample(self, point: Point) -> list[tuple[Evaluator, Value | None]]:
        if not settle(point):
            return []
        evaluator = Evaluator(point)
        try:
            return [(evaluator, evaluator(self.node))]
        except Singular:
            return []
        except Undefined:
            return [] if self.standard else [(evaluator, None)]

    def _at(self, evaluator: Evaluator, value: Value | None, other: Node) -> Different | bool:
        """The difference at a point; else whether both sides have a value there."""
        try:
            found = evaluator(other)
        except Singular:
            return False
        except Undefined:
            return value is not None and Different(evaluator.point, None, value)
        return Different(evaluator.point, found, value) if value is None or differ(found, value) else True

    def _friendly_singularity(self, other: Node) -> Different | None:
        for evaluator, value in islice(self.friendly(), FRIENDLY_POINTS):
            if value is not None and not self._at(evaluator.fork(), value, other):
                return Different(evaluator.point, None, value)
        return None

    @cached_property
    def _normaliser(self) -> Normaliser | None:
        try:
            normaliser = Normaliser(self.context)
            normaliser(self._wrapped)
        except (NoForm, Singular):
            return None
        return normaliser

    @cached_property
    def _wrapped(self) -> Node:
        return Alias(self.node, self.node)  # a normaliser remembers an alias

    def _proves(self, other: Node) -> tuple[bool, bool]:
        """Whether the normal forms are equal, and whether they settle the matter by themselves."""
        if self._normaliser is None:
            return False, False
        normaliser = self._normaliser.fork()
        try:
            same = normaliser.equal(other, self._wrapped)
        except (NoForm, Singular):
            return False, False
        return same and self._same_domain(other, normaliser), normaliser.ring.independent and not (
            same and restricted(other)
        )

    def _same_domain(self, other: Node, normaliser: Normaliser | None = None) -> bool:
        if not restricted(other) and (self.standard or not restricted(self.node)):
            return True
        try:
            normaliser = normaliser or Normaliser(self.context)
            ours, theirs = normaliser.domain(self.node), normaliser.domain(other)
        except (NoForm, Singular):
            return False
        return theirs <= ours if self.standard else theirs == ours

    def _exactly_equal(self, other: Node, points: list[Point]) -> bool:
        """Intervals can only refute, so agreement is tested with arbitrary functions in their place."""
        for point in points:
            evaluator = Evaluator(point, generic=True)
            try:
                if differ(evaluator(other), evaluator(self.node)):
                    return False
            except (Singular, Undefined):
                return False
        return True


def _size_degree(node: Node, context: Context) -> int:
    """A bound on how many sizes a formula can single out, as (n − 2)(n − 3) does two."""
    degrees: dict[int, int] = {}

    def degree(part: Node) -> int:
        if id(part) not in degrees:
            degrees[id(part)] = by_rule(part)
        return degrees[id(part)]

    def by_rule(part: Node) -> int:
        match part:
            case Sym():
                return int(context[part.name].role == "size")
            case Alias():
                return degree(part.meaning)
            case Sum():
                has_data = any(isinstance(n, Sym) and n.index is not None for n in walk(part.body))
                return degree(part.body) + (not has_data)
            case Div() if isinstance(part.bottom, Sym):
                return degree(part.top)
            case Pow():
                return degree(part.base) * min(abs(integer(part.exponent) or 1), MAX_WILD_POINTS)
            case Mul() | Div():
                return sum(map(degree, part.children))
            case Add() | Call():
                return max(map(degree, part.children), default=0)
        return max(map(degree, part.children), default=int(bool(part.free)))

    return degree(node)
