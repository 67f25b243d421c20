"""The maxima that the eye would see in a spectrum."""

from __future__ import annotations

import numpy as np

from fitting.arrays import Array
from fitting.solvers import signal

SMALLEST, CERTAIN = 0.002, 0.02
"""As shares of the range of y. Between the two, a rise counts if smoothed noise could not have made it."""
WINDOW = 41


def clear_tops(x: Array, y: Array) -> Array:
    """A row of (prominence, height, place, width) for each, the most prominent first.

    y is measured from its baseline.
    """
    from scipy.ndimage import median_filter

    def swing(step: int) -> float:
        return signal.noise_swing(signal.noise_level(x[::step], y[::step]), len(x))

    # Instruments smooth their noise, which then shows only between points that are further apart.
    smoothed = max((swing(step) for step in (3, 9) if len(x) >= 100 * step), default=np.inf)
    least = np.full(len(x) - 1, max(swing(1), np.clip(smoothed, SMALLEST * np.ptp(y), CERTAIN * np.ptp(y)), 1e-300))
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
    return np.array(sorted(found, reverse=True)).reshape(-1, 4)
