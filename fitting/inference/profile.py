"""Profile likelihood: how the misfit grows as one parameter is moved and all the others are refitted.

A parameter is moved by one extra, stiff residual. However far it then goes, the result is an exact point of the
profile, and this serves tied parameters and polynomial coefficients as well as entries of theta. Both sides of all
parameters are solved in one batch.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fitting.arrays import BLOCK_ROWS, Array, Indices, length, nonzero
from fitting.covariance import Covariance
from fitting.curves.formula import FormulaCurve
from fitting.errors import FittingError, listed
from fitting.methods.base import Options, Progress
from fitting.methods.nonlinear import summarise
from fitting.result import Fit
from fitting.solvers.estimator import Estimator, weights_of
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.system import ONLY, Residuals, System, cost_of, retriangulated

STIFFNESS = 30.0
MOST_ROUNDS = 80
PRECISION = 2e-4
"""In standard errors."""
OPEN_ENDED, LEVEL = 300, 0.01
"""A profile that is level, this many times further out than a parameter's size and error, sets no limit."""
LARGEST_SHRINK, NEAR_ZERO = 3.0, 25.0
"""In powers of e: at one step, and before 0 is crossed."""


@dataclass(frozen=True, eq=False)
class _Profiler:
    fit: Fit
    progress: Progress | None = None

    @cached_property
    def system(self) -> System:
        fit = self.fit
        if fit.problem.joint:
            return fit.problem.joint.system
        if len(fit.data) > 4 * BLOCK_ROWS and fit.noise is None and isinstance(fit.curve, FormulaCurve):
            # Many points are stood in for by a few, moved so as to have their minimum at the same place.
            few = summarise(fit.curve, fit.data, BLOCK_ROWS)
            return Residuals(fit.curve, few.x, fit.curve.values(few.x, fit.theta), few.weight)
        return Estimator.of(fit.problem).system(weights_of(fit))

    @cached_property
    def _triangle(self) -> Array:
        return self.system(self.fit.theta[None], ONLY)[0]

    @cached_property
    def errors(self) -> Array:
        return self.fit.errors_of(self.fit.gradient)

    @cached_property
    def units(self) -> Array:
        """For each parameter, the rise in cost at one standard error."""
        if self.fit.problem.weighing.counts:
            return np.full(len(self.errors), self.fit.variance)
        # This is the variance, unless robust weights or a summary of the data misstate the curvature.
        inverse = Covariance.from_triangle(self._triangle[:-1, :-1])
        return (self.errors / nonzero(length(inverse.spread(self.fit.gradient)))) ** 2

    def at(self, which: Indices, targets: Array, scales: Array, starts: Array) -> tuple[Array, Array, Array]:
        """Pull each parameter to its target. Returns the thetas, the values reached, and the distances in errors."""
        problem, stiffness = self.fit.problem, STIFFNESS * np.sqrt(self.units[which]) / scales

        def chosen(theta: Array, problems: Indices) -> tuple[Array, Array]:
            values, gradient = problem.curve.parameters(theta)
            rows = np.arange(len(theta)), which[problems]
            return values[rows], np.broadcast_to(gradient, (len(theta), *gradient.shape[-2:]))[rows]

        def pulled(theta: Array, problems: Indices) -> Array:
            triangles, (values, gradient) = self.system(theta, np.zeros_like(problems)), chosen(theta, problems)
            row = np.column_stack([gradient, targets[problems] - values]) * stiffness[problems, None]
            return retriangulated(np.concatenate([triangles, row[:, None]], axis=1))

        tick = Options(progress=self.progress).ticker("Profiling")
        tolerance = 1e-7 / max(self.fit.dof, 1)
        solved = levenberg_marquardt(
            pulled, starts, problem.lower, problem.upper, steps=80, tolerance=tolerance, damping=1e-9, tick=tick
        )
        values = chosen(solved.theta, np.arange(len(starts)))[0]
        rise = solved.cost - (stiffness * (targets - values)) ** 2 - cost_of(self._triangle)
        return solved.theta, values, np.sqrt(np.maximum(np.nan_to_num(rise, nan=np.inf), 0) / self.units[which])

    @np.errstate(all="ignore")
    def limits(self, parameters: Indices, level: float) -> Array:
        """The lower limits and the upper ones, in two rows."""
        fit = self.fit
        best = fit.curve.parameters(fit.theta[None])[0][0]
        goals = np.broadcast_to(fit.multiplier(level, fit.gradient), len(best))
        walks = [
            _Walk(k, side, best[k], self.errors[k], goals[k], not fit.curve.linear and side * best[k] < 0, fit.theta)
            for side in (-1, 1)
            for k in parameters
        ]
        for _ in range(MOST_ROUNDS):
            if not (going := [walk for walk in walks if walk.limit is None]):
                break
            which, starts = np.array([walk.index for walk in going]), np.array([walk.theta for walk in going])
            targets, scales = np.transpose([walk.aim() for walk in going])
            for walk, *result in zip(going, *self.at(which, targets, scales, starts)):
                walk.learn(*result)
        return np.array([np.nan if walk.limit is None else walk.limit for walk in walks]).reshape(2, -1)


