"""x from y: calibration, and the limits of detection and quantification."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fitting.arrays import Array, Indices
from fitting.columns import as_numbers
from fitting.errors import FittingError
from fitting.estimate import Estimate, Estimates
from fitting.inference.features import sign_changes, solve
from fitting.result import Fit

LOPSIDED = 0.1
"""The symmetric interval stands unless the exact limits lie further from it than this share of its reach."""
DETECTION, QUANTIFICATION = 3.3, 10.0


@dataclass(frozen=True, eq=False)
class Inversion:
    """One entry for each solution. A reading may have several, or none."""

    reading: Indices
    """Which reading it belongs to."""
    x: Estimates
    extrapolated: Any


@dataclass(frozen=True)
class DetectionLimits:
    detection: float
    quantification: float
    definition: str


def invert(
    fit: Fit,
    y: float,
    readings: int = 1,
    level: float = 0.95,
    *,
    sigma: Any = None,
    weights: Any = None,
    extrapolate: bool = False,
) -> list[Estimate]:
    """Every x in the data's range where the curve meets y, the mean of this many readings."""
    if np.ndim(y):
        raise FittingError("invert takes one reading. For a list of them, use invert_many.")
    found = invert_many(fit, [y], readings, level, sigma=sigma, weights=weights, extrapolate=extrapolate)
    return [found.x.item(k, "extrapolated" if outside else "") for k, outside in enumerate(found.extrapolated)]


@np.errstate(all="ignore")
def invert_many(
    fit: Fit,
    y: Any,
    readings: Any = 1,
    level: float = 0.95,
    *,
    sigma: Any = None,
    weights: Any = None,
    extrapolate: bool = False,
) -> Inversion:
    """With `extrapolate`, a reading that the range does not reach gets the nearest solution on each side of it."""
    fit.require_one_predictor("Reading x from y")
    targets = as_numbers(y, "The reading").reshape(-1)
    counts = np.broadcast_to(as_numbers(readings, "The number of readings"), targets.shape)
    if not (counts >= 1).all():
        raise FittingError(f"The number of readings is {counts.min():g}. Give 1 or more.")
    reading, x = _solutions(fit, targets, extrapolate)
    sigma, weights = (
        each if each is None else np.broadcast_to(each, targets.shape)[reading] for each in (sigma, weights)
    )
    scatter = fit.reading_variance(x[None], sigma, weights) / counts[reading] if fit.covariance else np.nan * x
    curve, slope = fit.at(x[None], level), abs(fit.differentiated().values(x[None], fit.theta))
    multiplier = fit.multiplier(level, fit.curve.linearise(x[None], fit.theta)[1].T, scatter)
    stderr = np.sqrt(curve.stderr**2 + scatter) / slope
    reach = multiplier * stderr
    exact = [_band_crossing(fit, x, side * reach, targets[reading], scatter, multiplier + 0 * x) for side in (-1, 1)]
    lopsided = np.fmax(abs(exact[0] - (x - reach)), abs(exact[1] - (x + reach))) > LOPSIDED * reach
    low, high = np.where(lopsided, exact, [x - reach, x + reach])
    return Inversion(reading, Estimates(x, stderr, low, high), fit.extrapolated(x[None]))


def _solutions(fit: Fit, targets: Array, extrapolate: bool) -> tuple[Indices, Array]:
    grid = fit.landmarks
    reading, x = _crossings(fit, grid, targets)
    missed = np.setdiff1d(np.flatnonzero(np.isfinite(targets)), reading)
    if extrapolate and missed.size:
        outward = np.append(0, np.geomspace(1e-6, 1e3, 400)) * np.ptp(grid)
        # A logarithmic axis ends at 0, which even steps would pass before they had resolved it.
        below = np.union1d(grid[0] - outward, grid[0] * np.geomspace(1e-12, 1, 100) if grid[0] > 0 else [])
        for side, beyond in ((-1, below), (1, grid[-1] + outward)):
            more, places = _crossings(fit, beyond, targets[missed])
            order = np.argsort(side * places)
            _, nearest = np.unique(more[order], return_index=True)
            reading, x = np.append(reading, missed[more[order][nearest]]), np.append(x, places[order][nearest])
    order = np.lexsort([x, reading])
    return reading[order], x[order]


