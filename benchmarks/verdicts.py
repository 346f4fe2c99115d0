"""Verdicts a second beside Math-Verify, on the sample answers, each seen for the first time.

Each problem is prepared before the clock starts, and Math-Verify gets its reference parsed beforehand.
"""

import json
import logging
import time
from pathlib import Path

import math_verify
from timing import duration

import symreg

CASES = Path(__file__).parent.parent / "tests" / "marking" / "cases"


def as_mathematics(text):
    return text if "$" in text or r"\(" in text or r"\[" in text else f"${text}$"


def timed(judge, rows):
    start = time.perf_counter()
    verdicts = [judge(row) for row in rows]
    seconds = (time.perf_counter() - start) / len(rows)
    right = sum(found == (row["status"] == "correct") for found, row in zip(verdicts, rows, strict=True))
    return seconds, right


def main():
    logging.disable()
    for name in ("answers", "unseen"):
        rows = [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text("utf-8").splitlines()]
        references = {}
        for problem, target in {(row["problem"], row["target"]) for row in rows}:
            results = json.loads(symreg.derive(problem).json())["results"]
            if target in results:
                symreg.check(problem, results[target]["latex"], target)
                references[problem, target] = math_verify.parse(as_mathematics(results[target]["latex"]))
        rows = [row for row in rows if (row["problem"], row["target"]) in references and "data" not in row]

        def ours(row):
            return symreg.check(row["problem"], row["answer"], row["target"]).status == "correct"

        def theirs(row, references=references):
            answer = math_verify.parse(as_mathematics(row["answer"]))
            return math_verify.verify(references[row["problem"], row["target"]], answer)

        (fast, right), (slow, their_right) = timed(ours, rows), timed(theirs, rows)
        print(f"{name}, {len(rows)} rows: symreg {duration(fast)} an answer ({right} right),", end=" ")
        print(f"Math-Verify {duration(slow)} ({their_right} right): {slow / fast:.0f}x")


if __name__ == "__main__":
    main()
