"""Levenberg-Marquardt on many problems at once.

Each step minimises |r − Jδ|² + λ|Dδ|², with D the lengths of J's columns, so the units of the parameters do not
matter. λ follows the ratio of actual to predicted gain, by Nielsen's rule.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitting.arrays import Array, Indices, Mask, length, nonzero
from fitting.solvers.system import System, cost_of

LEAST_DAMPING = 1e-22


@dataclass(frozen=True, eq=False)
class Solutions:
    theta: Array
    cost: Array
    triangle: Array
    settled: Mask
    """False where the steps ran out, or the start was undefined."""
    history: Array
    """(steps, problems, 2): the cost and the damping at each step, and NaN once a problem has ended."""

    def trail(self, problem: int = 0) -> Array:
        steps = self.history[:, problem]
        return steps[~np.isnan(steps[:, 1])]


@np.errstate(all="ignore")
def levenberg_marquardt(
    system: System,
    start: Array,
    lower: Array,
    upper: Array,
    *,
    steps: int = 200,
    tolerance: float = 1e-10,
    rounding: float = 0.0,
    damping: float = 1e-3,
    tick: Callable[[], None] | None = None,
) -> Solutions:
    """Descend from each row of `start` until a step would gain less than `tolerance`·cost + `rounding`."""
    theta = np.clip(start, lower, upper)
    everyone = np.arange(len(theta))
    lower, upper = (np.broadcast_to(limit, theta.shape) for limit in (lower, upper))
    bounded = bool(np.isfinite(lower).any() or np.isfinite(upper).any())
    triangles = system(theta, everyone)
    cost = cost_of(triangles)
    scale = length(triangles[:, :-1, :-1], axis=1)
    lam, growth = np.full(len(theta), damping), np.full(len(theta), 2.0)
    history = np.full((steps + 1, len(theta), 2), np.nan)
    history[0, :, 0], history[0, :, 1] = cost, damping
    live = everyone[np.isfinite(cost)]
    for index in range(1, steps + 1):
        enough = tolerance * cost[live] + rounding
        going = cost_of(triangles[live, :-1]) > enough
        live, enough = live[going], enough[going]
        if not live.size:
            break
        if tick:
            tick()
        here, units = theta[live], nonzero(scale[live])
        jacobian, target = triangles[live, :-1, :-1] / units[:, None, :], triangles[live, :-1, -1]
        step = _damped_step(jacobian, target, lam[live])
        if bounded:
            room = (lower[live] - here) * units, (upper[live] - here) * units
            step = _inside(step, *room, jacobian, target, lam[live])
            trial = np.where(step <= room[0], lower[live], np.where(step >= room[1], upper[live], here + step / units))
        else:
            trial = here + step / units
        change = np.matvec(jacobian, step)
        predicted = np.vecdot(change, 2 * target - change)
        found = system(trial, live)
        gain = cost[live] - cost_of(found)
        better, slight = gain > 0, (abs(predicted) <= enough)

        moved = live[better]
        theta[moved], triangles[moved] = trial[better], found[better]
        cost[moved] = cost_of(found[better])
        # Remembering past lengths keeps a parameter from leaping away when the curve stops depending on it.
        scale[moved] = np.maximum(scale[moved] / 2, length(found[better, :-1, :-1], axis=1))

        # A slight gain ends the descent, unless it is only the damping that keeps the gain slight.
        ended = slight & ((growth[live] > 2) | (lam[live] <= LEAST_DAMPING))
        eased = np.maximum(0.1, 1 - (2 * np.minimum(gain / predicted, 1) - 1) ** 3)
        factor = np.where(slight, 1e-4, np.where(better & (predicted > 0), eased, growth[live]))
        lam[live] = np.maximum(lam[live] * factor, LEAST_DAMPING)
        growth[live] = np.where(better | slight, 2, 2 * growth[live])
        history[index, live, 0], history[index, live, 1] = cost[live], lam[live]
        live = live[~ended & (lam[live] < 1e30)]
    settled = np.isfinite(cost)
    settled[live] = cost_of(triangles[live, :-1]) <= tolerance * cost[live] + rounding
    return Solutions(theta, cost, triangles, settled, history)


@np.errstate(all="ignore")
def in_logarithms(system: System, start: Array, lower: Array, upper: Array, **options: Any) -> Solutions:
    """The same descent in the logarithm of each parameter's size, so that each keeps its sign."""
    start = np.clip(start, lower, upper)
    signs = np.where(start < 0, -1.0, 1.0)

    def transformed(logarithms: Array, problems: Indices) -> Array:
        theta = signs[problems] * np.exp(logarithms)
        triangles = system(theta, problems)
        triangles[..., :-1] *= np.nan_to_num(theta)[:, None]
        return triangles

    box = np.log(np.sort([signs * lower, signs * upper], axis=0).clip(1e-300))
    solved = levenberg_marquardt(transformed, np.log(abs(start).clip(1e-300)), box[0], box[1], **options)
    return replace(solved, theta=np.clip(signs * np.exp(solved.theta), lower, upper))


def joined(before: Array, after: Array) -> Array:
    """Two stretches of one descent. The first may have run on fewer points, whose cost lacks a constant."""
    if not len(before):
        return after
    return np.vstack([before[:-1] + np.array([after[0, 0] - before[-1, 0], 0]), after])


def _damped_step(jacobian: Array, target: Array, damping: Array) -> Array:
    count, size = target.shape
    if damping.min() > 1e-9:
        normal = jacobian.mT @ jacobian
        normal.reshape(count, -1)[:, :: size + 1] += damping[:, None]
        return np.linalg.solve(normal, jacobian.mT @ target[..., None])[..., 0]
    stacked = np.zeros((count, 2 * size, size + 1))
    stacked[:, :size, :size], stacked[:, :size, size] = jacobian, target
    stacked[:, size:, :size] = np.sqrt(damping)[:, None, None] * np.eye(size)
    reduced = np.asarray(np.linalg.qr(stacked, mode="r"))
    return np.linalg.solve(reduced[:, :size, :size], reduced[:, :size, size:])[..., 0]


def _inside(step: Array, low: Array, high: Array, jacobian: Array, target: Array, damping: Array) -> Array:
    """Pin each parameter whose step crosses a bound, and let the others make up for it."""
    pinned = np.zeros(step.shape, bool)
    for _ in range(3):
        crossing = (step < low) | (step > high)
        if not crossing.any():
            break
        # What already rests on a bound and pushes against it goes first: it may be what drags the others across.
        resting = crossing & (np.clip(step, low, high) == 0) & (np.vecmat(target, jacobian) * step > 0)
        pinned |= np.where(resting.any(axis=1, keepdims=True), resting, crossing)
        held = np.where(pinned, np.clip(step, low, high), 0)
        rest = _damped_step(jacobian * ~pinned[:, None, :], target - np.matvec(jacobian, held), damping)
        step = np.where(pinned, held, rest)
    return np.clip(step, low, high)
