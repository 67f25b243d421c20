"""A cubic spline that minimises the sum of squares plus λ·∫f″², with x on [0, 1].

The normal equations G + λP are banded and are formed once, so a trial of λ costs time in the number of knots only.
Matrices are in LAPACK's upper banded form.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitting.arrays import Array, Indices
from fitting.covariance import Covariance

NUDGE = 0.02
"""In log λ, for differentiating the log-determinant."""


@dataclass(frozen=True, eq=False)
class Smoother:
    knots: Array
    gram: Array
    penalty: Array
    pull: Array
    energy: float
    """The sum of squares of y, including any scatter within the points' bins."""
    count: int

    @classmethod
    def of(cls, breaks: Array, x: Array, y: Array, weight: Array, extra: float, count: int) -> Smoother:
        """`extra` is the part of the sum of squares, and `count` the number of points, that binning has hidden."""
        from scipy.interpolate import BSpline

        knots, size = np.pad(breaks, 3, mode="edge"), len(breaks) + 2
        design = BSpline.design_matrix(x, knots, 3)
        rows, first = design.data.reshape(-1, 4).T * weight, design.indices[::4]
        pull = sum(np.bincount(first + k, rows[k] * (y * weight), size) for k in range(4))
        return cls(
            knots,
            _banded(rows, first, size),
            _roughness(knots),
            np.asarray(pull),
            extra + float(np.square(y * weight).sum()),
            count,
        )

    def factor(self, log_penalty: float) -> Array:
        from scipy.linalg import cholesky_banded

        matrix = self.gram + math.exp(log_penalty) * self.penalty
        matrix[-1] *= 1 + 1e-15
        return cholesky_banded(matrix, check_finite=False)

    def coefficients(self, log_penalty: float) -> Array:
        from scipy.linalg import cho_solve_banded

        return cho_solve_banded((self.factor(log_penalty), False), self.pull, check_finite=False)

    def freedom(self, log_penalty: float) -> float:
        """The trace of the hat matrix, which is the size less the slope of log|G + λP| in log λ."""
        ahead, behind = (2 * np.log(self.factor(log_penalty + side)[-1]).sum() for side in (NUDGE, -NUDGE))
        return float(np.clip(len(self.pull) - (ahead - behind) / (2 * NUDGE), 2, self.count))

    def gcv(self, log_penalty: float) -> float:
        c = self.coefficients(log_penalty)
        fitted = self.gram[-1] @ c**2 + 2 * sum(self.gram[-1 - k, k:] @ (c[k:] * c[:-k]) for k in (1, 2, 3))
        spare = max(self.count - self.freedom(log_penalty), 1e-3)
        return max(self.energy - 2 * c @ self.pull + fitted, 1e-14 * self.energy) / spare**2

    @cached_property
    def span(self) -> tuple[float, float]:
        """From a log λ at which the penalty hardly matters, to one that leaves a line or is as large as
        rounding allows.
        """
        ratios = np.log(self.gram[-1] + 1e-300) - np.log(self.penalty[-1])
        dense, usual = np.quantile(ratios[self.gram[-1] > 0], [0.1, 0.5])
        return float(min(usual - 9, dense - 3)), float(min(math.log(self.gram[-1].sum()) + 3, dense + 24))

    def best_penalty(self) -> float:
        from scipy.optimize import minimize_scalar

        trials = np.linspace(*self.span, 24)
        scores = np.array([self.gcv(trial) for trial in trials])
        # By chance the score may dip again at a rougher curve. Such a dip is believed only when it is much lower.
        dips = np.flatnonzero((scores <= np.append(scores[1:], np.inf)) & (scores <= np.append(np.inf, scores[:-1])))
        used = np.array([self.freedom(trials[dip]) for dip in dips]) / self.count
        best = dips[np.argmin(scores[dips] * np.exp(np.minimum(used / (1 - used + 1e-9), 1.5)))]
        around = trials[max(best - 1, 0)], trials[min(best + 1, len(trials) - 1)]
        return float(minimize_scalar(self.gcv, bounds=around, options={"xatol": 1e-3}).x)

    def penalty_for(self, freedom: float) -> float:
        from scipy.optimize import brentq

        low, high = self.span
        if not self.freedom(high) < freedom < self.freedom(low):
            return high if freedom <= self.freedom(high) else low
        return float(brentq(lambda trial: self.freedom(trial) - freedom, low, high, xtol=1e-6))


class BandedCovariance(Covariance):
    """(G + λP)⁻¹, the Bayesian covariance, whose bands allow for the smoothing's own bias.

    Worked out when first used.
    """

    def __init__(self, triangle: Array) -> None:
        size = triangle.shape[1]
        vars(self).update(triangle=triangle, blind=np.empty((size, 0)), lengths=np.ones(size))

    @cached_property
    def factor(self) -> Array:
        from scipy.linalg import solve_banded

        return solve_banded((0, 3), vars(self)["triangle"], np.eye(len(self.lengths)))


def _banded(rows: Array, first: Indices, size: int) -> Array:
    """AᵀA, where row i of A holds rows[:, i] from column first[i] on."""
    matrix = np.zeros((4, size))
    for near in range(4):
        for far in range(near, 4):
            matrix[3 - far + near] += np.bincount(first + far, rows[near] * rows[far], size)
    return matrix


def _roughness(knots: Array) -> Array:
    """∫Bᵢ″Bⱼ″. Second derivatives are straight between knots, so two Gauss points in each interval are exact."""
    from scipy.interpolate import BSpline

    size, widths = len(knots) - 4, np.diff(knots[3:-3])
    places = (knots[3:-4, None] + widths[:, None] * (0.5 + np.array([-0.5, 0.5]) / math.sqrt(3))).ravel()
    first = np.repeat(np.arange(len(widths)), 2)
    # Only four neighbours overlap anywhere, so every fourth B-spline can be evaluated in one go.
    combs = BSpline(knots, np.eye(4)[np.arange(size) % 4], 3)(places, 2)
    rows = np.take_along_axis(combs, (first[:, None] + np.arange(4)) % 4, axis=1).T
    return _banded(rows * np.sqrt(np.repeat(widths, 2) / 2), first, size)
