"""Curve fitting with no starting values. docs/python.md describes this interface."""

from fitting.api import fit, rank
from fitting.errors import FittingError, Note
from fitting.inference.derived import derive
from fitting.inference.diagnostics import diagnose
from fitting.methods.basis import Basis, BSplines, Chebyshev, Fourier
from fitting.methods.extrema import ExtremaSpline
from fitting.methods.formula import Formula
from fitting.methods.library import Model, models
from fitting.methods.line import Line
from fitting.methods.multiple import MultipleLinear
from fitting.methods.peaks import Peaks
from fitting.methods.polynomial import Polynomial
from fitting.result import Estimate, Fit
from fitting.tables.reader import AmbiguousTable, read_table

__all__ = [
    "AmbiguousTable",
    "BSplines",
    "Basis",
    "Chebyshev",
    "Estimate",
    "ExtremaSpline",
    "Fit",
    "FittingError",
    "Formula",
    "Fourier",
    "Line",
    "Model",
    "MultipleLinear",
    "Note",
    "Peaks",
    "Polynomial",
    "derive",
    "diagnose",
    "fit",
    "models",
    "rank",
    "read_table",
]
