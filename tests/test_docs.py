"""The examples in the README and the manual give the output that they show."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, tag):
    return re.findall(rf"^```{tag}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(tag):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, tag)], ids=lambda page: page.name)


def matches(shown, output):
    """A line `...` stands for any number of lines."""
    lines = [line.rstrip() for line in shown.strip("\n").splitlines()]
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + "\n" for line in lines)
    return bool(re.fullmatch(pattern, "".join(line.rstrip() + "\n" for line in output.splitlines())))


@pytest.fixture
def examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "derivations", tmp_path / "derivations")
    monkeypatch.chdir(tmp_path)


@pages_with("console")
def test_commands(page, run, examples):
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            program, *words = shlex.split(command.replace("\\\n", " "))
            assert program == "symreg", f"only symreg runs in a console block: {command}"
            result = run(*words)
            assert matches(shown, result.output), f"$ {command}\n{result.output}"
            assert result.exit_code == 0 or shown.replace("...", "").strip(), f"$ {command}\n{result.output}"


@pages_with("pycon")
def test_python(page, examples):
    source = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(source, {}, page.name, str(page), 0)
    outcome = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(test)
    assert outcome.attempted
    assert not outcome.failed


def test_only_marked_lines_may_be_left_out():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\nd\n", "a\nb\nd\n")
    assert not matches("a\n...\nc\n", "a\nb\nc\nd\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
