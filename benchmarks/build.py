"""The whole command that builds each lecture of derivations/ as a PDF, which should take under 3 s."""

import compileall
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import best_times

ROOT = Path(__file__).parent.parent
LIMIT = 3


def main() -> int:
    compileall.compile_dir(ROOT / "symreg", quiet=1)
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "symreg", "build", "--format", "pdf", "-o", folder]
        builds = {
            path.name: partial(subprocess.run, [*command, str(path)], check=True, stdout=subprocess.DEVNULL)
            for path in sorted((ROOT / "derivations").glob("*.??.md"))
        }
        times = best_times(builds, rounds=2)
    for name, seconds in times.items():
        print(f"{name}: {seconds:.2f} s")
    return int(max(times.values()) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
