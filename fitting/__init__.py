"""Curve fitting with no starting values."""

from fitting.errors import FittingError, Note
from fitting.tables.reader import AmbiguousTable, read_table

__all__ = ["AmbiguousTable", "FittingError", "Note", "read_table"]
