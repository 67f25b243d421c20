"""The library's entry points: check the input, run a method, and attach its diagnostics."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, Unpack

from fitting.checking import AboutData, Job, common_clock, prepare
from fitting.errors import FittingError, listed
from fitting.inference.goodness import scatter_notes
from fitting.inference.many import Fits
from fitting.inference.ranking import Ranking, Row
from fitting.inference.residual_notes import residual_notes
from fitting.inference.soundness import soundness
from fitting.methods.base import LEAST_SQUARES, Method, Options, Progress
from fitting.methods.batch import fit_each
from fitting.methods.formula import Formula
from fitting.methods.library import Model, find_model
from fitting.methods.registry import contenders
from fitting.methods.reweighting import fit_weighed
from fitting.methods.sharing import fit_together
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
    options = Options(
        dict(start or {}), dict(bounds or {}), dict(fixed or {}), dict(ties or {}), search, solver, progress
    )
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


def fit_many(
    series: Mapping[str, Sequence[Any]],
    model: str | Method,
    *,
    shared: Collection[str] = (),
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    fixed: Mapping[str, float] | None = None,
    ties: Mapping[str, str] | None = None,
    search: bool = True,
    progress: Progress | None = None,
    on_count: Callable[[int, int], None] | None = None,
    **about_data: Unpack[AboutData],
) -> Fits:
    """Fit each series, given as (x, y), (x, y, sigma) or (x, y, {keywords of its own}).

    `on_count` is told how many series are done, and of how many.
    """
    method, shared = as_method(model), (shared,) if isinstance(shared, str) else tuple(dict.fromkeys(shared))
    options = Options(
        start or {}, bounds or {}, fixed or {}, ties or {}, search, progress=progress, shares=bool(shared)
    )
    clock = common_clock((x for x, *_ in series.values()), about_data.get("time_unit"), same_origin=bool(shared))
    about_data = {**about_data, **clock} if about_data.get("time_origin") is None else about_data
    jobs, outcomes = {}, dict[str, Fit | FittingError]()
    for name, (x, y, *more) in series.items():
        own = more[0] if more and isinstance(more[0], Mapping) else dict(zip(["sigma"], more))
        try:
            jobs[name] = prepare(x, y, **{**about_data, **own})
        except FittingError as error:
            outcomes[name] = error
    if len({(job.weighing, job.data.known) for job in jobs.values()}) > 1:
        raise FittingError("The series are weighed in different ways. Give errors for all of them, or for none.")
    if shared and any(job.asked & {"robust", "correlation", "x_sigma"} for job in jobs.values()):
        raise FittingError("Parameters cannot be shared in a robust fit, with errors in x, or with correlated noise.")
    for name, outcome in fit_each(method, jobs, options, lambda job: _fitted(method, job, options)):
        outcomes[name] = outcome
        if on_count:
            on_count(len(outcomes), len(series))
    fits = {name: found for name in series if isinstance(found := outcomes[name], Fit)}
    if shared and fits:

        def given(name: str, common: dict[str, float]) -> Fit:
            return _fitted(method, jobs[name], replace(options, fixed={**options.fixed, **common}))

        outcomes |= fit_together(fits, [name for name in jobs if name not in fits], shared, options, given)
    checked = _checker(options)
    return Fits(
        {name: checked(found) for name in series if isinstance(found := outcomes[name], Fit)},
        {name: str(outcomes[name]) for name in series if not isinstance(outcomes[name], Fit)},
        shared,
    )


def run(method: Method, job: Job, options: Options) -> Fit:
    return _checker(options)(_fitted(method, job, options))


def _fitted(method: Method, job: Job, options: Options) -> Fit:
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
    return fit_weighed(method, job.data, job.weighing, options)


def _checker(options: Options) -> Callable[[Fit], Fit]:
    # Notes are worked out later, when the caller's progress report may have gone.
    sound = partial(soundness, replace(options, progress=None))
    return lambda found: replace(found, checks=(sound, *found.checks, residual_notes, scatter_notes))


def as_method(model: str | Method) -> Method:
    if isinstance(model, str):
        return _named(model)
    if not isinstance(model, Method):
        raise FittingError(f"The model is {model!r}. Give a formula as text, or a method such as Polynomial(2).")
    return model


@lru_cache(maxsize=256)
def _named(text: str) -> Method:
    return Model(text) if find_model(text) else Formula(text)
