import pytest

from symreg.problems.reader import read_problem
from symreg.tables import read_table
from symreg.wording import SymregError

TABLE = read_table({"y": [1, 2], "a": [1, 3], "b": [0, 1], "Air Flow": [5, 6]})


@pytest.mark.parametrize(
    ("problem", "penalty"),
    [
        ("y = a + b*x", "Σ(yᵢ − â − b̂xᵢ)²"),
        ("y = b0 + b1*x1 + b2*x2 + e", "Σ(yᵢ − b̂₀ − b̂₁x₁ᵢ − b̂₂x₂ᵢ)²"),
        ("Y_t = a + bX_t + u_t", "Σ(Yₜ − â − b̂Xₜ)²"),
        ("yᵢ = β₁ + β₂xᵢ + εᵢ, i = 1, …, n", "Σ(yᵢ − β̂₁ − β̂₂xᵢ)²"),
        (r"y_k = \beta x_{k1} + \epsilon_k", "Σₖ (yₖ − β̂xₖ₁)²"),
        (r"\hat y_i = \hat\beta x_i", "Σ(yᵢ − β̂xᵢ)²"),
        (r"y_i = \beta x_i + \epsilon_i, \ \hat{y}_i = \hat{\beta} x_i", "Σ(yᵢ − β̂xᵢ)²"),
        ("y_i = c + b x_i + e_i; known c  # a comment; with a semicolon", "Σ(yᵢ − c − b̂xᵢ)²"),
        ("y_i = a + b*i + e_i", "Σ(yᵢ − â − b̂·i)²"),
        ("y_t = r y_{t-1} + e_t", "Σ_{t=2}^{n} (yₜ − r̂yₜ₋₁)²"),
        ("y_i = a e^{b x_i} + e_i", "Σ(yᵢ − â exp(b̂xᵢ))²"),
        ("wage_i = a + b educ_i + u_i", "Σ(wageᵢ − â − b̂·educᵢ)²"),
        ("wage = a + b*educ", "Σ(wageᵢ − â − b̂·educᵢ)²"),
        ("y = level + slope*x", "Σ(yᵢ − hat(level) − hat(slope)·xᵢ)²"),
        ("y_i = b z_i + e_i\nz_i := x_i^2", "Σ(yᵢ − b̂zᵢ)²"),
        ("y_i = a +\n  b x_i", "Σ(yᵢ − â − b̂xᵢ)²"),
        ("pokemon ~ problem", "Σ(pokemonᵢ − β̂₁ − β̂₂·problemᵢ)²"),
        ("вес ~ 0 + рост", "Σ(весᵢ − β̂·ростᵢ)²"),
        ("y ~ x - 1", "Σ(yᵢ − β̂xᵢ)²"),
        ("y ~ 0 + n + i", "Σ_{j=1}^{N} (yⱼ − β̂₁nⱼ − β̂₂iⱼ)²"),
        ("y_i = b n_i", "Σ_{i=1}^{N} (yᵢ − b̂nᵢ)²"),
        ("y ~ 1", "Σ(yᵢ − β̂)²"),
        ("y ~ a:b + I(a^2) + log(b)", "Σ(yᵢ − β̂₁ − β̂₂aᵢ² − β̂₃ log bᵢ − β̂₄aᵢbᵢ)²"),
        ("y ~ a*b - a", "Σ(yᵢ − β̂₁ − β̂₂bᵢ − β̂₃aᵢbᵢ)²"),
        ("y ~ 0 + poly(x, 2, raw = TRUE) + offset(z)", "Σ(yᵢ − zᵢ − β̂₁xᵢ − β̂₂xᵢ²)²"),
        (r"minimize \sum (y_i - b x_i)^2 + \lambda b^2 over b", "Σ(yᵢ − b̂xᵢ)² + λb̂²"),
        (r"y_i = a \sum_{j=1}^i x_j + e_i", "Σ(yᵢ − âΣ_{j=1}^{i} xⱼ)²"),
        (r"minimize \sum_{t=1}^n r^{n-t}(y_t-b)^2 over b", "Σr^(n − t)(yₜ − b̂)²"),
        ("y_i = c(x_{2i} - x_{21}) + e_i", "Σ(yᵢ − ĉ(x₂ᵢ − x₂,₁))²"),
        ("minimize sum((y - b*x)^2) over b", "Σ(yᵢ − b̂xᵢ)²"),
        (r"Q = \sum_{t=1}^T (y_t - m)^2 \to \min_m", "Σ_{t=1}^{T} (yₜ − m̂)²"),
    ],
)
def test_penalty(problem, penalty):
    assert str(read_problem(problem).penalty) == penalty


def test_the_dot_and_spaced_headings():
    assert str(read_problem("y ~ . - b", TABLE).penalty) == "Σ(yᵢ − β̂₁ − β̂₂aᵢ − β̂₃·`Air Flow`ᵢ)²"
    assert read_problem("y ~ Air Flow", TABLE).penalty == read_problem("y ~ `Air Flow`", TABLE).penalty


def test_the_defaults_are_stated():
    problem = read_problem(r"minimize \sum w_i (\ln y_i - b/x_i)^2 + \lambda b^2 over b")
    assert list(map(str, problem.assumptions)) == [
        "we observe wᵢ, yᵢ and xᵢ",
        "we estimate b",
        "we take λ as known",
        "we assume that yᵢ > 0, wᵢ > 0, λ > 0 and xᵢ ≠ 0",
    ]


def test_a_file_gives_its_name_and_line(tmp_path):
    path = tmp_path / "problem.txt"
    path.write_text("# модель\r\ny_i = (b x_i\r\n", encoding="utf-16")
    with pytest.raises(SymregError, match=r"problem\.txt:2: The bracket"):
        read_problem(path)


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ("", "no model"),
        ("ols-lin", "Did you mean ols-line"),
        ("y + x", "not a statement"),
        ("y_i = x_i + e_i", "no parameter"),
        ("a = b + c; a = d", "already has a model"),
        (r"y_i = b x_i \epsilon_i", "must be added once"),
        ("y_i = b x_j + e_i", "outside any sum"),
        ("minimize (a - 1)^2", "what to minimize over"),
        ("minimize (a - 1)^2 over a, b", "does not depend on b"),
        (r"minimize \sum (y_i - b_1)^2 + \sum_j b_j^2 over b_1", "cannot be a parameter"),
        ("minimize (y_i - a)^2 over a", "outside any sum"),
        ("y_i = b (x_i = 1)", "not an equation"),
        ("y_i = b [1, 2] [x_i; 1]", "not matrices"),
        (r"y_i = b \sum_{²}^n x_j", "subscript"),
        ("y ~ x^2", r"Write I\(x²\)"),
        ("y ~ 1/x", "not a quotient"),
        ("y ~ poly(x, 2)", "raw = TRUE"),
        ("y ~ .", "needs a table"),
        ("y ~ floor(x)", "floor is not known"),
        ("y ~ x; method best", "no method"),
        ("y ~ x; x: tall", "does not describe"),
        ("y_i = b z_i; z_i := 2 u_i; u_i := z_i", "depends on itself"),
    ],
)
def test_bad_problems(problem, cause):
    with pytest.raises(SymregError, match=cause):
        read_problem(problem)
