"""Terms, their order and every statistic, beside R's own."""

import random
import shutil
import subprocess

import pytest

import symreg

FORMULAS = [
    "y ~ x + g",
    "y ~ 0 + g + h",
    "y ~ g * h",
    "y ~ x * g",
    "y ~ x:g",
    "y ~ 0 + g:h",
    "y ~ 0 + x:g + h",
    "y ~ g + g:h",
    "y ~ factor(k) * x",
    "y ~ (x + h + g)^2 - 1",
    "y ~ .",
    "y ~ log(x) + I(x^2) + I(x*k+1) + sqrt(x):h",
    "y ~ poly(x,3,raw=TRUE)",
    "I(y - k) ~ x",
]
SCRIPT = """
data <- read.csv("data.csv")
for (formula in readLines("formulas.txt")) {
  s <- summary(lm(as.formula(formula), data))
  numbers <- c(s$coefficients, s$sigma, s$r.squared, s$adj.r.squared, s$fstatistic[1], quantile(s$residuals))
  cat(paste(rownames(s$coefficients), collapse = "|"), "\\t", sprintf("%.17g", numbers), "\\n")
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("r"), random.Random(1)
    rows = [
        f"{draw.gauss(5, 3):.2f},{draw.uniform(1, 9):.1f},{draw.choice('cab')},"
        f"{draw.choice(['male', 'female'])},{draw.choice([2, 10, 1])}"
        for _ in range(80)
    ]
    (folder / "data.csv").write_text("\n".join(["y,x,g,h,k", *rows, "NA,1,aa,male,7\n"]), "utf-8")
    return folder


@pytest.fixture(scope="module")
def from_r(folder):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    (folder / "formulas.txt").write_text("\n".join(FORMULAS) + "\n", "utf-8")
    (folder / "fit.R").write_text(SCRIPT, "utf-8")
    done = subprocess.run(["Rscript", "fit.R"], cwd=folder, capture_output=True, text=True, check=True)
    return dict(zip(FORMULAS, done.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("formula", FORMULAS)
def test_summary(formula, folder, from_r):
    terms, numbers = from_r[formula].split(" \t")
    fit = symreg.fit(formula, folder / "data.csv")
    assert fit.terms == terms.split("|")
    found = [*fit.estimates, *fit.std_errors, *fit.t_values, *fit.p_values, fit.residual_sd]
    found += [fit.r_squared, fit.adj_r_squared, fit.f_statistic, *fit.residual_quartiles]
    assert found == pytest.approx(list(map(float, numbers.split())), rel=1e-8, abs=0)
