"""Every method, in the order in which the sidebar offers them."""

from fitting.methods.base import Method
from fitting.methods.basis import Basis, BSplines, Chebyshev, Fourier
from fitting.methods.extrema import ExtremaSpline
from fitting.methods.formula import Formula
from fitting.methods.line import Line
from fitting.methods.multiple import MultipleLinear
from fitting.methods.peaks import Peaks
from fitting.methods.polynomial import Polynomial

METHODS: tuple[type[Method], ...] = (
    Formula,
    Line,
    MultipleLinear,
    Polynomial,
    Peaks,
    Basis,
    Fourier,
    Chebyshev,
    BSplines,
    ExtremaSpline,
)
