"""Random places in the data, at which guesses are anchored."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fitting.arrays import Array
from fitting.data import Data
from fitting.solvers.search.periodogram import strongest_frequencies, strongest_wave_vectors


@dataclass(frozen=True, eq=False)
class Landscape:
    """Sorted points, and what is still to be explained at each.

    A place is a position in their order, so a logarithmic axis is drawn from logarithmically. It may fall between
    two points, or beyond the ends.
    """

    points: Data
    misfit: Array
    rng: np.random.Generator
    _spectra: dict[bytes, tuple[Array, Array]] = field(default_factory=dict)

    @cached_property
    def last(self) -> int:
        return len(self.points) - 1

    @cached_property
    def _ruler(self) -> tuple[Array, Array]:
        x = self.points.x[0]
        firsts = np.flatnonzero(np.diff(x, prepend=-np.inf))
        # Repeats of one x share a mark, so that two different places never have the same x.
        marks, far = (firsts + np.append(firsts[1:] - 1, self.last)) / 2, 1e3
        positions = np.concatenate([[marks[0] - far * self.last], marks, [marks[-1] + far * self.last]])
        return positions, np.concatenate([[x[0] - far * np.ptp(x)], x[firsts], [x[-1] + far * np.ptp(x)]])

    @cached_property
    def _appeal(self) -> Array:
        """Cumulative chances: a third even, and the rest where runs of misfit stand out, short or long."""
        misfit = self.misfit - np.median(self.misfit)
        appeal = np.full(len(misfit), 1 / len(misfit))
        for run in (max(1, len(misfit) // 400), max(1, len(misfit) // 40)):
            sums = np.cumsum(np.pad(misfit, (run // 2 + 1, (run - 1) // 2)))
            energy = ((sums[run:] - sums[:-run]) / (abs(sums).max() or 1)) ** 4
            appeal += energy / (energy.sum() or 1)
        return np.cumsum(appeal) / appeal.sum()

    def rows(self, places: Array) -> Array:
        return np.clip(np.rint(places), 0, self.last).astype(np.intp)

    def x(self, places: Array) -> Array:
        if len(self.points.x) > 1:
            return self.points.x[:, self.rows(places)]
        return np.interp(places, *self._ruler)[None]

    def inside(self, count: int) -> Array:
        rows = np.searchsorted(self._appeal, self.rng.random(count))
        return np.clip(rows + self.rng.uniform(-0.5, 0.5, count), 0.1, self.last - 0.1)

    def outside(self, count: int) -> Array:
        distance = self.last * 10 ** self.rng.uniform(-3, 1.2, count)
        return np.where(self.rng.random(count) < 0.6, -distance, self.last + distance)

    def beside(self, places: Array) -> Array:
        """A second place for each, at any distance from the next point to the whole range."""
        distance = self.last ** (self.rng.random(len(places)) ** 0.7) * self.rng.choice([-0.7, 0.7], len(places))
        ahead = places + distance
        return np.clip(np.where((ahead < 0) | (ahead > self.last), places - distance, ahead), 0.05, self.last - 0.05)

    def frequencies(self, phase: Array, count: int, earlier: Array | None = None) -> Array:
        """Angular frequencies against `phase`, which has a value at each point. `earlier` are another wave's."""
        key = phase[:: len(phase) // 8 + 1].tobytes()
        if key not in self._spectra:
            self._spectra[key] = strongest_frequencies(phase, self.misfit)
        found, chances = self._spectra[key]
        first, second = self.rng.choice(found, (2, count), p=chances)
        # A squared wave shows at a multiple of its frequency, and a product of two at their sum and difference.
        beat = abs(first - second) / 2 if earlier is None else abs(first - earlier)
        relatives = [first, first / 2, first / 3, (first + second) / 2, beat]
        chosen = np.choose(self.rng.choice(5, count, p=[0.58, 0.15, 0.02, 0.1, 0.15]), relatives)
        return chosen + self.rng.normal(0, 0.6, count) / np.ptp(np.nan_to_num(phase, posinf=0, neginf=0))

    def wave_vectors(self, phases: Array, count: int) -> Array:
        """A row of angular frequencies for each row of `phases`, to be used together."""
        key = phases[:, :: phases.shape[1] // 8 + 1].tobytes()
        if key not in self._spectra:
            self._spectra[key] = strongest_wave_vectors(phases, self.misfit)
        found, chances = self._spectra[key]
        return found[:, self.rng.choice(len(chances), count, p=chances)]
