"""Ordinary least squares on several predictor columns."""

from __future__ import annotations

from dataclasses import dataclass, replace

from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.errors import FittingError
from fitting.formula.tree import symbol, total
from fitting.limits import PARAMETERS
from fitting.methods.base import Method, Options, setting
from fitting.methods.formula import fit_formula, variable_for
from fitting.methods.solving import explained
from fitting.result import Fit
from fitting.working import Step

DESIGN = Step(
    "Each predictor is one column of the design matrix A, beside a column of ones for the intercept.",
    r"\min_\theta \lVert y - A\theta \rVert^2 \iff A^{\mathsf T} A\,\theta = A^{\mathsf T} y",
)


@dataclass(frozen=True)
class MultipleLinear(Method):
    """y = b0 + b1·x1 + b2·x2 + …"""

    intercept: bool = setting(True, "Intercept", "Without it, the fit is 0 where every predictor is 0.")

    title = "Several predictors"
    summary = "Ordinary least squares on any number of columns."
    several_predictors = True

    def fit(self, data: Data, options: Options) -> Fit:
        if len(data.predictors) >= PARAMETERS:
            raise FittingError(f"There are {len(data.predictors)} predictors, and the limit is {PARAMETERS - 1}.")
        slopes = {f"b{k}": name for k, name in enumerate(data.predictors, 1)}
        meanings = ({"b0": "intercept"} if self.intercept else {}) | slopes
        variables = tuple(variable_for(data, meanings, k) for k in range(len(slopes)))
        parts = [symbol(name) * symbol(variable) for name, variable in zip(slopes, variables)]
        curve = FormulaCurve(total([symbol("b0")] * self.intercept + parts), variables, tuple(meanings))
        return replace(explained(fit_formula(self.title, curve, data, options), DESIGN), meanings=meanings)
