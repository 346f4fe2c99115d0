import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import symreg

COMMAND = [sys.executable, "-m", "symreg"]


@pytest.mark.parametrize(
    ("words", "method", "settings"),
    [
        ([], "text", {}),
        (["--lang", "ru"], "text", {"lang": "ru"}),
        (["--format=latex"], "latex", {}),
        (["--standalone"], "latex", {"standalone": True}),
        (["--format", "markdown"], "markdown", {}),
        (["--format", "json"], "json", {}),
        (["--format", "python"], "python", {}),
    ],
)
def test_output_is_the_apis(run, words, method, settings):
    result = run("derive", "ols-line", *words)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == getattr(symreg.derive("ols-line"), method)(**settings)


def test_problem_and_data_come_from_files(run):
    Path("model").write_text("y ~ x")
    Path("data.csv").write_text("x,y\n1,10\n2,0\n0,4\n")
    assert "ŷ = 20/3 − 2x" in run("derive", "model", "--data", "data.csv").stdout


def test_formula_may_start_with_a_minus(run):
    assert (
        "beta" in json.loads(run("derive", r"-y_i = \beta x_i + e_i", "--format", "json").stdout)["results"]
    )


def test_formula_may_be_longer_than_a_file_name(run):
    assert run("derive", "y ~ x" + " " * 5000).exit_code == 0


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["derive", "y_i = a + ? x_i"], "\n  y_i = a + ? x_i\n            ^"),
        (["derive", "absent.txt"], "absent.txt"),
        (["derive", "ols-line", "--data", "absent.csv"], "absent.csv"),
        (["derive", "ols-line", "--fromat", "json"], "no option --fromat"),
        (["derive", "-f", "json", "ols-line"], "no option -f"),
        (["derive", "ols-line", "--format", "pdf"], "--format takes text"),
        (["derive", "ols-line", "--format", "pdf", "--lang=ru"], "принимает значения text"),
        (["derive", "ols-line", "--lang", "de"], "en or ru"),
        (["derive", "ols-line", "--data"], "--data needs a value"),
        (["derive", "ols-line", "--standalone=1"], "not understood"),
        (["derive", "ols-line", "--standalone", "--format", "json"], "cannot go with"),
        (["derive", "ols-line", "-o", "absent/out.txt"], "Cannot write"),
        (["derive", "ols-line", "-o", "."], "Cannot write"),
        (["derive", "y", "~", "x"], "in quotes"),
        (["derive"], "PROBLEM is missing"),
        (["derve"], "no command “derve”"),
    ],
)
def test_bad_input_gets_one_message(run, words, told):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert told in result.stderr
    assert os.listdir() == []


def test_extension_implies_the_format(run):
    assert run("derive", "ols-line", "-o", "line.tex").output == ""
    assert Path("line.tex").read_text(encoding="utf-8") == symreg.derive("ols-line").latex()
    assert os.listdir() == ["line.tex"]


@pytest.mark.parametrize("words", [["model.txt"], ["y ~ ?"]], ids=["input", "failure"])
def test_file_is_kept(run, words):
    Path("model.txt").write_text("y ~ x")
    assert run("derive", *words, "-o", str(Path("model.txt").resolve())).exit_code == 2
    assert Path("model.txt").read_text() == "y ~ x"


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ([], "Commands"),
        (["--version"], "symreg 0."),
        (["derive", "-h", "--lang", "ru"], "Язык"),
        (["list", "--help"], "built-in"),
        (["list"], "Least squares for a line through the origin"),
        (["list", "--format", "json"], '"ols-line": '),
    ],
)
def test_program_describes_itself(run, words, shown):
    result = run(*words)
    assert result.exit_code == 0
    assert shown in result.stdout


def test_text_is_utf8_in_an_ascii_locale():
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*COMMAND, "derive", "y = β x"], env=ascii_only, capture_output=True, check=True)
    assert "β̂ = " in done.stdout.decode("utf-8")


def test_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "derive", "ols-line"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""
