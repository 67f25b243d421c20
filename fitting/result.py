"""The result of every method. Statistics are computed when first asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from fitting.arrays import Array, Mask, blocks
from fitting.covariance import Covariance
from fitting.curves.base import Curve
from fitting.curves.quadrature import integrate
from fitting.data import Data
from fitting.errors import FittingError, Note, listed
from fitting.formula.printing import latex_name
from fitting.rounding import plus_minus

LANDMARKS = 2048


@dataclass(frozen=True)
class Estimate:
    """A number, its standard error, and the limits of its interval."""

    value: float
    stderr: float
    low: float
    high: float
    how: str = ""

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return plus_minus(self.value, self.stderr)


@dataclass(frozen=True, eq=False)
class Problem:
    """A curve to be fitted to data, with theta inside a box."""

    curve: Curve
    data: Data
    lower: Array
    upper: Array

    @classmethod
    def unbounded(cls, curve: Curve, data: Data) -> Problem:
        return cls(curve, data, np.full(curve.size, -np.inf), np.full(curve.size, np.inf))


@dataclass(frozen=True)
class Step:
    """One line of a method's explanation."""

    text: str
    latex: str = ""


@dataclass(frozen=True, eq=False)
class Working:
    """How a fit was computed."""

    steps: tuple[Step, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    """Intermediate numbers that a textbook would show."""
    history: Mapping[str, Array] = field(default_factory=dict)
    """For an iterative solver, named measures of its convergence at each step."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    name: str
    problem: Problem
    theta: Array
    rss: float
    """The sum of squared residuals, each multiplied by its weight first."""
    dof: float
    covariance: Covariance | None
    """Of theta, for weighted residuals of variance 1. None for a curve that has no statistical model."""
    converged: bool = True
    exact_values: Array | None = None
    """The parameters, where the solver knows them better than theta can tell."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    derived: Mapping[str, str] = field(default_factory=dict)
    """Quantities worth reporting, each as a formula of the parameters."""
    parts: Mapping[str, Curve] = field(default_factory=dict)
    working: Working = Working()
    own_notes: tuple[Note, ...] = ()
    checks: tuple[Callable[[Fit], Iterable[Note]], ...] = ()
    """Each gives further notes, and runs when the notes are first read."""

    cache: dict[object, Any] = field(default_factory=dict, init=False)
    """For what later layers work out about this fit."""

    @property
    def curve(self) -> Curve:
        return self.problem.curve

    @property
    def data(self) -> Data:
        return self.problem.data

    @cached_property
    def _reported(self) -> tuple[Array, Array]:
        return self.curve.parameters(self.theta)

    @property
    def gradient(self) -> Array:
        """Of each parameter, in theta."""
        return self._reported[1]

    @property
    def params(self) -> dict[str, float]:
        values = self._reported[0] if self.exact_values is None else self.exact_values
        return dict(zip(self.curve.names, (values + 0.0).tolist()))

    @cached_property
    def at_bound(self) -> Mask:
        """Which parameters a bound holds in place."""
        pinned = (self.theta <= self.problem.lower) | (self.theta >= self.problem.upper)
        return np.array([row[pinned].any() and not row[~pinned].any() for row in self.gradient], bool)

    @property
    def fixed(self) -> tuple[str, ...]:
        """The parameters that were given, not fitted. Their standard error is 0."""
        return tuple(name for name, row in zip(self.curve.names, self.gradient) if self.covariance and not row.any())

    @property
    def stderr(self) -> dict[str, float]:
        errors = np.where(self.at_bound, np.nan, self.errors_of(self.gradient))
        return dict(zip(self.curve.names, errors.tolist())) | dict.fromkeys(self.fixed, 0.0)

    def errors_of(self, gradient: Array) -> Array:
        """Standard errors of the quantities whose gradients in theta are these rows."""
        # Away from a minimum the curvature says nothing about the errors.
        if not (self.covariance and self.converged):
            return np.full(len(gradient), np.nan)
        errors = self.covariance.stderr(gradient)
        return np.multiply(errors, math.sqrt(self.variance), out=errors, where=np.isfinite(errors))

    @property
    def variance(self) -> float:
        """Of a weighted residual: 1 where the errors are known, and otherwise estimated from the scatter."""
        return 1.0 if self.data.known else self.rss / self.dof if self.dof else math.nan

    @cached_property
    def fitted(self) -> Array:
        """The curve at the rows of `data`."""
        return self.curve.values(self.data.x, self.theta)

    @property
    def residuals(self) -> Array:
        """y minus the curve, for each of the caller's rows. NaN where a row was left out."""
        return self.data.spread(self.data.y - self.fitted)

    @cached_property
    def r_squared(self) -> float:
        """Always measured about the (weighted) mean of y, so it is negative for a curve that does worse than that."""
        y, weight = self.data.y, self.data.weight
        about_mean = self.data.weighted(y - np.average(y, weights=None if weight is None else weight**2))
        variation = float(about_mean @ about_mean)
        return 1 - self.rss / variation if variation > 100 * self.data.rounding else math.nan

    @cached_property
    def rmse(self) -> float:
        """The root mean square of the residuals, in y's unit."""
        misfit = self.data.y - self.fitted
        return math.sqrt(misfit @ misfit / len(misfit))

    @property
    def aicc(self) -> float:
        """Akaike's criterion with the small-sample correction. An estimated scatter counts as a parameter."""
        n = len(self.data)
        count = n - self.dof + (not self.data.known)
        if self.covariance is None or n <= count + 1:
            return math.nan
        # All fits that are exact to rounding are equally good, so that the simplest of them wins.
        misfit = self.rss if self.data.known else n * math.log(max(self.rss, 1e4 * self.data.rounding, 1e-300) / n)
        return misfit + 2 * count + 2 * count * (count + 1) / (n - count - 1)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.data.notes, *self.own_notes, *(note for check in self.checks for note in check(self)))

    def predict(self, x: Any) -> Array:
        points, shape = self.data.points(x)
        return self.curve.values(points, self.theta).reshape(shape)

    def components(self, x: Any) -> dict[str, Array]:
        """The named parts of a curve that is a sum, such as each peak and the baseline."""
        points, shape = self.data.points(x)
        return {name: part.values(points, self.theta).reshape(shape) for name, part in self.parts.items()}

    def derivative(self, x: Any, order: int = 1, along: str | None = None) -> Array:
        """The exact derivative. With several predictors, `along` names the one that varies."""
        points, shape = self.data.points(x)
        slopes = self.differentiated(order, along).values(points, self.theta)
        return np.where(np.isnan(self.curve.values(points, self.theta)), np.nan, slopes).reshape(shape)

    def differentiated(self, order: int = 1, along: str | None = None) -> Curve:
        predictors = self.data.predictors
        if order != int(order) or not 0 <= order <= 10:
            raise FittingError(f"The order of the derivative is {order}. Choose a whole number from 0 to 10.")
        if along not in predictors and (along or len(predictors) > 1):
            raise FittingError(f"Say which predictor varies, with along=. This fit has {listed(predictors)}.")
        curve = self.curve
        for _ in range(int(order)):
            curve = curve.derivative(predictors.index(along) if along else 0)
        return curve

    def integral(self, a: Any, b: Any, level: float = 0.95) -> Estimate:
        """The area from a to b. Its `how` is "closed form" or "quadrature"."""
        self.require_one_predictor("An integral")
        start, end = (self.data.points(limit)[0][0] for limit in (a, b))
        values, gradient, how = integrate(self.curve, self.theta, start[0], end, self.landmarks)
        return self.estimate(values[0], gradient[:, 0], level, how)

    @cached_property
    def landmarks(self) -> Array:
        """Sorted x values across the data's range that are dense wherever the data are."""
        x = self.data.x[0][self.data.order]
        return np.unique(np.append(x[:: len(x) // LANDMARKS + 1], np.linspace(*self.data.limits, 257)))

    def curve_errors(self, points: Array, curve: Curve | None = None) -> Array:
        """The standard error of the curve, or of one derived from it, at rows of predictor values."""
        jacobians = (
            (curve or self.curve).linearise(points[:, rows], self.theta)[1] for rows in blocks(points.shape[1])
        )
        return np.concatenate([self.errors_of(jacobian.T) for jacobian in jacobians])

    def multiplier(self, level: float) -> float:
        """How many standard errors an interval reaches: Student's t, or the normal value for known errors."""
        if not 0 < level < 1:
            raise FittingError(f"The level is {level}. Give a share between 0 and 1, such as 0.95.")
        return float(ndtri((1 + level) / 2) if self.data.known else stdtrit(self.dof, (1 + level) / 2))

    def estimate(self, value: float, gradient: Array, level: float = 0.95, how: str = "") -> Estimate:
        """A quantity with its error carried through the covariance."""
        value, stderr = float(value), float(self.errors_of(gradient[None])[0])
        reach = self.multiplier(level) * stderr
        return Estimate(value, stderr, value - reach, value + reach, how)

    def require_one_predictor(self, job: str) -> None:
        if len(self.data.predictors) > 1:
            raise FittingError(
                f"{job} needs a curve in one predictor, and this fit has {listed(self.data.predictors)}."
            )

    def equation(self, language: str = "latex") -> str:
        if language != "latex":
            raise FittingError(f'There is no language "{language}". Choose "latex".')
        return f"{latex_name(self.data.response)} = {self.curve.latex(self.theta)}"

    def __repr__(self) -> str:
        errors, width = self.stderr, max(map(len, self.curve.names), default=0)
        lines = [
            f"  {name:<{width}} = {f'{value:g} (fixed)' if name in self.fixed else plus_minus(value, errors[name])}"
            for name, value in list(self.params.items())[:40]
        ]
        quality = f"  R² = {self.r_squared:.6g}, RMSE = {self.rmse:.4g}, {self.dof:g} degrees of freedom"
        title = f"{self.name}, fitted to {len(self.data):,} points"
        return "\n".join([title, *lines, quality, *(f"  Note: {note}" for note in self.notes)])
