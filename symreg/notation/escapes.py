r"""LaTeX typed in a Python string that is not raw, where "\beta" is a backspace and "eta"."""

import re

from symreg.notation import spelling
from symreg.notation.names import GREEK_SPELLINGS
from symreg.wording import SymregError, say

_LETTERS = dict(zip("\a\b\f\v\t\n\r", "abfvtnr", strict=True))
_WORDS = {*GREEK_SPELLINGS, "right", "rm", "tag", "textstyle", "nonumber", "notag", "nolimits"}
_WORDS |= {command[1:] for command in (*spelling.SIGNS, *spelling.FONTS) if command[0] == "\\"}
_ESCAPE = re.compile(r"([\a\x08\f\v\t\n\r])([A-Za-z]+)")
_MAYBE_NU = re.compile(r"\nu(?![A-Za-z])")


def with_backslashes(text: str) -> str:
    """The text as it was typed. White space is taken for a command only before the rest of a long one."""

    def restore(match: re.Match[str]) -> str:
        word = _LETTERS[match[1]] + match[2]
        is_command = match[1] not in "\t\n\r" or (word in _WORDS and len(word) > 2)
        return "\\" + word if is_command else match[0]

    restored = _ESCAPE.sub(restore, text)
    if restored != text and _MAYBE_NU.search(restored):  # ν, or a line that starts with u
        raise SymregError(say("notation.raw_string"))
    return restored
