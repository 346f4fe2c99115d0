"""Errors, and the English and Russian messages."""

from symreg.wording.errors import Place, SymregError
from symreg.wording.messages import LANGUAGES, Message, check_language, say

__all__ = ["LANGUAGES", "Message", "Place", "SymregError", "check_language", "say"]
