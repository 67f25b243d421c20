"""The library's entry points: check the input, run a method, and attach its diagnostics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from fitting.data import Data, check_data
from fitting.errors import FittingError, listed
from fitting.inference.ranking import Ranking, Row
from fitting.inference.residual_notes import residual_notes
from fitting.inference.soundness import soundness
from fitting.methods.base import LEAST_SQUARES, SOLVERS, Method, Options, Progress
from fitting.methods.formula import Formula
from fitting.methods.library import Model, find_model
from fitting.methods.registry import contenders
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
    return _run(method, check_data(x, y, sigma, weights, time_unit), options)


def rank(
    x: Any,
    y: Any,
    models: Iterable[str | Method] | None = None,
    *,
    sigma: Any = None,
    weights: Any = None,
    time_unit: str | None = None,
    progress: Progress | None = None,
    on_result: Callable[[Ranking], None] | None = None,
) -> Ranking:
    """Fit many models and put them in order. `on_result` is given the ranking so far after each one."""
    data = check_data(x, y, sigma, weights, time_unit)
    if len(data.x) > 1 and models is None:
        raise FittingError(f"The library's models take one predictor, but there are {listed(data.predictors)}.")
    methods = contenders() if models is None else {as_method(model).label: as_method(model) for model in models}
    rows: dict[str, Row] = {}
    failures: dict[str, str] = {}
    for tried, (label, method) in enumerate(methods.items(), 1):
        try:
            found = _judged(method, data, Options(progress=progress, quick=models is None))
            rows.setdefault(found.name, Row(method, found))
        except FittingError as error:
            failures[label] = str(error)
        if on_result:
            on_result(Ranking.of(rows.values(), failures, len(methods) - tried))
    if not rows:
        raise FittingError(f"No model could be fitted. {next(iter(failures.values()), 'Give at least one.')}")
    return Ranking.of(rows.values(), failures)


def _judged(method: Method, data: Data, options: Options) -> Fit:
    found = _run(method, data, options)
    if found.covariance is None:
        raise FittingError("It passes through chosen points, so it has no residuals to be judged by.")
    return found


def _run(method: Method, data: Data, options: Options) -> Fit:
    if len(data.predictors) > 1 and not method.several_predictors:
        raise FittingError(f"{method.title} takes one predictor, but was given {listed(data.predictors)}. Choose one.")
    found = method.fit(data, options)
    # Notes are worked out later, when the caller's progress report may have gone.
    options = replace(options, progress=None)
    return replace(found, checks=(partial(soundness, options), *found.checks, partial(residual_notes, options)))


def as_method(model: str | Method) -> Method:
    if isinstance(model, str):
        return Model(model) if find_model(model) else Formula(model)
    if not isinstance(model, Method):
        raise FittingError(f"The model is {model!r}. Give a formula as text, or a method such as Polynomial(2).")
    return model
