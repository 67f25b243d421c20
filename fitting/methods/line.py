"""The straight line, in closed form."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fitting.curves.formula import FormulaCurve
from fitting.curves.polynomial import PolynomialCurve, Power
from fitting.data import Data
from fitting.formula.tree import symbol
from fitting.methods.base import LEAST_SQUARES, Method, Options, require_distinct, setting
from fitting.methods.formula import fit_formula, variable_for
from fitting.methods.solving import solve_linear
from fitting.problem import Problem
from fitting.result import Fit
from fitting.working import Step

NAMES = ("intercept", "slope")
WITH_INTERCEPT = (
    Step(
        "Setting both derivatives of the sum of squares to 0 gives the line from five sums.",
        r"\text{slope} = \frac{n\sum xy - \sum x \sum y}{n\sum x^2 - \left(\sum x\right)^2},\quad"
        r"\text{intercept} = \frac{\sum y - \text{slope}\sum x}{n}",
    ),
    Step(
        "It is computed from centred sums, which give the same line but lose no digits when x is far from 0.",
        r"\text{slope} = \frac{\sum (x - \bar x)(y - \bar y)}{\sum (x - \bar x)^2},\quad"
        r"\text{intercept} = \bar y - \text{slope}\,\bar x",
    ),
)
THROUGH_ORIGIN = (Step("Through the origin, two sums give the slope.", r"\text{slope} = \frac{\sum xy}{\sum x^2}"),)
WEIGHTED = Step("Each term of each sum is multiplied by its point's weight, and n is the sum of the weights.")


@dataclass(frozen=True)
class Line(Method):
    intercept: bool = setting(True, "Intercept", "Without it, the line goes through the origin.")

    title = "Straight line"
    summary = "The least-squares line, in closed form."

    def fit(self, data: Data, options: Options) -> Fit:
        names = NAMES if self.intercept else NAMES[1:]
        variable = variable_for(data, names)
        tree = symbol("slope") * symbol(variable)
        formula = FormulaCurve(symbol("intercept") + tree if self.intercept else tree, (variable,), names)
        name = self.title if self.intercept else "Line through the origin"
        if options.constrained or options.start:
            return fit_formula(name, formula, data, options)
        x, y = data.x[0], data.y
        weights = np.ones(len(data)) if data.weight is None else data.weight**2
        weighted_x = x if data.weight is None else weights * x
        sums = {"n": weights.sum(), "Σx": weights @ x, "Σy": weights @ y, "Σx²": weighted_x @ x, "Σxy": weighted_x @ y}
        if self.intercept:
            require_distinct(data, 2, "A straight line")
            mean_x, mean_y = sums["Σx"] / sums["n"], sums["Σy"] / sums["n"]
            dx, dy = data.weighted(x - mean_x), data.weighted(y - mean_y)
            powers, slope = (Power("intercept", 0), Power("slope", 1)), (dx @ dy) / (dx @ dx)
            curve = PolynomialCurve.over(*data.limits, powers, predictor=variable, written=formula.written)
            solution = [mean_y + slope * (curve.centre - mean_x), slope * curve.scale]
            problem = Problem.unbounded(curve, data)
        else:
            problem, solution = Problem.unbounded(formula, data), [sums["Σxy"] / (sums["Σx²"] or 1)]
        fit = solve_linear(name, problem, options, np.array(solution))
        if options.solver != LEAST_SQUARES:
            return fit
        steps = (WITH_INTERCEPT if self.intercept else THROUGH_ORIGIN) + (WEIGHTED,) * (data.weight is not None)
        figures = {label: float(value) for label, value in sums.items()}
        return replace(fit, working=replace(fit.working, steps=steps, figures=figures))
