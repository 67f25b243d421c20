"""The library's entry points: check the input, run a method, and attach its diagnostics."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fitting.data import check_data
from fitting.errors import FittingError, listed
from fitting.inference.soundness import soundness
from fitting.methods.base import LEAST_SQUARES, SOLVERS, Method, Options, Progress
from fitting.methods.formula import Formula
from fitting.result import Fit


def fit(
    x: Any,
    y: Any,
    model: str | Method,
    *,
    sigma: Any = None,
    weights: Any = None,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    fixed: Mapping[str, float] | None = None,
    ties: Mapping[str, str] | None = None,
    search: bool = True,
    solver: str = LEAST_SQUARES,
    time_unit: str | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit a formula or a method to y against x. docs/python.md describes every option."""
    method = as_method(model)
    if solver not in SOLVERS:
        raise FittingError(f'There is no solver "{solver}". The solvers are {listed(SOLVERS)}.')
    options = Options(
        dict(start or {}), dict(bounds or {}), dict(fixed or {}), dict(ties or {}), search, solver, progress
    )
    asked = {"sigma": sigma is not None, "weights": weights is not None, "solver": solver != LEAST_SQUARES}
    for option, reason in method.cannot.items():
        if asked[option] if option in asked else getattr(options, option):
            raise FittingError(f"{method.title} cannot use {option}. {reason}")
    data = check_data(x, y, sigma, weights, time_unit)
    if len(data.predictors) > 1 and not method.several_predictors:
        raise FittingError(f"{method.title} takes one predictor, but was given {listed(data.predictors)}. Choose one.")
    found = method.fit(data, options)
    return replace(found, checks=(soundness, *found.checks))


def as_method(model: str | Method) -> Method:
    if isinstance(model, str):
        return Formula(model)
    if not isinstance(model, Method):
        raise FittingError(f"The model is {model!r}. Give a formula as text, or a method such as Polynomial(2).")
    return model
