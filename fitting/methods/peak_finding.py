"""How many peaks there are, and where.

The clear peaks are read from the data and fitted together. Then one peak at a time is added, or split in two,
for as long as that explains more than noise would. If the residuals end as pure noise, the shape is right and every
such peak is kept. If not, extra peaks would only be patching the shape, so just those that the eye could see remain.

All of it runs on x mapped to [-1, 1], and on y scaled to a range of 1 with its peaks pointing up.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fitting.arrays import Array, length, nonzero
from fitting.covariance import Covariance
from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.formula.tree import symbol, total
from fitting.methods.peak_layout import CENTRE, FWHM, HEIGHT, Layout
from fitting.methods.peak_shapes import SHAPES, baseline_names, baseline_tree, peak_names, peak_tree
from fitting.solvers.marquardt import levenberg_marquardt
from fitting.solvers.system import Residuals
from fitting.solvers.tops import clear_tops

MOST_FOUND = 30
MARGIN = 0.3
"""How far beyond [-1, 1] a centre may lie."""
NEAR_ITS_PLACE = 0.15
"""How far a peak may move from a place that the user gave."""
WIDEST = 4.0
PATIENCE = 3
"""How many unseen peaks are added in the hope of reaching pure noise."""


@lru_cache(maxsize=256)
def _curve(shape: str, count: int, baseline: int | None) -> FormulaCurve:
    peaks = [peak_tree(shape, number, "x") for number in range(1, count + 1)]
    names = baseline_names(baseline) + peak_names(shape, count)
    return FormulaCurve(total([baseline_tree(baseline, symbol("x")), *peaks]), ("x",), names)


@dataclass(frozen=True, eq=False)
class Finder:
    points: Data
    shape: str
    baseline: int | None
    either_sign: bool = False
    tick: Callable[[], None] | None = None

    @property
    def x(self) -> Array:
        return self.points.x[0]

    @cached_property
    def weight(self) -> Array:
        return self.points.weighted(np.ones(len(self.x)))

    @cached_property
    def least_variance(self) -> float:
        return float(1e-7 * self.weight.mean()) ** 2

    @property
    def threshold(self) -> float:
        """The gain, in variances, that the best of all possible peaks is unlikely to reach on pure noise."""
        return 11 + 2 * math.log(len(self.x))

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        extras = SHAPES[self.shape].extras.values()
        narrowest = np.quantile(np.diff(self.x), 0.05) / 2
        lower = [-np.inf if self.either_sign else 0, -1 - MARGIN, narrowest, *(extra.low for extra in extras)]
        return np.array(lower), np.array([np.inf, 1 + MARGIN, WIDEST, *(extra.high for extra in extras)])

    def curve(self, count: int) -> FormulaCurve:
        return _curve(self.shape, count, self.baseline)

    def rows(self, heights: Array, centres: Array, widths: Array) -> Array:
        extras = [np.full(len(centres), extra.start) for extra in SHAPES[self.shape].extras.values()]
        return np.clip(np.column_stack([heights, centres, widths, *extras]), *self.limits)

    def profiles(self, peaks: Array) -> Array:
        """Each peak at a height of 1."""
        if not len(peaks):
            return np.empty((0, len(self.x)))
        return _curve(self.shape, 1, None).values(self.points.x, np.column_stack([np.ones(len(peaks)), peaks[:, 1:]]))

    def fitted(self, base: Array, *layouts: Array, steps: int = 40, near: Array | None = None) -> list[Layout]:
        """Fit layouts that have equally many peaks. The best comes first."""
        count, free = len(layouts[0]), np.full(len(base), np.inf)
        lower, upper = (np.append(sign * free, np.tile(limit, count)) for sign, limit in zip((-1, 1), self.limits))
        if near is not None:
            centres = slice(len(base) + CENTRE, None, len(self.limits[0]))
            lower[centres], upper[centres] = near - NEAR_ITS_PLACE, near + NEAR_ITS_PLACE
        starts = np.array([np.append(base, peaks) for peaks in layouts])
        solved = levenberg_marquardt(
            Residuals.of(self.curve(count), self.points),
            starts,
            lower,
            upper,
            steps=steps,
            tolerance=0.2 / len(self.x),
            rounding=self.least_variance,
            tick=self.tick,
        )
        shape = (count, len(self.limits[0]))
        return [
            Layout(
                self,
                solved.theta[k, : len(base)],
                solved.theta[k, len(base) :].reshape(shape),
                solved.cost[k],
                solved.triangle[k],
            )
            for k in np.argsort(solved.cost)
        ]

    def first(self, count: int | None, places: Array) -> Layout:
        """The peaks at the given places, or else the clear ones."""
        return self._placed(places) if len(places) else self._clear_peaks(count or self._most)

    def completed(self, layout: Layout, count: int | None) -> Layout:
        layout = self._grown(self._pruned(layout), count or self._most)
        return layout if count is None else self._exactly(layout, count)

    @property
    def _most(self) -> int:
        return int(np.clip((len(self.x) - len(self.base) - 1) // len(self.limits[0]), 1, MOST_FOUND))

    def _placed(self, places: Array) -> Layout:
        """Each peak takes the width of a clear peak at its place, if there is one. The others try several widths."""
        clear = self._clear_peaks(MOST_FOUND)
        heights = np.interp(places, self.x, self.above_base)
        gaps = np.diff(places, prepend=-2, append=2)
        apart, known = np.minimum(gaps[:-1], gaps[1:]), np.full(len(places), np.nan)
        for _, centre, width, *_ in clear.peaks:
            nearest = np.argmin(abs(places - centre))
            known[nearest] = width if abs(places[nearest] - centre) < width / 2 else known[nearest]
        usual = np.median(clear.peaks[:, FWHM]) if len(clear) else 0.2
        widths = [np.where(np.isnan(known), usual * factor, known) for factor in (0.4, 1, 3)] + [
            np.minimum(usual, apart)
        ]
        return self.fitted(
            clear.base, *(self.rows(0.8 * heights, places, each) for each in widths), steps=80, near=places
        )[0]

    @cached_property
    def base(self) -> Array:
        """A first baseline. Refitting to whatever lies below the last fit brings it down from under the peaks."""
        design, floor = np.vander(self.x, len(baseline_names(self.baseline)), increasing=True), self.points.y
        inverse = np.linalg.pinv(design)
        for _ in range(0 if self.either_sign or self.baseline is None else 20):
            floor = np.minimum(floor, design @ (inverse @ floor))
        return inverse @ floor

    @cached_property
    def above_base(self) -> Array:
        return self.points.y - np.polynomial.polynomial.polyval(self.x, [*self.base, 0])

    @cached_property
    def tops(self) -> Array:
        return np.empty((0, 4)) if self.either_sign else clear_tops(self.x, self.above_base)

    def _clear_peaks(self, most: int) -> Layout:
        return self.fitted(self.base, self.rows(*self.tops[:most, 1:].T))[0]

    def _grown(self, layout: Layout, most: int) -> Layout:
        seen, unseen = layout, 0
        for _ in range(2 * most):
            if (
                len(layout) >= most
                or unseen >= PATIENCE
                or (layout.pure_noise and layout.promising[1] < 0.7 * self.threshold)
            ):
                break
            better = [more for more in self._additions(layout) if self._justified(layout, more)]
            better = [pruned for more in better[:2] if (pruned := self._pruned(more)).cost < layout.cost * 0.999]
            if not better:
                break
            layout = min(better, key=lambda more: (not more.pure_noise and not more.visible.all(), more.cost))
            if (~layout.visible).sum() <= (~seen.visible).sum():
                seen, unseen = layout, 0
            else:
                unseen += 1
        if layout.pure_noise:
            return layout
        # Dropping a peak worsens the misfit, which could hide the next, so beyond the first few only slight ones go.
        allowance = int((~seen.visible).sum())
        while len(seen) > 1:
            heights = abs(seen.peaks[:, HEIGHT])
            doomed = ~seen.visible & ((allowance > 0) | (heights < 0.1 * heights.max()))
            if not doomed.any():
                break
            seen, allowance = (
                self._without(seen, int(np.argmin(np.where(doomed, seen.strengths, np.inf)))),
                allowance - 1,
            )
        return seen

    def _justified(self, fewer: Layout, more: Layout) -> bool:
        change = (fewer.residuals - more.residuals) ** 2
        local = change @ more.residuals**2 / nonzero(change.sum())
        # With few points to spare the variance is itself uncertain, and Student's tails are longer.
        spare = max(len(self.x) - len(more.theta), 1)
        return fewer.cost - more.cost > spare * math.expm1(self.threshold / spare) * max(more.variance, float(local))

    def _pruned(self, layout: Layout) -> Layout:
        while len(layout):
            strengths = np.where(layout.plausible, layout.strengths, 0)
            strengths[layout.crowned & (strengths > 1)] = np.inf
            weakest = int(np.argmin(strengths))
            if strengths[weakest] ** 2 > 2 * self.threshold:
                break
            fewer = self._without(layout, weakest)
            if layout.plausible[weakest] and self._justified(fewer, layout):
                break
            layout = fewer
        return layout

    def _without(self, layout: Layout, index: int) -> Layout:
        return self.fitted(layout.base, np.delete(layout.peaks, index, axis=0))[0]

    def _exactly(self, layout: Layout, count: int) -> Layout:
        while len(layout) < count:
            layout = self._additions(layout)[0]
        # A peak that was placed early may be worth less than one that had no turn.
        for _ in range(count if len(self.x) > len(layout.theta) + len(self.limits[0]) else 0):
            more = self._additions(layout)[0]
            if not self._justified(layout, more):
                break
            exchanged = min(
                (self._without(more, k) for k in np.argsort(more.strengths)[:3]), key=lambda each: each.cost
            )
            if exchanged.cost > layout.cost * 0.999:
                break
            layout = exchanged
        return layout

    def _additions(self, layout: Layout) -> list[Layout]:
        """Fits with one more peak: at the two most promising places, and with the worst fitted peak split."""
        trials = [np.vstack([layout.peaks, row]) for row in layout.promising[0]]
        if len(layout):
            smooth = layout.residuals[1:] * layout.residuals[:-1]
            worst = int(np.argmax(np.sqrt(abs(layout.profiles[:, 1:])) @ smooth))
            halves = np.array([layout.peaks[worst]] * 2)
            halves[:, CENTRE] += np.array([-0.25, 0.25]) * halves[:, FWHM]
            halves[:, [HEIGHT, FWHM]] *= 0.7
            trials.append(np.vstack([np.delete(layout.peaks, worst, axis=0), halves]))
        return self.fitted(layout.base, *trials, steps=25)

    def promising(self, layout: Layout) -> tuple[Array, float]:
        """Two new peaks that would explain most if the others moved to make room, and the first's gain in variances."""
        x, residuals = self.x, layout.residuals
        sums, found = np.append(0, np.cumsum(residuals)), []
        for size in np.unique(np.geomspace(2, max(len(x) // 2, 2), 12).astype(int)):
            totals = sums[size:] - sums[:-size]
            totals = abs(totals) if self.either_sign else totals
            for _ in range(3):
                first = int(np.argmax(totals))
                totals[max(first - 2 * size, 0) : first + 2 * size] = -np.inf
                found.append(
                    ((x[first] + x[first + size - 1]) / 2, (x[first + size - 1] - x[first]) * size / (size - 1))
                )
        rows = self.rows(np.ones(len(found)), *np.array(found).T)
        _, jacobian = self.curve(len(layout)).linearise(self.points.x, layout.theta)
        inverse = Covariance.from_triangle(layout.triangle[:-1, :-1])
        atoms = self.points.weighted(self.profiles(rows))
        energy = np.vecdot(atoms, atoms)
        fresh = np.maximum(
            energy - length(inverse.spread(atoms @ self.points.weighted(jacobian).T)) ** 2, 0.02 * energy
        )
        pull = atoms @ residuals if self.either_sign else np.maximum(atoms @ residuals, 0)
        rows[:, HEIGHT] = np.where(pull == 0, 1e-6, pull / nonzero(energy))
        gains = pull**2 / nonzero(fresh)
        order = np.argsort(-gains)
        apart = abs(rows[order, CENTRE] - rows[order[0], CENTRE]) > rows[order[0], FWHM]
        return rows[[order[0], order[np.argmax(apart) or 1]]], gains.max() / layout.variance
