"""Whole `symreg fit --method lad` commands beside R's `rq`. Run: python benchmarks/quantiles.py

The comparison needs Rscript with quantreg; the peak memory needs a Unix.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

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


def run(command, environment):
    """Seconds, peak MiB and standard output."""
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return (
        time.perf_counter() - start,
        usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10),
        output,
    )


def fit(table):
    return [sys.executable, "-m", "symreg", "fit", "y ~ .", table, "--method", "lad", "--format", "json"]


def report(name, seconds, memory, ours=None):
    print(f"{name:32}{seconds:7.2f} s{memory:6.0f} MiB" + (f"{seconds / ours:6.1f}x" if ours else ""))


def main():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        path = Path(folder) / "table.csv"
        table = write_table(path, 100_000)
        commands = {"symreg": fit(table)}
        if shutil.which("Rscript"):
            commands |= {f"rq, {method}": ["Rscript", "-e", RQ, table, method] for method in ("br", "pfn")}
        exact = json.loads(run(commands["symreg"], environment)[2])["estimates"]  # compiles the bytecode
        rounds = [[run(command, environment) for command in commands.values()] for _ in range(REPEATS)]
        best = [min(runs) for runs in zip(*rounds, strict=True)]
        for name, (seconds, memory, _) in zip(commands, best, strict=True):
            report(f"{name}, 100,000 rows", seconds, memory, best[0][0])
        for _, _, output in best[1:]:
            np.testing.assert_allclose(list(map(float, output.split())), exact, rtol=1e-4)
        for rows, tied in ((100_000, True), (1_000_000, False), (1_000_000, True)):
            seconds, memory, _ = run(fit(write_table(path, rows, tied)), environment)
            report(f"symreg, {rows:,} {'tied ' * tied}rows", seconds, memory)


if __name__ == "__main__":
    main()
