"""Whole commands beside `import sympy`. Run: python benchmarks/commands.py"""

import sys
from pathlib import Path

from timing import SYMREG, best_runs

DATA = str(Path(__file__).parent.parent / "derivations" / "pokemon.csv")
COMMANDS = {
    "line": ["derive", "ols-line"],
    "line, LaTeX in Russian": ["derive", "ols-line", "--standalone", "--lang", "ru"],
    "line on data": ["derive", "ols-line", "--data", DATA],
    "five regressors": ["derive", "y ~ x1 + x2 + x3 + x4 + x5"],
    "a variance": ["derive", r"ols-line; find Var(\hat\beta_2)"],
    "Kalman update": ["derive", "kalman-update"],
    "check, right": ["check", "ols-line", "cov(x,y)/var(x)", "--for", "beta_2"],
    "check, with a hint": ["check", "ols-line", "sum(x*y)/sum(x^2)", "--for", "beta_2"],
    "verify": ["verify", "tr(AB) = tr(BA)", "--given", "A: n x k; B: k x n"],
    "fit": ["fit", "y ~ x", DATA],
    "fit, LAD": ["fit", "y ~ x", DATA, "--method", "lad"],
}


def main():
    commands = {name: SYMREG + words for name, words in COMMANDS.items()}
    best = best_runs({"import sympy": [sys.executable, "-c", "import sympy"], **commands}, 8)
    for name, run in best.items():
        print(f"{name:24}{run}{run.seconds / best['import sympy'].seconds:7.2f}x")


if __name__ == "__main__":
    main()
