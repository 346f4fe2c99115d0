"""Timing shared by the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import NamedTuple

SYMREG = [sys.executable, "-m", "symreg"]
_BYTECODE = TemporaryDirectory()
ENVIRONMENT = os.environ | {"PYTHONPYCACHEPREFIX": _BYTECODE.name, "PYTHONDONTWRITEBYTECODE": ""}


class Run(NamedTuple):
    seconds: float
    mebibytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s{self.mebibytes:6.0f} MiB"


def best_times(contenders: Mapping[str, Callable[[], object]], rounds: int = 15) -> dict[str, float]:
    """The least seconds a call. Contenders take turns, so a busy machine slows them alike."""
    calls = {}
    for name, run in contenders.items():
        run()
        calls[name] = max(1, int(0.005 / timeit(run, number=1)))
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            best[name] = min(best[name], timeit(run, number=calls[name]) / calls[name])
    return best


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"


def compare(
    title: str, ours: Callable[[], object], rounds: int = 15, **libraries: Callable[[], object]
) -> float:
    """Print the times, and return how many times faster symreg is than the best library."""
    times = best_times({"symreg": ours, **libraries}, rounds)
    ratio = min(times[name] for name in libraries) / times["symreg"]
    print(f"{title}: {ratio:.2f}x ({', '.join(f'{name} {duration(t)}' for name, t in times.items())})")
    return ratio


def run(command: list[str]) -> Run:
    """A whole process. Its peak memory needs a Unix."""
    start = time.perf_counter()
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not output:  # a verdict or a finding has a status too
        sys.exit(f"Failed: {command}")
    return Run(
        time.perf_counter() - start, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10), output
    )


def best_runs(commands: Mapping[str, list[str]], rounds: int) -> dict[str, Run]:
    """The fastest run of each, in turns. The first ever also compiles the bytecode."""
    runs = [[run(command) for command in commands.values()] for _ in range(rounds)]
    return dict(zip(commands, map(min, zip(*runs, strict=True)), strict=True))
