"""Whole `symreg derive` commands beside `import sympy`. Run: python benchmarks/commands.py"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

REPEATS = 7
DATA = str(Path(__file__).parent.parent / "derivations" / "pokemon.csv")
DERIVE = ["-m", "symreg", "derive"]
COMMANDS = {
    "import sympy": ["-c", "import sympy"],
    "line": [*DERIVE, "ols-line"],
    "line, LaTeX in Russian": [*DERIVE, "ols-line", "--standalone", "--lang", "ru"],
    "line on data": [*DERIVE, "ols-line", "--data", DATA],
    "five regressors": [*DERIVE, "y ~ x1 + x2 + x3 + x4 + x5"],
}


def run(arguments, environment):
    """The seconds that Python takes with these arguments, and what it writes to standard error."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, check=True)
    return time.perf_counter() - start, done.stderr.decode()


def import_costs(environment):
    """Milliseconds by top-level package."""
    _, report = run(["-X", "importtime", *COMMANDS["line on data"]], environment)
    costs = Counter()
    for microseconds, package in re.findall(r"time: +(\d+) \|.*\| +(\w+)", report):
        costs[package] += int(microseconds) / 1000
    return costs


def main():
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        # The first round compiles the bytecode. Rounds interleave, so that a busy moment hits all alike.
        rounds = [[run(words, environment)[0] for words in COMMANDS.values()] for _ in range(REPEATS + 1)]
        best = [min(times) for times in zip(*rounds[1:], strict=True)]
        for name, seconds in zip(COMMANDS, best, strict=True):
            print(f"{name:24}{seconds:7.3f} s{seconds / best[0]:7.2f}x")
        for package, milliseconds in import_costs(environment).most_common(6):
            print(f"  import {package:15}{milliseconds:7.0f} ms")


if __name__ == "__main__":
    main()
