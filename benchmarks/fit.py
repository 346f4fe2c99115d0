"""Whole `symreg fit` commands beside pandas with statsmodels. Run: python benchmarks/fit.py (needs Unix)"""

import random
import sys
import tempfile
from pathlib import Path

from timing import SYMREG, best_runs

FORMULA = "y ~ x1 + x2 + x3 + x4 + x5"
RIVAL = """
import sys, pandas, statsmodels.formula.api as smf
print(smf.ols(sys.argv[1], pandas.read_csv(sys.argv[2])).fit().summary())
"""


def write_table(path, rows):
    draw = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        file.write("y,x1,x2,x3,x4,x5\n")
        for _ in range(rows):
            xs = [draw.gauss(0, 10) for _ in range(5)]
            file.write(",".join(f"{value:.4f}" for value in (sum(xs) + draw.gauss(1, 5), *xs)) + "\n")


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        commands = {
            "symreg fit": [*SYMREG, "fit", FORMULA, str(path)],
            "pandas + statsmodels": [sys.executable, "-c", RIVAL, FORMULA, str(path)],
        }
        for rows, rounds in ((100_000, 6), (1_000_000, 2)):
            write_table(path, rows)
            for name, run in best_runs(commands, rounds).items():
                print(f"{rows:>9,} rows  {name:22}{run}")


if __name__ == "__main__":
    main()
