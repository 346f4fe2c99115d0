"""Symbolic derivations for regression and estimation."""

from symreg.api.derivation import Derivation, derive
from symreg.wording import SymregError

__all__ = ["Derivation", "SymregError", "derive"]
