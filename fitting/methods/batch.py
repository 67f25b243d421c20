"""One model fitted to many series, each on its own.

A few series get the full search. Their solutions start all the others in one batch, and a result is kept only where
it is plainly the one that the search would find. Every series that is left in doubt gets the full search too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from fitting.arrays import Array, Indices, Mask, length, nonzero
from fitting.checking import Job
from fitting.covariance import Covariance
from fitting.curves.formula import FormulaCurve
from fitting.errors import FittingError
from fitting.methods.base import LEAST_SQUARES, Method, Options
from fitting.methods.formula import Formula
from fitting.methods.library import Model
from fitting.methods.nonlinear import CLEAR_SIGNAL, CLEAR_TERM
from fitting.methods.solving import BY_MARQUARDT, LARGE
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.search.canonical import alike_in_form
from fitting.solvers.stack import Stack
from fitting.solvers.system import cost_of
from fitting.working import Step, Working

FEWEST_BATCHED = 8
PATIENCE = 4
"""How many solutions in a row may fail to serve any other series, before the rest are simply searched."""
BORROWED = Working((Step("It started from the solution of a similar series in the batch."), BY_MARQUARDT))


def fit_each(
    method: Method, jobs: Mapping[str, Job], options: Options, alone: Callable[[Job], Fit]
) -> Iterator[tuple[str, Fit | FittingError]]:
    """Yields each series' fit or refusal, in no particular order."""
    waiting, idle = dict(jobs), 0
    batchable = (
        isinstance(method, Formula | Model) and options.solver == LEAST_SQUARES and options.search and not options.start
    )
    while waiting:
        name = next(iter(waiting))
        try:
            found = alone(waiting.pop(name))
        except FittingError as error:
            yield name, error
            continue
        yield name, found
        if batchable and idle < PATIENCE and len(waiting) >= FEWEST_BATCHED and _can_lend(found):
            served = _borrowers(found, waiting, options)
            idle = 0 if served else idle + 1
            waiting = {other: job for other, job in waiting.items() if other not in served}
            yield from served.items()


def _can_lend(fit: Fit) -> bool:
    curve = fit.curve
    if not isinstance(curve, FormulaCurve) or curve.linear or curve.has_corners or fit.noise or fit.own_notes:
        return False
    return fit.converged and fit.r_squared > CLEAR_SIGNAL and fit.dof == len(fit.data) - curve.size


@np.errstate(all="ignore")
def _borrowers(lender: Fit, waiting: Mapping[str, Job], options: Options) -> dict[str, Fit]:
    problem, size = lender.problem, lender.curve.size
    series = {
        name: job.data
        for name, job in waiting.items()
        if 2 * size <= len(job.data) <= LARGE
        and job.data.predictors == lender.data.predictors
        and job.data.x_sigma is None
    }
    if not series:
        return {}
    stack = Stack.of(lender.curve, list(series.values()))
    starts = np.tile(lender.theta, (len(series), 1))
    solved = levenberg_marquardt(
        stack.system,
        starts,
        problem.lower,
        problem.upper,
        steps=30,
        tolerance=1e-12,
        tick=options.ticker("Fitting the batch"),
    )
    usable = np.flatnonzero(
        solved.settled & ((solved.theta > problem.lower) & (solved.theta < problem.upper)).all(axis=1)
    )
    theta, triangles = solved.theta[usable], solved.triangle[usable]
    lengths = length(triangles[:, :-1, :-1], axis=1)
    _, singular, vt = np.linalg.svd(triangles[:, :-1, :-1] / nonzero(lengths)[:, None])
    factors, costs = vt.mT / singular[:, None], cost_of(triangles)
    plain = _plain(stack.only(usable), lender, theta, costs, length(factors))
    names, blind = list(series), np.empty((size, 0))
    return {
        names[k]: Fit(
            lender.name,
            Problem(lender.curve, series[names[k]], problem.lower, problem.upper, problem.weighing),
            theta[row],
            float(costs[row]),
            len(series[names[k]]) - size,
            Covariance(factors[row], blind, lengths[row]),
            meanings=lender.meanings,
            derived=lender.derived,
            working=BORROWED,
        )
        for row, k in zip(np.flatnonzero(plain), usable[plain].tolist())
    }


def _plain(stack: Stack, lender: Fit, theta: Array, costs: Array, inflation: Array) -> Mask:
    """Which solutions leave only noise, explain nearly everything, and are written as the search would write them."""
    assert isinstance(lender.curve, FormulaCurve)
    counts: Indices = stack.counts
    residuals, squared = (stack.y - stack.fitted(theta)) * stack.weight, stack.weight**2
    variation = np.vecdot(squared, (stack.y - (np.vecdot(squared, stack.y) / squared.sum(axis=1))[:, None]) ** 2)
    variance = costs / (counts - lender.curve.size)
    serial = np.vecdot(residuals[:, 1:], residuals[:, :-1]) / nonzero(costs)
    # Few points can hide a misfit, but not its size beside that of their fellows.
    quiet = variance <= np.where(counts < 25, 4, 9) * min(
        np.median(variance) if len(variance) else 0, 4 * lender.rss / lender.dof
    )
    noise = (serial < 2.5 / np.sqrt(counts)) & quiet | (costs <= 1e-20 * variation)
    determined = inflation.max(axis=1, initial=0) * CLEAR_TERM * np.sqrt(variance) < np.sqrt(variation)
    return (
        noise & (costs < (1 - CLEAR_SIGNAL) * variation) & determined & alike_in_form(lender.curve, theta, lender.theta)
    )
