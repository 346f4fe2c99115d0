"""The one parser: LaTeX, plain text, R and Unicode to a formula tree, by recursive descent."""

import re
from dataclasses import replace

from symreg.notation import spelling
from symreg.notation.build import ONE, integer
from symreg.notation.names import Name
from symreg.notation.operators import derivative, summation
from symreg.notation.products import Item, Opener, Product, product
from symreg.notation.tokens import Token, tokenize
from symreg.notation.tree import (
    Add,
    Call,
    Div,
    Dots,
    Index,
    Listing,
    Matrix,
    Neg,
    Node,
    Num,
    Pow,
    Relation,
    Sym,
    Transpose,
)
from symreg.notation.vocabulary import Vocabulary
from symreg.wording import Place, SymregError, say

MAX_LENGTH = 20_000
MAX_DEPTH = 50
MAX_DIGITS = 1_000
MAX_AMBIGUITIES = 4

_STARTS = set("number name plain function open accent frac root sum dots partial nabla matrix".split())  # noqa: SIM905
_SCRIPTS = {"^", "sub", "mark", "transpose"}


def parse(source: str | Place, vocabulary: Vocabulary | None = None) -> Node:
    """Read a formula that has one reading."""
    found, fork = readings(source, vocabulary)
    if fork:
        raise SymregError(say("notation.ambiguous", first=found[0], second=found[-1]), fork)
    return found[0]


def readings(source: str | Place, vocabulary: Vocabulary | None = None) -> tuple[list[Node], Place | None]:
    """Every reading of a formula (`a/bc` has two), and the first place where they part."""
    place = Place(source, 0, len(source)) if isinstance(source, str) else source
    vocabulary = vocabulary or Vocabulary()
    if place.end - place.start > MAX_LENGTH:
        raise SymregError(say("notation.too_long", limit=MAX_LENGTH), place.part(MAX_LENGTH, MAX_LENGTH + 1))
    tokens = tokenize(place.typed, vocabulary)
    found, fork, pending = [], None, [list[bool]()]
    while pending:
        choices = pending.pop()
        parser = _Parser(place, tokens, vocabulary, choices)
        found.append(parser.whole())
        if len(parser.forks) > MAX_AMBIGUITIES:
            raise SymregError(say("notation.many_readings"), parser.forks[0])
        fork = fork or next(iter(parser.forks), None)
        pending += [choices + [False] * more + [True] for more in range(len(parser.forks) - len(choices))]
    found = list(dict.fromkeys(found)) if fork else found
    return found, fork if len(found) > 1 else None


