"""The strongest frequencies in unevenly spaced points, from the FFT of their values set down on a fine grid."""

from __future__ import annotations

import math

import numpy as np

from fitting.arrays import Array

PEAKS = 8
PADDING = 4
"""Frequencies are resolved to a quarter of a cycle over the whole range."""
BEYOND_NYQUIST = 12
"""How much further uneven spacing is searched. A peak out there counts only if noise could not have made it."""
MOST_CELLS, WAVE_CELLS = 2**21, 2**18


def strongest_frequencies(places: Array, values: Array) -> tuple[Array, Array]:
    """Angular frequencies, and the probability with which each deserves to be tried."""
    usable = np.isfinite(places)
    places, values = places[usable], values[usable]
    gaps = np.diff(np.unique(places))
    if len(gaps) < 2:
        return np.ones(1), np.ones(1)
    span, gap = gaps.sum(), np.median(gaps)
    share = (places - places.min()) / span
    values = values - values.mean()
    values = values - (share - share.mean()) * (values @ share) / (share.var() * len(share))

    nyquist = min(span / gap / 2, MOST_CELLS / 2)
    on_grid = abs(gaps / gap - np.round(gaps / gap)).max() < 0.02
    cycles = nyquist if on_grid else min(nyquist * BEYOND_NYQUIST, max(nyquist, 4096))
    cells = min(round(span / gap) if on_grid else math.ceil(4 * cycles), MOST_CELLS)
    size = 2 ** math.ceil(math.log2(PADDING * cells))
    spectrum = np.fft.rfft(np.bincount(np.rint(share * cells).astype(np.intp), values), size)
    power = abs(spectrum[: int(cycles * size / cells) + 1]) ** 2

    tops = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
    explained = np.minimum(2 * power[tops] / (len(values) * (values @ values) or 1), 0.95)
    chance = cycles * (1 - explained) ** ((len(values) - 3) / 2)
    tops = tops[(tops * cells / size <= nyquist) | (chance < 0.01)]
    if not tops.size:
        return np.array([math.pi / span]), np.ones(1)
    tops = tops[np.argsort(-power[tops])[:PEAKS]]
    return 2 * math.pi * tops * cells / size / span, power[tops] ** 0.75 / (power[tops] ** 0.75).sum()


def strongest_wave_vectors(phases: Array, values: Array) -> tuple[Array, Array]:
    """The same for a wave whose angle is a sum of several terms, each a row of `phases`: a chirp, or a plane wave."""
    phases, cells = np.nan_to_num(phases, posinf=0, neginf=0), round(WAVE_CELLS ** (1 / len(phases)) / 2)
    grid, edges = np.histogramdd(phases.T, cells, weights=values - values.mean())
    power = abs(np.fft.rfftn(grid, [2 * cells] * len(phases), range(len(phases)))) ** 2
    tops = np.argpartition(-power, 3 * PEAKS, axis=None)[: 3 * PEAKS]
    turns = (np.array(np.unravel_index(tops, power.shape)) + cells) % (2 * cells) - cells
    chances = (power.flat[tops] / (power.max() or 1)) ** 2 + 1e-9
    return math.pi * turns / np.array([[np.ptp(each)] for each in edges]), chances / chances.sum()
