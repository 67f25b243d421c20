"""Which points to draw, and where to evaluate a curve so that it looks as it is."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fitting.arrays import Array, Indices
from fitting.columns import TIME_UNITS, Clock
from fitting.result import Fit

MOST_POINTS, MOST_MARKED = 3000, 500
COLUMNS, ROWS = 600, 300
"""About a chart's size in pixels."""
REFINEMENTS, MOST_VERTICES = 10, 6000
VISIBLE = 1e-3
"""The share of a chart's height that the eye can tell."""
HEADROOM = 1.0
"""How far a curve may stretch the y axis beyond the data, as a share of their range."""

Window = tuple[float, float]
"""The values of x between which a chart is zoomed."""


class Points(NamedTuple):
    x: Array
    y: Array


def on_axis(values: Array, log: bool) -> Array:
    """Positions along an axis. They are not finite for values that it cannot show."""
    with np.errstate(all="ignore"):
        return np.log10(values) if log else values


@dataclass(frozen=True)
class Scale:
    """A chart's x axis. Its positions are the values, their logarithms, or milliseconds since 1970 for dates."""

    log: bool = False
    clock: Clock | None = None
    zero: float | None = None
    """On a log axis, the power of ten at which x = 0 is drawn, a decade or so short of the other points."""

    @classmethod
    def of(cls, x: Array, log: bool, clock: Clock | None = None) -> Scale:
        if clock or not log:
            return cls(False, clock)
        controls = (x == 0).any() and (x > 0).any()
        return cls(True, None, 10.0 ** math.floor(math.log10(x[x > 0].min()) - 0.6) if controls else None)

    def placed(self, x: Array) -> Array:
        return np.where(x == 0, self.zero, x) if self.zero else x

    def position(self, x: Array) -> Array:
        start, step = self._line
        return start + step * on_axis(self.placed(x), self.log)

    def value(self, position: float, pixel: float = 0.0) -> float:
        """With no more digits than a pixel of this size can tell."""
        start, step = self._line
        along = (position - start) / step
        value = 10 ** min(along, 300) if self.log else along
        if self.zero and value < 2 * self.zero:
            return 0.0
        resolution = abs(pixel / step) * (value if self.log else 1)
        return round(value, -math.floor(math.log10(resolution))) if resolution else value

    def ticks(self, highest: float) -> list[float]:
        """For the part of a log axis that lies beyond its 0."""
        assert self.zero
        powers = range(round(math.log10(self.zero)), math.ceil(math.log10(highest)) + 1)
        steps = (1, 2, 5) if len(powers) < 5 else (1,)
        ticks = [float(f"{step}e{power}") for power in powers[:: len(powers) // 10 + 1] for step in steps]
        return [tick for tick in ticks if tick > 3 * self.zero]

    @property
    def _line(self) -> tuple[float, float]:
        if not self.clock:
            return 0.0, 1.0
        since = (self.clock.origin - np.datetime64(0, "s")) / np.timedelta64(1, "ms")
        return float(since), 1000 * TIME_UNITS[self.clock.unit]


def off_axes(x: Array, y: Array, log_x: bool, log_y: bool) -> int:
    """How many points logarithmic axes cannot show."""
    return int(np.count_nonzero((log_x & (x <= 0)) | (log_y & (y <= 0))))


def thinned(x: Array, y: Array, log_x: bool = False, log_y: bool = False) -> Points:
    rows = drawn_rows(x, y, log_x, log_y)
    return Points(x[rows], y[rows])


def drawn_rows(x: Array, y: Array, log_x: bool = False, log_y: bool = False, most: int = MOST_POINTS) -> Indices:
    """Each pixel column's lowest and highest point, so that spikes survive, and a sample to fill in between."""
    shown = np.flatnonzero(np.isfinite(on_axis(x, log_x)) & np.isfinite(on_axis(y, log_y)))
    if len(shown) <= most:
        return shown
    if len(shown) < len(x):
        x, y = x[shown], y[shown]
    position, columns = on_axis(x, log_x), COLUMNS * most // MOST_POINTS
    # The sample is of pixels that hold a point. A sample of rows would crowd the middle and leave the cloud striped.
    one_each = np.full(COLUMNS * ROWS, -1)
    one_each[_pixels(position, COLUMNS) * ROWS + _pixels(on_axis(y, log_y), ROWS)] = np.arange(len(x))
    sample = np.random.default_rng(0).permutation(one_each[one_each >= 0])[: most - 2 * columns]
    return shown[np.union1d(_extremes(position, y, columns), sample)]


def zoomed_rows(x: Array, y: Array, scale: Scale, log_y: bool, window: Window | None) -> Indices:
    """As `drawn_rows`, with as many again inside the window. The rest stay, for when the zoom is undone."""
    x = scale.placed(x)
    rows = drawn_rows(x, y, scale.log, log_y)
    if window is None or len(x) <= MOST_POINTS:
        return rows
    inside = (x >= window[0]) & (x <= window[1])
    closer = np.flatnonzero(inside)[drawn_rows(x[inside], y[inside], scale.log, log_y)]
    return np.union1d(rows[~inside[rows]], closer)


@np.errstate(all="ignore")
def enclosed(polygon: Array, x: Array, y: Array) -> Indices:
    """The points from which a ray crosses the polygon's edges an odd number of times."""
    (left, bottom), (right, top) = polygon.min(axis=0), polygon.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    near = near[np.argsort(y[near])]
    x, y, inside = x[near], y[near], np.zeros(len(near), bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, 1, axis=0)):
        level = slice(*np.searchsorted(y, sorted([y0, y1])))
        inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    return np.sort(near[inside])


def named_rows(fit: Fit, numbers: Sequence[int]) -> Indices:
    """The rows of the fit's data that a note names by the caller's numbers. An even sample, if they are too many."""
    if not numbers:
        return np.empty(0, np.intp)
    own = fit.data.row_numbers(np.arange(len(fit.data)))
    rows = np.flatnonzero(np.isin(own, numbers))
    if fit.data.given[1] > 1:
        # A row of replicates is named once for each stray in it, and the furthest are meant.
        rows = rows[np.lexsort([-abs(residuals(fit)[rows]), own[rows]])]
        rank = np.arange(len(rows)) - np.searchsorted(own[rows], own[rows])
        rows = rows[rank < np.bincount(numbers)[own[rows]]]
    return rows[:: len(rows) // MOST_MARKED + 1]


def _pixels(position: Array, count: int) -> Indices:
    return ((position - position.min()) / (np.ptp(position) or 1) * (count - 0.5)).astype(np.intp)


def _extremes(position: Array, y: Array, columns: int = COLUMNS) -> Indices:
    column = _pixels(position, columns)
    found = []
    for keep, worst in ((np.minimum, np.inf), (np.maximum, -np.inf)):
        best = np.full(columns, worst)
        keep.at(best, column, y)
        rows, one_each = np.flatnonzero(y == best[column]), np.full(columns, -1)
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


def fitted_curve(fit: Fit, log_x: bool = False, log_y: bool = False, window: Window | None = None) -> Points:
    """NaN breaks the line where the curve is undefined, and at its poles."""
    x = fit.data.x[0]
    if log_x and not (x > 0).any():
        return Points(x[:0], x[:0])
    # A peak narrower than a pixel still has data under it, so the extremes of the fitted values find it.
    shown = x > 0 if log_x else slice(None)
    x, fitted = x[shown], fit.fitted[shown]
    seeds = np.append(x[_extremes(on_axis(x, log_x), np.nan_to_num(fitted))], [x.min(), x.max()])
    if window:
        seeds = np.append(seeds, np.linspace(window[0], window[1], COLUMNS).clip(x.min(), x.max()))
    x, y = traced(fit.predict, seeds, log_x, log_y)
    poles = fit.curve.poles(fit.theta, x)
    places = np.searchsorted(x, poles, side="right")
    return Points(np.insert(x, places, poles), np.insert(y, places, np.nan))


def outline(x: Array, low: Array, high: Array, log_y: bool = False) -> Points:
    """A band as closed shapes, one for each stretch where it is defined, with NaN between them."""
    if log_y:  # A lower limit of 0 or less lies below any log axis.
        low = np.where(high > 0, np.maximum(low, 1e-12 * high), np.nan)
    defined = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
    runs = np.split(defined, np.flatnonzero(np.diff(defined) > 1) + 1)
    shapes = [([*x[run], *x[run[::-1]], np.nan], [*low[run], *high[run[::-1]], np.nan]) for run in runs]
    return Points(*np.hstack(shapes)[:, :-1])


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