def _crossings(fit: Fit, grid: Array, targets: Array) -> tuple[Indices, Array]:
    """Between two turning points or poles the curve is monotonic, so a search finds each reading's bracket."""
    poles = fit.curve.poles(fit.theta, grid)
    turns = sign_changes(fit, fit.differentiated(), grid)[0]
    grid = np.union1d(grid, [*turns, *(poles[:, None] + np.ptp(grid) * np.array([-1e-10, 1e-10])).ravel()])
    values = fit.curve.values(grid[None], fit.theta)
    grid, values = grid[np.isfinite(values)], values[np.isfinite(values)]
    rising = np.sign(np.diff(values))
    # Rounding may put the curve's own end value just beyond it.
    slack, found = 1e-14 * abs(targets), [(np.empty(0, np.intp), np.empty(0, np.intp))]
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(rising)) + 1), len(rising)] if len(rising) else []):
        if sign := rising[first]:
            run = sign * values[first : last + 1]
            inside = np.flatnonzero((sign * targets >= run[0] - slack) & (sign * targets <= run[-1] + slack))
            found.append(
                (inside, first + np.clip(np.searchsorted(run, sign * targets[inside]) - 1, 0, last - first - 1))
            )
    reading, cell = (np.concatenate(side) for side in zip(*found))
    aims = np.clip(targets[reading], *np.sort([values[cell], values[cell + 1]], axis=0))
    x = solve(lambda x, y: fit.curve.values(x[None], fit.theta) - y, grid[cell], grid[cell + 1], aims)
    # A jump or a pole changes sign without meeting the reading.
    met = (
        abs(fit.curve.values(x[None], fit.theta) - aims)
        <= 1e-4 * np.minimum(abs(np.diff(values))[cell], np.ptp(fit.fitted)) + slack[reading]
    )
    reading, x = np.unique([reading[met], x[met]], axis=1)
    return reading.astype(np.intp), x


def _band_crossing(fit: Fit, x: Array, reach: Array, targets: Array, scatter: Array, multiplier: Array) -> Array:
    """How far from x the reading stays within the prediction band (Fieller's limit). Infinite if it always does."""

    def outside(x: Array, y: Array, scatter: Array, multiplier: Array) -> Array:
        curve = fit.at(x[None])
        # Where the curve is undefined, as for a negative dose, the interval ends.
        return np.nan_to_num(abs(curve.value - y) / np.sqrt(curve.stderr**2 + scatter) - multiplier, nan=1, posinf=1)

    limit, live = np.where(np.isnan(reach), np.nan, np.copysign(np.inf, reach)), np.flatnonzero(abs(reach) > 0)
    step, before = np.clip(reach, *np.ptp(fit.landmarks) * np.array([-0.1, 0.1])), 0.0
    limit[reach == 0] = x[reach == 0]
    for stretch in (0.5, 1.2, 2, 4, 8, 16, 50, 1e3, 1e6):
        args = (targets[live], scatter[live], multiplier[live])
        beyond = outside((x + stretch * step)[live], *args) > 0
        brackets = ((x + share * step)[live[beyond]] for share in (before, stretch))
        limit[live[beyond]] = solve(outside, *brackets, *(arg[beyond] for arg in args))
        live, before = live[~beyond], stretch
        if not live.size:
            break
    return limit


def detection_limits(fit: Fit) -> DetectionLimits:
    """NaN for a limit that the curve never reaches."""
    fit.require_one_predictor("A limit of detection")
    fit.require_statistics("a limit of detection")
    lowest, name = fit.data.limits[0], fit.data.predictors[0]
    blank = fit.curve.values(np.zeros((1, 1)), fit.theta).item()
    if lowest < 0 or not np.isfinite(blank):
        raise FittingError(f"A limit of detection needs a curve that starts from a blank at {name} = 0.")
    scatter = float(np.sqrt(fit.reading_variance(np.array([[lowest]]))[0]))
    direction = np.sign(fit.fitted[np.argmax(abs(fit.fitted - blank))] - blank)
    grid = np.union1d(fit.landmarks, np.append(0, np.geomspace(1e-12, 100, 300)) * fit.data.limits[1])
    which, x = _crossings(fit, grid, blank + direction * scatter * np.array([DETECTION, QUANTIFICATION]))
    detection, quantification = (float(min(x[which == k], default=np.nan)) for k in (0, 1))
    return DetectionLimits(
        detection,
        quantification,
        f"The {name} at which the curve has moved {DETECTION:g} s (detection) or {QUANTIFICATION:g} s "
        f"(quantification) from its value at 0, where s = {scatter:.3g} is the standard deviation of one reading at "
        "the lowest standard. For a straight line these are 3.3 s/slope and 10 s/slope.",
    )
