"""A formula cut into chains a = b = c, and the balance of its brackets."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from symreg.proofreading.formulas import Formula

_TEXT = r"\\(?:text(?:rm|it|bf|normal)?|mbox|(?:short)?intertext)\s*\{(?P<words>(?:[^{}]|\{[^{}]*\})*)\}"
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{(?:align(?:ed)?(?:at)?|gather(?:ed)?|split|equation|multlined?|eqnarray)\*?\}(?:\{\d\})?"
    r"|\\(?:label|tag|[hv]space|[hv]?phantom)\*?\{(?:[^{}]|\{[^{}]*\})*\}|\(\\#[\w:-]+\)|\{\}(?![_^])"
    r"|\\(?:nonumber|notag|displaystyle|ensuremath|xspace|qedhere|allowbreak|pause)\b|(?<!\\)\\!"
    r"|(?:^|(?<=\\\\)|(?<=quad))[\s&]*(?:\d|[a-zа-я])\)"
)
_SYSTEM = re.compile(
    r"(?:^|(?<=arrow)|(?<=\\iff)|(?<=\\implies))(?:\s|\\q?quad)*"
    r"(\\begin\{cases\}|\\left\\\{\s*\\begin\{(?:array\}\{\w+|aligned|matrix)\})"
    r".*?(\\end\{cases\}|\\end\{\w+\}\s*\\right\.)",
    re.DOTALL,
)
_END = r"(?![A-Za-z])"
_SCAN = re.compile(
    rf"(?P<text>{_TEXT})|(?P<row>\\\\\*?(?:\[[^\]]*\])?)"
    rf"|(?P<arrow>[⇒⇔⟹⟺]|<=>|=>|\\(?:(?:R|Longr|Leftr|Longleftr)ightarrow|implies|iff|therefore){_END})"
    r"|(?P<sign>:=|\\coloneqq|\\triangleq|\\(?:overset|stackrel)\s*\{(?:[^{}]|\{[^{}]*\})*\}\s*(?:\{=\}|=)"
    r"|\\not\s*=|[<>!]=|=:|[=≈≠≤≥<>∈→∼≡]|\\(?:approx|simeq|equiv|neq?|[lg]eq?(?:slant)?|[lg]t|sim|in|to"
    rf"|propto|(?:long)?rightarrow){_END})"
    rf"|(?P<open>\\begin{_END}|[(\[{{])|(?P<close>\\end{_END}|[)\]}}])"
    rf"|(?P<cut>(?<!\d),|,(?!\d)|[;:]|\\(?:q?quad|forall|colon){_END})|\\[^{{}}]",
    re.DOTALL,
)
_SPACING = r"[\s&~]|\\[,;: ]|\\q?quad\b|\\\\\*?(?:\[[^\]]*\])?"
_BLANK = re.compile(rf"(?:{_SPACING})*")
_TRAILING = re.compile(rf"(?:{_SPACING}|(?<!\.)(?<!right)\.(?!\.)|\\\n){{1,60}}$")
_OPERATOR = re.compile(r"[-+−*/]|\\(?:cdot|times)\b")
_BRACKET = re.compile(
    rf"{_TEXT}|\\\\\[[^\]]*\]|\\(?:left|right)\.|\\[lr](?:brack|paren)|\\.|[()\[\]{{}}]", re.S
)
_SIGNS = {r"\coloneqq": ":=", r"\triangleq": ":=", r"\equiv": "=", r"\approx": "≈", r"\simeq": "≈", "≡": "="}


class Side(NamedTuple):
    """`sign` stands before it."""

    sign: str
    text: str
    line: int


@dataclass
class Chain:
    """`arrow` says that it follows from the chains before; `remark` is the text written before it."""

    sides: list[Side] = field(default_factory=list)
    arrow: bool = False
    remark: str = ""


def chains_of(formula: Formula) -> list[Chain]:
    """A chain that goes on from the formula before starts with an empty side."""
    text = _bare(formula.text)
    chains, start, level, sign = [Chain()], 0, 0, ""

    def close(end: int) -> None:
        begin = min(_skip(text, start), end)
        typed = _TRAILING.sub("", text[begin:end])
        if typed or (not chains[-1].sides and end < len(text) and kind == "sign"):
            typed = re.sub(rf"({_OPERATOR.pattern})(?:{_SPACING})*\\\\(?:{_SPACING})*\1", r"\1", typed)
            chains[-1].sides.append(Side(sign, typed, formula.line_at(begin)))

    kind = None
    for match in _SCAN.finditer(text):
        kind = match.lastgroup
        level = max(0, level + (kind == "open") - (kind == "close"))
        if level or kind in (None, "open", "close") or _goes_on(text, start, match):
            continue
        close(match.start())
        start, sign = match.end(), _SIGNS.get(match[0], match[0]) if kind == "sign" else ""
        if re.fullmatch(r"\\(?:overset|stackrel)\s*\{(?:\(|\\(?:eq)?ref).*", sign):
            sign = "="
        if kind == "sign" or (
            kind != "arrow" and re.match(r"=(?!>)|\\approx", text[_skip(text, start) :][:8])
        ):
            chains[-1].remark += match["words"] or ""
            continue
        if chains[-1].sides:
            chains.append(Chain())
        chains[-1].arrow |= kind == "arrow"
        chains[-1].remark += match["words"] or ""
    close(len(text))
    return chains


def _skip(text: str, at: int) -> int:
    return _BLANK.match(text, at).end()  # type: ignore[union-attr]


def _goes_on(text: str, start: int, match: re.Match[str]) -> bool:
    """Whether one side runs across a line break or a space, or a word in it is a name."""
    before, at = _TRAILING.sub("", text[start : match.start()][-80:]), _skip(text, match.end())
    is_open = bool(re.search(rf"(?:{_OPERATOR.pattern})$", before))
    if match.lastgroup == "text":
        is_spaced = bool(re.search(r"(?:quad|&|\\[,; ])\s*$", text[start : match.start()]))
        return is_open or (bool(re.fullmatch(r"[^\W\d_]+", match["words"])) and not is_spaced)
    if match.lastgroup != "row" and "quad" not in match[0]:
        return False
    row = re.sub(r"_\s*\{[^{}]*\}", "", text[at : at + 2000].split("\\\\")[0])  # i = 1 is no equation
    own = re.search(r"&\s*=|=\s*&", row) or ("=" in row.rstrip("= \n") and row[:1] in "-−")
    return (
        not before or is_open or (bool(_OPERATOR.match(row) or re.match(r"\\right|\\big+r", row)) and not own)
    )


def _bare(text: str) -> str:
    """Without layout, boxes, or the brace of a system; the positions stay."""
    spans = [m.span(group) for m in _SYSTEM.finditer(text) for group in (1, 2)]
    spans += [match.span() for match in _LAYOUT.finditer(text)]
    for box in re.finditer(r"\\boxed\s*\{((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)\}", text):
        spans += [(box.start(), box.start(1)), (box.end(1), box.end())] if "=" in box[1] else []
    letters = list(text)
    for start, end in spans:
        letters[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    return "".join(letters)


def unbalanced(text: str) -> tuple[str, int] | None:
    """A bracket that has no partner, and its offset. Round and square ones may pair, as in [0, 1)."""
    found = [(m[0], m.start()) for m in _BRACKET.finditer(_bare(text))]
    if any(sign[:2] in (r"\l", r"\r") and len(sign) > 2 for sign, _ in found) and "left." in text:
        return None  # \left. pairs with any bracket
    for opening, closing in (("([", ")]"), ("{", "}")):
        own = [(sign, at) for sign, at in found if len(sign) == 1 and sign in opening + closing]
        if 2 * sum(sign in opening for sign, _ in own) == len(own):
            continue
        stack: list[tuple[str, int]] = []
        for sign, at in own:
            if sign in opening:
                stack.append((sign, at))
            elif not stack:
                return sign, at
            else:
                stack.pop()
        return None if r"\right." in text and stack[0][0] != "(" else stack[0]
    return None
