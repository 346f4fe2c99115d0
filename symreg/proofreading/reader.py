"""Reading a document from top to bottom, as a proofreader does."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from symreg.marking.verdict import Verdict
from symreg.notation.build import equation
from symreg.notation.names import Name
from symreg.notation.parser import parse
from symreg.notation.tree import Listing, Node, Relation, names
from symreg.notation.vocabulary import Vocabulary
from symreg.problems import declarations
from symreg.problems.declarations import Head
from symreg.problems.sources import problem_text
from symreg.problems.statements import statements
from symreg.proofreading import cues
from symreg.proofreading.chains import Chain, Side, chains_of, unbalanced
from symreg.proofreading.consequences import follows, step_verdict
from symreg.proofreading.formulas import Formula, formulas_in
from symreg.proofreading.judging import Link, link_verdict, skipped, weakened
from symreg.proofreading.macros import at_line
from symreg.proofreading.memory import Memory, letters
from symreg.proofreading.reading import needed, read
from symreg.proofreading.report import Proofreading, Remark
from symreg.proofreading.setting import Setting, problem_verdict, setting_of
from symreg.proofreading.source import Stretch, stretches
from symreg.wording import Beyond, Place, SymregError, say

MAX_PREMISES = 3

_INDICES = frozenset("ijt")
_ODD = re.compile(r"\^\s*\{\s*\(|\\(?:pm|mp)\b")
_MODEL = re.compile(r"\+\s*(?:\\(?:var)?epsilon|[εue])\s*(?:_\{?[a-z]\}?)?\s*$")


def proofread_file(path: Path, given: str | Path, lang: str) -> Proofreading:
    reader = _Reader(setting_of(statements(problem_text(given))), lang)
    for stretch in stretches(path):
        reader.stretch(stretch)
    return Proofreading(tuple(reader.findings), reader.checked, tuple(reader.skips), lang)


def _tried(judge: Callable[[], Verdict]) -> Verdict:
    try:
        return judge()
    except SymregError as error:
        return Verdict("undecided", error.message)
    except (ArithmeticError, RecursionError):
        return Verdict("undecided", say("verdicts.too_big"))


class _Reader:
    def __init__(self, setting: Setting, lang: str) -> None:
        self.setting, self.lang = setting, lang
        self.memory = Memory()
        self.findings: list[Remark] = []
        self.skips: list[Remark] = []
        self.checked = 0
        self.file = self.sentence = ""
        self.last: Side | None = None
        self.system: list[tuple[Node, Node] | None] = []  # the equations just stated; None if unreadable
        self.premises: list[tuple[Node, Node] | None] = []
        self.is_other_model = False

    def stretch(self, stretch: Stretch) -> None:
        self.file = stretch.file
        if stretch.kind == "missing":
            self.note(stretch.line, stretch.text, skipped("missing"))
        elif stretch.kind in ("comment", "block"):
            self.state(stretch)
        else:
            formulas = list(formulas_in(stretch))
            for at, formula in enumerate(formulas):
                self.formula(formula, formulas[max(0, at - 1) : at + 2])

    def state(self, stretch: Stretch) -> None:
        self.is_other_model = False
        if stretch.kind == "block":
            self.setting, self.memory = setting_of([]), Memory()
        try:
            self.setting = self.setting.adding(statements(problem_text(stretch.text.strip())))
        except SymregError as error:
            if stretch.kind == "comment":
                raise at_line(error.message, stretch.file, stretch.line) from None
            self.note(stretch.line, "symreg", Verdict("undecided", error.message))

    def note(self, line: int, text: str, verdict: Verdict) -> None:
        self.checked += verdict.status in ("correct", "incorrect")
        if verdict.status != "correct":
            told = replace(verdict, lang=self.lang, place=None)
            remark = Remark(self.file, line, " ".join(text.split()), told)
            (self.skips if verdict.status == "undecided" else self.findings).append(remark)

    def formula(self, formula: Formula, neighbours: Sequence[Formula]) -> None:
        if cues.starts_exercise(formula.before):
            self.memory = Memory()
        if cues.starts_section(formula.before):
            self.memory.new_section()
            self.is_other_model = False
        self.sentence = cues.sentence_so_far(self.sentence, formula.before)
        chains = chains_of(formula)
        remarks = " ".join(chain.remark for chain in chains)
        is_closed = bool(re.search(r"\.\W*(?:\\end\{\w+\*?\}\s*)?$", formula.text[-40:]))
        said = cues.cues_in(f"{self.sentence} {remarks}", "" if is_closed else formula.after)
        self.sentence = (
            "" if is_closed else f"{self.sentence} {formula.text if 'H_' in formula.text else '∎'}"
        )
        is_broken = self.brackets(formula, neighbours)
        is_adjacent = not formula.before.strip(" \t\n,%")
        chains[0].arrow |= cues.says_hence(formula.before)
        if not (chains[0].arrow or is_adjacent or formula.before.strip(" \n,") in ("and", "и")):
            self.system, self.premises = [], []
        for at, chain in enumerate(chains):
            if chain.arrow or cues.says_hence(chain.remark):
                self.premises, self.system = self.system or self.premises, []
            elif not at:
                self.premises = self.premises if is_adjacent and not self.system else []
            if chain.sides and not chain.sides[0].text and self.last and is_adjacent and not at:
                chain.sides[0] = self.last
            is_premise = any(later.arrow for later in chains[at + 1 :]) or cues.says_hence(formula.after)
            if is_broken or formula.text.strip()[-1:] in ("+", "-"):
                chain.sides[1:] = [side._replace(text="?") for side in chain.sides[1:2]]
            if chain.sides[1:]:
                self.chain(chain, said._replace(equation=said.equation or is_premise))
            self.last = chain.sides[-1] if chain.sides else self.last

    def brackets(self, formula: Formula, neighbours: Sequence[Formula]) -> bool:
        """A bracket may also close in the prose, or in the next formula."""
        if not (found := unbalanced(formula.text)):
            return False
        sign, offset = found
        around = [
            *(one.text + other.text for one, other in pairwise(neighbours)),
            formula.text + formula.after.split("\n")[0]
            if sign in "(["
            else formula.before[-80:] + formula.text,
        ]
        if (
            formula.is_marked
            and re.search(r"[=^]|\\frac|\\sum", formula.text)
            and all(map(unbalanced, around))
        ):
            reason = say("notation.unclosed" if sign in "([{" else "notation.unopened", text=sign)
            shown = " ".join(formula.text[max(0, offset - 30) : offset + 50].split())
            message = say("proofread.bracket", reason=reason, text=shown)
            self.note(formula.line_at(offset), formula.text, Verdict("unreadable", message))
        return True

    def tree(self, text: str, vocabulary: Vocabulary | None = None) -> Node:
        if vocabulary is None:
            heads = [head for head, _ in self.memory.defined.values()]
            base = self.setting.scope.vocabulary
            vocabulary = replace(
                base,
                names=base.names | {head.name for head in heads if head.name.is_word or head.name.sup},
                functions=base.functions | {head.name for head in heads if head.arguments},
                labels=base.labels | {c for head in heads for c in head.name.sup if c.isalpha()},
                indices=base.indices | set(re.findall(r"sum\S{0,8}_\{?([klms])\b", text)),
            )
        tree = parse(text, vocabulary)
        if isinstance(tree, Listing | Relation) or _ODD.search(text):
            raise Beyond(say("proofread.skip_notation"))
        return tree

    def head(self, side: Side) -> Head | None:
        """The name that a side is, if it is only a name. The square x² is a formula, but σ² a name."""
        with suppress(SymregError):
            head = declarations.head(Place(side.text, 0, len(side.text)), _INDICES)
            is_square = head.squared and head.name.base not in "σsR"
            is_product = head.name.is_word and len(head.name.base) == 2 and head.name.base not in ("SS", "SE")
            is_moment = head.arguments and head.name.base in ("E", "D", "M", "P", "Var", "Cov")
            is_mean = "bar" in head.name.accents and "sum" in self.following
            return None if is_square or is_product or is_moment or is_mean else head
        return None

    following = ""

    def chain(self, chain: Chain, said: cues.Cues) -> None:
        self.memory.clock += 1
        sides, self.following = chain.sides, chain.sides[1].text
        head = self.head(sides[0]) if sides[1].sign in ("=", ":=", "≈") else None
        self.follow_model(sides)
        count, stated = len(self.findings), None
        for at, (left, right) in enumerate(pairwise(sides)):
            if right.sign not in ("=", "≈", ":="):
                continue
            trees = None
            with suppress(SymregError):
                trees = self.tree(left.text), self.tree(right.text)
            is_naming = right.sign == ":=" or (head is not None and not at)
            judge = partial(self.link, left, right, said, len(sides) > 2, is_naming)
            verdict = _tried(judge)
            if verdict.status == "undecided" and trees and right.sign == "=":
                if self.premises and len(sides) == 2:
                    verdict = _tried(partial(self.step, Link(*trees, said)))
                if not is_naming or "bar" in sides[0].text:
                    self.memory.facts.append(trees)
            if verdict.status != "correct" or self.premises or len(sides) == 2:
                stated = trees
            self.note(right.line, f"{left.text} {right.sign} {right.text}", verdict)
        self.system = [*self.system[-MAX_PREMISES:], stated]
        if head:
            self.define(head, sides, said, is_wrong=len(self.findings) > count)

    def follow_model(self, sides: Sequence[Side]) -> None:
        """While the document speaks of another model, the stated problem does not apply."""
        if self.setting.task and _MODEL.search(sides[1].text) and "hat" not in sides[0].text + sides[1].text:
            with suppress(SymregError):
                ours = [
                    s for s in self.setting.stated if s.kind == "equation" and _MODEL.search(s.right.typed)
                ]
                if ours and self.tree(ours[0].left.typed) == self.tree(sides[0].text):
                    theirs = letters(self.tree(sides[1].text))
                    self.is_other_model = len(theirs) != len(letters(self.tree(ours[0].right.typed)))

    def define(self, head: Head, sides: Sequence[Side], said: cues.Cues, is_wrong: bool) -> None:
        values = []
        for side in sides[1:]:
            if side.sign not in ("=", ":="):
                break
            with suppress(SymregError):
                values.append(self.tree(side.text))
        self.memory.forget(head.name)
        is_solution = (
            bool(self.premises) or said.supposed or said.denied or bool(_MODEL.search(sides[1].text))
        )
        if values and not is_wrong and not self.setting.scope.knows(head.name):
            general = [value for value in values if names(value)] if head.arguments else values
            self.memory.define(head, (general or values)[-1], is_solution)

    def link(self, left: Side, right: Side, said: cues.Cues, in_chain: bool, is_naming: bool) -> Verdict:
        def link_in(vocabulary: Vocabulary | None) -> Link:
            trees = self.tree(left.text, vocabulary), self.tree(right.text, vocabulary)
            return Link(*trees, said, in_chain, right.sign == "≈")

        if (task := self.setting.task) and not self.is_other_model and right.sign != ":=":
            verdict = _tried(
                lambda: problem_verdict(link_in(task.scope.vocabulary), task, self.memory.trusted)
            )
            if verdict.status != "undecided":
                return verdict
        if is_naming:
            head = self.head(left)
            if not (head and head.name in self.setting.scope.definitions and right.sign == "="):
                return skipped("definition")
        return self.identity(link_in(None))

    def identity(self, link: Link) -> Verdict:
        """As it stands; then with the definitions; and an error must survive each thing that was assumed."""
        trees, base, memory = (link.left, link.right), self.setting.scope, self.memory
        facts = list(islice(memory.bearing_on(*trees), MAX_PREMISES))
        used = needed(trees, memory.defined)
        verdict = _tried(lambda: link_verdict(link, read(trees, base, {})))
        if verdict.status != "correct" and used:
            full = _tried(lambda: link_verdict(link, read(trees, base, used)))
            is_trusted = used.keys() <= memory.trusted.keys()
            if full.status == "correct" or (
                is_trusted and full.status == "incorrect" and not verdict.witness
            ) or (verdict.status == "incorrect" and full.reason.key == "proofread.skip_matrices"):
                verdict = full
        if verdict.status == "incorrect" and facts:
            for chosen in (*([fact] for fact in facts), *([facts] if facts[1:] else [])):
                with suppress(SymregError, ArithmeticError):
                    if follows(read([*trees, *(side for fact in chosen for side in fact)], base, {})):
                        return skipped("assumed")
            if any(len(letters(*fact)) == 1 and fact[1].size == 1 for fact in facts):
                return link_verdict(weakened(link), read(trees, base, {}))
        return verdict

    def step(self, link: Link) -> Verdict:
        premises = [pair for pair in self.premises if pair]
        if len(premises) < len(self.premises) or len(premises) > MAX_PREMISES:
            return skipped("step")
        trees = [link.left, link.right, *(side for pair in premises for side in pair)]
        shown, base = [equation(*pair) for pair in premises], self.setting.scope
        verdict = step_verdict(link, shown, read(trees, base, {}))
        if verdict.status != "incorrect":
            return verdict
        solved: set[Name] = {name for tree in trees[::2] if tree.size == 1 for name in names(tree)}
        defined = {name: value for name, value in self.memory.defined.items() if name not in solved}
        others = [
            fact for fact in self.memory.bearing_on(*trees) if fact not in (*premises, tuple(trees[:2]))
        ]
        for fact in ((), *others[:MAX_PREMISES]):
            if follows(read([*trees, *fact], base, defined)) and (not fact or len(letters(*trees)) > 1):
                return skipped("assumed")
        return verdict
