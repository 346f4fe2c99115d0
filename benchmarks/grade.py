"""Time `symreg grade`, whole process: 300 students × 10 questions within 5 s, and 3,000 in linear time.

All answers are distinct. By default a third are wrong; an argument gives another share, such as 1.
"""

import csv
import sys
import tempfile
from pathlib import Path

from timing import SYMREG, best_runs

FILES = "assignment.toml", "responses.csv", "out"

# A problem, a target, and the right answer as a numerator and a denominator.
QUESTIONS = (
    (r"y_i = \beta x_i + \epsilon_i", "beta", r"\sum x_i y_i", r"\sum x_i^2"),
    ("ols-line", "beta_2", r"\sum (x_i - \bar x)(y_i - \bar y)", r"\sum (x_i - \bar x)^2"),
    ("ols-line", "beta_2", "cov(x, y)", "var(x)"),
    ("ols-line", "beta_1", r"\sum y_i - \hat\beta_2 \sum x_i", "n"),
    (r"y_i = \beta + \epsilon_i", "beta", r"\sum y_i", "n"),
    (r"y_i = \beta / x_i + \epsilon_i", "beta", r"\sum y_i / x_i", r"\sum 1 / x_i^2"),
    ("ols-origin", r"Var(\hat\beta)", r"\sigma^2", r"\sum x_i^2"),
    ("ols-matrix", "beta", "(X'X)^{-1} X'y", "1"),
    ("ridge-matrix", "beta", r"(X'X + \lambda I)^{-1} X'y", "1"),
    ("kalman-update", "cov", "(I - KH) P^x", "1"),
)


def write_class(folder: Path, students: int, wrong: float) -> None:
    blocks = (
        f"[[question]]\ncolumn = 'Response {at}'\nproblem = '{problem}'\nfor = '{target}'\n"
        for at, (problem, target, _, _) in enumerate(QUESTIONS, 1)
    )
    (folder / "assignment.toml").write_text("\n".join(blocks), encoding="utf-8")
    with (folder / "responses.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["Email address", *(f"Response {at}" for at in range(1, len(QUESTIONS) + 1))])
        for k in range(2, students + 2):
            slip = k % 30 < 30 * wrong
            answers = (rf"\frac{{{k + slip} ({top})}}{{{k} ({bottom})}}" for _, _, top, bottom in QUESTIONS)
            writer.writerow([f"student{k}@example.org", *answers])


def main() -> None:
    wrong = float(sys.argv[1]) if sys.argv[1:] else 1 / 3
    for students, rounds in ((300, 3), (3000, 1)):
        with tempfile.TemporaryDirectory() as folder:
            write_class(Path(folder), students, wrong)
            assignment, responses, output = (str(Path(folder, name)) for name in FILES)
            command = [*SYMREG, "grade", assignment, responses, "-o", output]
            print(f"{students:5} students{best_runs({'': command}, rounds)['']}", flush=True)


if __name__ == "__main__":
    main()
