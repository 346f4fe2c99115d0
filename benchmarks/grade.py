"""Time `symreg grade`, whole process: 300 students × 10 questions within 5 s, and 3,000 in linear time.

All answers are distinct. By default a third are wrong; an argument gives another share, such as 1.
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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
MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"""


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
    for students in (300, 3000):
        with tempfile.TemporaryDirectory() as folder:
            write_class(Path(folder), students, wrong)
            command = [
                sys.executable,
                "-m",
                "symreg",
                "grade",
                "assignment.toml",
                "responses.csv",
                "-o",
                "out",
            ]
            start = time.perf_counter()
            peak = subprocess.check_output([sys.executable, "-c", MEMORY, *command], cwd=folder, text=True)
            seconds = time.perf_counter() - start
            print(f"{students} students: {seconds:.2f} s, largest process {peak.strip()} MB", flush=True)


if __name__ == "__main__":
    main()
