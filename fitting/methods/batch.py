"""One model fitted to many series, each on its own.

A few series are fitted alone, with the full search. Their solutions start all the others in one batch, and a result
is kept only where it is plainly right. Every series that is left in doubt is fitted alone too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fitting.arrays import Array, Mask, length, nonzero
from fitting.checking import Job
from fitting.copying import copier
from fitting.covariance import Covariance
from fitting.curves.formula import FormulaCurve
from fitting.curves.polynomial import SHOWN, PolynomialCurve
from fitting.data import Data
from fitting.errors import FittingError
from fitting.methods.base import LEAST_SQUARES, Method, Options
from fitting.methods.formula import Formula
from fitting.methods.library import Model
from fitting.methods.line import Line
from fitting.methods.nonlinear import CLEAR_SIGNAL, CLEAR_TERM
from fitting.methods.polynomial import Polynomial
from fitting.methods.solving import BY_MARQUARDT, LARGE
from fitting.result import Check, Fit
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.search.canonical import alike_in_form
from fitting.solvers.stack import Stack
from fitting.solvers.system import back_substituted
from fitting.working import Step, Working

FEWEST_BATCHED = 8
PATIENCE = 4
"""How many solutions in a row may fail to serve any other series, before the rest are simply searched."""
TOLERANCE = 1e-9
BORROWED = Working((Step("It started from the solution of a similar series in the batch."), BY_MARQUARDT))
TOGETHER = Working((Step("The model is linear in its parameters, so all the series were solved in one batch."),))


def fit_each(
    method: Method,
    jobs: Mapping[str, Job],
    options: Options,
    alone: Callable[[Job], Fit],
    checks: tuple[Check, ...],
) -> Iterator[tuple[str, Fit | FittingError]]:
    """Yields each series' fit or refusal, in no particular order. Fits that `alone` did not make get `checks`."""
    waiting, idle = dict(jobs), 0
    one_form = isinstance(method, Formula | Model | Line | Polynomial) and method != Polynomial(None)
    batchable = one_form and options.solver == LEAST_SQUARES and options.search
    while waiting:
        name = next(iter(waiting))
        try:
            found = alone(waiting.pop(name))
        except FittingError as error:
            yield name, error
            continue
        yield name, found
        if batchable and idle < PATIENCE and len(waiting) >= FEWEST_BATCHED and _can_lend(found):
            served = _borrowers(found, waiting, options, checks)
            waiting = {other: job for other, job in waiting.items() if other not in served}
            idle = 0 if served else idle + 1
            yield from served.items()


def _can_lend(fit: Fit) -> bool:
    curve = fit.curve
    if fit.noise or fit.own_notes or not (curve.size and fit.converged and fit.dof == len(fit.data) - curve.size):
        return False
    if isinstance(curve, PolynomialCurve):  # Far from 0, each series has to see whether plain powers will do for it.
        return curve.reproduces(np.ones(curve.size), SHOWN / 10)
    return curve.linear or (not curve.has_corners and fit.r_squared > CLEAR_SIGNAL)


@np.errstate(all="ignore")
def _borrowers(lender: Fit, waiting: Mapping[str, Job], options: Options, checks: tuple[Check, ...]) -> dict[str, Fit]:
    problem, size, predictors = lender.problem, lender.curve.size, lender.data.predictors
    series = {
        name: data
        for name, job in waiting.items()
        if 2 * size <= (data := job.data).y.size <= LARGE and data.predictors == predictors and data.x_sigma is None
    }
    if not series:
        return {}
    stack = Stack.of(lender.curve, list(series.values()))
    rounding = 1e-26 * np.square(stack.y * stack.weight).sum(axis=1)
    solved = levenberg_marquardt(
        stack.system,
        np.tile(lender.theta, (len(series), 1)),
        problem.lower,
        problem.upper,
        steps=30,
        tolerance=TOLERANCE,
        damping=1e-6,
        tick=options.ticker("Fitting the batch"),
    )
    jacobians, targets = solved.triangle[:, :-1, :-1], solved.triangle[:, :-1, -1]
    lengths = length(jacobians, axis=1)
    factors = back_substituted((jacobians / nonzero(lengths)[:, None])[:, None], np.eye(size)).mT
    # The last step is too short to need another Jacobian.
    theta = solved.theta + np.matvec(factors, targets) / lengths
    residuals = (stack.y - stack.fitted(theta)) * stack.weight
    costs, inside = np.vecdot(residuals, residuals), ((theta > problem.lower) & (theta < problem.upper)).all(axis=1)
    arrived = np.vecdot(targets, targets) <= TOLERANCE * solved.cost + rounding
    if lender.curve.linear:
        # Only refinement gives exact data their exact parameters.
        noisy = (costs > 1e8 * rounding) & (rounding > 0)
        kept = np.flatnonzero(arrived & inside & noisy & _precise(lender, theta, length(factors)))
        template = replace(lender, working=TOGETHER, exact_values=None)
    else:
        kept = np.flatnonzero(_plain(stack, lender, theta, residuals, length(factors), arrived & inside))
        template = replace(lender, working=BORROWED, checks=checks)
    names, each = list(series), list(series.values())
    fits = _fits(template, [each[k] for k in kept.tolist()], theta[kept], costs[kept], factors[kept], lengths[kept])
    return dict(zip([names[k] for k in kept.tolist()], fits))


