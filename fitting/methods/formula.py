"""Any typed formula. One that is linear in its parameters goes to the linear solver."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from fitting.curves.formula import FormulaCurve
from fitting.curves.polynomial import PolynomialCurve, Power
from fitting.data import Data
from fitting.errors import FittingError
from fitting.formula.binding import bind, short_name
from fitting.formula.calculus import polynomial_coefficients
from fitting.formula.program import evaluate
from fitting.formula.tree import ZERO
from fitting.limits import POLYNOMIAL_DEGREE
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.constraints import constrain
from fitting.methods.nonlinear import solve_nonlinear
from fitting.methods.solving import require_enough_points, solve_linear
from fitting.problem import Problem
from fitting.result import Fit


@dataclass(frozen=True)
class Formula(Method):
    text: str = setting(
        "a*exp(-x/tau) + c", "Formula", "Write x or a column's name for the predictor. Every other name is fitted."
    )

    title = "Formula"
    summary = "Any formula that you type, by Levenberg-Marquardt."
    several_predictors = True

    @property
    def label(self) -> str:
        return self.text.strip()

    def curve(self, predictors: tuple[str, ...]) -> FormulaCurve:
        return _curve(self.text, predictors)

    def fit(self, data: Data, options: Options) -> Fit:
        curve = self.curve(data.predictors)
        if data.response == "y" and (response := bind(self.text, data.predictors).response):
            data = replace(data, response=response)
        return fit_formula(self.label, curve, data, options)


@lru_cache(maxsize=256)
def _curve(text: str, predictors: tuple[str, ...]) -> FormulaCurve:
    """Kept, since a curve holds its compiled programs."""
    bound = bind(text, predictors)
    if not bound.parameters:
        raise FittingError("The formula has no parameters, so there is nothing to fit. Replace a number by a name.")
    return FormulaCurve(bound.tree, bound.predictors, bound.parameters)


def fit_formula(name: str, curve: FormulaCurve, data: Data, options: Options) -> Fit:
    problem = constrain(curve, data, options)
    assert isinstance(problem.curve, FormulaCurve)
    require_enough_points(problem)
    if problem.curve.size > 1 and len(data.x) == 1:
        require_distinct(data, 2, "A curve")
    if not problem.curve.linear:
        return solve_nonlinear(name, problem, options)
    if not options.constrained and (polynomial := _as_polynomial(curve, data)):
        problem = Problem.unbounded(polynomial, data)
    return solve_linear(name, problem, options)


def _as_polynomial(curve: FormulaCurve, data: Data) -> PolynomialCurve | None:
    """A typed polynomial in a centred basis, since plain powers of a timestamp cannot be told apart in a float."""
    if len(curve.predictors) > 1 or curve.separated.offset is not ZERO:
        return None
    powers = []
    for name, column in zip(curve.separated.linear, curve.separated.columns):
        coefficients = polynomial_coefficients(column, curve.predictors[0], POLYNOMIAL_DEGREE)
        if not coefficients or any(lower is not ZERO for lower in coefficients[:-1]):
            return None
        powers.append(Power(name, len(coefficients) - 1, float(evaluate(coefficients[-1], {}))))
    complete = sorted(power.exponent for power in powers) == list(range(len(powers)))
    if not complete or not all(0 < abs(power.factor) < float("inf") for power in powers):
        return None
    return PolynomialCurve.over(*data.limits, tuple(powers), predictor=curve.predictors[0], written=curve.written)


def variable_for(data: Data, parameters: Collection[str] = (), predictor: int = 0) -> str:
    """What a built-in model's equation calls a predictor column."""
    column, shorts = data.predictors[predictor], [short_name(name) for name in data.predictors]
    name = shorts[predictor] if shorts.count(shorts[predictor]) == 1 else column
    return f"[{name}]" if name in parameters else name
