"""From a lecture's file to its tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from symreg.lectures import formulas
from symreg.lectures.syntax import parser
from symreg.lectures.tree import Element, Lecture, Source, words
from symreg.proofreading.macros import Macros
from symreg.tables import read_text
from symreg.wording import LANGUAGES, Message, SymregError, say

FORMAT = 1
_FRONT = ("title", "subtitle", "author", "date")
_DEEPEST = 40
_HEADER = re.compile(r"---[ \t]*\n([\w-]+:.*?\n|)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_ENTRY = re.compile(r"^([\w-]+):(.*(?:\n[ \t-].*)*)", re.M)
_SOLUTION = re.compile(r"solution|решение|\{\s*\.solution\s*\}", re.I)
_SYMREG = re.compile(r"\{?\.?symreg(?![\w-])(.*?)\}?", re.I)
_LOST_MARK = re.compile(r"^[ \t]*(?::::+ *solution|(?:```+|~~~+) *symreg[^`\n]*$)", re.M)
_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:|//")
_WEB = re.compile(r"https?://|mailto:", re.I)
_BAR = re.compile(r"(?<!\\)\|")


def read_lecture(path: Path, lang: str | None = None) -> Lecture:
    source = Source(path, re.sub(r"\r\n?", "\n", read_text(path)).removeprefix("\ufeff"))
    header = _HEADER.match(source.text)
    head = header[0] if header else ""
    entries = {
        found[1].lower(): (_value(found[2]), head.count("\n", 0, found.start()) + 2)
        for found in _ENTRY.finditer(header[1] if header else "")
    }
    version, line = entries.get("format", (str(FORMAT), 0))
    if version != str(FORMAT):
        raise source.error(say("lectures.format", found=version, known=FORMAT), line, version)
    own, line = entries.get("lang", (LANGUAGES[0], 0))
    lang = lang or own.partition("-")[0].lower()
    if lang not in LANGUAGES:
        raise source.error(say("words.unknown_language", lang=lang, known=LANGUAGES), line, own)

    tokens = parser().parse("\n" * head.count("\n") + source.text[len(head) :])
    for token in tokens:
        if any(part.level > _DEEPEST for part in (token, *(token.children or ()))):
            raise source.error(say("lectures.too_deep"), token.map[0] + 1 if token.map else 1)
    root = SyntaxTreeNode(tokens)
    notes = {note.meta["id"]: note for note in root.walk() if note.type == "footnote"}
    reader = _Reader(source, notes, Macros())
    reader.macros.known.pop(r"\ell")  # the same letter to a proofreader, but not in print
    body = reader.all(root.children, 1)
    front = [
        Element(key, reader.all(SyntaxTreeNode(parser().parseInline(text)).children, line))
        for key in _FRONT
        for text, line in [entries.get(key, ("", 0))]
        if text
    ]
    return Lecture(source, lang, tuple(front), body)


def _value(written: str) -> str:
    """A YAML scalar, plain or quoted, or a list of them."""
    items = (" ".join(item.split()) for item in re.split(r"\n\s*- ", written.lstrip(" >|")))
    quoted = (re.fullmatch(r"""(["'])(.*)\1(?: #.*)?|(.*?)(?: #.*)?""", item) for item in items if item)
    return ", ".join(found[2] or found[3] or "" for found in quoted if found)


