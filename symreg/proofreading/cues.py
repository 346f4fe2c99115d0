"""What the prose around a formula says about it, in English or Russian."""

import re
from typing import NamedTuple

_DENIED = re.compile(
    r"\b(?:wrong|false|incorrect|mistak|erroneous|tempting|not (?:true|hold|the case|valid|equal|write)|never"
    r"|is it true|whether|contradict|absurd|naive|cannot|fails?\b|неверн|неправильн|ошибочн|верно ли|нельзя"
    r"|противореч|не (?:верно|выполн|следует|равн)|правда ли|(?:типичн|част|распростран)\w+ ошибк|найдите ошибк)",
    re.IGNORECASE,
)
_EQUATION = re.compile(
    r"\b(?:solv|equat(?:e|ing)|equations?\b|roots?\b|condition\b|conditions\b|constraint|restriction|requir"
    r"|such that|subject to|satisf|set(?:ting)?\b|hypothes|fixed point|for which|only (?:if|when|for)|iff\b"
    r"|реши[тмв]|реша[яе]|уравнени|приравн|услови[еяю]|ограничени|гипотез|корн[иея]|удовлетвор|при как|только)",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(?:if|when(?:ever)?|suppos\w*|assum\w*|provided|under|case|unless|cent(?:e?red)|standardi\w+|dummy"
    r"|binary|without|если|когда|при|предполож\w*|допустим|случае|центрир\w+|стандартиз\w+|дамми|без|H_\{?0)\b",
    re.IGNORECASE,
)
_HENCE = re.compile(
    r"[\s,.;]*(?:(?:and )?(?:so|hence|thus|therefore|whence)|(?:which|this) (?:gives|implies|yields|means)"
    r"|it follows|(?:or,? )?equivalently|that is|i\.e\.|rearranging(?: gives)?|откуда|отсюда|следовательно"
    r"|значит|то есть|т\.\s?е\.|поэтому)(?:[\s,:]|that|we|get|have|obtain|получаем|следует|что|находим)*",
    re.IGNORECASE,
)
_SECTION = re.compile(r"\\(?:sub)*section\b|^#{1,6} ", re.MULTILINE)
_EXERCISE = re.compile(
    r"\\chapter\b|\\begin\{(?:problem|exercise|example|question|task)|\\problem\b"
    r"|^\W*(?:Problem|Exercise|Example|Задача|Упражнение|Пример) \d",
    re.MULTILINE,
)


class Cues(NamedTuple):
    """The formula is quoted as wrong; is an equation to solve; holds in some special case."""

    denied: bool = False
    equation: bool = False
    supposed: bool = False


def sentence_so_far(earlier: str, prose: str) -> str:
    """The sentence that the prose ends in. A blank line before a display does not end it."""
    text = f"{earlier} {prose[-600:]}".rstrip()
    return re.split(r"[.!?]\s+(?=[^a-zа-я])|\n\s*\n|\\item\b", text)[-1][-400:]


def cues_in(sentence: str, after: str) -> Cues:
    rest = re.split(r"[.!?](?:\s|$)|\n\s*\n|^\s*\n\s*(?=[A-ZА-Я\\])", after)[0][:80]
    near = f"{sentence} {rest}"
    return Cues(bool(_DENIED.search(near)), bool(_EQUATION.search(near)), bool(_SUPPOSED.search(near)))


def says_hence(prose: str) -> bool:
    return len(prose) < 80 and bool(_HENCE.fullmatch(prose))


def starts_section(prose: str) -> bool:
    return bool(_SECTION.search(prose))


def starts_exercise(prose: str) -> bool:
    return bool(_EXERCISE.search(prose))
