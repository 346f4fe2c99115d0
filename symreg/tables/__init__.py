"""Reading a data file or frame into exact columns."""

from symreg.tables.sources import TableSource, read_records, read_table, read_text
from symreg.tables.table import Numbers, Table

__all__ = ["Numbers", "Table", "TableSource", "read_records", "read_table", "read_text"]