@dataclass(frozen=True)
class _Reader:
    source: Source
    notes: dict[Any, SyntaxTreeNode]
    macros: Macros

    def all(self, nodes: Sequence[SyntaxTreeNode], line: int) -> tuple[Element, ...]:
        """Siblings, with those between a pair of `:::` lines gathered into a solution."""
        found: list[Element] = []
        opened: tuple[int, int] | None = None
        for node in nodes:
            line = node.map[0] + 1 if node.map and node.type != "inline" else line
            if node.type != "colons":
                found += self.one(node, line)
                if not node.map:
                    line += sum(
                        part.content.count("\n") + part.type.endswith("break")
                        for part in node.walk()
                        if not part.children
                    )
            elif node.info and not _SOLUTION.fullmatch(node.info):
                raise self.source.error(say("lectures.division", name=node.info), line, node.info)
            elif bool(node.info) == bool(opened):
                raise self.source.error(say("lectures.nested" if opened else "lectures.unopened"), line)
            elif opened:
                found[opened[0] :] = [Element("solution", tuple(found[opened[0] :]), line=opened[1])]
                opened = None
            else:
                opened = len(found), line
        if opened:
            raise self.source.error(say("lectures.unclosed"), opened[1])
        return tuple(found)

    def one(self, node: SyntaxTreeNode, line: int) -> Iterator[Element]:
        if node.type in ("footnote_block", "footnote_anchor"):
            return
        if node.type in ("inline", "code_block") and (lost := _LOST_MARK.search(node.content)):
            raise self.source.error(
                say("lectures.indented"), line + node.content.count("\n", 0, lost.start())
            )
        children = self.all(node.children, line)
        match node.type:
            case "inline" | "thead" | "tbody":
                yield from children
            case "paragraph":
                yield from _paragraphs(children)
            case "text" | "code_inline" | "citation":
                yield Element(node.type, text=node.content, line=line)
            case "html_inline" | "html_block":
                yield from self.html(node, line)
            case "math_inline" | "math_inline_double" | "math_block" | "amsmath" | "macros":
                yield from self.formula(node, line)
            case "fence" | "code_block":
                yield self.code(node, line)
            case "heading":
                yield Element("heading", _inline(children), node.tag[1])
            case "ordered_list":
                yield Element(node.type, children, str(node.attrs.get("start", 1)))
            case "tr":
                if len(_BAR.findall(self.source.lines[line - 1].strip(" \t>").strip("|"))) >= len(children):
                    raise self.source.error(say("lectures.extra_cell"), line)
                yield Element("row", children)
            case "th" | "td":
                alignment = str(node.attrs.get("style", "left")).removeprefix("text-align:")
                yield Element("cell", _inline(children), detail=alignment)
            case "link" | "image":
                yield from _linked(node, _inline(children), line)
            case "footnote_ref":
                if node.meta["id"] not in self.notes:
                    raise self.source.error(say("lectures.note"), line)
                note = replace(self, notes={}).all(self.notes[node.meta["id"]].children, line)
                if any(part.kind != "paragraph" for part in note):
                    raise self.source.error(say("lectures.note"), line)
                yield Element("note", tuple(c for part in note for c in (words(" "), *part.children))[1:])
            case "em" | "strong" | "s":
                yield Element(node.type, _inline(children))
            case _:
                yield Element(node.type, children, line=line)

    def html(self, node: SyntaxTreeNode, line: int) -> Iterator[Element]:
        """Comments are dropped, and tags stay text."""
        shown = re.sub(r"<!--.*?-->", "", node.content, flags=re.S).strip()
        if shown.startswith("<!--"):
            raise self.source.error(say("lectures.unpaired", sign="<!--"), line, "<!--")
        if node.type == "html_block":
            yield from _paragraphs(self.all(SyntaxTreeNode(parser().parseInline(shown)).children, line))
        elif shown:
            yield Element("hardbreak") if re.fullmatch(r"<br\s*/?>", shown) else words(shown)

    def formula(self, node: SyntaxTreeNode, line: int) -> Iterator[Element]:
        """Macros are expanded first, so they bring in nothing that could not be written out."""

        def fault(message: Message, culprit: str) -> SymregError:
            before = node.content[: max(0, node.content.find(culprit))]
            return self.source.error(message, line + before.count("\n"), culprit)

        written = self.macros.expanded(node.content, str(self.source.path), line)
        if node.content.strip() and not written.strip():  # definitions alone
            return
        if node.type == "macros":
            if not written.lstrip().startswith("%"):
                raise fault(say("lectures.after_macro"), written.split()[0])
        elif node.type == "math_inline":
            yield Element("math", text=formulas.admitted(written, fault), line=line)
        else:
            written, number = formulas.tagged(written)
            yield Element("display", text=formulas.admitted(written, fault), detail=number, line=line)

    def code(self, node: SyntaxTreeNode, line: int) -> Element:
        info = node.info.strip()
        if not (tagged := _SYMREG.fullmatch(info)):
            return Element("fence", text=node.content, detail="".join(re.findall(r"[\w+-]+", info)[:1]))
        if node.map and node.map[1] - line <= len(node.content.splitlines()):
            raise self.source.error(say("lectures.unpaired", sign=node.markup), line, node.markup)
        return Element("problem", text=node.content, detail=tagged[1], line=line)


def _linked(node: SyntaxTreeNode, children: tuple[Element, ...], line: int) -> Iterator[Element]:
    """A picture on the web becomes a link, and a link that could start a program becomes its words."""
    address = str(node.attrs.get("href", node.attrs.get("src")))
    if node.type == "image" and not _SCHEME.match(address):
        yield Element("image", children, unquote(address), line=line)
    elif _WEB.match(address) or not (_SCHEME.match(address) or address[:1] in "#"):
        yield Element("link", children or (words(address),), address)
    else:
        yield from children


def _inline(parts: Sequence[Element]) -> tuple[Element, ...]:
    return tuple(replace(part, kind="math") if part.kind == "display" else part for part in parts)


def _paragraphs(parts: Sequence[Element]) -> Iterator[Element]:
    """A display parts a paragraph in two, and a picture alone in one is a figure."""
    run: list[Element] = []
    for part in (*parts, None):
        if part and part.kind != "display":
            run.append(part)
            continue
        shown = [
            at for at, p in enumerate(run) if "break" not in p.kind and (p.kind != "text" or p.text.strip())
        ]
        if shown:
            kept = tuple(run[shown[0] : shown[-1] + 1])
            yield Element("figure" if [p.kind for p in kept] == ["image"] else "paragraph", kept)
        run = []
        if part:
            yield part
