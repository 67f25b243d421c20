"""The result of every method. Statistics are computed when first asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from fitting.arrays import BLOCK_ROWS, Array, Mask, blocks, nonzero
from fitting.columns import as_numbers
from fitting.covariance import Covariance
from fitting.curves.base import Curve
from fitting.curves.equations import equated, with_names, written
from fitting.curves.landmarks import LANDMARKS, landmarks
from fitting.curves.quadrature import integrate
from fitting.data import Data
from fitting.errors import FittingError, Note, listed
from fitting.estimate import Estimate, Estimates
from fitting.problem import Problem
from fitting.rounding import plus_minus
from fitting.weighing import FURTHEST, NO_STATISTICS, Noise, error_meaning, reading_weight
from fitting.working import Working

Check = Callable[["Fit"], Iterable[Note]]


def corrected_aic(misfit: float, points: int, parameters: float) -> float:
    spare = points - parameters - 1
    return misfit + 2 * parameters * points / spare if spare > 0 else math.nan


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
    noise: Noise | None = None
    """None where the weights were known beforehand."""
    exact_values: Array | None = None
    """The parameters, where the solver knows them better than theta can tell."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    derived: Mapping[str, str] = field(default_factory=dict)
    """Quantities worth reporting, each as a formula of the parameters."""
    parts: Mapping[str, Curve] = field(default_factory=dict)
    peak_shape: str | None = None
    working: Working = field(default_factory=Working)
    own_notes: tuple[Note, ...] = ()
    checks: tuple[Check, ...] = ()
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

    @cached_property
    def params(self) -> dict[str, float]:
        values = self._reported[0] if self.exact_values is None else self.exact_values
        return dict(zip(self.curve.names, (values + 0.0).tolist()))

    @cached_property
    def at_bound(self) -> Mask:
        """Which parameters a bound holds in place."""
        pinned = (self.theta <= self.problem.lower) | (self.theta >= self.problem.upper)
        if not pinned.any():
            return np.zeros(len(self.gradient), bool)
        return np.logical_and(self.gradient[:, pinned].any(axis=1), ~self.gradient[:, ~pinned].any(axis=1))

    @property
    def fixed(self) -> tuple[str, ...]:
        """The parameters that were given, not fitted. Their standard error is 0."""
        return (
            tuple(compress(self.curve.names, ~np.logical_or.reduce(self.gradient, axis=1))) if self.covariance else ()
        )

    @cached_property
    def stderr(self) -> dict[str, float]:
        errors = np.where(self.at_bound, np.nan, self.errors_of(self.gradient))
        return dict(zip(self.curve.names, errors.tolist())) | dict.fromkeys(self.fixed, 0.0)

    @np.errstate(all="ignore")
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
        if self.noise:
            return self.noise.variance
        return 1.0 if self.data.known else self.rss / self.dof if self.dof else math.nan

    @property
    def weight(self) -> Array | None:
        """For each row of `data`, 1/σ up to the factor √variance."""
        return self.noise.weight if self.noise else self.data.weight

    @property
    def trust(self) -> Array | None:
        """For a robust fit, the share of its weight that each row of `data` kept."""
        return self.noise.trust if self.noise else None

    @cached_property
    def weighted_data(self) -> Data:
        """The data with the weights at which the fit ended."""
        if not self.noise:
            return self.data
        y, weight = self.data.y, np.ones(len(self.data)) if self.weight is None else self.weight
        if self.trust is not None:
            reach = FURTHEST * self.noise.scale / weight
            y, weight = (
                np.clip(y, self.fitted - reach, self.fitted + reach),
                weight * np.sqrt(np.maximum(self.trust, 1e-12)),
            )
        return replace(self.data, y=y, weight=weight, x_sigma=None)

    @property
    def error_meaning(self) -> str:
        """One sentence on what the standard errors rest on."""
        return error_meaning(self.data, self.problem.weighing, self.noise) if self.covariance else NO_STATISTICS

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
        left = float(np.square(self.data.weighted(y - self.fitted)).sum()) if self.noise else self.rss
        return 1 - left / variation if variation > 100 * self.data.rounding else math.nan

    @cached_property
    def rmse(self) -> float:
        """The root mean square of the residuals, in y's unit."""
        misfit = self.data.y - self.fitted
        return math.sqrt(misfit @ misfit / len(misfit))

    @property
    def aicc(self) -> float:
        """Akaike's criterion with the small-sample correction. An estimated scatter counts as a parameter."""
        if self.covariance is None:
            return math.nan
        misfit = self.noise.misfit if self.noise else self.data.misfit(self.rss, self.data.weight)
        extra = (not self.data.known) + bool(self.problem.weighing.correlation)
        return corrected_aic(misfit, len(self.data), len(self.data) - self.dof + extra)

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
        if order and along not in predictors and (along or len(predictors) > 1):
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
        self.require_one_predictor("That")
        return landmarks(self.curve, self.theta, self.data.x[0][self.data.order])

    def band(
        self, x: Any, kind: str = "confidence", level: float = 0.95, *, sigma: Any = None, weights: Any = None
    ) -> tuple[Array, Array]:
        """Where the true curve lies ("confidence"), or where one new reading will ("prediction").

        `sigma` or `weights` give the precision of that reading, where the fit's own do not tell it.
        """
        if kind not in ("confidence", "prediction"):
            raise FittingError(f'There is no band "{kind}". Choose "confidence" or "prediction".')
        self.require_statistics("a band")
        points, shape = self.data.points(x)
        found = self.at(
            points, level, scatter=self.reading_variance(points, sigma, weights) if kind == "prediction" else 0
        )
        low = np.maximum(found.low, 0) if self.problem.weighing.counts else found.low
        return low.reshape(shape), found.high.reshape(shape)

    def at(self, points: Array, level: float = 0.95, curve: Curve | None = None, scatter: Any = 0) -> Estimates:
        """The curve, or one derived from it, at rows of predictor values. `scatter` is a variance to add."""
        scatter, parts = np.broadcast_to(scatter, points.shape[1]), []
        for rows in blocks(points.shape[1], min(BLOCK_ROWS, 2**21 // (len(self.theta) + 1))):
            values, jacobian = (curve or self.curve).linearise(points[:, rows], self.theta)
            found = self.estimates(values, jacobian.T, level, scatter=scatter[rows])
            parts.append([found.value, found.stderr, found.low, found.high])
        return Estimates(*np.hstack(parts))

    @np.errstate(all="ignore")
    def reading_variance(self, points: Array, sigma: Any = None, weights: Any = None) -> Array:
        """Of one new reading at each point."""
        if sigma is not None or weights is not None:
            given = as_numbers(weights if sigma is None else sigma, "The reading's precision").reshape(-1)
            if not (given > 0).all() or given.size not in (1, points.shape[1]):
                raise FittingError("Give one positive sigma or weight for all the readings, or one for each.")
            return np.broadcast_to(self.variance / given if sigma is None else given**2, points.shape[1])
        weighing = self.problem.weighing
        weight = reading_weight(self.data, weighing, points, self.curve.values(points, self.theta))
        return (self.noise.ordinary if self.noise and weighing.robust else self.variance) / weight**2

    def extrapolated(self, points: Array) -> Mask:
        x = self.data.x
        slack = 1e-12 * np.ptp(x, axis=1, keepdims=True)
        return np.any(
            (points < x.min(axis=1, keepdims=True) - slack) | (points > x.max(axis=1, keepdims=True) + slack), 0
        )

    @np.errstate(all="ignore")
    def multiplier(self, level: float, gradient: Array | None = None, scatter: Any = 0) -> Any:
        """How many standard errors an interval reaches: Student's t, or the normal value for known errors."""
        if not 0 < level < 1:
            raise FittingError(f"The level is {level}. Give a share between 0 and 1, such as 0.95.")
        doubt = 0.0 if self.data.known else 1 / self.dof if self.dof else math.nan
        if gradient is None or not (self.noise and self.noise.beside and self.covariance):
            return float(stdtrit(1 / doubt, (1 + level) / 2) if doubt else ndtri((1 + level) / 2))
        # An estimated correlation makes some errors far less certain than others (Satterthwaite's degrees of freedom).
        here = self.variance * self.covariance.stderr(gradient) ** 2 + scatter
        there = self.variance * self.noise.beside.stderr(gradient) ** 2 + scatter * self.noise.variance_beside
        doubt += np.nan_to_num(np.log(there / nonzero(here)), neginf=0) ** 2 / 2
        return stdtrit(np.maximum(1 / doubt, 1), (1 + level) / 2)

    @np.errstate(all="ignore")
    def estimates(
        self, values: Array, gradient: Array, level: float = 0.95, how: str = "", scatter: Any = 0
    ) -> Estimates:
        """Quantities with their errors carried through the covariance. `gradient` has a row for each."""
        stderr = np.where(np.isfinite(values), np.hypot(self.errors_of(gradient), np.sqrt(scatter)), np.nan)
        reach = self.multiplier(level, gradient, scatter) * stderr
        return Estimates(values, stderr, values - reach, values + reach, how)

    def estimate(self, value: float, gradient: Array, level: float = 0.95, how: str = "") -> Estimate:
        return self.estimates(np.array([value], float), gradient[None], level, how).item()

    def require_statistics(self, wanted: str) -> None:
        if self.covariance is None:
            raise FittingError(
                f"{self.name} has no statistical model, so it cannot give {wanted}. Use a smoothing "
                "or least-squares spline."
            )

    def require_one_predictor(self, job: str) -> None:
        if len(self.data.predictors) > 1:
            raise FittingError(
                f"{job} needs a curve in one predictor, and this fit has {listed(self.data.predictors)}."
            )

    def equation(self, language: str = "latex", order: int = 0, numbers: bool = False) -> str:
        """The curve, its derivative of this order, or its integral (order −1).

        "python", "c" and "excel" give code that reproduces it. "latex" and "text" name the parameters,
        unless `numbers` is set.
        """
        if order:
            self.require_one_predictor("That formula")
        curve = self.differentiated(order) if order >= 0 else self.curve.antiderivative()
        if curve is None:
            raise FittingError("This curve's integral has no closed form here. Its areas come from quadrature.")
        if language not in ("latex", "text"):
            sample = self.landmarks[None] if len(self.data.x) == 1 else self.data.x[:, :LANDMARKS]
            return written(curve.form(self.theta), language, sample)
        symbolic = self.curve.symbolic()
        names = self.data.response, (symbolic or self.data).predictors[0]
        if numbers or (language == "text" and not symbolic):
            return equated(*names, order, language, written(curve.form(self.theta), language, self.data.x))
        return equated(*names, order, language, with_names(self.curve, self.theta, order, language))

    def __repr__(self) -> str:
        errors, width = self.stderr, max(map(len, self.curve.names), default=0)
        lines = [
            f"  {name:<{width}} = {f'{value:g} (fixed)' if name in self.fixed else plus_minus(value, errors[name])}"
            for name, value in list(self.params.items())[:40]
        ]
        quality = f"  R² = {self.r_squared:.6g}, RMSE = {self.rmse:.4g}, {self.dof:g} degrees of freedom"
        title = f"{self.name}, fitted to {len(self.data):,} points"
        return "\n".join([title, *lines, quality, *(f"  Note: {note}" for note in self.notes)])
