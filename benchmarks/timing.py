"""Timing shared by the benchmarks."""

from collections.abc import Callable, Mapping
from timeit import timeit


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
