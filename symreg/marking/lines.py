"""An answer cut into its lines of working, each with the name that it may start with."""

import re
from typing import NamedTuple

from symreg.notation.parser import MAX_LENGTH
from symreg.wording import Place, SymregError, say

MAX_LINES = 60

_LAYOUT = re.compile(
    r"\\(?:begin|end)\{(?:align(?:ed)?|gather(?:ed)?|cases|split|equation|multline|eqnarray)\*?\}"
    r"|\\left\\\{(?=\s*\\begin)|\\right\.|(?m:^[ \t]*(?:\(?\d\)|\d\.(?=\s))(?=.*=))|(?m:\s#\s.*$)"
    r"|(?im:^[ \t]*(?:answer|ответ)[ \t]*:(?!=))"
)
_SCAN = re.compile(
    r"(?P<cut>\\\\(?:\[\w+\])?|[\n;⇒⇔⟹⟺]|<=>|=>|\\(?:Rightarrow|Longrightarrow|Leftrightarrow|implies|iff)\b"
    r"|\\text\{\s*(?:and|so|hence|и|откуда)\s*\}|(?<=\s)(?:and|so|hence|и|откуда)(?=\s))"
    r"|(?P<where>\\text\{[\s,]*(?:where|with|где)\s*\}|(?<![A-Za-z])(?:where|with|где)(?=\s))"
    r"|(?P<open>\\begin\b|\\\{|[(\[{])|(?P<close>\\end\b|\\\}|[)\]}])|(?P<sign>:=|<-|←|==?|≈|\\approx\b)|(?P<comma>,(?!\d)|(?<!\d),)|\\."
)
_FILLER = re.compile(r"(?:[\s$&,]|\.(?!\d)|\\[,;! \[\]()]|\\q?quad\b)*")
_CONTINUES = re.compile(r"[=≈+*/]|\\approx|\\cdot|[-−](?!.*=)")
_OPERATOR = re.compile(r"\\(?:[dt]?frac|sum|sqrt|cdot)|[Σ∑√]|^\W*\d")


class Line(NamedTuple):
    """`head` is the text before the first sign, if there is one, and `rest` follows that `sign`."""

    number: int
    place: Place
    head: Place | None
    sign: str
    rest: Place

    @property
    def may_be_named(self) -> bool:
        """Whether the head is one name, however it is spelled, and not a formula."""
        if self.head is None:
            return False
        outside = re.sub(r"[{(\[][^{}()\[\]]*[})\]]|\^[-+*]", "", self.head.typed)
        return not (_OPERATOR.search(self.head.typed) or re.search(r"[-−+*/·]", outside))


def lines_of(text: Place) -> list[Line]:
    """In the order that they are to be read: what follows "where" comes before the line that it explains."""
    if text.end - text.start > MAX_LENGTH:
        raise SymregError(say("notation.too_long", limit=MAX_LENGTH), text.part(MAX_LENGTH, MAX_LENGTH + 1))
    source = _LAYOUT.sub(lambda match: " " * len(match[0]), text.typed)
    text = Place(source, 0, len(source))
    found: list[Line] = []
    start, level, explained = 0, 0, None
    sign = comma = None

    def close(end: int) -> None:
        begin = _FILLER.match(source, start).end()  # type: ignore[union-attr]
        if begin < end:
            head = text.part(begin, sign.start()) if sign and sign.start() > begin else None
            line = Line(
                len(found) + 1,
                text.part(begin, end),
                head,
                sign[0] if sign else "",
                text.part(sign.end() if sign else begin, end),
            )
            found.insert(
                len(found) if explained is None else explained,
                line if head else line._replace(place=line.rest),
            )
        if len(found) > MAX_LINES:
            raise SymregError(say("verdicts.many_lines", limit=MAX_LINES))

    for match in _SCAN.finditer(source):
        kind = match.lastgroup
        level = max(0, level + (kind == "open") - (kind == "close"))
        if level or kind in (None, "open", "close"):
            continue
        if kind == "comma":
            comma = match if sign else None
        elif kind == "sign":
            if comma:  # a = 1, b = 2
                close(comma.start())
                start, sign, comma = comma.end(), None, None
            sign = sign or match
        elif not (match[0][0] in "\n\\" and kind == "cut" and _goes_on(source, start, match)):
            close(match.start())
            explained = max(0, len(found) - 1) if kind == "where" else None
            start, sign, comma = match.end(), None, None
    close(len(source))
    if not found:
        raise SymregError(say("notation.empty"))
    return found


def _goes_on(source: str, start: int, cut: re.Match[str]) -> bool:
    """Whether the formula continues across a line break."""
    if cut[0] != "\n" and not cut[0].startswith("\\\\"):
        return False
    before = source[start : cut.start()].rstrip(" \t\r\n&$\\")
    after = _FILLER.match(source, cut.end()).end()  # type: ignore[union-attr]
    following = re.split(r"\n|\\\\", source[after : after + 400], maxsplit=1)[0]
    return bool(before) and (before[-1] in "=+-−*/·" or bool(_CONTINUES.match(following)))
