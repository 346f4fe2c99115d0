"""Examples to click. The title of each is the message `web.example_<key>`."""

_LINE = r"y_i = \beta_1 + \beta_2 x_i + \epsilon_i"
_POINTS = "x\ty\n1\t10\n2\t0\n0\t4"
_OUTLIER = "x\ty\n1\t2\n2\t3\n3\t5\n4\t6\n5\t8\n6\t9\n7\t1"

EXAMPLES = {
    "check": {
        "slope": {"problem": _LINE, "target": "beta_2", "answer": "cov(x, y) / var(x)"},
        "mistake": {"problem": _LINE, "target": "beta_2", "answer": r"\frac{\sum x_i y_i}{\sum x_i^2}"},
        "variance": {
            "problem": r"y_i = \beta x_i + \epsilon_i",
            "target": r"Var(\hat\beta)",
            "answer": "sigma^2 / sum(x_i^2)",
        },
        "matrix": {"problem": "ols-matrix", "target": "beta", "answer": "(X'X)^-1 X'y"},
        "number": {"problem": _LINE, "target": "beta_1", "answer": "6.67", "table": _POINTS},
    },
    "derive": {
        "line": {"problem": _LINE},
        "table": {"problem": "y ~ x", "table": _POINTS},
        "outlier": {"problem": "y ~ x\nmethod lad", "table": _OUTLIER},
        "ridge": {"problem": r"minimize \sum (y_i - \beta x_i)^2 + \lambda \beta^2 over \beta; \lambda > 0"},
        "kalman": {"problem": "kalman-update"},
    },
}
