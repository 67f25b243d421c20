"""The maxima that the eye would see in a spectrum."""

from __future__ import annotations

import numpy as np

from fitting.arrays import Array
from fitting.solvers import signal

SMALLEST, CERTAIN = 0.002, 0.12
"""As shares of the range of y. Between the two, a rise counts if smoothed noise could not have made it."""
FLANK = 0.25
WINDOW = 41


def clear_tops(x: Array, y: Array) -> Array:
    """A row of (prominence, height, place, width) for each, the most prominent first.

    y is measured from its baseline.
    """
    from scipy.ndimage import median_filter

    swing = signal.noise_swing(signal.noise_level(x, y), len(x))
    least = np.full(
        len(x) - 1, max(swing, np.clip(10 * _quietest(x, y), SMALLEST * np.ptp(y), CERTAIN * np.ptp(y)), 1e-300)
    )
    if len(x) > 2 * WINDOW:
        # Counting noise is larger on a peak than beside it.
        local = median_filter(abs(np.diff(y, 6)), WINDOW) / (0.6745 * np.sqrt(924))
        least = np.maximum(least, 0.7 * signal.noise_swing(1, len(x)) * np.pad(local, (3, 2), mode="edge"))
    climb = np.append(0, np.cumsum(np.diff(y) / least))
    turns = np.concatenate([[0], signal.turning_points(climb, 1), [len(x) - 1]])
    found = []
    for left, top, right in zip(turns, turns[1:], turns[2:]):
        prominence = y[top] - max(y[left:top].min(), y[top : right + 1].min())
        if climb[top] > climb[left] and prominence > least[top] / 2:
            above = left + np.flatnonzero(y[left : right + 1] >= y[top] - prominence / 2)
            first, last = x[max(above[0] - 1, 0)] + x[above[0]], x[above[-1]] + x[min(above[-1] + 1, len(x) - 1)]
            found.append((prominence, y[top], x[top], (last - first) / 2))
    # A steep rise into either end is the flank of a peak that lies beyond it.
    for end, foot in ((0, turns[1]), (len(x) - 1, turns[-2])):
        if len(turns) > 2 and y[end] - y[foot] > max(FLANK * np.ptp(y), least[min(end, len(x) - 2)]):
            found.append((y[end] - y[foot], 1.2 * y[end], x[end] + (x[end] - x[foot]) / 4, abs(x[end] - x[foot])))
    return np.array(sorted(found, reverse=True)).reshape(-1, 4)


def _quietest(x: Array, y: Array) -> float:
    """The scatter of the calmest stretch.

    Noise that an instrument has smoothed shows here, unlike between neighbours.
    """
    count = min(8, len(x) // 20 + 1)
    xs, ys = (values[: len(x) // count * count].reshape(count, -1) for values in (x, y))
    along = (xs - xs[:, :1]) / np.ptp(xs, axis=1, keepdims=True)
    parabolas = np.linalg.qr(np.stack([np.ones_like(along), along, along * along], axis=2)).Q
    return float((ys - np.matvec(parabolas, np.vecmat(ys, parabolas))).std(axis=1).min())
