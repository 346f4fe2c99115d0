import json

import pytest


@pytest.mark.parametrize(
    ("words", "status", "opening"),
    [
        (("check", "ols-origin", "sum(x*y)/sum(x^2)"), 0, "Correct. Read as: Σxᵢyᵢ / Σxᵢ²"),
        (("check", "ols-line", "-b2*xbar", "--for", "beta_1"), 1, "Incorrect."),
        (("check", "ols-origin", "sum(x*y", "--lang", "ru"), 2, "Не удаётся прочитать."),
        (("verify", r"\sin^2 a + \cos^2 a = 1"), 3, "Undecided."),
        (("verify", "-(AB)' = -B'A'", "--given", "A: n x k; B: k x m"), 0, "Correct."),
    ],
)
def test_the_exit_status_is_the_verdict(run, words, status, opening):
    result = run(*words)
    assert (result.exit_code, result.stdout[: len(opening)]) == (status, opening)


def test_json(run):
    report = json.loads(run("check", "ols-origin", "ybar/xbar", "--format", "json").stdout)
    assert (report["status"], report["evidence"], report["read_as"]) == ("incorrect", "counterexample", "ȳ/x̄")
    assert set(report["counterexample"]["values"]) == {"x", "y"}
