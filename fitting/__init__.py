"""Curve fitting with no starting values. docs/python.md describes this interface."""

from fitting.api import fit, fit_many, rank
from fitting.errors import FittingError, Note
from fitting.estimate import Estimate
from fitting.export.model_file import load_model, save_model
from fitting.inference.derived import derive
from fitting.inference.diagnostics import diagnose
from fitting.inference.features import features, running_integral
from fitting.inference.goodness import chi_squared, lack_of_fit, replicates
from fitting.inference.intervals import intervals
from fitting.inference.inverse import detection_limits, invert, invert_many
from fitting.inference.many import compare
from fitting.inference.peak_table import peak_table
from fitting.inference.profile import profile
from fitting.methods.basis import Basis, BSplines, Chebyshev, Fourier
from fitting.methods.extrema import ExtremaSpline
from fitting.methods.formula import Formula
from fitting.methods.interpolating import CompressedSpline, InterpolatingSpline
from fitting.methods.library import Model, models
from fitting.methods.line import Line
from fitting.methods.multiple import MultipleLinear
from fitting.methods.peaks import Peaks
from fitting.methods.polynomial import Polynomial
from fitting.methods.smoothing import SmoothingSpline
from fitting.result import Fit
from fitting.tables.reader import AmbiguousTable, read_table

__all__ = [
    "AmbiguousTable",
    "BSplines",
    "Basis",
    "Chebyshev",
    "CompressedSpline",
    "Estimate",
    "ExtremaSpline",
    "Fit",
    "FittingError",
    "Formula",
    "Fourier",
    "InterpolatingSpline",
    "Line",
    "Model",
    "MultipleLinear",
    "Note",
    "Peaks",
    "Polynomial",
    "SmoothingSpline",
    "chi_squared",
    "compare",
    "derive",
    "detection_limits",
    "diagnose",
    "features",
    "fit",
    "fit_many",
    "intervals",
    "invert",
    "invert_many",
    "lack_of_fit",
    "load_model",
    "models",
    "peak_table",
    "profile",
    "rank",
    "read_table",
    "replicates",
    "running_integral",
    "save_model",
]
