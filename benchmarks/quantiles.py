"""Whole `symreg fit --method lad` commands beside R's `rq`. Run: python benchmarks/quantiles.py

The comparison needs Rscript with quantreg; the peak memory needs a Unix.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
from timing import SYMREG, best_runs, run

REPEATS = 3
REGRESSORS = 5
RQ = """
suppressMessages(library(quantreg))
words <- commandArgs(TRUE)
cat(format(coef(rq(y ~ ., data = read.csv(words[1]), method = words[2])), digits = 15))
"""


def write_table(path, rows, tied=False):
    """Four decimals and heavy-tailed noise, or scores from 1 to 5 with a whole-number response."""
    rng = np.random.default_rng(0)
    x = rng.integers(1, 6, (rows, REGRESSORS)) if tied else rng.normal(size=(rows, REGRESSORS))
    y = 1 + x @ np.arange(1, REGRESSORS + 1) + rng.standard_t(3, rows)
    header = ",".join([*(f"x{k}" for k in range(1, REGRESSORS + 1)), "y"])
    np.savetxt(path, np.c_[x, y], "%.0f" if tied else "%.4f", ",", header=header, comments="")
    return str(path)


def fit(table):
    return [*SYMREG, "fit", "y ~ .", table, "--method", "lad", "--format", "json"]


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table = write_table(path, 100_000)
        commands = {"symreg": fit(table)}
        if shutil.which("Rscript"):
            commands |= {f"rq, {method}": ["Rscript", "-e", RQ, table, method] for method in ("br", "pfn")}
        best = best_runs(commands, REPEATS)
        ours = best["symreg"]
        for name, found in best.items():
            print(f"{name + ', 100,000 rows':32}{found}{found.seconds / ours.seconds:6.1f}x")
            if found is not ours:
                theirs = list(map(float, found.output.split()))
                np.testing.assert_allclose(theirs, json.loads(ours.output)["estimates"], rtol=1e-4)
        for rows, tied in ((100_000, True), (1_000_000, False), (1_000_000, True)):
            name = f"symreg, {rows:,} {'tied ' * tied}rows"
            print(f"{name:32}{run(fit(write_table(path, rows, tied)))}")


if __name__ == "__main__":
    main()
