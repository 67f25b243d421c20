"""A cubic spline with few knots that stays within a given distance of every point.

Knots are a subset of the inner points, which keeps every least-squares problem well posed. With all of them the
spline interpolates, so adding knots always ends.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from fitting.arrays import Array, Indices

if TYPE_CHECKING:
    from scipy.interpolate import BSpline

SPREADINGS, REMOVALS = 14, 40


def compress(x: Array, y: Array, room: Array, tick: Callable[[], None] | None = None) -> BSpline:
    """x rises strictly, and `room` is the largest error allowed at each point."""
    from scipy.interpolate import make_lsq_spline

    def fitted(inner: Indices) -> tuple[BSpline, Array]:
        """The spline, and each piece's largest error as a share of the room."""
        if tick:
            tick()
        knots, weight = np.concatenate([[x[0]] * 4, x[inner], [x[-1]] * 4]), room.min() / room
        spline = make_lsq_spline(
            x, y, knots, w=weight, check_finite=False, method="qr" if len(x) < 50 * len(knots) else "norm-eq"
        )
        return spline, np.maximum.reduceat(abs(spline(x) - y) / room, np.append(0, inner))

    def usable(places: Array) -> Indices:
        return np.unique(np.round(places).clip(2, len(x) - 3)).astype(np.intp)[: len(x) - 4]

    inner, within = np.empty(0, np.intp), []
    for _ in range(SPREADINGS):
        _, errors = fitted(inner)
        within += [inner] * bool(errors.max() <= 1)
        # A piece's error goes as the fourth power of its width, which says how many pieces it should become.
        needs = np.append(0, np.cumsum(np.clip((errors / 0.8) ** 0.25, 0.6, 3)))
        shares = np.linspace(0, needs[-1], int(np.ceil(needs[-1])) + 1)[1:-1]
        inner = usable(np.interp(shares, needs, [0, *inner, len(x) - 1]))
    inner = min(within, key=len, default=inner)

    spline, errors = fitted(inner)
    while errors.max() > 1 and len(inner) < len(x) - 4:
        edges, spare = np.array([0, *inner, len(x) - 1]), np.setdiff1d(np.arange(2, len(x) - 2), inner)
        middles = ((edges[:-1] + edges[1:]) / 2)[errors > 1]
        nearest = np.rint(np.interp(middles, spare, np.arange(len(spare)))).astype(np.intp)
        inner = np.union1d(inner, spare[nearest])
        spline, errors = fitted(inner)

    needed = np.zeros(len(x), bool)
    for _ in range(min(REMOVALS, 10 + 1_000_000 // len(x))):
        # Knots that are far apart hardly affect one another, so several are tried at once.
        slack = np.where(needed[inner], np.inf, np.maximum(errors[:-1], errors[1:]))
        groups = np.pad(slack, (0, -len(slack) % 8), constant_values=np.inf).reshape(-1, 8)
        tried = (np.argmin(groups, axis=1) + 8 * np.arange(len(groups)))[groups.min(axis=1) < np.inf]
        if not tried.size:
            break
        needed[inner[tried]] = True
        for _ in range(2):
            fewer = np.delete(inner, tried)
            trial, misses = fitted(fewer)
            if misses.max() <= 1:
                inner, spline, errors = fewer, trial, misses
                break
            tried = tried[np.convolve(misses > 1, np.ones(5))[2:-2][np.searchsorted(fewer, inner[tried])] == 0]
    return spline
