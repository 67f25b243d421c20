"""Series of different lengths as one stack of arrays, and the joint fit in which they share parameters.

Sharing is variable projection again: for trial values of the shared parameters, every series settles its own in one
batch. What is left of the series' triangles is the system of the shared ones, so the cost is linear in their number.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitting.arrays import Array, Indices, Mask, length, nonzero
from fitting.curves.base import Curve
from fitting.data import Data
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.system import Residuals, cost_of, retriangulated
from fitting.weighing import Weighing


@dataclass(frozen=True, eq=False)
class Stack:
    """Each series is a row, sorted by x and padded with copies of its last point at no weight."""

    curve: Curve
    x: Array
    y: Array
    weight: Array
    counts: Indices

    @classmethod
    def of(cls, curve: Curve, series: Sequence[Data]) -> Stack:
        counts = np.array([data.y.size for data in series])
        firsts, steps = np.cumsum(counts) - counts, np.arange(counts.max())
        x = np.concatenate([data.x for data in series], axis=1)
        rows = firsts[:, None] + np.minimum(steps, counts[:, None] - 1)
        if (np.diff(x[0, rows]) < 0).any():
            rows = np.lexsort([x[0], np.repeat(firsts, counts)])[rows]
        y, weight = np.concatenate([data.y for data in series])[rows], (steps < counts[:, None]) * 1.0
        if any(data.weight is not None for data in series):
            weight *= np.concatenate([data.weighted(np.ones(len(data))) for data in series])[rows]
        return cls(curve, x[:, rows], y, weight, counts)

    def only(self, series: Indices) -> Stack:
        return Stack(self.curve, self.x[:, series], self.y[series], self.weight[series], self.counts[series])

    def fitted(self, theta: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.curve.evaluate(self.x, theta) + np.zeros(self.y.shape)

    @cached_property
    def _by_length(self) -> tuple[Indices, list[Residuals]]:
        """A few long series would make all the others pay for their padding, so each length is taken apart."""
        _, group = np.unique(np.ceil(np.log2(self.counts)), return_inverse=True)
        x, weight = (it[..., 0, :] if (it == it[..., :1, :]).all() else it for it in (self.x, self.weight))
        weights = None if (weight == 1).all() else weight
        lengths = (slice(self.counts[group == k].max()) for k in range(group.max() + 1))
        return group, [
            Residuals(self.curve, x[..., rows], self.y[:, rows], None if weights is None else weights[..., rows])
            for rows in lengths
        ]

    def system(self, theta: Array, series: Indices) -> Array:
        group, systems = self._by_length
        if len(systems) == 1:
            return systems[0](theta, series)
        found = np.empty((len(theta), self.curve.size + 1, self.curve.size + 1))
        for k in np.unique(group[series]):
            alike = np.flatnonzero(group[series] == k)
            found[alike] = systems[k](theta[alike], series[alike])
        return found


@dataclass(frozen=True, eq=False)
class JointSolution:
    theta: Array
    """(data sets, series, size)."""
    stack: Stack
    """With the weights at which it ended."""
    costs: Array
    triangles: Array
    """For each series, a triangle in its theta that also holds what the others say of the shared parameters."""
    settled: Mask


@dataclass(frozen=True, eq=False)
class Joint:
    """`stack` holds the series of each data set in turn. `lower` and `upper` have a row for each series."""

    stack: Stack
    shared: Mask
    lower: Array
    upper: Array
    weighing: Weighing
    tick: Callable[[], None] | None = None

    @cached_property
    def _rounding(self) -> float:
        return 1e-29 * float(np.square(self.stack.y * self.stack.weight).sum(axis=1).min())

    def settle(self, theta: Array, series: Indices) -> tuple[Array, Array]:
        """Each series' best own parameters for its row's shared ones, and its triangle with its own columns first."""
        own, rows = np.flatnonzero(~self.shared), series % len(self.lower)

        def system(values: Array, problems: Indices) -> Array:
            whole = theta[problems]
            whole[:, own] = values
            return retriangulated(self.stack.system(whole, series[problems])[..., [*own, -1]])

        lower, upper = self.lower[rows], self.upper[rows]
        theta = theta.copy()
        if own.size:
            solved = levenberg_marquardt(
                system,
                theta[:, own],
                lower[:, own],
                upper[:, own],
                steps=15,
                rounding=self._rounding,
                tolerance=1e-12,
                damping=1e-7,
                tick=self.tick,
            )
            theta[:, own] = solved.theta
        triangles = self.stack.system(theta, series)[..., [*own, *np.flatnonzero(self.shared), -1]]
        # A column that a bound holds, or that the others imitate, must absorb nothing.
        sizes = nonzero(length(triangles[..., : len(own)], axis=1))
        held = ((theta <= lower) | (theta >= upper))[:, own]
        ridge = np.zeros((len(theta), len(own), triangles.shape[2]))
        ridge[:, np.arange(len(own)), np.arange(len(own))] = sizes * np.where(held, 1e8, 1e-14)
        return theta, retriangulated(np.concatenate([triangles, ridge], axis=1))

    def reduced(self, theta: Array, series: Indices) -> tuple[Array, Array, Array]:
        """For thetas (problems, series, size): the settled thetas, their triangles, and the shared
        parameters' triangle.
        """
        own = int((~self.shared).sum())
        settled, triangles = self.settle(theta.reshape(-1, theta.shape[2]), series.reshape(-1))
        triangles = triangles.reshape(*series.shape, *triangles.shape[1:])
        left = triangles[..., own:, own:].reshape(len(theta), -1, triangles.shape[-1] - own)
        return settled.reshape(theta.shape), triangles, retriangulated(left)

    @np.errstate(all="ignore")
    def solve(self, start: Array, tolerance: float = 1e-14) -> JointSolution:
        """`start` is (data sets, series, size)."""
        joint, theta, series = self, start.copy(), np.arange(start.shape[0] * start.shape[1]).reshape(start.shape[:2])
        reweighed = self.weighing.by_y or self.weighing.counts
        for _ in range(50 if reweighed else 1):
            if reweighed:
                weight = self.weighing.rule_weight(self.stack.x, self.stack.fitted(theta.reshape(-1, theta.shape[2])))
                joint = replace(self, stack=replace(self.stack, weight=weight * (self.stack.weight > 0)))
            before = cost_of(joint.stack.system(theta.reshape(-1, theta.shape[2]), series.reshape(-1))).sum()
            cost, settled = joint._descend(theta, series, tolerance)
            if before - cost.sum() <= 100 * tolerance * before:
                break
        theta, triangles, common = joint.reduced(theta, series)
        own, costs = int((~self.shared).sum()), cost_of(triangles)
        triangles[..., own:, own:] = common[:, None]
        in_order = np.argsort([*np.flatnonzero(~self.shared), *np.flatnonzero(self.shared)])
        return JointSolution(theta, joint.stack, costs, triangles[..., [*in_order, -1]], settled)

    def _descend(self, theta: Array, series: Indices, tolerance: float) -> tuple[Array, Mask]:
        """Improves `theta` in place, so that each trial starts from the best so far."""
        least = np.full(len(theta), np.inf)

        def system(values: Array, problems: Indices) -> Array:
            trial = theta[problems]
            trial[..., self.shared] = values[:, None]
            trial, _, triangles = self.reduced(trial, series[problems])
            better = cost_of(triangles) < least[problems]
            theta[problems[better]], least[problems[better]] = trial[better], cost_of(triangles[better])
            return triangles

        box = self.lower[:, self.shared].max(axis=0), self.upper[:, self.shared].min(axis=0)
        solved = levenberg_marquardt(
            system,
            theta[:, 0, self.shared],
            *box,
            steps=100,
            tolerance=tolerance,
            rounding=self._rounding * len(self.lower),
            damping=1e-6,
        )
        return solved.cost, solved.settled


@dataclass(frozen=True, eq=False)
class Membership:
    """One series' place in a joint fit."""

    joint: Joint
    theta: Array
    """Of every series."""
    index: int
    cache: dict[str, Any]
    """Shared by all the members."""

    def system(self, theta: Array, _: Indices) -> Array:
        """This series' system, with all the others refitted to its shared parameters."""
        joint, others = self.joint, np.delete(np.arange(len(self.theta)), self.index)
        triangles = joint.stack.system(theta, np.full(len(theta), self.index))
        if not others.size:
            return triangles
        trial = np.tile(self.theta[others], (len(theta), 1, 1))
        trial[..., joint.shared] = theta[:, None, joint.shared]
        common = joint.reduced(trial, np.tile(others, (len(theta), 1)))[2]
        widened = np.zeros((len(theta), common.shape[1], triangles.shape[2]))
        widened[..., np.append(joint.shared, True)] = common
        return retriangulated(np.concatenate([triangles, widened], axis=1))
