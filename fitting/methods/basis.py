"""Linear combinations of basis functions: typed ones, and the Fourier, Chebyshev and B-spline sets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitting.curves.formula import FormulaCurve
from fitting.curves.spline import BSplineCurve
from fitting.data import Data
from fitting.errors import FittingError, listed
from fitting.formula.binding import bind
from fitting.formula.tree import PI, Node, node, substitute, symbol, total
from fitting.limits import PARAMETERS, POLYNOMIAL_DEGREE
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.formula import fit_formula, variable_for
from fitting.methods.polynomial import CENTRED, chebyshev_curve
from fitting.methods.solving import explained, solve_linear
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import signal, thinning
from fitting.working import Step

COMBINATION = Step(
    "Each basis function, evaluated at the data, is one column of the design matrix A.",
    r"y = \sum_k c_k\,f_k(x),\quad A_{ik} = f_k(x_i)",
)
AUTOMATIC_COUNTS = (5, 6, 8, 10, 13, 17, 22, 28, 36, 48, 64, 90, 130, 200)
UNCONSTRAINED = dict.fromkeys(("start", "bounds", "fixed", "ties"), "Its coefficients have no meaning one by one.")


@dataclass(frozen=True)
class Basis(Method):
    """y = c0·functions[0] + c1·functions[1] + …"""

    functions: Sequence[str] = setting(
        ("1", "x", "sin(x)"), "Functions", "One on each line. Each gets a coefficient, and holds no other unknown."
    )

    title = "Basis functions"
    summary = "The best linear combination of functions that you type."
    several_predictors = True

    def __post_init__(self) -> None:
        functions = [self.functions] if isinstance(self.functions, str) else self.functions
        object.__setattr__(self, "functions", tuple(map(str, functions)))
        if not 0 < len(self.functions) <= PARAMETERS:
            raise FittingError(f"There are {len(self.functions)} basis functions. Give from 1 to {PARAMETERS}.")

    def fit(self, data: Data, options: Options) -> Fit:
        meanings = {f"c{k}": text.strip() for k, text in enumerate(self.functions)}
        variables = [variable_for(data, meanings, k) for k in range(len(data.x))]
        functions = {}
        for name, text in meanings.items():
            bound = bind(text, data.predictors, needs_predictor=False)
            if bound.parameters:
                raise FittingError(
                    f'The basis function "{text}" holds the unknown {listed(bound.parameters)}. '
                    "Put a number there, or fit the whole as a formula."
                )
            functions[name] = substitute(bound.tree, dict(zip(bound.predictors, map(symbol, variables))))
        return replace(_combine(self.title, functions, variables, data, options), meanings=meanings)


@dataclass(frozen=True)
class Fourier(Method):
    """y = a0 + Σ a_k·cos(2πk·x/period) + b_k·sin(2πk·x/period)."""

    harmonics: int = setting(3, "Harmonics", "Each adds a sine and a cosine.", low=1, high=(PARAMETERS - 1) // 2)
    period: float | None = setting(None, "Period", "Of the first harmonic.", low=0, when_none="The range of x")

    title = "Fourier series"
    summary = "Sines and cosines of one period and its harmonics."

    def fit(self, data: Data, options: Options) -> Fit:
        require_distinct(data, 2 * self.harmonics + 1, "This series", "Use fewer harmonics or add points")
        if self.period == 0:
            raise FittingError("The period is 0. Give the length of one cycle, in the unit of x.")
        # One more step makes evenly spaced points a whole cycle, so that the two ends need not agree.
        period = self.period or np.ptp(data.limits) * (1 + 1 / (data.distinct(len(data)) - 1))
        names = ["a0", *(f"{letter}{k}" for k in range(1, self.harmonics + 1) for letter in "ab")]
        variable = variable_for(data, names)
        angles = [2 * k * PI * symbol(variable) / period for k in range(1, self.harmonics + 1)]
        waves = [node(wave, angle) for angle in angles for wave in ("cos", "sin")]
        functions = dict(zip(names, [symbol(variable) ** 0, *waves]))
        return _combine(f"Fourier series to harmonic {self.harmonics}", functions, [variable], data, options)


@dataclass(frozen=True)
class Chebyshev(Method):
    """y = Σ c_k·T_k(u), where u maps the range of x to [-1, 1]."""

    degree: int = setting(8, "Degree", "Of the last Chebyshev polynomial.", low=0, high=POLYNOMIAL_DEGREE)

    title = "Chebyshev series"
    summary = "A polynomial whose coefficients are nearly independent."
    cannot = UNCONSTRAINED

    def fit(self, data: Data, options: Options) -> Fit:
        require_distinct(data, self.degree + 1, f"Degree {self.degree}", "Lower the degree or add points")
        problem = Problem.unbounded(chebyshev_curve(data, self.degree, "chebyshev"), data)
        fit = solve_linear(f"Chebyshev series of degree {self.degree}", problem, options)
        return explained(fit, COMBINATION, Step("The functions are Chebyshev polynomials.", CENTRED.latex))


@dataclass(frozen=True)
class BSplines(Method):
    """A least-squares cubic spline."""

    count: int | None = setting(
        None,
        "Number of B-splines",
        "More of them follow finer detail.",
        low=4,
        high=PARAMETERS,
        when_none="Choose by AICc",
    )

    title = "B-splines"
    summary = "A cubic spline fitted by least squares, with knots spread like the data."
    cannot = UNCONSTRAINED

    def fit(self, data: Data, options: Options) -> Fit:
        count = self.count or _best_count(data)
        require_distinct(data, count, f"A set of {count} B-splines", "Use fewer or add points")
        places = np.unique(data.x[0])
        breaks = np.interp(np.linspace(0, len(places) - 1, count - 2), np.arange(len(places)), places)
        problem = Problem.unbounded(BSplineCurve.through(breaks, variable_for(data)), data)
        fit = solve_linear(f"Spline of {count} B-splines", problem, options)
        knots = Step("The functions are cubic B-splines, with equally many values of x between their knots.")
        return explained(fit, COMBINATION, knots)


def _best_count(data: Data) -> int:
    points = thinning.means(data, 2048)
    scores = {4: np.inf}
    for count in (count for count in AUTOMATIC_COUNTS if count <= points.distinct(2 * count) / 2):
        fit = BSplines(count).fit(points, Options())
        scores[count] = np.nan_to_num(fit.aicc, nan=np.inf)
        if count > 3 * min(scores, key=scores.__getitem__) and signal.looks_like_noise(
            points.weighted(points.y - fit.fitted)
        ):
            break
    return min(scores, key=scores.__getitem__)


def _combine(name: str, functions: Mapping[str, Node], variables: Sequence[str], data: Data, options: Options) -> Fit:
    tree = total(symbol(coefficient) * function for coefficient, function in functions.items())
    return explained(
        fit_formula(name, FormulaCurve(tree, tuple(variables), tuple(functions)), data, options), COMBINATION
    )
