"""Symbolic derivations for regression and estimation."""

from symreg.api.build import build
from symreg.api.derivation import Derivation, derive
from symreg.api.fit import Fit, fit
from symreg.api.marking import check, verify
from symreg.api.proofread import proofread
from symreg.marking.verdict import Verdict
from symreg.wording import SymregError

__all__ = [
    "Derivation",
    "Fit",
    "SymregError",
    "Verdict",
    "build",
    "check",
    "derive",
    "fit",
    "proofread",
    "verify",
]
