"""Categories in an R formula, coded as dummies by R's treatment contrasts."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Context as Rounding
from fractions import Fraction

from symreg.notation.tree import Node
from symreg.tables import Table
from symreg.tables.numerals import is_number
from symreg.wording import SymregError, say

Term = tuple[Node, ...]  # the variables that are multiplied


def categories(table: Table, heading: str) -> list[str]:
    """Each row's level. Numbers are spelled one way, so that 1 and 1.0 are one level."""
    if table.is_text(heading):
        cells = table.texts(heading)
        spellings = _spellings(Counter(cells), heading)
        return [spellings[cell] for cell in cells]
    column, rounding = table.numbers(heading), Rounding(prec=400)
    spelled = {top: f"{rounding.divide(top, column.denominator):f}" for top in set(column.numerators)}
    return [spelled[top] for top in column.numerators]


def _spellings(counts: Counter[str], heading: str) -> dict[str, str]:
    """`male` and `MALE` are one level, in its commonest spelling. Short codes (Aa, aa) may differ."""
    usual: dict[str, str] = {}
    found = {}
    for cell, _ in counts.most_common():
        word = unicodedata.normalize("NFC", " ".join(cell.split()))
        found[cell] = usual.setdefault(unicodedata.normalize("NFKC", word).casefold(), word)
        if found[cell] != word and len(word) < 3:
            raise SymregError(say("fit.case", column=heading, first=found[cell], second=word))
    return found


def sorted_levels(cells: Sequence[str]) -> list[str]:
    """Numbers by value, and words as a dictionary has them."""
    levels = set(cells)
    if all(is_number(level) and level.lstrip("-").replace(".", "", 1).isdecimal() for level in levels):
        return sorted(levels, key=lambda level: (Fraction(level), level))
    return sorted(levels, key=lambda level: (_letters(level), level.casefold()))


def _letters(word: str) -> str:
    """Without case and accents; й is a letter of its own."""
    return "".join(char if char == "й" else unicodedata.normalize("NFD", char)[0] for char in word.casefold())


def contrasted(terms: Sequence[Term], factors: Collection[Node], intercept: bool) -> Iterator[set[Node]]:
    """For each term, the factors whose first level is left out.

    A factor loses it if the rest of its term is empty or lies within an earlier term. Without an
    intercept, the first factor keeps all its levels in the intercept's place.
    """
    for at, term in enumerate(terms):
        present = [variable for variable in term if variable in factors]
        earlier = [set(), *map(set, terms[:at])]
        reduced = {f for f in present if any(set(term) - {f} <= other for other in earlier)}
        if present and not intercept:
            intercept = True
            if set(term) - {present[0]} not in earlier[1:]:  # in 0 + x + x:g, all levels would add up to x
                reduced.discard(present[0])
        yield reduced
