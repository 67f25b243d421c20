"""Tests of whether numbers are plain noise."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import fdtrc, ndtr, stdtr

from fitting.arrays import Array, Mask, blocks, length, nonzero
from fitting.solvers import signal

PATTERN_CHANCE, OUTLIER_CHANCE = 0.002, 0.005
"""How often each test fails plain noise."""


@np.errstate(all="ignore")
def outliers(residuals: Array, leverage: Array, dof: float) -> Mask:
    """Rosner's test: each of the largest is judged by the scatter of the smaller, so none can hide another."""
    count, squares = len(residuals), residuals**2 / np.maximum(1 - leverage, 1e-6)
    most = int(min(max(count // 5, 1), max(dof // 4, 1), 50_000))
    worst = np.argpartition(-squares, most - 1)[:most]
    worst = worst[np.argsort(-squares[worst])]
    largest, removed = squares[worst], np.arange(1, most + 1)
    taken = np.cumsum(residuals[worst] ** 2)
    # Refitting without one point takes exactly this from the sum. For more points, the fit is left as it is.
    taken[0] = largest[0]
    rest = np.maximum(residuals @ residuals - taken, 0) / (dof - removed)
    ratios = np.sqrt(largest / np.maximum(rest, 1e-30 * largest[0] + 1e-300))
    tried = np.flatnonzero(ratios > 3)
    chances = 2 * count * stdtr(dof - removed[tried], -ratios[tried])
    found = tried[chances < OUTLIER_CHANCE / np.minimum(removed[tried], 3)]
    return squares >= largest[found[-1]] if found.size else np.zeros(count, bool)


def unlike_noise(merged: Array) -> bool:
    """Whether neighbours are alike, or a run of them stands out, or one frequency does (Fisher's test)."""
    count = len(merged)
    if count >= 10 and ndtr(-signal.serial_correlation(merged) * math.sqrt(count)) < PATTERN_CHANCE:
        return True
    if count < 30:
        return False
    power = abs(np.fft.rfft(merged[: 2**16])[1:-1]) ** 2
    periodic = len(power) * (1 - power.max() / nonzero(power.sum())) ** (len(power) - 1) < PATTERN_CHANCE
    return periodic or signal.strongest_run(merged, shortest=3) > math.sqrt(2 * math.log(count)) + 1.8


def neighbours_alike(x: Array, residuals: Array) -> bool:
    """Whether each residual resembles that of the nearest other point, in the space of several predictors."""
    from scipy.spatial.distance import cdist

    points, group = np.unique((x / nonzero(x.std(axis=1, keepdims=True))).T, axis=0, return_inverse=True)
    if len(points) < 20:
        return False
    merged = np.bincount(group, residuals) / np.sqrt(np.bincount(group))
    nearest = np.concatenate(
        [np.argpartition(cdist(points[part], points), 1)[:, 1] for part in blocks(len(points), 256)]
    )
    pairs = np.unique(np.sort([np.arange(len(points)), nearest], axis=0), axis=1)
    products = merged[pairs[0]] * merged[pairs[1]]
    return bool(ndtr(-products.sum() / nonzero(length(products))) < PATTERN_CHANCE)


@np.errstate(all="ignore")
def smooth_misfit(places: Array, residuals: Array, basis: Array, novel: float) -> bool:
    """Whether a few smooth functions explain too much, by F tests. Each must be `novel` far from the model's own."""
    dof, energy, most = len(residuals) - basis.shape[1], residuals @ residuals, min(basis.shape[1], 30) + 10
    ranks = np.unique(places, return_inverse=True)[1]
    for scale, counts in ((places, (1, 3)), (ranks, (10,))):
        functions = np.polynomial.chebyshev.chebvander(2 * (scale - scale[0]) / nonzero(np.ptp(scale)) - 1, most)
        functions -= basis @ (basis.T @ functions)
        extra, triangle = np.linalg.qr(functions[:, length(functions, axis=0) > novel])
        gains = np.square(residuals @ extra)[: np.argmin(np.append(abs(np.diag(triangle)) > novel, False))]
        for added in {min(count, len(gains), dof - 2) for count in counts} - {0}:
            explained = gains[:added].sum()
            ratio = explained / added / max(energy - explained, 1e-15 * energy) * (dof - added)
            if fdtrc(added, dof - added, ratio) < PATTERN_CHANCE:
                return True
    return False
