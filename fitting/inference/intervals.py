"""Intervals for the parameters, by three methods."""

from __future__ import annotations

import numpy as np

from fitting.errors import FittingError, listed
from fitting.inference.bootstrap import bootstrap_limits
from fitting.inference.profile import profile_limits
from fitting.methods.base import Progress
from fitting.result import Fit

METHODS = ("wald", "profile", "bootstrap")
LOPSIDED = 0.15
"""A profile limit that lies this share of the symmetric interval's reach away from it is worth showing."""

Limits = dict[str, tuple[float, float]]


@np.errstate(all="ignore")
def intervals(
    fit: Fit,
    method: str = "wald",
    level: float = 0.95,
    resamples: int = 1000,
    seed: int = 0,
    progress: Progress | None = None,
) -> Limits:
    """Each parameter's lower and upper limit. Infinite where the data set none, and NaN where it is unknown."""
    if method not in METHODS:
        raise FittingError(f'There is no kind of interval "{method}". The kinds are {listed(METHODS)}.')
    fit.require_statistics("intervals")
    params, values = fit.params, np.array(list(fit.params.values()))
    reach = fit.multiplier(level, fit.gradient) * np.array(list(fit.stderr.values()))
    low, high = values - reach, values + reach
    noisy = fit.variance > 0 and (fit.data.known or fit.rss > 1e6 * fit.weighted_data.rounding)
    if noisy and fit.converged and method == "profile" and not _quadratic(fit):
        low, high = profile_limits(fit, level, progress)
    elif noisy and fit.converged and method == "bootstrap":
        low, high = bootstrap_limits(fit, level, resamples, seed, progress)
    return dict(zip(params, zip(low.tolist(), high.tolist()))) | {name: (params[name],) * 2 for name in fit.fixed}


def _quadratic(fit: Fit) -> bool:
    """Whether the profile is exactly the parabola that the standard errors describe."""
    problem = fit.problem
    unbounded = all(abs(limit) == float("inf") for limit in (*problem.lower, *problem.upper))
    return fit.curve.linear and unbounded and not problem.weighing.counts and fit.data.x_sigma is None


def lopsided_intervals(fit: Fit, level: float = 0.95, progress: Progress | None = None) -> Limits:
    """The profile intervals that differ much from the symmetric ones."""
    symmetric = intervals(fit, "wald", level)

    def differs(name: str, limits: tuple[float, float]) -> bool:
        reach = (symmetric[name][1] - symmetric[name][0]) / 2
        if not np.isfinite(reach):
            return bool(np.isfinite(limits).any())
        return any(abs(one - other) > LOPSIDED * reach for one, other in zip(limits, symmetric[name]))

    return {
        name: limits
        for name, limits in intervals(fit, "profile", level, progress=progress).items()
        if differs(name, limits)
    }
