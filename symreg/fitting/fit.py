"""A model fitted to a table, by any method, as plain data."""

from dataclasses import dataclass
from fractions import Fraction

from symreg.algebra.data import Data
from symreg.problems.regression import Regression


@dataclass(frozen=True)
class Statistics:
    """What R's summary(lm) reports, as fractions: roots and p-values hold over 30 digits.

    None marks what does not exist: a standard error with no degrees of freedom, t for a perfect fit,
    R² for a constant response, F for a model that is only an intercept.
    """

    df: int  # residual degrees of freedom
    model_df: int
    has_intercept: bool  # without one, R² is uncentred
    is_weighted: bool
    is_perfect: bool
    std_errors: tuple[Fraction | None, ...]
    t_values: tuple[Fraction | None, ...]
    p_values: tuple[Fraction | None, ...]
    residual_sd: Fraction | None
    r_squared: Fraction | None
    adj_r_squared: Fraction | None
    f_statistic: Fraction | None
    f_p_value: Fraction | None


@dataclass(frozen=True)
class Fit:
    """`terms` and `exact` follow `problem.estimates`. Unless `is_exact`, logs or roots were rounded."""

    problem: Regression
    data: Data
    terms: tuple[str, ...]
    exact: tuple[Fraction, ...]
    penalty: Fraction
    is_exact: bool
    dropped: int  # rows with a missing value
    residuals: tuple[float, ...] = ()  # unweighted; none if the penalty has no single residual a row
    weights: tuple[float, ...] = ()  # of the residuals, if the penalty has any
    statistics: Statistics | None = None
    unique: bool | None = None  # for LAD and quantiles
    interval: tuple[Fraction, Fraction] | None = None  # the optimal values of a single parameter
