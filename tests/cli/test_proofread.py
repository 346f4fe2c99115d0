import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import symreg
from symreg.cli import main

LECTURE = Path(__file__).parents[3] / "shared" / "sources" / "least-squares-lecture.txt"


def test_findings_give_status_one_and_json(tmp_path):
    (tmp_path / "a.qmd").write_text("$y = a + bx$\n\n$2 + 2 = 5$, $2 + 2 = 4$")
    result = CliRunner().invoke(main, ["proofread", str(tmp_path / "a.qmd"), "--format", "json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["checked"], report["skipped"]) == (1, 2, 1)
    assert [finding["line"] for finding in report["findings"]] == [3]


@pytest.mark.parametrize("name", ["ols-line", "ridge-matrix", "kalman-update"])
def test_a_derivation_is_checked_and_clean(tmp_path, name):
    (tmp_path / "a.tex").write_text(symreg.derive(name).latex(), encoding="utf-8")
    found = symreg.proofread(tmp_path / "a.tex", name)
    assert not found.findings and found.checked > found.skipped


@pytest.mark.skipif(not LECTURE.exists(), reason="the shared source texts are absent")
def test_the_lecture_lacks_two_brackets():
    assert [(f.line, f.status) for f in symreg.proofread(LECTURE).findings] == [(17, "unreadable")] * 2
