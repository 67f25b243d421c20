"""Levenberg-Marquardt on many problems at once.

Each step minimises |r − Jδ|² + λ|Dδ|², with D the lengths of J's columns, so the units of the parameters do not
matter. λ follows the ratio of actual to predicted gain, by Nielsen's rule.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fitting.arrays import Array, Indices, Mask, is_bounded, length, nonzero
from fitting.solvers.system import System, back_substituted, cost_of

LEAST_DAMPING = 1e-22
MANY = 100


@dataclass(frozen=True, eq=False)
class Solutions:
    theta: Array
    cost: Array
    triangle: Array
    settled: Mask
    """False where the steps ran out, or the start was undefined."""
    history: list[tuple[Indices, Array, Array]]
    """For each step: the problems that took it, their costs and their damping."""

    @cached_property
    def _trails(self) -> Array:
        trails = np.full((len(self.theta), len(self.history), 2), np.nan)
        for step, (problems, cost, damping) in enumerate(self.history):
            trails[problems, step, 0], trails[problems, step, 1] = cost, damping
        return trails

    def trail(self, problem: int = 0) -> Array:
        steps = self._trails[problem]
        return steps[~np.isnan(steps[:, 1])]


class _Live(NamedTuple):
    """The problems that are still descending."""

    problem: Indices
    theta: Array
    triangle: Array
    cost: Array
    scale: Array
    damping: Array
    growth: Array
    """What the damping is multiplied by, if the next step fails."""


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
    theta = np.minimum(np.maximum(start, lower), upper)
    everyone = np.arange(len(theta))
    box = [np.broadcast_to(limit, theta.shape) for limit in (lower, upper)] if is_bounded(lower, upper) else None
    triangles = system(theta, everyone)
    cost = cost_of(triangles)
    scale = length(triangles[:, :-1, :-1], axis=1)
    live = _Live(everyone, theta, triangles, cost, scale, np.full(len(theta), damping), np.full(len(theta), 2.0))
    history = [(everyone, cost.copy(), live.damping)]
    going = np.isfinite(cost)
    settled = going.copy()
    for index in range(steps + 1):
        enough = tolerance * live.cost + rounding
        going &= cost_of(live.triangle[:, :-1]) > enough
        if index == steps:
            settled[live.problem[going]], going[:] = False, False
        if not going.all():
            theta[live.problem], triangles[live.problem], cost[live.problem] = live.theta, live.triangle, live.cost
            live, enough = _Live(*(values[going] for values in live)), enough[going]
        if not live.problem.size:
            break
        if tick:
            tick()
        trial, predicted = _proposal(live, box and [limit[live.problem] for limit in box])
        live, going = _judged(live, trial, system(trial, live.problem), predicted, enough)
        history.append((live.problem, live.cost, live.damping))
    return Solutions(theta, cost, triangles, settled, history)


def _proposal(live: _Live, box: list[Array] | None) -> tuple[Array, Array]:
    """The next theta to try, and the gain that it should bring."""
    units = nonzero(live.scale)
    jacobian, target = live.triangle[:, :-1, :-1] / units[:, None, :], live.triangle[:, :-1, -1]
    step = _stacked_step(jacobian, target, live.damping)
    if box:
        low, high = ((limit - live.theta) * units for limit in box)
        step = _inside(step, low, high, jacobian, target, live.damping)
        trial = np.where(step <= low, box[0], np.where(step >= high, box[1], live.theta + step / units))
    else:
        trial = live.theta + step / units
    change = np.matvec(jacobian, step)
    return trial, np.vecdot(change, 2 * target - change)


def _judged(live: _Live, trial: Array, found: Array, predicted: Array, enough: Array) -> tuple[_Live, Mask]:
    """The problems with each step taken or refused and the damping adapted, and which of them go on."""
    cost = cost_of(found)
    gain = live.cost - cost
    better, slight = gain > 0, abs(predicted) <= enough
    # Remembering past lengths keeps a parameter from leaping away when the curve stops depending on it.
    scale = np.maximum(live.scale / 2, length(found[:, :-1, :-1], axis=1))
    if (refused := np.flatnonzero(~better)).size:
        for new, old in zip((trial, found, cost, scale), (live.theta, live.triangle, live.cost, live.scale)):
            new[refused] = old[refused]
    # A slight gain ends the descent, unless it is only the damping that keeps the gain slight.
    ended = slight & ((live.growth > 2) | (live.damping <= LEAST_DAMPING))
    excess = 2 * np.minimum(gain / predicted, 1) - 1
    eased = np.maximum(0.1, 1 - excess * excess * excess)
    factor = np.where(slight, 1e-4, np.where(better & (predicted > 0), eased, live.growth))
    damping, growth = np.maximum(live.damping * factor, LEAST_DAMPING), np.where(better | slight, 2, 2 * live.growth)
    return _Live(live.problem, trial, found, cost, scale, damping, growth), ~ended & (damping < 1e30)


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


@np.errstate(all="ignore")
def joined(before: Array, after: Array) -> Array:
    """Two stretches of one descent. The first may have run on fewer points, whose cost lacks a constant."""
    if not len(before):
        return after
    return np.vstack([before[:-1] + np.array([after[0, 0] - before[-1, 0], 0]), after])


def _stacked_step(jacobian: Array, target: Array, damping: Array) -> Array:
    """For triangular Jacobians. Where the damping would change next to nothing, substitution is far cheaper."""
    if len(target) < MANY or damping.min() > 1e-4:
        return _damped_step(jacobian, target, damping)
    step = back_substituted(jacobian, target)
    if (damped := np.flatnonzero(~(damping * np.vecdot(step, step) < 1e-3 * np.vecdot(target, target)))).size:
        step[damped] = _damped_step(jacobian[damped], target[damped], damping[damped])
    return step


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
