"""What can be read from points in order of x, with no model: their noise, their turning points, their smoothness."""

from __future__ import annotations

import math

import numpy as np

from fitting.arrays import Array, Indices

MOST_WINDOWS = 4096


def noise_level(x: Array, y: Array) -> float:
    """The standard deviation of the noise, from divided differences. x rises strictly.

    A higher difference removes more of a smooth curve and none of the noise. So where the estimate goes on
    falling with the order, the data are free of noise, and the result is 0.
    """
    orders = [order for order in (2, 4, 6, 8) if len(x) >= order + 3]
    levels = [_differenced(x, y, order) for order in orders]
    if not levels or (len(levels) > 1 and levels[-1] < 0.5 * levels[-2]):
        return 0.0
    return min(levels)


@np.errstate(all="ignore")
def _differenced(x: Array, y: Array, order: int) -> float:
    stride = len(x) // MOST_WINDOWS + 1
    xs, ys = (np.array([it[k : len(it) - order + k : stride] for k in range(order + 1)]) for it in (x, y))
    xs, products = (xs - xs[0]) / (xs[-1] - xs[0]), np.ones(xs.shape)
    for k, place in enumerate(xs):
        gaps = xs - place
        gaps[k] = 1
        products *= gaps
    weights = 1 / products
    sizes = abs((weights * (ys - ys[0])).sum(axis=0)) / np.sqrt((weights * weights).sum(axis=0))
    # The upper quartile passes over peaks and outliers, yet is not 0 for coarsely rounded readings.
    return float(np.quantile(np.nan_to_num(sizes), 0.75)) / 1.15


def noise_swing(noise: float, count: int) -> float:
    """A rise or fall that noise alone is unlikely to make among `count` points."""
    return 2 * math.sqrt(2 * math.log(max(count, 2))) * noise


def turning_points(y: Array, prominence: float) -> Indices:
    """The alternating maxima and minima from which y moves more than `prominence` away on both sides."""
    moves = np.flatnonzero(np.diff(y))
    rising = y[moves + 1] > y[moves]
    turns = np.flatnonzero(rising[1:] != rising[:-1])
    # A flat top turns at its middle.
    candidates = (moves[turns] + 1 + moves[turns + 1]) // 2
    if prominence <= 0:
        return candidates
    places = [0, *candidates.tolist(), len(y) - 1]
    heights = y[places].tolist()
    found, direction, top, bottom = [], 0, 0, 0
    for k, height in enumerate(heights):
        top = k if height > heights[top] else top
        bottom = k if height < heights[bottom] else bottom
        if direction >= 0 and heights[top] - height > prominence:
            found += [places[top]] * direction
            direction, bottom = -1, k
        elif direction <= 0 and height - heights[bottom] > prominence:
            found += [places[bottom]] * -direction
            direction, top = 1, k
    return np.array(found, np.intp)


def serial_correlation(residuals: Array) -> float:
    """The correlation of neighbours, which is near 0 for pure noise and near 1 for a smooth misfit."""
    energy = residuals @ residuals
    return float(residuals[1:] @ residuals[:-1] / energy) if energy > 0 else 0.0


def strongest_run(residuals: Array, shortest: int = 1) -> float:
    """The largest sum of neighbours, over runs of many lengths, in standard deviations of such a sum."""
    count, sums = len(residuals), np.zeros(len(residuals) + 1)
    residuals.cumsum(out=sums[1:])
    runs = [run for power in range(int(math.log(count, 3)) + 1) if (run := 3**power) >= shortest]
    largest = max((abs(sums[run:] - sums[:-run]).max() / math.sqrt(run) for run in runs), default=0)
    return largest / (math.sqrt(residuals @ residuals / count) or 1)


def looks_like_noise(residuals: Array) -> bool:
    """Whether neighbours are unrelated, and no run of any length stands out."""
    count = len(residuals)
    # Fitting takes the slow part out of noise, which leaves neighbours slightly opposed.
    unrelated = -3.5 <= serial_correlation(residuals) * math.sqrt(count) <= 2.5
    return unrelated and strongest_run(residuals) <= math.sqrt(2 * math.log(count)) + 1.2
