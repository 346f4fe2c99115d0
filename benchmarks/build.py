"""The whole command that builds each lecture of derivations/ as a PDF, which should take under 3 s."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import SYMREG, best_runs

ROOT = Path(__file__).parent.parent
LIMIT = 3


def main() -> int:
    with TemporaryDirectory() as folder:
        command = [*SYMREG, "build", "--format", "pdf", "-o", folder]
        lectures = sorted((ROOT / "derivations").glob("*.??.md"))
        best = best_runs({path.name: [*command, str(path)] for path in lectures}, 3)
    for name, run in best.items():
        print(f"{name:28}{run}")
    return int(max(best.values()).seconds > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
