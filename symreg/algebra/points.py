"""Test points: values for every symbol that meet the problem's assumptions, drawn on demand."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from flint import fmpq

from symreg.algebra.context import Context
from symreg.algebra.values import Value
from symreg.notation.names import Name

Key = tuple[Name, int | None]  # a symbol, and the observation if it is a column


@dataclass(frozen=True)
class Spread:
    """Whole numbers from `low` to `high`, over `denominator`."""

    low: int
    high: int
    denominator: int = 1


FRIENDLY = (Spread(0, 5), Spread(-4, 5), Spread(-6, -1), Spread(-3, 7), Spread(1, 9), Spread(-9, 9, 10))
_BIG = 2**40
WILD = (
    Spread(-_BIG, _BIG, _BIG // 4),
    Spread(-_BIG, _BIG),
    Spread(-_BIG, -1, _BIG // 16),
    Spread(-_BIG, _BIG, _BIG**2),
    Spread(1, _BIG, _BIG // 1000),
    Spread(1, _BIG),
    Spread(-_BIG, _BIG, _BIG // 4),
    Spread(-_BIG, -1),
)


class Point:
    """Each value depends on the seed and the symbol alone, so the order of asking does not matter."""

    def __init__(self, context: Context, sizes: Mapping[Name, int], spread: Spread, seed: str) -> None:
        self.context = context
        self.sizes = sizes
        self.spread = spread
        self.seed = seed
        self.values: dict[Key, Value] = {(name, None): fmpq(size) for name, size in sizes.items()}

    def value(self, name: Name, position: int | None = None) -> Value:
        found = self.values.get((name, position))
        if found is None:
            found = self.values[name, position] = self.draw(name, position, self.spread, "")
        return found

    def draw(self, name: Name, position: int | None, spread: Spread, attempt: str) -> Value:
        quantity = self.context[name]
        random = Random(f"{self.seed}{name!r}{position}{attempt}")
        if "dummy" in quantity.traits:
            return fmpq(position % 2 if position in (1, 2) and not attempt else random.randrange(2))
        whole = random.randint(spread.low, spread.high)
        if self.context.is_positive(name):
            whole = abs(whole) + 1
        if position is None and abs(whole) < 2:  # 0 and 1 hide mistakes
            whole = 2 + random.randrange(3)
        return fmpq(whole, spread.denominator)

    def position(self, letter: str) -> int:
        """The observation that an index stands for outside any sum; different letters differ."""
        first = Random(self.seed).randrange(100)
        return (first + "ijt".find(letter)) % min(self.sizes.values(), default=3) + 1

    def function(self, key: object) -> Value:
        """The value of an arbitrary function, fixed by its name and arguments."""
        return fmpq(Random(f"{self.seed}{key}").randint(1, max(abs(self.spread.low), self.spread.high)))


def size_choices(context: Context, first: int, distinct: bool) -> Iterator[dict[Name, int]]:
    """Sizes from `first` up; if `distinct`, each symbol has a new one every time."""
    sizes = context.named("size")
    for step in count():
        yield dict.fromkeys(sizes, first + (step if distinct else step % 3))


def candidates(context: Context, friendly: bool, number: int, seed: str) -> Iterator[Point]:
    spreads = FRIENDLY if friendly else WILD
    choices = size_choices(context, 3 if friendly else 6, distinct=not friendly)
    for step, sizes in enumerate(islice(choices, number)):
        yield Point(context, sizes, spreads[step % len(spreads)], f"{seed}:{step}:")
