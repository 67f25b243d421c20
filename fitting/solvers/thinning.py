"""Fewer points that stand for many."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fitting.arrays import Array, Indices, blocks
from fitting.data import Data


def ordered(data: Data) -> Data:
    """Sorted so that nothing computed from the result depends on the caller's row order."""
    if len(data.x) == 1 and data.kept is None and (data.x[0, 1:] > data.x[0, :-1]).all():
        return data
    return data.take(np.lexsort([data.y, *data.x[::-1]]))


def sample(data: Data, size: int) -> Data:
    """A seeded random choice of rows, which unlike a regular one cannot alias a wave."""
    if len(data) <= size:
        return ordered(data)
    edges = np.linspace(0, len(data), size + 1).astype(np.intp)
    rows = np.random.default_rng(0).integers(edges[:-1], edges[1:])
    chosen = ordered(data.take(rows))
    return replace(chosen, weight=chosen.weighted(np.full(size, np.sqrt(len(data) / size))))


def means(data: Data, size: int) -> Data:
    """The means of about `size` bins along x, weighted so that they carry nearly all the information in the data."""
    if len(data) <= size or len(data.x) > 1:
        return sample(data, size)
    if (evenly := _even_bins(data, size)) is not None:
        return evenly
    return merge(data.take(data.order), np.linspace(0, len(data), size, endpoint=False).astype(np.intp))


def detailed(data: Data, size: int) -> Data:
    """Means like `means`, but in narrower bins around any that stands out from its neighbours, as a needle
    makes one.
    """
    if len(data) <= size:
        return ordered(data)
    data, firsts = data.take(data.order), np.linspace(0, len(data), size, endpoint=False).astype(np.intp)
    bends = abs(np.diff(merge(data, firsts).y, 2))
    sharp = np.argsort(-bends)[: min(size // 50, (bends > 8 * np.median(bends)).sum())] + 1
    width = len(data) / size
    finer = np.unique((firsts[sharp, None] + width * np.arange(-1, 2, 1 / 16)).astype(np.intp))
    return merge(data, np.union1d(firsts, finer[(finer > 0) & (finer < len(data))]))


def merge(data: Data, firsts: Indices) -> Data:
    """The means of runs of sorted rows, each of which starts at one of `firsts`."""
    if data.weight is None:
        mass, x, y = np.diff(firsts, append=len(data)).astype(float), data.x, data.y
    else:
        squared = data.weight**2
        mass, x, y = np.add.reduceat(squared, firsts), data.x * squared, data.y * squared
    # A mean of equal numbers can round past them, to where the formula may be undefined.
    centres = np.add.reduceat(x, firsts, axis=1) / mass
    centres[0] = np.clip(centres[0], data.x[0, firsts], data.x[0, np.append(firsts[1:], 0) - 1])
    return replace(data, x=centres, y=np.add.reduceat(y, firsts) / mass, weight=np.sqrt(mass), kept=None)


def merge_repeats(data: Data) -> Data:
    """Sorted by x, with one mean for each x."""
    data = data.take(data.order)
    firsts = np.flatnonzero(np.diff(data.x[0], prepend=-np.inf))
    return data if len(firsts) == len(data) else merge(data, firsts)


def _even_bins(data: Data, size: int) -> Data | None:
    """Bins of equal width, for shuffled rows that are spread evenly enough. They need no sort."""
    low, high = data.limits
    probe = data.x[0, :: len(data) // 4096 + 1]
    if low == high or (np.diff(probe) >= 0).all() or np.histogram(probe, 64, (low, high))[0].max() > len(probe) / 16:
        return None
    sums: Array = np.zeros((3, size + 1))
    for rows in blocks(len(data), 65536):
        x, y = data.x[0, rows], data.y[rows]
        cell = ((x - low) * (size / (high - low))).astype(np.intp)
        squared = None if data.weight is None else data.weight[rows] ** 2
        for total, values in zip(sums, (None, x, y) if squared is None else (squared, x * squared, y * squared)):
            total += np.bincount(cell, values, size + 1)
    mass, x, y = sums[:, sums[0] > 0]
    return replace(data, x=np.clip(x / mass, low, high)[None], y=y / mass, weight=np.sqrt(mass), kept=None)
