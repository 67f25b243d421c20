"""How often the count and the centres of peaks are found, on generated spectra of 1 to 10 peaks on a slope.

Usage: python -m benchmarks.spectra [SPECTRA [SEED]]
"""

from __future__ import annotations

import statistics
import sys
import time
from dataclasses import dataclass

import numpy as np
from scipy.special import voigt_profile
from scipy.stats import exponnorm

import fitting
from benchmarks.timing import milliseconds, print_table
from fitting.arrays import Array

PROFILES = {
    "gaussian": lambda u: 0.5 ** (4 * u**2),
    "lorentzian": lambda u: 1 / (1 + 4 * u**2),
    "pseudo-voigt": lambda u: 0.4 / (1 + 4 * u**2) + 0.6 * 0.5 ** (4 * u**2),
    "voigt": lambda u: voigt_profile(u, 0.3, 0.24) / voigt_profile(0, 0.3, 0.24),
    "emg": lambda u: exponnorm.pdf(u + 0.22, 1, scale=0.32) / exponnorm.pdf(0.22, 1, scale=0.32),
}
"""Each about 1 high and 1 wide, with its top near 0."""


@dataclass(frozen=True)
class Spectrum:
    x: Array
    y: Array
    centres: Array
    widths: Array
    heights: Array

    def found_by(self, fit: fitting.Fit) -> bool:
        found = np.array([peak.centre.value for peak in fitting.peak_table(fit)])
        return len(found) == len(self.centres) and bool((abs(found - self.centres) < self.widths / 4).all())


def spectrum(shape: str, count: int, rng: np.random.Generator, points: int = 1500) -> Spectrum:
    """Neighbours are one to three of the wider's widths apart, and the lowest peak is at least 20 times the noise."""
    widths, heights = rng.uniform(1, 2.5, count), rng.uniform(20, 150, count) * rng.choice([1, 1, 1, -1])
    centres = np.cumsum(np.append(0, np.maximum(widths[1:], widths[:-1]) * rng.uniform(1, 3, count - 1)))
    x = np.linspace(-rng.uniform(4, 12), centres[-1] + rng.uniform(4, 12), points)
    y = heights @ PROFILES[shape]((x - centres[:, None]) / widths[:, None]) + rng.standard_normal(points)
    y += rng.uniform(-100, 100) * x / np.ptp(x) + rng.uniform(0, 500)
    (x_unit, y_unit), origin = 10 ** rng.uniform(-9, 9, 2), rng.choice([0, 1000])
    return Spectrum((x + origin) * x_unit, y * y_unit, (centres + origin) * x_unit, widths * x_unit, heights * y_unit)


def measure(shape: str, spectra: int, seed: int) -> tuple[str, ...]:
    rng, right, seconds = np.random.default_rng(seed), 0, []
    for index in range(spectra):
        case, began = spectrum(shape, index % 10 + 1, rng), time.perf_counter()
        fit = fitting.fit(case.x, case.y, fitting.Peaks(shape, baseline=1))
        seconds.append(time.perf_counter() - began)
        right += case.found_by(fit)
    return (
        shape,
        f"{right} of {spectra}",
        *(milliseconds(statistics.median(each)) for each in (seconds, seconds[9::10])),
    )


def main(spectra: int = 200, seed: int = 0) -> None:
    print_table(
        ["Shape", "Right", "Median time", "With ten peaks"], (measure(shape, spectra, seed) for shape in PROFILES)
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
