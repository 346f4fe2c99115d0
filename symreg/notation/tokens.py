"""Text to tokens. What cannot be read becomes an `error` token, raised when the parser reaches it."""

import re
from typing import Any, NamedTuple

from symreg.notation import spelling
from symreg.notation.names import GREEK_SPELLINGS, SUBSCRIPTS, SUPERSCRIPTS, Name, column_name
from symreg.notation.spelling import SIGNS, script_text
from symreg.notation.vocabulary import Vocabulary
from symreg.notation.words import cut_word
from symreg.wording import say


class Token(NamedTuple):
    kind: str
    value: Any
    start: int
    end: int


_SMALL_BELOW, _SMALL_ABOVE = "".join(SUBSCRIPTS.values()) + "ᵧ", "".join(SUPERSCRIPTS.values())
_LETTER = rf"[^\W\d_{_SMALL_BELOW}{_SMALL_ABOVE}ᵀ𝔼𝒩Σ]"
_SIZES = r"left|right|middle|[bB]igg?[lrm]?"
_DROPPED = (
    rf"[\s$\u200b\ufeff~]+|\\[,;:! ()\[\]]|\\(?:left|right)\.|\\(?:{_SIZES}|limits|nolimits|q?quad"
    rf"|nonumber|notag|(?:display|text|script)style|{spelling.FONT_SWITCHES})(?![A-Za-z])"
    rf"|\\(?:label|tag|hspace)\*?\{{[^{{}}]*\}}"
    r"|(?:np|numpy|math)\.(?:linalg\.)?(?=(?:sum|mean|sqrt|log|exp|abs|inv|solve|eye|trace|det)\()"
    r"|(?:\\to|\\(?:long)?rightarrow|→|->)\s*\\?min(?![A-Za-z]).*"
)
_LONG_SIGNS = "|".join(
    re.escape(sign) + ("(?![A-Za-z])" if sign[-1].isalpha() else "")
    for sign in sorted(SIGNS, key=len, reverse=True)
    if len(sign) > 1 and not re.fullmatch(r"\\[A-Za-z]+", sign)
)
_NEXT = re.compile(
    rf"(?P<sign>{_LONG_SIGNS})|(?P<dropped>{_DROPPED})|(?P<command>\\[A-Za-z]+)"
    r"|(?P<method>\.(?:(?:sum|mean|inv|transpose|trace|det)\(\)|dot(?=\()))"
    r"|(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*|\{,\}[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<word>{_LETTER}(?:{_LETTER}|[0-9_.])*)|(?P<below>[{_SMALL_BELOW}]+(?:,[{_SMALL_BELOW}]+)?)"
    rf"|(?P<above>[{_SMALL_ABOVE}]+)|(?P<caret>\^|\*\*)|(?P<quoted>`[^`\n]+`)|(?P<single>.)",
    re.DOTALL,
)
_SCRIPT = re.compile(r"\s*(\\[A-Za-z]+|[0-9]+|[^\s\\])")
_SUBSCRIPT = re.compile(r"(?:hat|bar|tilde)(?![a-z])|[a-z]=[0-9]+(?=\s*\^)|[a-z]{2,}(?![a-z_])")
_KEYWORD_END = re.compile(r"(?<=lambda)(?<!\\lambda)_(?![\w{(\\])")  # λ is `lambda_` in Python
_NUMBERED_COLUMN = re.compile(r"(?<=[xzwdXZWD])_?([0-9]+_?[ijt])(?![A-Za-z_0-9])")
_BRACKETED_INDEX = re.compile(r"\[\s*((?:[ijktn]\s*(?:[+-]\s*\d+)?|\d+))\s*\]")
_SWITCH = re.compile(rf"\s*\\(?:{spelling.FONT_SWITCHES})\b[\w\s]*\}}(?=\s*[_^'])")
_SPACE = re.compile(r"\s*")


def tokenize(text: str, vocabulary: Vocabulary) -> list[Token]:
    lexer = _Lexer(text, vocabulary)
    lexer.run()
    tokens = lexer.tokens
    while tokens and tokens[-1].kind != "name" and text[tokens[-1].start : tokens[-1].end] in (".", ",", ";"):
        tokens.pop()
    if "d" in text and "/" in text and "d" not in vocabulary.bases:
        _mark_differentials(tokens)
    end = tokens[-1].end if tokens else 0
    return [*tokens, Token("end", None, end, end + 1)]


