"""Which points to draw, and where to evaluate a curve so that it looks as it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fitting.arrays import Array, Indices
from fitting.data import Data
from fitting.result import Fit

MOST_POINTS, MOST_MARKED = 3000, 500
COLUMNS, ROWS = 600, 300
"""About a chart's size in pixels."""
REFINEMENTS, MOST_VERTICES = 10, 6000
VISIBLE = 1e-3
"""The share of a chart's height that the eye can tell."""
HEADROOM = 1.0
"""How far a curve may stretch the y axis beyond the data, as a share of their range."""


class Points(NamedTuple):
    x: Array
    y: Array


def on_axis(values: Array, log: bool) -> Array:
    """Positions along an axis. They are not finite for values that it cannot show."""
    with np.errstate(all="ignore"):
        return np.log10(values) if log else values


def off_axes(x: Array, y: Array, log_x: bool, log_y: bool) -> int:
    """How many points logarithmic axes cannot show."""
    return int(np.count_nonzero((log_x & (x <= 0)) | (log_y & (y <= 0))))


def thinned(x: Array, y: Array, log_x: bool = False, log_y: bool = False) -> Points:
    rows = drawn_rows(x, y, log_x, log_y)
    return Points(x[rows], y[rows])


def drawn_rows(x: Array, y: Array, log_x: bool = False, log_y: bool = False) -> Indices:
    """Each pixel column's lowest and highest point, so that spikes survive, and a sample to fill in between."""
    shown = np.flatnonzero(np.isfinite(on_axis(x, log_x)) & np.isfinite(on_axis(y, log_y)))
    if len(shown) <= MOST_POINTS:
        return shown
    if len(shown) < len(x):
        x, y = x[shown], y[shown]
    position = on_axis(x, log_x)
    # The sample is of pixels that hold a point. A sample of rows would crowd the middle and leave the cloud striped.
    one_each = np.full(COLUMNS * ROWS, -1)
    one_each[_pixels(position, COLUMNS) * ROWS + _pixels(on_axis(y, log_y), ROWS)] = np.arange(len(x))
    sample = np.random.default_rng(0).permutation(one_each[one_each >= 0])[: MOST_POINTS - 2 * COLUMNS]
    return shown[np.union1d(_extremes(position, y), sample)]


def named_rows(data: Data, numbers: Sequence[int]) -> Indices:
    """The rows of `data` that a note names by the caller's numbers: an even sample, if they are too many to draw."""
    rows = np.array(numbers, np.intp) - 1
    if data.kept is not None and rows.size:
        rows = np.flatnonzero(np.isin(data.kept, rows))
    return rows[:: len(rows) // MOST_MARKED + 1]


def error_bars(data: Data, rows: Indices) -> Array | None:
    """Standard deviations, where they are known. Relative weights have no size to draw."""
    return 1 / data.weight[rows] if data.known and data.weight is not None else None


def _pixels(position: Array, count: int) -> Indices:
    return ((position - position.min()) / (np.ptp(position) or 1) * (count - 0.5)).astype(np.intp)


def _extremes(position: Array, y: Array) -> Indices:
    column = _pixels(position, COLUMNS)
    found = []
    for keep, worst in ((np.minimum, np.inf), (np.maximum, -np.inf)):
        best = np.full(COLUMNS, worst)
        keep.at(best, column, y)
        rows, one_each = np.flatnonzero(y == best[column]), np.full(COLUMNS, -1)
        one_each[column[rows]] = rows
        found.append(one_each[one_each >= 0])
    return np.concatenate(found)


@np.errstate(all="ignore")
def traced(function: Callable[[Array], Array], seeds: Array, log_x: bool = False, log_y: bool = False) -> Points:
    """A curve across the range of `seeds`, through each of them, with more vertices wherever it bends."""
    seeds = seeds[seeds > 0] if log_x else seeds
    if not len(seeds):
        return Points(seeds, seeds)
    x = np.union1d((np.geomspace if log_x else np.linspace)(seeds.min(), seeds.max(), COLUMNS), seeds)
    y = function(x)
    heights = on_axis(y, log_y)
    tolerance = VISIBLE * np.ptp(heights[np.isfinite(heights)]) if np.isfinite(heights).any() else np.inf
    for _ in range(REFINEMENTS):
        middle = (x[:-1] + x[1:]) / 2
        values, heights = function(middle), on_axis(y, log_y)
        bent = np.flatnonzero(abs(on_axis(values, log_y) - (heights[:-1] + heights[1:]) / 2) > tolerance)
        if not 0 < len(bent) <= MOST_VERTICES - len(x):
            break
        x, y = np.insert(x, bent + 1, middle[bent]), np.insert(y, bent + 1, values[bent])
    return Points(x, np.where(np.isfinite(on_axis(y, log_y)), y, np.nan))


def fitted_curve(fit: Fit, log_x: bool = False, log_y: bool = False) -> Points:
    """NaN breaks the line where the curve is undefined, and at its poles."""
    x = fit.data.x[0]
    if log_x and not (x > 0).any():
        return Points(x[:0], x[:0])
    # A peak narrower than a pixel still has data under it, so the extremes of the fitted values find it.
    shown = x > 0 if log_x else slice(None)
    x, fitted = x[shown], fit.fitted[shown]
    seeds = np.append(x[_extremes(on_axis(x, log_x), np.nan_to_num(fitted))], [x.min(), x.max()])
    x, y = traced(fit.predict, seeds, log_x, log_y)
    poles = fit.curve.poles(fit.theta, x)
    places = np.searchsorted(x, poles, side="right")
    return Points(np.insert(x, places, poles), np.insert(y, places, np.nan))


def components(fit: Fit, grid: Array) -> dict[str, Points]:
    """The parts of a sum. Each stands on the baseline, and ends where it can no longer be told from it."""
    parts = fit.components(grid) if len(grid) else {}
    baseline = parts.get("Baseline", np.zeros(len(grid)))
    drawn = {}
    for name, values in parts.items():
        if values is baseline:
            drawn[name] = Points(grid, baseline)
        elif (rows := np.flatnonzero(abs(values) > VISIBLE * abs(values).max())).size:
            span = slice(rows[0], rows[-1] + 1)
            drawn[name] = Points(grid[span], (values + baseline)[span])
    return drawn


def residuals(fit: Fit) -> Array:
    """At the rows of `fit.data`."""
    return fit.data.y - fit.fitted


def spans_decades(values: Array) -> bool:
    """Whether a log axis would show these values better."""
    positive = values[values > 0]
    return bool(positive.size and positive.max() > 100 * positive.min())


def y_limits(y: Array, log_y: bool = False) -> tuple[float, float] | None:
    """The most that the y axis should show, so that a pole or a wild swing does not flatten the data."""
    heights = on_axis(y, log_y)
    if not len(heights) or not (reach := HEADROOM * np.ptp(heights)):
        return None
    limits = np.array([heights.min() - reach, heights.max() + reach])
    low, high = 10 ** limits.clip(-300, 300) if log_y else limits
    return float(low), float(high)
