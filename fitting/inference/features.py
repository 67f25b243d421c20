"""The shape of a fitted curve: its slope and running integral with their bands, and its turning points."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitting.arrays import Array
from fitting.curves.base import Curve
from fitting.curves.quadrature import integrate
from fitting.errors import FittingError
from fitting.estimate import Estimate, Estimates
from fitting.result import Fit

FLAT = 1e-9
"""A derivative below this share of its largest value is rounding error, and has no sign."""
MOST_FEATURES = 2000


@dataclass(frozen=True)
class Feature:
    kind: str
    """"maximum", "minimum", "inflection" or "steepest"."""
    x: Estimate
    y: Estimate
    slope: Estimate


def running_integral(fit: Fit, x: Any, start: Any = None, level: float = 0.95) -> Estimates:
    """The area under the curve from `start`, by default the first point, up to each x."""
    fit.require_one_predictor("An integral")
    first = fit.data.limits[0] if start is None else fit.data.points(start)[0].item()
    values, gradient, how = integrate(fit.curve, fit.theta, first, fit.data.points(x)[0][0], fit.landmarks)
    return fit.estimates(values, gradient.T, level, how)


def solve(function: Callable[..., Array], low: Array, high: Array, *args: Array) -> Array:
    """The root in each bracket."""
    from scipy.optimize.elementwise import find_root

    with np.errstate(all="ignore"):
        return find_root(function, (np.minimum(low, high), np.maximum(low, high)), args=args, maxiter=200).x


def sign_changes(fit: Fit, curve: Curve, grid: Array, floor: float = 0.0) -> tuple[Array, Array]:
    """Where a curve in the fit's theta changes sign along the grid, and its sign before each such place."""
    values = curve.values(grid[None], fit.theta)
    sizes = np.where(np.isfinite(values), abs(values), 0)
    signed = np.flatnonzero(sizes > max(floor, FLAT * np.quantile(sizes, 0.99)))
    before = np.flatnonzero(np.diff(np.sign(values[signed])))
    places = solve(lambda x: curve.values(x[None], fit.theta), grid[signed[before]], grid[signed[before + 1]])
    return places, np.sign(values[signed[before]])


@np.errstate(all="ignore")
def features(fit: Fit, level: float = 0.95) -> list[Feature]:
    """The maxima, minima and inflection points within the data's range, in order of x, and then the steepest place."""
    fit.require_one_predictor("Finding maxima")
    curves, grid = [fit.differentiated(order) for order in range(4)], fit.landmarks
    span, height = np.ptp(grid), abs(fit.fitted).max()
    poles = fit.curve.poles(fit.theta, grid)

    def described(kinds: list[str], x: Array, order: int | None) -> list[Feature]:
        values, gradients = zip(*(curve.linearise(x[None], fit.theta) for curve in curves))
        # A place moves with theta so as to keep its derivative at 0. At a corner it is not 0, and that fails.
        smooth = abs(values[order]) <= 1e-6 * abs(values[order + 1]) * span if order else np.zeros(len(x), bool)
        shift = np.where(smooth, -gradients[order] / values[order + 1] if order else gradients[0], np.nan)
        columns = [fit.estimates(x, shift.T, level)]
        columns += [
            fit.estimates(values[k], (gradients[k] + np.where(smooth, values[k + 1] * shift, 0)).T, level)
            for k in (0, 1)
        ]
        return [Feature(kind, *(column.item(k) for column in columns)) for k, kind in enumerate(kinds)]

    found = []
    for order, kinds in ((1, {1: "maximum", -1: "minimum"}), (2, {1: "inflection", -1: "inflection"})):
        places, signs = sign_changes(fit, curves[order], grid, 1e-11 * height / span**order)
        if len(places) > MOST_FEATURES:
            raise FittingError(
                f"The curve turns more than {MOST_FEATURES:,} times, too often to list. Fit a narrower range."
            )
        clear = ~(abs(poles[:, None] - places) < 1e-6 * span).any(axis=0)
        found += described([kinds[sign] for sign in signs[clear]], places[clear], order)
    found.sort(key=lambda each: each.x.value)
    if poles.size:
        return found
    for _ in range(4):
        steepest = int(np.nanargmax(abs(curves[1].values(grid[None], fit.theta))))
        place, grid = (
            grid[steepest],
            np.linspace(grid[max(steepest - 1, 0)], grid[min(steepest + 1, len(grid) - 1)], 201),
        )
    bends = [each for each in found if each.kind == "inflection" and abs(each.x.value - place) < 1e-5 * span]
    return [*found, *described(["steepest"], np.array([bends[0].x.value if bends else place]), 2 if bends else None)]
