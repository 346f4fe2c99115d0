"""The mathematics in a stretch of text, each formula with the prose around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symreg.notation.names import GREEK_SPELLINGS
from symreg.notation.spelling import FUNCTIONS
from symreg.proofreading.source import Stretch

_DISPLAYS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|dmath)\*?"
_INSIDE = r"(?:[^\\$\n]|\\.|\n(?![ \t]*\n))"  # inline mathematics ends with its paragraph
_MATH = re.compile(
    rf"\\begin\{{(?P<name>{_DISPLAYS})\}}(?:\{{\d\}})?(?P<a>.{{0,20000}}?)\\end\{{(?P=name)\}}"
    r"|\$\$(?P<b>.{0,20000}?)\$\$|\\\[(?P<c>.{0,20000}?)(?<!\\)\\\]|\\\((?P<d>.{0,2000}?)\\\)"
    rf"|\$(?!\d[\d,.]*\s+[^\W\d_]{{2}})(?P<e>{_INSIDE}{{1,2000}}+)\$(?!\d)|\\[\\$]",
    re.DOTALL,
)
_WORD = re.compile(r"(?<![^\s])[(«“\"]?([^\W\d_]+(?:[-'’][^\W\d_]+)*)[,.:;!?»”\"]*(?![^\s])|:(?!=)|\.\s")
_SHORT_WORDS = {"an", "as", "at", "be", "by", "if", "in", "is", "it", "of", "on", "or", "so", "to", "we"}
_CODE = re.compile(r"<-|==|\+=|[\"#{};]\s*$|^\s*(?:#|>|for\b|if ?\()|\"|\t")
_NEAR = 300


@dataclass(frozen=True)
class Formula:
    """`is_marked` is false for a formula of plain text, whose ends are only a guess."""

    text: str
    file: str
    line: int
    before: str
    after: str
    is_marked: bool = True

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


def formulas_in(stretch: Stretch) -> Iterator[Formula]:
    text = stretch.text
    spans = [(*m.span(), *m.span(m.lastgroup), True) for m in _MATH.finditer(text) if m.lastgroup]
    if stretch.kind == "plain":
        outside = _MATH.sub(lambda match: re.sub(r"[^\n]", "\ufffc", match[0]), text)
        spans = sorted([*spans, *((*span, *span, whole) for span, whole in _unmarked(outside))])
    line, counted, last = stretch.line, 0, 0
    for at, (opens, closes, start, end, is_marked) in enumerate(spans):
        line, counted = line + text.count("\n", counted, start), start
        following = spans[at + 1][0] if at + 1 < len(spans) else len(text)
        typed = re.sub(r"(?<!\\)%(?=\n)", " ", text[start:end])
        after = text[closes : min(following, closes + _NEAR)]
        yield Formula(typed, stretch.file, line, text[last:opens], after, is_marked)
        last = closes


def _unmarked(text: str) -> Iterator[tuple[tuple[int, int], bool]]:
    """The runs between words that hold an equals sign, and whether each is plainly one whole formula."""
    for block in re.finditer(r".+(?:\n[ \t]*=(?!=).*|(?<=[=+*-])\n.+|\n[ \t]+[+-] .*)*", text):
        typed = block[0]
        if "=" not in typed or "\ufffc" in typed or _CODE.search(typed):
            continue
        cuts = [word.span() for word in _WORD.finditer(typed) if not word[1] or _is_prose(word[1])]
        for (_, start), (end, _) in zip([(0, 0), *cuts], [*cuts, (len(typed), 0)], strict=True):
            run = re.sub(r"\s{2,}\([\d.]+\)\s*$", "", typed[start:end])
            start += len(label[0]) if (label := re.match(r"\s*(?:[-*•]|\(?\d+\))\s+", run)) else 0
            run = run[len(label[0]) :] if label else run
            if "=" in run and not (cuts and re.search(r"^\s*[=+*/]|[-=+*/]\s*$", run) and "=>" not in run):
                is_whole = not cuts and not re.search(r"\( |,|\w \(|^\s*=", run)
                yield (block.start() + start, block.start() + start + len(run)), is_whole


def _is_prose(word: str) -> bool:
    if word in FUNCTIONS or word in GREEK_SPELLINGS or re.fullmatch(r"sum|[A-Z']{1,4}|.(?:bar|hat)", word):
        return False
    is_latin_word = bool(re.fullmatch(r"[A-Za-z'’-]{3,}", word)) and not re.fullmatch(r".(?:['-].)+", word)
    return is_latin_word or word.lower() in _SHORT_WORDS or bool(re.search("[а-яёА-ЯЁ]", word))
