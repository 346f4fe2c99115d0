"""Whole `symreg fit` commands beside pandas with statsmodels. Run: python benchmarks/fit.py (needs Unix)"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def run(arguments, environment):
    """Seconds, and the peak memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


def main():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        path = Path(folder) / "data.csv"
        commands = {
            "symreg fit": ["-m", "symreg", "fit", FORMULA, str(path)],
            "pandas + statsmodels": ["-c", RIVAL, FORMULA, str(path)],
            "import sympy": ["-c", "import sympy"],
        }
        # The very first round compiles the bytecode. Rounds interleave, so a busy moment hits all alike.
        for rows, repeats in ((100_000, 6), (1_000_000, 2)):
            write_table(path, rows)
            rounds = [[run(words, environment) for words in commands.values()] for _ in range(repeats)]
            for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
                seconds, memory = min(runs)
                print(f"{rows:>9,} rows  {name:22}{seconds:6.2f} s{memory:6.0f} MiB")


if __name__ == "__main__":
    main()
