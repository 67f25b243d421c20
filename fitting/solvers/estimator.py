"""Solves a whole problem, however its data are weighed, for one data set or a stack of them.

Weights that depend on the fit (by y, robust, or through a correlation) are settled by refitting until nothing moves.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fitting.arrays import Array, Indices, Mask, nonzero
from fitting.covariance import Covariance
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers.likelihoods import CountResiduals, OrthogonalResiduals, WhitenedResiduals, likeliest_correlation
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.system import ONLY, Residuals, cost_of
from fitting.weighing import FURTHEST, ROBUST

MOST_ROUNDS, MOST_STEPS, QUICK_STEPS = 300, 300, 20
QUICK_WORK = 50_000
"""In steps times rows."""
WORTHWHILE = 0.1
"""The gain of a round, in variances, that keeps a quick fit going."""
NORMAL_MEDIAN = 0.6745
"""The median of |r| for normal noise, in standard deviations."""


@dataclass(frozen=True, eq=False)
class Weights:
    """The weights that go with a stack of thetas."""

    precision: Array | None
    """1/σ, up to a factor."""
    trust: Array | None = None
    scale: Array | None = None
    correlation: Array | None = None
    y: Array | None = None
    """For a robust fit, y with its outliers drawn in. They pull as hard as before, but no longer swamp the sums."""


@dataclass(frozen=True, eq=False)
class Solved:
    theta: Array
    settled: Mask
    weights: Weights
    triangle: Array
    """RᵀR is the information in the data for residuals of variance 1, and its cost is the weighted sum of squares."""
    variance: Array
    trail: Array


@dataclass(frozen=True, eq=False)
class Estimator:
    """`y`, and each predictor of `x`, may have a row for each data set. Rows are in the problem's `sequence`."""

    problem: Problem
    x: Array
    y: Array
    weight: Array | None
    x_sigma: Array | None

    @classmethod
    def of(cls, problem: Problem) -> Estimator:
        data = problem.data.take(problem.sequence)
        return cls(problem, data.x, data.y, data.weight, data.x_sigma)

    def only(self, sets: Indices) -> Estimator:
        return replace(
            self, x=self.x[:, sets] if self.x.ndim == 3 else self.x, y=self.y[sets] if self.y.ndim == 2 else self.y
        )

    def system(self, weights: Weights, *, objective: bool = True) -> Residuals:
        """What is minimised while the weights stand, or else the system that gives the covariance."""
        curve, weight = self.problem.curve, weights.precision
        if self.problem.weighing.counts and objective:
            return CountResiduals(curve, self.x, self.y)
        if self.x_sigma is not None:
            return OrthogonalResiduals(curve, self.x, self.y, weight, x_sigma=self.x_sigma)
        if weights.correlation is not None:
            return WhitenedResiduals(curve, self.x, self.y, weight, correlation=weights.correlation)
        if weights.trust is not None and objective:
            weight = np.sqrt(weights.trust) * (1 if weight is None else weight)
        return Residuals(curve, self.x, self.y if weights.y is None else weights.y, weight)

    @np.errstate(all="ignore")
    def weigh(self, theta: Array, loss: str | None = None) -> Weights:
        weighing, precision = self.problem.weighing, self.weight
        if weighing.by_y or weighing.counts or weighing.robust:
            fitted = self.problem.curve.values(self.x, theta)
        if weighing.counts:
            precision = weighing.rule_weight(self.x, fitted)
        elif weighing.by_y:
            precision = weighing.rule_weight(self.x, np.maximum(abs(fitted), 1e-30 * abs(self.y).max()))
        if weighing.robust:
            unit = 1 if precision is None else precision
            residuals = (self.y - fitted) * unit
            # Exact data have no scatter to measure by, so rounding error stands in.
            floor = nonzero(1e-14 * np.quantile(abs(self.y * unit), 0.75, axis=-1))
            scale = np.maximum(np.median(abs(residuals), axis=-1) / NORMAL_MEDIAN, floor)[:, None]
            near = np.clip(residuals, -FURTHEST * scale, FURTHEST * scale)
            y = np.where(near == residuals, self.y, fitted + near / unit)
            return Weights(precision, trust(abs(near) / scale, loss or weighing.loss), scale[:, 0], y=y)
        if weighing.correlation:
            return Weights(
                precision,
                correlation=self._correlation(theta, Residuals(self.problem.curve, self.x, self.y, precision)),
            )
        return Weights(precision)

    def _correlation(self, theta: Array, plain: Residuals) -> Array:
        inverse = Covariance.from_triangle(plain(theta[:1], ONLY)[0, :-1, :-1])
        directions = inverse.spread(np.eye(theta.shape[1])).T
        blocks = plain.blocks(theta, np.arange(len(theta)))
        return likeliest_correlation(
            np.concatenate([directions @ np.nan_to_num(b[:, :-1]), b[:, -1:]], 1) for b in blocks
        )

    @np.errstate(all="ignore")
    def solve(
        self, start: Array, dof: float, tolerance: float, tick: Callable[[], None] | None = None, quick: bool = False
    ) -> Solved:
        """`quick` gives up on a creep along a valley once it gains too little, or costs too much, for a ranking."""
        problem, theta = self.problem, start.copy()
        weighing, trail = problem.weighing, [np.empty((0, 2))]
        iterated = bool(weighing.by_y or weighing.robust or weighing.correlation)
        steps = (1 if problem.curve.linear else 8) if iterated else QUICK_STEPS if quick else MOST_STEPS
        # Bisquare has many minima. Huber's has one, and leads to the right one of them.
        for loss in ["huber"] * (weighing.loss == "bisquare") + [weighing.loss]:
            live, settled = np.arange(len(theta)), np.zeros(len(theta), bool)
            limit, taken = tolerance if loss == weighing.loss else max(tolerance, 1e-5), 0
            for _ in range(MOST_ROUNDS if iterated else MOST_STEPS // steps):
                part = self.only(live)
                system = part.system(part.weigh(theta[live], loss))
                floor = 1e-29 * np.square(system.y * (1 if system.weight is None else system.weight)).sum(axis=-1)
                solved = levenberg_marquardt(
                    system,
                    theta[live],
                    problem.lower,
                    problem.upper,
                    steps=steps,
                    tolerance=limit,
                    rounding=floor.min(),
                    damping=1e-12 if problem.curve.linear and iterated else 1e-6,
                    tick=tick,
                )
                gain, taken = solved.history[0][1] - solved.cost, taken + len(solved.history)
                theta[live], settled[live] = (
                    solved.theta,
                    gain <= 1e-3 * solved.cost / dof + floor if iterated else solved.settled,
                )
                trail.append(solved.trail())
                worthwhile = limit
                if quick and taken > QUICK_STEPS:
                    worthwhile = max(WORTHWHILE / dof, limit) if taken * self.y.shape[-1] < QUICK_WORK else np.inf
                if not (live := live[(gain > worthwhile * solved.cost + floor) & (iterated | ~solved.settled)]).size:
                    break
        weights = self.weigh(theta)
        triangle = self.system(weights, objective=False)(theta, np.arange(len(theta)))
        variance = self._robust_variance(theta, weights, dof) if weighing.robust else cost_of(triangle) / dof
        return Solved(
            theta, settled, weights, triangle, np.ones(len(theta)) if problem.data.known else variance, np.vstack(trail)
        )

    def _robust_variance(self, theta: Array, weights: Weights, dof: float) -> Array:
        """Huber's estimate, with his correction for few points."""
        assert weights.trust is not None and weights.scale is not None
        loss, count = self.problem.weighing.loss, self.y.shape[-1]
        residuals = (weights.y - self.problem.curve.values(self.x, theta)) * (
            1 if weights.precision is None else weights.precision
        )
        squared = (residuals / weights.scale[:, None] / ROBUST[loss]) ** 2
        slopes = np.where(squared <= 1, 1 if loss == "huber" else (1 - squared) * (1 - 5 * squared), 0)
        mean = slopes.mean(axis=1)
        correction = 1 + (count - dof) * slopes.var(axis=1) / ((count - 1) * mean**2)
        return np.square(residuals * weights.trust).sum(axis=1) / dof * (correction / mean) ** 2


def trust(sizes: Array, loss: str) -> Array:
    """The share of its weight that a point keeps, from its residual in units of the scale."""
    beyond = sizes / ROBUST[loss]
    return 1 / np.maximum(beyond, 1) if loss == "huber" else np.maximum(1 - beyond**2, 0) ** 2


def weights_of(fit: Fit) -> Weights:
    """The weights at which a fit ended, in the order of its problem's `sequence`."""
    noise, rows = fit.noise, fit.problem.sequence
    return Weights(
        None if fit.weight is None else fit.weight[rows],
        None if noise is None or noise.trust is None else noise.trust[rows],
        correlation=np.array(noise.correlation) if noise and fit.problem.weighing.correlation else None,
        y=None if fit.trust is None else fit.weighted_data.y[rows],
    )
