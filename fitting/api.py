"""The library's entry points: check the input, run a method, and attach its diagnostics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from fitting.checking import AboutData, Job, prepare
from fitting.errors import FittingError, listed
from fitting.inference.goodness import scatter_notes
from fitting.inference.ranking import Ranking, Row
from fitting.inference.residual_notes import residual_notes
from fitting.inference.soundness import soundness
from fitting.methods.base import LEAST_SQUARES, Method, Options, Progress
from fitting.methods.formula import Formula
from fitting.methods.library import Model, find_model
from fitting.methods.registry import contenders
from fitting.methods.reweighting import fit_weighed
from fitting.result import Fit
from fitting.weighing import conflict


def fit(
    x: Any,
    y: Any,
    model: str | Method,
    *,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    fixed: Mapping[str, float] | None = None,
    ties: Mapping[str, str] | None = None,
    search: bool = True,
    solver: str = LEAST_SQUARES,
    progress: Progress | None = None,
    **about_data: Unpack[AboutData],
) -> Fit:
    """Fit a formula or a method to y against x. docs/python.md describes every option."""
    options = Options(*(dict(given or {}) for given in (start, bounds, fixed, ties)), search, solver, progress)
    return run(as_method(model), prepare(x, y, **about_data), options)


def rank(
    x: Any,
    y: Any,
    models: Iterable[str | Method] | None = None,
    *,
    progress: Progress | None = None,
    on_result: Callable[[Ranking], None] | None = None,
    **about_data: Unpack[AboutData],
) -> Ranking:
    """Fit many models and put them in order. `on_result` is given the ranking so far after each one."""
    job = prepare(x, y, **about_data)
    if len(job.data.x) > 1 and models is None:
        raise FittingError(f"The library's models take one predictor, but there are {listed(job.data.predictors)}.")
    methods = contenders() if models is None else {as_method(model).label: as_method(model) for model in models}
    rows: dict[str, Row] = {}
    failures: dict[str, str] = {}
    for tried, (label, method) in enumerate(methods.items(), 1):
        try:
            found = run(method, job, Options(progress=progress, quick=models is None))
            if found.covariance is None:
                raise FittingError("It passes through chosen points, so it has no residuals to be judged by.")
            rows.setdefault(found.name, Row(method, found))
        except FittingError as error:
            failures[label] = str(error)
        if on_result:
            on_result(Ranking.of(rows.values(), failures, len(methods) - tried))
    if not rows:
        raise FittingError(f"No model could be fitted. {next(iter(failures.values()), 'Give at least one.')}")
    return Ranking.of(rows.values(), failures)


def run(method: Method, job: Job, options: Options) -> Fit:
    asked = job.asked | {name for name in ("start", "bounds", "fixed", "ties") if getattr(options, name)}
    if options.solver != LEAST_SQUARES:
        asked |= {"solver"}
        if reason := conflict(options.solver, asked):
            raise FittingError(f"{reason} Use the default solver.")
    for option, reason in method.cannot.items():
        if option in asked:
            raise FittingError(f"{method.title} cannot use {option}. {reason}")
    if len(job.data.x) > 1 and not method.several_predictors:
        given = listed(job.data.predictors)
        raise FittingError(f"{method.title} takes one predictor, but was given {given}. Choose one.")
    return with_checks(fit_weighed(method, job.data, job.weighing, options), options)


def with_checks(found: Fit, options: Options) -> Fit:
    # Notes are worked out later, when the caller's progress report may have gone.
    sound = partial(soundness, replace(options, progress=None))
    return replace(found, checks=(sound, *found.checks, residual_notes, scatter_notes))


def as_method(model: str | Method) -> Method:
    if isinstance(model, str):
        return Model(model) if find_model(model) else Formula(model)
    if not isinstance(model, Method):
        raise FittingError(f"The model is {model!r}. Give a formula as text, or a method such as Polynomial(2).")
    return model
