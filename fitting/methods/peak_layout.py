"""A fitted set of peaks, and which of them deserve to be called peaks."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fitting.arrays import Array, Mask, length, nonzero
from fitting.covariance import Covariance
from fitting.solvers import signal

if TYPE_CHECKING:
    from fitting.methods.peak_finding import Finder

HEIGHT, CENTRE, FWHM = range(3)
TALLEST = 1.4
"""A taller peak is only cancelling the baseline."""
RESOLVED, HUMP = 0.6, 4.0
"""Two peaks count as two if they are this many widths apart, or one is this many times as wide."""
APART = 0.8
"""How far a shoulder must lie from another peak to be seen, in widths of the narrower."""


@dataclass(frozen=True, eq=False)
class Layout:
    finder: Finder
    base: Array
    peaks: Array
    """A row for each peak."""
    cost: float
    triangle: Array

    def __len__(self) -> int:
        return len(self.peaks)

    @cached_property
    def theta(self) -> Array:
        return np.append(self.base, self.peaks)

    @cached_property
    def residuals(self) -> Array:
        points = self.finder.points
        return points.weighted(points.y - self.finder.curve(len(self)).values(points.x, self.theta))

    @cached_property
    def profiles(self) -> Array:
        return self.finder.profiles(self.peaks)

    @cached_property
    def variance(self) -> float:
        return max(self.cost / max(len(self.residuals) - len(self.theta), 1), self.finder.least_variance)

    @cached_property
    def local_variance(self) -> Array:
        """Of the residuals under each peak. Counting noise, and any fault in the shape, are largest there."""
        share = np.sqrt(abs(self.profiles))
        return np.maximum(share @ self.residuals**2 / nonzero(share.sum(axis=1)), self.variance)

    @cached_property
    def pure_noise(self) -> bool:
        residuals, count = self.residuals, len(self.residuals)
        unrelated = signal.serial_correlation(residuals) < 3.2 / math.sqrt(count)
        level = signal.strongest_run(residuals, shortest=3) < math.sqrt(2 * math.log(count)) + 1.8
        return self.variance <= self.finder.least_variance or (unrelated and level)

    @cached_property
    def strengths(self) -> Array:
        """Each height over its standard error."""
        gradient = np.eye(len(self.theta))[len(self.base) :: self.peaks.shape[1]]
        errors = length(Covariance.from_triangle(self.triangle[:-1, :-1]).spread(gradient))
        return abs(self.peaks[:, HEIGHT]) / nonzero(errors * np.sqrt(self.local_variance))

    @cached_property
    def plausible(self) -> Mask:
        """Wider than one point, no taller than the data, and not another peak over again."""
        heights, centres, widths = abs(self.peaks[:, HEIGHT]), self.peaks[:, CENTRE], self.peaks[:, FWHM]
        alike = np.maximum.outer(widths, widths) < HUMP * np.minimum.outer(widths, widths)
        twins = alike & (abs(centres[:, None] - centres) < RESOLVED * np.add.outer(widths, widths) / 2)
        area, tallest = heights * widths, TALLEST * max(1, abs(self.finder.above_base).max())
        sized = (self.profiles.sum(axis=1) > 1.25) & (area > 0) & (heights * self.profiles.max(axis=1) < tallest)
        return sized & ~(twins & (area[:, None] < area)).any(axis=1)

    @cached_property
    def promising(self) -> tuple[Array, float]:
        return self.finder.promising(self)

    @cached_property
    def apexes(self) -> Array:
        return self.finder.x[np.argmax(self.profiles, axis=1)]

    @cached_property
    def crowned(self) -> Mask:
        """The nearest peak to one of the data's clear maxima."""
        tops, crowned = self.finder.tops, np.zeros(len(self), bool)
        if len(self) and len(tops):
            distances = abs(self.apexes - tops[:, 2:3])
            distances[(distances > self.peaks[:, FWHM] / 2) | (self.peaks[:, HEIGHT] < tops[:, :1] / 4)] = np.inf
            crowned[np.argmin(distances, axis=1)[distances.min(axis=1) < np.inf]] = True
        return crowned

    @cached_property
    def visible(self) -> Mask:
        """A clear maximum, or else a shoulder: apart from the others, above the misfit, and bending the data down."""
        x, y = self.finder.x, self.finder.points.y
        centres, (heights, _, widths) = self.apexes, self.peaks.T[:3]
        sums = np.append(0, np.cumsum(y))

        def mean(offset: float) -> Array:
            first, last = (np.searchsorted(x, centres + (offset + side) * widths) for side in (-0.25, 0.25))
            first = np.minimum(first, len(x) - 1)
            last = np.maximum(last, first + 1)
            return (sums[last] - sums[first]) / (last - first)

        bulge = (mean(0) - (mean(-0.5) + mean(0.5)) / 2) * np.sign(heights)
        misfit = np.sqrt(self.local_variance) / np.interp(centres, x, self.finder.weight)
        rank = self.crowned + abs(heights) / (2 * abs(heights).max(initial=0) or 1)
        crowded = (abs(centres[:, None] - centres) < APART * np.minimum.outer(widths, widths)) & (rank[:, None] < rank)
        shoulder = (bulge > 0.08 * abs(heights)) & (abs(heights) > 4 * misfit) & ~crowded.any(axis=1)
        return self.crowned | (shoulder & (widths < 1))
