"""Every method, in the order in which the sidebar offers them, and those that a ranking tries."""

from fitting.methods.base import Method
from fitting.methods.basis import Basis, BSplines, Chebyshev, Fourier
from fitting.methods.extrema import ExtremaSpline
from fitting.methods.formula import Formula
from fitting.methods.interpolating import CompressedSpline, InterpolatingSpline
from fitting.methods.library import ENTRIES, Model
from fitting.methods.line import Line
from fitting.methods.multiple import MultipleLinear
from fitting.methods.peak_shapes import SHAPES
from fitting.methods.peaks import Peaks
from fitting.methods.polynomial import Polynomial
from fitting.methods.smoothing import SmoothingSpline

METHODS: tuple[type[Method], ...] = (
    Formula,
    Model,
    Line,
    MultipleLinear,
    Polynomial,
    Peaks,
    Basis,
    Fourier,
    Chebyshev,
    BSplines,
    SmoothingSpline,
    InterpolatingSpline,
    ExtremaSpline,
    CompressedSpline,
)


def contenders() -> dict[str, Method]:
    """The quickest come first, so that a ranking has something to show at once."""
    return {
        "Straight line": Line(),
        "Line through the origin": Line(intercept=False),
        **{f"Polynomial of degree {degree}": Polynomial(degree) for degree in (0, 2, 3, 4, 5, 6)},
        "Polynomial of cross-validated degree": Polynomial(),
        "Smoothing spline": SmoothingSpline(),
        "Least-squares spline": BSplines(None),
        **{name: Model(name) for name in sorted(ENTRIES, key=lambda name: len(ENTRIES[name].formula))},
        **{f"{shape.capitalize()} peaks": Peaks(shape) for shape in list(SHAPES)[:2]},
        "Gaussian peaks on a slope": Peaks(baseline=1),
    }
