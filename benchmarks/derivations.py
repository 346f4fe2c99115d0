"""The first derivation of each built-in, after import. Run: python benchmarks/derivations.py"""

import subprocess
import sys

from timing import duration

from symreg.problems.sources import built_in_names

REPEATS = 3
TARGET = 0.3
# A process of its own for each call, so that no cache is warm.
FIRST_CALL = """
import sys, time
from symreg import derive
start = time.perf_counter()
derive(sys.argv[1])
print(time.perf_counter() - start)
"""


def first_call(name):
    return float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, name]))


def main():
    times = {name: min(first_call(name) for _ in range(REPEATS)) for name in built_in_names()}
    for name, seconds in times.items():
        print(f"{name:28}{duration(seconds):>10}")
    slowest = max(times, key=times.get)
    print(f"Slowest: {slowest}, {duration(times[slowest])}; the target is {duration(TARGET)}.")


if __name__ == "__main__":
    main()