@dataclass
class _Walk:
    """One parameter's way out to one limit: a secant search, in which reach is measured from the best value."""

    index: int
    side: int
    best: float
    error: float
    goal: float
    wary: bool
    """A nonlinear curve may be singular where a parameter is 0, so the walk first nears 0 by factors."""
    theta: Array
    value: float = math.nan
    """With theta, the furthest point that is known to lie inside the interval."""
    inside: float = 0.0
    outside: float = math.inf
    tried: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 0.0)])
    reach: float = 0.0
    limit: float | None = None

    def aim(self) -> tuple[float, float]:
        """The next target, and the scale on which to insist on it."""
        self.reach = self.goal * self.error if len(self.tried) == 1 else self._secant()
        if not self.wary:
            return self.best + self.side * self.reach, self.reach / self.goal
        self.reach = min(self.reach, self.inside + LARGEST_SHRINK * abs(self.best))
        target = self.best * math.exp(-self.reach / abs(self.best))
        return target, min(self.reach / self.goal, abs(target))

    def _secant(self) -> float:
        (before, was), (last, now) = self.tried[-2:]
        reach = last + (self.goal - now) * (last - before) / (now - was)
        if self.outside < math.inf:
            return reach if self.inside < reach < self.outside else (self.inside + self.outside) / 2
        # A profile that is levelling off would take the secant for ever.
        least = 4 * last if len(self.tried) > 3 and now < 0.99 * self.goal else last
        return max(least, min(reach, 10 * last)) if reach > last else 10 * last

    def learn(self, theta: Array, value: float, distance: float) -> None:
        self.tried.append((self.reach, distance))
        if abs(distance - self.goal) < PRECISION:
            self.limit = value
        elif distance > self.goal:
            self.outside = self.reach
        elif self.side * (value - self.value) <= 1e-9 * abs(value) and self.outside == math.inf:
            self.limit = value  # A bound holds it.
        elif self.wary and self.reach > NEAR_ZERO * abs(self.best):
            self.theta, self.value, self.wary = theta, value, False
            self.inside, self.tried = abs(self.best), [(0.0, 0.0), (abs(self.best), distance)]
        elif self.reach > OPEN_ENDED * max(abs(self.best), self.error) and distance < self.tried[-2][1] + LEVEL:
            self.limit = self.side * math.inf
        else:
            self.theta, self.value, self.inside = theta, value, self.reach
        if self.limit is None and self.outside - self.inside < 1e-6 * self.inside:
            self.limit = self.value  # The misfit jumps here.


def profile_limits(fit: Fit, level: float, progress: Progress | None = None) -> tuple[Array, Array]:
    profiler = _Profiler(fit, progress)
    limits = np.array([[-np.inf], [np.inf]]).repeat(len(fit.curve.names), axis=1)
    usable = np.flatnonzero(np.isfinite(profiler.errors) & (profiler.errors > 0))
    if usable.size:
        limits[:, usable] = profiler.limits(usable, level)
    return limits[0], limits[1]


@np.errstate(all="ignore")
def profile(fit: Fit, name: str, level: float = 0.95, points: int = 41) -> tuple[Array, Array, float]:
    """For a plot: values of one parameter, the rise in χ² at each, and the rise that marks the interval's limits."""
    fit.require_statistics("a profile")
    if name not in fit.curve.names or fit.problem.penalised:
        raise FittingError(f"There is no parameter {name}. This fit has {listed(fit.curve.names)}.")
    profiler, index = _Profiler(fit), fit.curve.names.index(name)
    best, error = fit.params[name], profiler.errors[index]
    if not 0 < error < np.inf:
        raise FittingError(f"{name} is fixed or undetermined, so it has no profile.")
    limits = profiler.limits(np.array([index]), level)
    reach = np.where(np.isfinite(limits[:, 0]), 1.25 * (limits[:, 0] - best), [-10 * error, 10 * error])
    reach = np.where(
        limits[:, 0] * best > 0, np.maximum(reach * np.sign(best), -abs(best - limits[:, 0] / 2)) * np.sign(best), reach
    )
    theta, found = np.tile(fit.theta, (2, 1)), [(best, 0.0)]
    for share in np.linspace(0, 1, points // 2 + 1)[1:]:
        theta, values, distance = profiler.at(
            np.full(2, index), best + share * reach, nonzero(abs(reach)) / points, theta
        )
        found += zip(values, distance**2)
    values, rises = np.array(sorted(found)).T
    return values, rises, float(np.ravel(fit.multiplier(level, fit.gradient[[index]]))[0]) ** 2