def _fits(like: Fit, series: Sequence[Data], theta: Array, costs: Array, factors: Array, lengths: Array) -> list[Fit]:
    """Parameters and errors are worked out for all at once, which is ten times as fast as fit by fit."""
    names, dofs = like.curve.names, np.array([data.y.size for data in series], int) - like.curve.size
    values, gradient = like.curve.parameters(theta)
    errors = Covariance(factors, np.empty(0), lengths[:, None]).stderr(gradient)
    errors *= 1 if like.data.known else np.sqrt(costs / dofs)[:, None]
    fit, problem, covariance = copier(like), copier(like.problem), copier(like.covariance)
    return [
        fit(
            problem=problem(data=data),
            theta=own,
            rss=rss,
            dof=dof,
            covariance=covariance(factor=factor, lengths=sizes),
            cache={},
            params=dict(zip(names, params)),
            stderr=dict(zip(names, stderr)),
        )
        for data, own, factor, sizes, rss, dof, params, stderr in zip(
            series, theta, factors, lengths, costs.tolist(), dofs.tolist(), values.tolist(), errors.tolist()
        )
    ]


def _precise(lender: Fit, theta: Array, inflation: Array) -> Mask:
    """Which linear solutions need none of the refinement that a single fit gets, for ill condition or cancellation."""
    values, gradient = lender.curve.parameters(theta)
    summed = np.matvec(abs(gradient), abs(theta))
    return np.logical_and.reduce((summed <= 1e4 * abs(values)), axis=1) & (inflation.max(axis=1) < 100)


def _plain(stack: Stack, lender: Fit, theta: Array, residuals: Array, inflation: Array, usable: Mask) -> Mask:
    """Which solutions leave only noise, explain nearly everything, and are written as the search would write them."""
    assert isinstance(lender.curve, FormulaCurve)
    counts, dofs = stack.counts, stack.counts - lender.curve.size
    costs, squared = np.vecdot(residuals, residuals), stack.weight**2
    variation = np.vecdot(squared, (stack.y - (np.vecdot(squared, stack.y) / squared.sum(axis=1))[:, None]) ** 2)
    variance = costs / dofs
    usual = min(np.median(variance[usable]) if usable.any() else 0, 4 * lender.rss / lender.dof)
    serial = np.vecdot(residuals[:, 1:], residuals[:, :-1]) / nonzero(costs) * np.sqrt(counts)
    # Among many series some look correlated by chance. A misfit would also raise their scatter above their fellows'.
    unrelated = serial < np.where(variance <= usual * (1 + 1.5 * np.sqrt(2 / dofs)), 3.5, 2.5)
    # Few points can hide a misfit, but not its size beside that of their fellows.
    quiet = variance <= np.where(counts < 25, 4, 9) * usual
    noise = unrelated & quiet | (costs <= 1e-20 * variation)
    determined = inflation.max(axis=1, initial=0) * CLEAR_TERM * np.sqrt(variance) < np.sqrt(variation)
    clear = costs < (1 - CLEAR_SIGNAL) * variation
    return usable & noise & clear & determined & alike_in_form(lender.curve, theta, lender.theta)
