"""A grid that resolves a fitted curve, for finding its poles, roots and areas."""

from __future__ import annotations

import numpy as np

from fitting.arrays import Array
from fitting.curves.base import Curve

LANDMARKS = 2048


@np.errstate(all="ignore")
def landmarks(curve: Curve, theta: Array, x: Array) -> Array:
    """Sorted values across the range of the sorted data `x`, dense wherever the data are."""
    if len(x) < LANDMARKS:
        between = np.interp(np.linspace(0, len(x) - 1, min(4 * len(x) - 3, LANDMARKS)), np.arange(len(x)), x)
        return np.unique(np.concatenate([x[:: len(x) // LANDMARKS + 1], between, np.linspace(x[0], x[-1], 257)]))
    # Of many points, more are kept where the curve travels up and down, so that no needle or wave is lost.
    travel = np.cumsum(abs(np.nan_to_num(np.diff(curve.values(x[None], theta), prepend=np.nan), posinf=0, neginf=0)))
    busy = np.searchsorted(travel, np.linspace(0, travel[-1], 8 * LANDMARKS)[1:-1])
    rows = np.concatenate([np.arange(0, len(x), len(x) // LANDMARKS), busy - 1, busy]).clip(0, len(x) - 1)
    return np.unique(np.append(x[rows], np.linspace(x[0], x[-1], 257)))