def _mark_differentials(tokens: list[Token]) -> None:
    """Each d of dQ/dβ is a ∂."""
    top, level = None, 0
    for at, token in enumerate(tokens):
        level += (token.kind == "open") - (token.kind == "close")
        if token[:2] == ("name", Name("d")):
            if top is not None and top[1] == level and tokens[at - 1].kind == "/":
                for position in (top[0], at):
                    tokens[position] = tokens[position]._replace(kind="partial")
            top = at, level
        elif top is not None and level <= top[1] and token.kind in ("+", "-", "*", "relation"):
            top = None


class _Lexer:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text = text
        self.vocabulary = vocabulary
        self.tokens: list[Token] = []
        self.at = 0
        self.skips: dict[int, int] = {}  # where dropped text starts, and where reading goes on
        self.in_list: list[bool] = [False]  # for each open bracket, whether a comma separates items there
        self.matrices = 0
        self.partners: dict[int, int] | None = None

    def run(self) -> None:
        text, skips = self.text, self.skips
        while self.at < len(text):
            if self.at in skips:
                self.at = skips[self.at]
                continue
            match = _NEXT.match(text, self.at)
            assert match and match.lastgroup
            start, self.at = match.span()
            if match.lastgroup != "dropped":
                getattr(self, match.lastgroup)(match[0], start)

    def emit(self, kind: str, value: Any, start: int) -> None:
        self.tokens.append(Token(kind, value, start, self.at))

    def refuse(self, key: str, start: int) -> None:
        self.emit("error", say(key, text=self.text[start : self.at]), start)

    def follows(self, *kinds: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind in kinds

    def group(self, at: int, brackets: str = "{") -> tuple[int, int] | None:
        """The positions of the bracket at `at`, spaces aside, and of its partner."""
        if self.partners is None:
            self.partners, opened = {}, {"{": list[int](), "(": list[int]()}
            for match in re.finditer(r"(?<!\\)[{}()]", self.text):
                stack = opened["{" if match[0] in "{}" else "("]
                if match[0] in opened:
                    stack.append(match.start())
                elif stack:
                    self.partners[stack.pop()] = match.start()
        at = _SPACE.match(self.text, at).end()  # type: ignore[union-attr]
        return (at, self.partners[at]) if at in self.partners and self.text[at] in brackets else None

    def script(self, at: int) -> tuple[str, int]:
        """The content of the subscript or superscript that starts at `at`, and where it ends."""
        if group := self.group(at, "{("):
            return script_text(self.text[group[0] + 1 : group[1]]), group[1] + 1
        match = _SCRIPT.match(self.text, at)
        if match and match[1] in spelling.FONTS:
            return self.script(match.end())
        return (script_text(match[1]), match.end()) if match and match[1] not in "{}()" else ("", at)

    def sign(self, typed: str, start: int) -> None:
        kind, value = SIGNS[typed]
        if kind in ("&", "row") and not self.matrices:
            return
        if kind == "open":
            if self.bracketed_index(start):
                return
            last = self.tokens[-1] if self.tokens else Token("", None, 0, 0)
            callable_ = last.value if last.kind in ("function", "name") else None
            several = callable_ in spelling.SEVERAL_ARGUMENTS or callable_ in self.vocabulary.functions
            self.in_list.append(several or value in ("⟨", "["))
        elif kind == "close" and len(self.in_list) > 1:
            self.in_list.pop()
        elif kind in ("relation", "+", "-", "*") and self.follows(kind) and self.tokens[-1].value == value:
            between = self.text[self.tokens[-1].end : start]
            if "\n" in between or "\\\\" in between:  # a sign repeated across a line break
                return
        self.emit(kind, value, start)
        if kind == "frac":  # \frac12 is one half
            for _ in range(2):
                if digit := re.compile(r"\s*([0-9])").match(self.text, self.at):
                    self.at = digit.end()
                    self.emit("number", digit[1], self.at - 1)

    def bracketed_index(self, start: int) -> bool:
        """Read x[i] as x_i."""
        match = _BRACKETED_INDEX.match(self.text, start)
        if not (match and self.follows("name", "plain", "sub") and self.tokens[-1].end == start):
            return False
        self.at = match.end()
        self.emit("sub", script_text(match[1]), start)
        return True

    def single(self, char: str, start: int) -> None:
        if char == "{" and _SWITCH.match(self.text, self.at) and not self.follows("^", "accent", "frac"):
            self.unbrace(start)
        elif char in SIGNS:
            self.sign(char, start)
        elif char == "_":
            self.subscript(start)
        elif char == "Σ":
            self.sigma(start)
        elif char == "." and self.vocabulary.words == "every":
            self.emit("name", Name("."), start)
        elif char in "½¼":
            for kind, value in (("frac", ""), ("number", "1"), ("number", "2" if char == "½" else "4")):
                self.emit(kind, value, start)
        else:
            self.refuse("notation.character", start)

    def sigma(self, start: int) -> None:
        """Σ is a sum unless the problem has a symbol of that name or it carries a matrix's scripts."""
        after = self.text[self.at : self.at + 12]
        as_matrix = re.match(r"⁻¹|\^\{?\(?-|[₀-₉]{2}|_\{?\d\d|\s*(?:[,:)=]|$)", after)
        as_sum = re.match(r"_\{?[ijt]\b|[ᵢⱼₜ]", after)
        if as_matrix or ("Σ" in self.vocabulary.bases and not as_sum):
            self.emit("name", Name("Σ"), start)
        else:
            self.emit("sum", "sum", start)

    def subscript(self, start: int) -> None:
        if _KEYWORD_END.match(self.text, start):
            return
        run = _SUBSCRIPT.match(self.text, self.at)
        if run and run[0] in ("hat", "bar", "tilde"):
            self.at = run.end()
            self.emit("mark", run[0], start)
        elif run and (self.follows("sum") and ("=" in run[0] or run[0] == "ij")):
            self.at = run.end()
            self.emit("sub", run[0], start)
        elif run and run[0] in GREEK_SPELLINGS and len(run[0]) > 2:
            self.at = run.end()
            self.emit("sub", GREEK_SPELLINGS[run[0]], start)
        elif not self.numbered_column(start):
            content, self.at = self.script(self.at)
            if re.fullmatch(r"[\w\u0300-\u030c,|/*+\-=<>≤≥≠:.()]+", content):
                self.emit("sub", content, start)
            else:
                self.refuse("notation.subscript", start)

    def numbered_column(self, start: int) -> bool:
        """Read x_1i and x1i as x_{1i}."""
        match = _NUMBERED_COLUMN.match(self.text, start)
        if match and self.follows("name"):
            self.at = match.end()
            self.emit("sub", match[1].replace("_", ""), start)
            return True
        return False

    def caret(self, typed: str, start: int) -> None:
        content, end = self.script(self.at)
        if content in spelling.TRANSPOSES or (content[:1] == "-" and content[1:] in spelling.TRANSPOSES):
            self.at = end
            self.emit("transpose", spelling.TRANSPOSES[content.lstrip("-")], start)
            if content[0] == "-":
                self.above("⁻¹", start)
            return
        following = self.text[end : end + 1]
        if content in ("-", "+") and self.text[end - 1] == content and re.match(r"[\w(\\{.]", following):
            is_label = not following.isdigit() and any(name.sup == content for name in self.vocabulary.names)
            content = content if is_label else ""  # x^-1 is a power, but P^-H' may hold the name P^-
        self.emit("^", (content, end), start)
        word = re.compile(r"[A-Za-z]+").match(self.text, self.at)
        known = word and any(
            word[0] in s for s in (GREEK_SPELLINGS, spelling.FUNCTIONS, self.vocabulary.spellings)
        )
        if word and not known:  # ^nx_i and ^n2 raise to n alone
            self.at += 1
            self.emit("name", Name(word[0][0]), self.at - 1)

    def above(self, typed: str, start: int) -> None:
        content = typed.translate(spelling.FROM_SUPERSCRIPT)
        self.emit("^", (content, self.at), start)
        self.emit("open", "{", start)
        for token in tokenize(content, self.vocabulary)[:-1]:
            self.emit(token.kind, token.value, start)
        self.emit("close", "{", start)

    def below(self, typed: str, start: int) -> None:
        self.emit("sub", typed.translate(spelling.FROM_SUBSCRIPT), start)

    def number(self, typed: str, start: int) -> None:
        if self.follows("name", "plain", "mark") and self.tokens[-1].end == start:  # x1 is x₁
            if not self.numbered_column(start):
                self.at = re.compile(r"[0-9]*").match(self.text, start).end()  # type: ignore[union-attr]
                if self.at > start:
                    return self.emit("sub", self.text[start : self.at], start)
                self.at = start + len(typed)
                self.refuse("notation.character", start)
            return None
        decimals = re.compile(r",[0-9]+").match(self.text, self.at)
        if decimals and typed.isdigit() and not self.in_list[-1] and not self.follows("^"):
            typed, self.at = typed + "." + decimals[0][1:], decimals.end()
        typed = typed.replace("{,}", ".").rstrip(".")
        return self.emit("number", "0" + typed if typed[0] == "." else typed, start)

    def method(self, typed: str, start: int) -> None:
        self.emit("method", spelling.FUNCTIONS[typed.strip(".()")], start)

    def quoted(self, typed: str, start: int) -> None:
        self.emit("name", self.vocabulary.headings.get(typed[1:-1]) or column_name(typed[1:-1]), start)

    def word(self, typed: str, start: int) -> None:
        after_name = self.follows("name", "plain", "sub") and self.tokens[-1].end == start
        for kind, value, length in cut_word(self.text, start, typed, after_name, self.vocabulary):
            self.at = start + length
            self.emit(kind, value, start)
            start = self.at

    def command(self, typed: str, start: int) -> None:
        word = typed[1:]
        if typed in SIGNS:
            self.sign(typed, start)
        elif word in GREEK_SPELLINGS:
            self.emit("name", Name(GREEK_SPELLINGS[word]), start)
        elif typed in spelling.FONTS:
            self.font(typed, start)
        elif typed in spelling.DECORATIONS:
            group = self.group(self.at)
            if group and "brace" in word and self.text[group[1] + 1 : group[1] + 2] in ("_", "^"):
                self.skips[group[1] + 1] = self.script(group[1] + 2)[1]
        elif word in ("overset", "stackrel", "underset", "color", "textcolor"):
            self.at = self.script(self.at)[1]
            if word != "color":
                self.unbrace(self.at)
        elif word in ("begin", "end"):
            self.environment(word, start)
        else:
            self.refuse("notation.command", start)

    def font(self, typed: str, start: int) -> None:
        """A font's braces are not brackets; in a text font they may hold one whole name."""
        group = self.group(self.at)
        if group and typed in spelling.TEXT_FONTS:
            content = re.sub(r"\\([_%&#$])", r"\1", self.text[group[0] + 1 : group[1]].strip())
            known = self.vocabulary.spellings.get(content)
            is_new = self.vocabulary.words == "name" and re.fullmatch(r"[^\W\d_][\w. ]+", content)
            if known or (is_new and content not in spelling.FUNCTIONS):
                self.at = group[1] + 1
                return self.emit("name", known or Name(content), start)
        if self.follows("accent", "frac", "root") or (self.follows("^") and self.tokens[-1].end == start):
            return None  # the braces are that command's argument
        return self.unbrace(self.at)

    def unbrace(self, at: int) -> None:
        if group := self.group(at):
            self.skips |= {group[0]: group[0] + 1, group[1]: group[1] + 1}

    def environment(self, word: str, start: int) -> None:
        group = self.group(self.at)
        name = self.text[group[0] + 1 : group[1]].rstrip("*") if group else ""
        self.at = group[1] + 1 if group else self.at
        if word == "begin" and name in ("array", "alignat") and (columns := self.group(self.at)):
            self.at = columns[1] + 1
        if name in spelling.MATRICES:
            self.matrices += 1 if word == "begin" else -1
            self.emit("matrix" if word == "begin" else "close", name, start)
        elif name not in spelling.LAYOUTS:
            self.refuse("notation.command", start)
