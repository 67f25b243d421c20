"""The studentised bootstrap: refit many data sets drawn as the error model says, and see how the errors hold up."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitting.arrays import Array, blocks, length, nonzero
from fitting.errors import FittingError
from fitting.inference.diagnostics import diagnose
from fitting.methods.base import Progress
from fitting.result import Fit
from fitting.solvers.estimator import Estimator
from fitting.solvers.stack import Membership

VALUES_AT_ONCE = 200_000
FEWEST_BEYOND = 2
"""How many resamples must be expected beyond each limit."""
MOST_RESAMPLES = 100_000

Refits = tuple[Array, Array, Array]
"""Thetas, their triangles and their variances."""


@np.errstate(all="ignore")
def bootstrap_limits(
    fit: Fit, level: float, resamples: int, seed: int, progress: Progress | None
) -> tuple[Array, Array]:
    fewest = round(2 * FEWEST_BEYOND / (1 - level))
    if not fewest <= resamples <= MOST_RESAMPLES:
        raise FittingError(
            f"There are {resamples} resamples. At this level, use from {fewest:,} to {MOST_RESAMPLES:,}."
        )
    if fit.problem.penalised:
        raise FittingError("The bootstrap cannot see a smoothing spline's bias. Use its band, which allows for that.")
    assert fit.covariance
    centre, directions = fit.curve.parameters(fit.theta[None])[0], fit.covariance.spread(np.eye(len(fit.theta)))
    ratios, refits = [], _joint_refits if fit.problem.joint else _refits
    for theta, triangle, variance in refits(fit, resamples, seed, progress):
        values, gradient = fit.curve.parameters(theta)
        # In the first fit's own directions each resample's information is near the identity, so it inverts safely.
        reduced = np.nan_to_num(triangle[:, :-1, :-1], posinf=0) @ directions
        information = np.nan_to_num(reduced.mT @ reduced, posinf=0, neginf=0)
        ridge = 1e-14 * (1 + np.trace(information, axis1=1, axis2=2))[:, None, None] * np.eye(directions.shape[1])
        inverse = np.linalg.inv(information + ridge)
        along = gradient @ directions
        sizes = length(along)[..., None]
        errors = np.sqrt(np.vecdot(along / sizes @ inverse, along / sizes) * variance[:, None]) * sizes[..., 0]
        ratios.append((values - centre) / errors)
    sorted_ratios, params, errors = (
        np.vstack(ratios),
        np.array(list(fit.params.values())),
        fit.errors_of(fit.gradient),
    )
    tails = [_tails(column, level) for column in sorted_ratios.T]
    low, high = params - np.where(np.isinf(errors), np.array([[1], [-1]]), np.transpose(tails)[::-1]) * errors
    return _within_bounds(fit, low), _within_bounds(fit, high)


def _batches(resamples: int, points: int, progress: Progress | None) -> Iterator[int]:
    for part in blocks(resamples, VALUES_AT_ONCE // points + 1):
        if progress:
            progress(f"Bootstrap: {part.start:,} of {resamples:,} refits")
        yield min(part.stop, resamples) - part.start


def _refits(fit: Fit, resamples: int, seed: int, progress: Progress | None) -> Iterator[Refits]:
    # Refits that a bound had stopped would, once reflected, cut the interval short on its other side.
    free = replace(fit.problem, lower=fit.problem.lower - np.inf, upper=fit.problem.upper + np.inf)
    rng, original = np.random.default_rng(seed), Estimator.of(free)
    for count in _batches(resamples, len(fit.data), progress):
        starts = np.tile(fit.theta, (count, 1))
        found = _resampled(fit, original, count, rng).solve(starts, max(fit.dof, 1), 1e-4 / len(fit.data))
        yield found.theta, found.triangle, found.variance


def _joint_refits(fit: Fit, resamples: int, seed: int, progress: Progress | None) -> Iterator[Refits]:
    """Every series is drawn anew and all are refitted together, once for all the members."""
    member: Membership = fit.problem.joint
    stack, rng = member.joint.stack, np.random.default_rng(seed)
    if member.cache.get("of") != (resamples, seed):
        fitted, real, batches = stack.fitted(member.theta), stack.weight > 0, []
        pool = ((stack.y - fitted) * stack.weight)[real]
        pool = (pool - pool.mean()) * np.sqrt(fit.variance) / nonzero(pool.std())
        for count in _batches(resamples, fitted.size, progress):
            shape = (count, *fitted.shape)
            if member.joint.weighing.counts:
                y = fit.variance * rng.poisson(np.maximum(fitted, 0) / fit.variance, shape)
            else:
                y = fitted + (rng.standard_normal(shape) if fit.data.known else rng.choice(pool, shape)) / nonzero(
                    stack.weight
                )
            copies = replace(stack.only(np.tile(np.arange(len(fitted)), count)), y=y.reshape(-1, shape[2]))
            found = replace(
                member.joint, stack=copies, lower=member.joint.lower - np.inf, upper=member.joint.upper + np.inf
            ).solve(np.tile(member.theta, (count, 1, 1)), 1e-4 / real.sum())
            variance = np.ones(count) if fit.data.known else found.costs.sum(axis=1) / fit.dof
            batches.append((found.theta, found.triangles, variance))
        member.cache.update(of=(resamples, seed), batches=batches)
    for theta, triangles, variance in member.cache["batches"]:
        yield theta[:, member.index], triangles[:, member.index], variance


def _tails(ratios: Array, level: float) -> Array:
    usable = ratios[~np.isnan(ratios)]
    if len(usable) < 0.9 * len(ratios):
        return np.full(2, np.nan)
    return np.quantile(usable.clip(-1e100, 1e100), [(1 - level) / 2, (1 + level) / 2], method="weibull")


def _within_bounds(fit: Fit, values: Array) -> Array:
    for row, entry in zip(*np.nonzero(fit.gradient == 1)):
        if np.count_nonzero(fit.gradient[row]) == 1 and fit.params[fit.curve.names[row]] == fit.theta[entry]:
            values[row] = np.clip(values[row], fit.problem.lower[entry], fit.problem.upper[entry])
    return values


def _resampled(fit: Fit, original: Estimator, count: int, rng: np.random.Generator) -> Estimator:
    rows, shape = fit.problem.sequence, (count, len(fit.data))
    fitted, scatter = fit.fitted[rows], np.sqrt(fit.variance)
    if fit.problem.weighing.counts:
        return replace(original, y=fit.variance * rng.poisson(np.maximum(fitted, 0) / fit.variance, shape))
    if fit.data.known or original.x_sigma is not None:
        noise = scatter * rng.standard_normal(shape)
    else:
        seen = diagnose(fit)
        pool = scatter * seen.standardised[seen.leverage < 0.999]
        noise = rng.choice(pool - (np.median if fit.problem.weighing.robust else np.mean)(pool), shape)
    if fit.noise and fit.noise.correlation:
        noise = _correlated(noise, fit.noise.correlation)
    y = fitted + (noise if fit.weight is None else noise / fit.weight[rows])
    if original.x_sigma is None:
        return replace(original, y=y)
    moves = scatter * original.x_sigma[:, None] * rng.standard_normal((len(original.x), *shape))
    return replace(original, x=original.x[:, None] + moves, y=y)


def _correlated(fresh: Array, rho: float) -> Array:
    from scipy.linalg import solve_banded

    fresh[:, 1:] *= np.sqrt(1 - rho**2)
    return solve_banded((1, 0), np.array([[1.0], [-rho]]).repeat(fresh.shape[1], axis=1), fresh.T).T
