"""Time proofreading as a document grows: 1,000 formulas should take under 5 s, and the growth be linear."""

import tempfile
import time
from pathlib import Path

import symreg

FORMULAS = (
    r"\sum (x_i - \bar x)^2 + K = \sum x_i^2 - n \bar x^2 + K",
    r"S = \sum (y_i - K b x_i)^2 = \sum y_i^2 - 2 \cdot K b \sum x_i y_i + K^2 b^2 \sum x_i^2",
    r"(a + K b)^2 = a^2 + K^2 b^2",
    r"\sum x_i (y_i - K b x_i) = 0 \Rightarrow b = \frac{\sum x_i y_i}{K \sum x_i^2}",
    r"y_i = \alpha + K \beta x_i + \varepsilon_i",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "notes.tex"
        for count in (1000, 2000, 4000):
            formulas = (FORMULAS[at % len(FORMULAS)].replace("K", str(at + 2)) for at in range(count))
            path.write_text("".join(f"We have \\[ {formula}. \\]\n" for formula in formulas))
            start = time.perf_counter()
            found = symreg.proofread(path)
            seconds = time.perf_counter() - start
            print(f"{count} formulas: {seconds:.2f} s, {found.checked} checked, {len(found.findings)} found")


if __name__ == "__main__":
    main()
