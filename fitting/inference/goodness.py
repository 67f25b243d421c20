"""Whether the misfit is of the size that it should be: against known errors, or against replicates."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from fitting.arrays import Array
from fitting.data import Data
from fitting.errors import Note, Remedy
from fitting.result import Fit

DISAGREES = 0.005
"""The chance in each tail of χ² at which the scatter is said to disagree with the errors."""


@dataclass(frozen=True)
class FTest:
    F: float
    p: float
    dof: tuple[float, float]
    """Of the numerator and the denominator."""


@dataclass(frozen=True, eq=False)
class Replicates:
    """One entry for each distinct x. The spread of a single reading is NaN."""

    x: Array
    mean: Array
    sd: Array
    count: Array

    @property
    def sem(self) -> Array:
        return self.sd / np.sqrt(self.count)


def _groups(data: Data) -> tuple[Array, Array]:
    places, group = np.unique(data.x[0] if len(data.x) == 1 else data.x.T, axis=0, return_inverse=True)
    return places, group.reshape(-1)


@np.errstate(all="ignore")
def replicates(data: Data) -> Replicates:
    places, group = _groups(data)
    count = np.bincount(group)
    mean = np.bincount(group, data.y) / count
    return Replicates(places, mean, np.sqrt(np.bincount(group, (data.y - mean[group]) ** 2) / (count - 1)), count)


def lack_of_fit(fit: Fit) -> FTest | None:
    """Whether the means miss the curve by more than their replicates' scatter explains.

    None where that cannot be said.
    """
    weighing, data = fit.problem.weighing, fit.weighted_data
    if (
        fit.covariance is None
        or weighing.robust
        or weighing.correlation
        or fit.data.x_sigma is not None
        or fit.problem.joint
    ):
        return None
    places, group = _groups(data)
    squared = data.weighted(data.weighted(np.ones(len(data))))
    means = np.bincount(group, squared * data.y) / np.bincount(group, squared)
    pure, pure_dof = float(squared @ (data.y - means[group]) ** 2), len(data) - len(places)
    if not (0 < pure_dof < fit.dof and pure > 1e4 * data.rounding):
        return None
    return f_test(fit.rss, fit.dof, pure, pure_dof)


def f_test(rss: float, dof: float, less_rss: float, less_dof: float) -> FTest:
    ratio = max(rss - less_rss, 0) / (dof - less_dof) / (less_rss / less_dof) if less_rss else math.inf
    return FTest(ratio, float(fdtrc(dof - less_dof, less_dof, ratio)), (dof - less_dof, less_dof))


def chi_squared(fit: Fit) -> tuple[float, float] | None:
    """χ², and the chance of one so large. None unless the errors are known."""
    return (fit.rss, float(chdtrc(fit.dof, fit.rss))) if fit.data.known and fit.dof and not fit.problem.joint else None


def scatter_notes(fit: Fit) -> Iterator[Note]:
    counts = fit.problem.weighing.counts
    if not (fit.converged and (found := chi_squared(fit))):
        return
    statistic, chance = found
    if counts:
        # Pearson's χ² scatters more widely where the counts are few.
        spread = math.sqrt(1 + np.mean(1 / np.maximum(fit.fitted, 1e-12)) / 2)
        chance = float(chdtrc(fit.dof, max(fit.dof + (statistic - fit.dof) / spread, 0)))
    if DISAGREES < chance < 1 - DISAGREES / 2:
        return
    ratio, stated = math.sqrt(statistic / fit.dof), "counting noise" if counts else "the stated errors"
    cause = "Either they are too small or the model is wrong." if ratio > 1 and not counts else ""
    yield Note(
        "scatter_disagrees",
        f"The scatter is {ratio:.2g} times what {stated} would give (χ² = {statistic:.4g} for {fit.dof:g} degrees of "
        f"freedom), so the parameters' errors are too {'small' if ratio > 1 else 'large'}. {cause}".strip(),
        Remedy("Rescale the errors by the scatter", {"rescale": True}),
    )
