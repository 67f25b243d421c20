"""The library's entry points: check the input, run a method, and attach its diagnostics."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, Unpack

from fitting.checking import AboutData, Job, prepare
from fitting.checking_many import prepare_each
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
from fitting.result import Check, Fit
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
    options = Options(*_copies(start, bounds, fixed, ties), search, solver, progress)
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
    methods = contenders() if models is None else {method.label: method for method in map(as_method, models)}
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
    options = Options(*_copies(start, bounds, fixed, ties), search, progress=progress, shares=bool(shared))
    jobs, refusals = prepare_each(series, about_data, same_origin=bool(shared))
    outcomes = dict[str, Fit | FittingError](refusals)
    if shared and any(job.asked & {"robust", "correlation", "x_sigma"} for job in jobs.values()):
        raise FittingError("Parameters cannot be shared in a robust fit, with errors in x, or with correlated noise.")
    for name, outcome in fit_each(method, jobs, options, partial(run, method, options=options), _checks(options)):
        outcomes[name] = outcome
        if on_count:
            on_count(len(outcomes), len(series))
    fits = {name: found for name in series if isinstance(found := outcomes[name], Fit)}
    if shared and fits:

        def given(name: str, common: dict[str, float]) -> Fit:
            return _fitted(method, jobs[name], replace(options, fixed={**options.fixed, **common}))

        together = fit_together(fits, [name for name in jobs if name not in fits], shared, options, given)
        outcomes |= {name: _checked(it, options) if isinstance(it, Fit) else it for name, it in together.items()}
    return Fits(
        {name: found for name in series if isinstance(found := outcomes[name], Fit)},
        {name: str(outcomes[name]) for name in series if not isinstance(outcomes[name], Fit)},
        shared,
    )


def run(method: Method, job: Job, options: Options) -> Fit:
    return _checked(_fitted(method, job, options), options)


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


def _checked(found: Fit, options: Options) -> Fit:
    return replace(found, checks=_checks(options, *found.checks))


def _checks(options: Options, *own: Check) -> tuple[Check, ...]:
    # Notes are worked out later, when the caller's progress report may have gone.
    quiet = replace(options, progress=None) if options.progress else options
    return partial(soundness, quiet), *own, residual_notes, scatter_notes


def _copies(*given: Mapping[str, Any] | None) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Notes are worked out later, when the caller may have changed the originals."""
    start, bounds, fixed, ties = (dict(mapping or {}) for mapping in given)
    return start, bounds, fixed, ties


def as_method(model: str | Method) -> Method:
    if isinstance(model, str):
        return _named(model)
    if not isinstance(model, Method):
        raise FittingError(f"The model is {model!r}. Give a formula as text, or a method such as Polynomial(2).")
    return model


@lru_cache(maxsize=256)
def _named(text: str) -> Method:
    return Model(text) if find_model(text) else Formula(text)