class _Parser:
    def __init__(
        self, source: Place, tokens: list[Token], vocabulary: Vocabulary, choices: list[bool]
    ) -> None:
        self.source = source
        self.tokens = tokens
        self.vocabulary = vocabulary
        self.choices = choices
        self.forks: list[Place] = []
        self.at = 0
        self.token = tokens[0]
        self.depth = 0
        self.fence = ""  # the bar that closes the innermost |…| or ‖…‖
        self.slash_conditions = False

    # Moving through the tokens

    def take(self) -> Token:
        token = self.token
        self.at += 1
        self.token = self.tokens[min(self.at, len(self.tokens) - 1)]
        return token

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def since(self, first: Token) -> Place:
        return self.source.part(first.start, self.tokens[self.at - 1].end)

    def error(self, key: str, token: Token, **args: object) -> SymregError:
        place = self.source.part(token.start, token.end)
        return SymregError(
            token.value if token.kind == "error" else say(key, text=place.typed, **args), place
        )

    def unexpected(self) -> SymregError:
        kind = self.token.kind
        return self.error("notation.ends_early" if kind == "end" else "notation.unexpected", self.token)

    def choose(self, place: Place) -> bool:
        self.forks.append(place)
        return len(self.forks) <= len(self.choices) and self.choices[len(self.forks) - 1]

    # The grammar, from the loosest binding to the tightest

    def whole(self) -> Node:
        if self.token.kind == "end":
            raise self.error("notation.empty", self.token)
        first, items = self.token, self.items()
        if self.token.kind == "close":
            raise self.error("notation.unopened", self.token)
        if self.token.kind != "end":
            raise self.unexpected()
        return items[0] if len(items) == 1 else Listing(tuple(items), place=self.since(first))

    def items(self, separators: str = ",") -> list[Node]:
        items = [self.relation()]
        while self.token.kind in tuple(separators):
            self.take()
            items.append(self.relation())
        return items

    def relation(self) -> Node:
        first, sides, signs = self.token, [self.expression()], []
        while self.token.kind == "relation":
            signs.append(self.take().value)
            sides.append(self.expression())
        return Relation(tuple(sides), tuple(signs), place=self.since(first)) if signs else sides[0]

    def expression(self) -> Node:
        first, terms = self.token, list[Node]()
        while not terms or self.token.kind in ("+", "-"):
            start, negative = self.token, self.minus()
            term = self.term()
            terms.append(Neg(term, place=self.since(start)) if negative else term)
        return terms[0] if len(terms) == 1 else Add(tuple(terms), place=self.since(first))

    def minus(self) -> bool:
        negative = False
        while self.token.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        return negative

    def term(self) -> Node:
        items, depth = [Item("", self.factor())], self.depth
        while True:
            kind, waiting = self.token.kind, isinstance(items[-1].part, Opener)
            if kind == "*" or (kind == "/" and not self.slash_conditions):
                self.take()
                items.append(Item(kind, self.signed_factor()))
            elif kind == "matmul" and isinstance(left := items[-1].part, Node):  # it binds tighter than /
                first = self.take()
                self.deeper()
                items[-1] = Item(items[-1].sign, Call("%*%", (left, self.operand()), place=self.since(first)))
            elif self.starts_factor() or (waiting and kind in ("-", "bar")):
                if kind in ("number", "frac") and isinstance(items[-1].part, Num) and self.at_number():
                    raise self.error("notation.adjacent_numbers", self.token)
                items.append(Item("", self.signed_factor()))
            else:
                break
            if items[-1].sign == "/" or isinstance(items[-1].part, Opener):
                self.deeper()
        self.depth = depth
        if len(items) == 1 and isinstance(items[0].part, Node):
            return items[0].part
        return Product(self.with_derivatives(items), self.vocabulary, self.choose).grouped()

    def at_number(self) -> bool:
        """After a number, another may be thousands or a mixed fraction: 1 000, 6\\frac{2}{3}."""
        ahead = [token.kind for token in self.tokens[self.at : self.at + 7] if token.value != "{"]
        return self.peek(-1).kind == "number" and (ahead[0] == "number" or ahead[1:3] == ["number"] * 2)

    def with_derivatives(self, items: list[Item]) -> list[Item]:
        """Join the items of ∂Q/∂β."""
        joined = list[Item]()
        for at, (sign, part) in enumerate(items):
            if not _is_partial(part) or not joined:
                joined.append(items[at])
            elif sign == "/" and _is_partial(joined[-1].part):
                below = [part]
                for later in items[at + 1 :]:
                    if later.sign or not _is_partial(later.part):
                        break
                    below.append(later.part)
                top, bottom = joined[-1].part, product([p for p in below if isinstance(p, Node)])
                assert isinstance(top, Node) and top.place and bottom.place
                whole = derivative(top, bottom, top.place._replace(end=bottom.place.end), self.vocabulary)
                joined[-1] = Item(joined[-1].sign, whole or Div(top, bottom))
                return self.with_derivatives(joined + items[at + len(below) :])
            else:
                joined.append(items[at])
        return joined

    def starts_factor(self) -> bool:
        kind = self.token.kind
        if kind == "bar":
            return not self.closes_fence() and self.opens_fence()
        return kind in _STARTS

    def signed_factor(self) -> Node | Opener:
        first = self.token
        if not self.minus():
            return self.factor()
        inner = self.factor()
        if isinstance(inner, Node):
            return Neg(inner, place=self.since(first))
        return replace(inner, close=lambda body: Neg(inner.close(body), place=inner.place))

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error("notation.too_deep", self.token, limit=MAX_DEPTH)

    def factor(self) -> Node | Opener:
        first, depth = self.token, self.depth
        node = self.atom()
        if isinstance(node, Node):
            if self.token.kind in _SCRIPTS or isinstance(node, Sym):
                node = self.scripted(node, first)
            if self.token.kind == ":" and self.vocabulary.words == "every":
                self.take()
                self.deeper()
                node = Call(":", (node, self.operand()), place=self.since(first))
        self.depth = depth
        return node

    def operand(self) -> Node:
        """A factor; a sum there takes the rest of the term."""
        at = self.at
        node = self.signed_factor()
        if isinstance(node, Node):
            return node
        self.at, self.token = at, self.tokens[at]
        self.deeper()
        return self.term()

    def scripted(self, node: Node, first: Token) -> Node:
        """A node with its accents, subscript, powers and transposes."""
        pending: list[tuple[Node | str, Place]] = []
        is_name = isinstance(node, Sym) and self.tokens[self.at - 1].value not in ("(", "[")
        while self.token.kind in _SCRIPTS:
            token = self.take()
            if token.kind == "transpose":
                pending.append((token.value, self.since(first)))
            elif token.kind == "mark":
                node = self.accented(node, token.value, first)
            elif token.kind == "sub":
                node = self.subscripted(node, token)
            elif is_name and not pending and isinstance(node, Sym) and self.takes_label(node.name, token):
                node = replace(node, name=node.name._replace(sup=token.value[0]))
            else:
                exponent = self.exponent()
                pending.append((exponent, self.since(first)))
        if isinstance(node, Sym):
            node = self.symbol(node, self.since(first), may_apply=not pending)
        for script, place in pending:
            self.deeper()
            node = (
                Transpose(node, script, place=place)
                if isinstance(script, str)
                else Pow(node, script, place=place)
            )
        return node

    def takes_label(self, name: Name, caret: Token) -> bool:
        if name.sup or not self.vocabulary.is_label(name.base, caret.value[0]):
            return False
        while self.token.kind != "end" and self.token.start < caret.value[1]:
            self.take()
        return True

    def subscripted(self, node: Node, token: Token) -> Node:
        if isinstance(node, Sym) and node.index is None:
            joint = "," if node.name.sub and token.value[0].isdigit() else ""
            name = Name(node.name.base, node.name.accents, node.name.sub + joint + token.value, node.name.sup)
            return Sym(name, plain=node.plain)
        if isinstance(node, Call) and node.function == "norm" and token.value in ("2", "F"):
            return node
        raise self.error("notation.unexpected", token)

    def symbol(self, node: Sym, place: Place, may_apply: bool) -> Node:
        """A finished name: an index, an observation, a function with its arguments, or a symbol."""
        name, vocabulary = node.name, self.vocabulary
        if node.index is not None:
            return node
        if may_apply and name in vocabulary.functions and self.token[:2] == ("open", "("):
            first = self.token
            call = self.arguments(name, first)
            return self.scripted(replace(call, place=place._replace(end=self.since(first).end)), first)
        if name.base in vocabulary.indices and name == Name(name.base) and name not in vocabulary.names:
            return Index(name.base, place=place)
        if found := vocabulary.observation(name):
            return Sym(found[0], self.position(found[1], place), found[2], place=place)
        return Sym(name, None, "si", node.plain, place=place)

    def position(self, text: str, place: Place) -> Node:
        """A subscript that picks an observation, or a sum's limit: i, 1, n, t-1."""
        parts: list[Node] = []
        for sign, word in re.findall(r"([+-]?)(\d+|.)", text):
            if word.isdigit():
                part: Node = Num(word, place=place)
            elif word not in self.vocabulary.indices and (
                word in "nNT" or Name(word) in self.vocabulary.names
            ):
                part = Sym(Name(word), place=place)
            elif word.isalpha() and (sign or not parts):
                part = Index(word, place=place)
            else:
                raise SymregError(say("notation.limits"), place)
            parts.append(Neg(part, place=place) if sign == "-" else part)
        return parts[0] if len(parts) == 1 else Add(tuple(parts), place=place)

    def exponent(self) -> Node:
        first, negative = self.token, self.minus()
        node = self.argument()
        if first.value != "{" and self.token.kind == "^":  # a^b^c is a^(b^c)
            self.take()
            self.deeper()
            node = Pow(node, self.exponent(), place=self.since(first))
        return Neg(node, place=self.since(first)) if negative else node

    def argument(self) -> Node:
        """What a LaTeX command takes: a group, or one symbol."""
        first, node = self.token, self.atom()
        if isinstance(node, Opener):
            raise self.error("notation.unexpected", first)
        return self.symbol(node, self.since(first), False) if isinstance(node, Sym) else node

    def atom(self) -> Node | Opener:
        first, kind = self.token, self.token.kind
        if kind in ("name", "plain"):
            self.take()
            return Sym(first.value, plain=kind == "plain", place=self.since(first))
        if kind == "number":
            self.take()
            exponent = first.value.lower().partition("e")[2]
            if len(first.value) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
                raise self.error("notation.long_number", first, limit=MAX_DIGITS)
            return Num(first.value, place=self.since(first))
        if kind not in _STARTS and kind != "bar":
            raise self.unexpected()
        depth = self.depth
        self.deeper()
        node: Node | Opener = getattr(self, f"read_{kind}")(self.take())
        self.depth = depth
        return node

    # Atoms, by the kind of their first token

    def read_dots(self, first: Token) -> Node:
        return Dots(place=self.since(first))

    def read_open(self, first: Token) -> Node:
        outer = self.fence, self.slash_conditions
        self.fence, self.slash_conditions = "", False
        if self.token.kind == "close":
            raise self.error("notation.empty_brackets", first)
        rows = [self.items()]
        while self.token.kind == ";" and first.value == "[":
            self.take()
            rows.append(self.items())
        if self.token.kind == "over":
            self.take()
            rows[-1][-1] = Div(rows[-1][-1], self.expression(), place=self.since(first))
        self.close(first)
        self.fence, self.slash_conditions = outer
        items, place = tuple(rows[0]), self.since(first)
        if first.value == "[" and len(rows) + len(items) > 2:
            return self.matrix(rows, first)
        if first.value in ("|", "‖", "⟨"):
            return Call({"|": "abs", "‖": "norm", "⟨": "crossprod"}[first.value], items, place=place)
        if len(items) > 1:
            return Listing(items, True, place=place)
        items[0].__dict__["place"] = place  # the node is new, and its brackets are part of its place
        return items[0]

    def close(self, opening: Token) -> None:
        if self.token[:2] == ("close", opening.value):
            self.take()
        elif self.token.kind in ("end", "close"):
            raise self.error("notation.unclosed", opening)
        else:
            raise self.unexpected()

    def fence_at(self, at: int) -> tuple[str, int]:
        """The fence that the bar at a token makes, and how many tokens it takes: || is a norm."""
        token, after = self.tokens[at], self.tokens[at + 1]
        doubled = token.value == "|" and after[:2] == ("bar", "|") and after.start == token.end
        return ("‖", 2) if doubled else (token.value, 1)

    def closes_fence(self) -> bool:
        return self.token.kind == "bar" and self.fence in (self.token.value, self.fence_at(self.at)[0])

    def opens_fence(self) -> bool:
        """A bar opens a fence if the bars left within these brackets pair up; else it is a condition."""
        level = bars = 0
        for token in self.tokens[self.at :]:
            level += (token.kind in ("open", "matrix")) - (token.kind == "close")
            if level < 0 or (level == 0 and token.kind == "relation"):
                break
            bars += level == 0 and token[:2] == self.token[:2]
        return bars % 2 == 0

    def read_bar(self, first: Token) -> Node:
        fence, length = self.fence_at(self.at - 1)
        later = next((at for at in range(self.at + 1, len(self.tokens)) if self.tokens[at].kind == "bar"), 0)
        if length == 2 and later and self.fence_at(later)[1] == 2:
            self.take()
        else:
            fence = first.value
        outer, self.fence = self.fence, fence
        inside = self.expression()
        if not self.closes_fence():
            raise self.error("notation.unclosed", first)
        for _ in range(self.fence_at(self.at)[1] if fence == "‖" else 1):
            self.take()
        self.fence = outer
        return Call("abs" if fence == "|" else "norm", (inside,), place=self.since(first))

    def read_matrix(self, first: Token) -> Node:
        rows = [self.items("&")]
        while self.token.kind == "row":
            self.take()
            if self.token.kind != "close":
                rows.append(self.items("&"))
        self.close(first)
        matrix = self.matrix(rows, first)
        return Call("det", (matrix,), place=matrix.place) if first.value == "vmatrix" else matrix

    def matrix(self, rows: list[list[Node]], first: Token) -> Node:
        if len({len(row) for row in rows}) > 1:
            raise SymregError(say("notation.ragged"), self.since(first))
        return Matrix(tuple(map(tuple, rows)), place=self.since(first))

    def read_accent(self, first: Token) -> Node:
        start, inner = self.token, self.atom()
        if isinstance(inner, Opener):
            raise self.error("notation.unexpected", start)
        return self.accented(inner, first.value, first)

    def accented(self, node: Node, accent: str, first: Token) -> Node:
        place = self.since(first)
        if isinstance(node, Sym):
            return Sym(node.name.accented(accent), node.index, node.layout, place=place)
        if accent == "bar":
            return Call("bar", (node,), place=place)
        if isinstance(node, Pow):
            return Pow(self.accented(node.base, accent, first), node.exponent, place=place)
        raise SymregError(say("notation.accent"), place)

    def read_frac(self, first: Token) -> Node | Opener:
        top, bottom = self.argument(), self.argument()
        place = self.since(first)
        return derivative(top, bottom, place, self.vocabulary) or Div(top, bottom, place=place)

    def read_partial(self, first: Token) -> Node:
        """∂, with its order and what follows it; `derivative` makes sense of two of them."""
        order: Node = ONE
        if self.token.kind == "^":
            self.take()
            order = self.argument()
        operand = (self.operand(),) if self.starts_factor() else ()
        return Call("∂", (order, *operand), place=self.since(first))

    def read_nabla(self, first: Token) -> Opener:
        if self.token.kind != "sub":
            raise self.error("notation.gradient", first)
        script = self.take().value
        place = self.since(first)
        variable = replace(parse(script, self.vocabulary), place=place)
        opener = derivative(Call("∂", (ONE,)), Call("∂", (ONE, variable)), place, self.vocabulary)
        assert isinstance(opener, Opener)
        return opener

    def read_root(self, first: Token) -> Node:
        degree = self.argument() if self.token[:2] == ("open", "[") and first.end - first.start > 1 else None
        if self.token.kind == "open":
            inside = self.argument()
        else:
            inside = self.operand()
            if first.end - first.start == 1 and not isinstance(inside, Num):  # √ab
                inside = self.maybe_longer(inside)
        if degree is None:
            return Call("sqrt", (inside,), place=self.since(first))
        return Pow(inside, Div(ONE, degree), place=self.since(first))

    def read_sum(self, first: Token) -> Opener:
        below, upper = "", None
        while self.token.kind in ("sub", "^", "transpose"):
            token = self.take()
            if token.kind == "sub":
                below = token.value
            else:
                upper = (
                    Sym(Name("T"), place=self.since(token)) if token.kind == "transpose" else self.argument()
                )
        place = self.since(first)
        return summation(below, upper, place, lambda text: self.position(text, place))

    def read_function(self, first: Token) -> Node | Opener:
        function = first.value
        if function == "sum":
            return self.plain_sum(first)
        base = self.take().value if self.token.kind == "sub" and function in ("log", "E") else None
        power = self.exponent() if self.token.kind == "^" and self.take() else None
        if self.token.kind == "open" and self.token.value not in "|‖":
            call = self.arguments(function, first)
            if function == "E" and isinstance(call.args[0], Add) and not call.given:
                call = self.reaching_expectation(call, first)
        elif self.starts_factor() or self.token.kind == "bar":
            call = Call(function, (self.maybe_longer(self.operand()),), place=self.since(first))
        else:
            raise self.error("notation.no_argument", first)
        if base and function == "log" and base != "e":
            call = replace(call, args=(*call.args, self.position(base, self.since(first))))
        if power is not None and (integer(power) or 0) < 1:
            raise SymregError(say("notation.function_power"), self.since(first))
        return call if power is None else Pow(call, power, place=self.since(first))

    def maybe_longer(self, argument: Node) -> Node:
        """ln 2πσ is ln(2πσ), but ln x y may as well be y ln x."""
        parts = [argument]
        while self.token.kind in ("name", "plain", "accent"):
            if len(parts) == 1 and not isinstance(argument, Num) and self.choose(self.since(self.peek(-1))):
                break
            parts.append(self.operand())
        return product(parts)

    def reaching_expectation(self, call: Call, first: Token) -> Call:
        """E(x − μ)² and E(x − μ)(x − μ)ᵀ are expectations of the whole product."""
        parts = [self.scripted(call.args[0], first)]
        while self.token[:2] == ("open", "("):
            parts.append(self.operand())
        return Call("E", (product(parts),), place=self.since(first))

    def plain_sum(self, first: Token) -> Node | Opener:
        """sum(x)^2 is (Σx)²; with a space before the bracket it may as well be Σx²."""
        opener = summation("", None, self.since(first), lambda text: ONE)
        if self.token.start > first.end and self.goes_on_after_brackets() and self.choose(self.since(first)):
            return opener
        call = self.arguments("sum", first)
        if len(call.args) > 1:
            raise SymregError(say("notation.limits"), call.args[1].place)
        return replace(opener.close(call.args[0]), place=self.since(first))

    def goes_on_after_brackets(self) -> bool:
        level = 0
        for ahead, token in enumerate(self.tokens[self.at :]):
            level += (token.kind == "open") - (token.kind == "close")
            if level == 0:
                return self.peek(ahead + 1).kind in ("^", "open", "name", "*")
        return False

    def arguments(self, function: str | Name, first: Token) -> Call:
        opening, outer = self.take(), (self.fence, self.slash_conditions)
        self.fence = ""
        self.slash_conditions = self.is_slashed_condition(function)
        if self.token.kind == "close":
            raise self.error("notation.empty_brackets", opening)
        args, given, bar = self.items(",;" if function == "N" else ","), list[Node](), "|"
        if self.token.kind in ("given", "bar", "/") and (
            function in spelling.CONDITIONAL or _is_own(function)
        ):
            bar = "/" if self.take().kind == "/" else "|"
            given = self.items()
        self.close(opening)
        self.fence, self.slash_conditions = outer
        return Call(function, tuple(args), tuple(given), bar, place=self.since(first))

    def is_slashed_condition(self, function: str | Name) -> bool:
        """In f(y/x) the slash is a bar: only random vectors stand in the brackets."""
        if not self.vocabulary.labels or not (function in spelling.CONDITIONAL or _is_own(function)):
            return False
        for token in self.tokens[self.at :]:
            if token.kind == "close":
                return True
            if (
                token.kind not in (",", "/", "sub")
                and getattr(token.value, "base", "") not in self.vocabulary.labels
            ):
                break
        return False


def _is_own(function: str | Name) -> bool:
    return isinstance(function, Name)


def _is_partial(part: Node | Opener) -> bool:
    return isinstance(part, Call) and part.function == "∂"
