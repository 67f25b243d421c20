"""Curve fitting with no starting values."""

from fitting.errors import FittingError, Note

__all__ = ["FittingError", "Note"]
