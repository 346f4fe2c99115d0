"""Errors, and the English and Russian messages."""

from symreg.wording.errors import Beyond, Place, SymregError
from symreg.wording.messages import LANGUAGES, Message, check_language, say

__all__ = ["LANGUAGES", "Beyond", "Message", "Place", "SymregError", "check_language", "say"]
