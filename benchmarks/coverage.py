"""How often nominal 95% intervals hold the truth, under each way of weighing.

Usage: python -m benchmarks.coverage [DATA_SETS [SEED]]
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import fitting
from benchmarks.timing import print_table
from fitting.arrays import Array

FORMULA = "a*exp(-x/tau) + c"
TRUTH = {"a": 100.0, "tau": 3.0, "c": 10.0}
PLACE, RESAMPLES = 2.0, 399
Noise = Callable[[np.random.Generator, Array, Array], Array]
"""From x and the true curve, to readings."""


def curve(x: Any) -> Array:
    return TRUTH["a"] * np.exp(-x / TRUTH["tau"]) + TRUTH["c"]


def normal(spread: Callable[[Array, Array], Any]) -> Noise:
    return lambda rng, x, y: y + spread(x, y) * rng.standard_normal(len(x))


def contaminated(rng: np.random.Generator, x: Array, y: Array) -> Array:
    return y + np.where(rng.random(len(x)) < 0.1, 20, 2) * rng.standard_normal(len(x))


def drifting(rng: np.random.Generator, x: Array, y: Array, rho: float = 0.6) -> Array:
    noise = rng.standard_normal(len(x))
    for k in range(1, len(x)):
        noise[k] = rho * noise[k - 1] + np.sqrt(1 - rho**2) * noise[k]
    return y + 2 * noise


@dataclass(frozen=True)
class Case:
    noise: Noise
    options: Callable[[Array], dict[str, Any]] = field(default=lambda x: {})
    points: int = 30
    last: float = 12.0
    x_sigma: float = 0.0
    new_reading: Noise | None = None
    """Where a new reading is not drawn like the data: the band of a robust fit is for one that is no outlier."""


even, uneven = normal(lambda x, y: 2), normal(lambda x, y: 1 + x / 4)
CASES = {
    "No weights": Case(even),
    "Known errors": Case(uneven, lambda x: {"sigma": 1 + x / 4}),
    "Relative weights": Case(uneven, lambda x: {"weights": 7 / (1 + x / 4) ** 2}),
    "1/x": Case(normal(lambda x, y: np.sqrt(x)), lambda x: {"weights": "1/x"}),
    "1/x²": Case(normal(lambda x, y: x / 4), lambda x: {"weights": "1/x^2"}),
    "1/y": Case(normal(lambda x, y: np.sqrt(y) / 3), lambda x: {"weights": "1/y"}),
    "1/y²": Case(normal(lambda x, y: y / 20), lambda x: {"weights": "1/y^2"}),
    "Errors in x and y": Case(even, lambda x: {"sigma": 2, "x_sigma": 0.1}, x_sigma=0.1),
    "Huber, 10% outliers": Case(contaminated, lambda x: {"loss": "huber"}, 50, new_reading=even),
    "Bisquare, 10% outliers": Case(contaminated, lambda x: {"loss": "bisquare"}, 50, new_reading=even),
    "Poisson": Case(lambda rng, x, y: rng.poisson(y) * 1.0, lambda x: {"loss": "poisson"}),
    "Correlated (0.6), 200 points": Case(drifting, lambda x: {"correlation": "ar1"}, 200),
    "Correlated (0.6), 30 points": Case(drifting, lambda x: {"correlation": "ar1"}),
    "6 points": Case(even, points=6),
    "Strong curvature": Case(normal(lambda x, y: 5), points=12, last=4),
}
COLUMNS = ("Wald", "Profile", "Bootstrap", "Confidence band", "Prediction band", "Derived", "Integral", "Inverse")


def coverage(name: str, count: int, seed: int = 0) -> dict[str, Array]:
    """For each kind of interval, the share of data sets in which it held the truth: one share for each quantity."""
    case, rng, held = CASES[name], np.random.default_rng(seed), defaultdict(list)
    x, place = np.linspace(0.4, case.last, case.points), np.array([PLACE])
    area = TRUTH["a"] * TRUTH["tau"] * (np.exp(-1 / TRUTH["tau"]) - np.exp(-4 / TRUTH["tau"])) + 3 * TRUTH["c"]
    for index in range(count):
        seen = x + case.x_sigma * rng.standard_normal(len(x)) if case.x_sigma else x
        fit = fitting.fit(seen, case.noise(rng, x, curve(x)), FORMULA, start=TRUTH, search=False, **case.options(x))
        for kind in COLUMNS[:3]:
            limits = fitting.intervals(fit, kind.lower(), resamples=RESAMPLES, seed=index)
            held[kind].append([low <= TRUTH[name] <= high for name, (low, high) in limits.items()])
        reading = (case.new_reading or case.noise)(rng, place, curve(place))[0]
        estimates = {
            "Derived": ([fitting.derive(fit, "a/tau")], TRUTH["a"] / TRUTH["tau"]),
            "Integral": ([fit.integral(1, 4)], area),
            "Inverse": (fitting.invert(fit, reading, extrapolate=True), PLACE),
        }
        for kind, (found, truth) in estimates.items():
            held[kind].append([any(each.low <= truth <= each.high for each in found)])
        for kind, truth in (("confidence", curve(PLACE)), ("prediction", reading)):
            low, high = fit.band(place, kind)
            held[f"{kind.capitalize()} band"].append([low[0] <= truth <= high[0]])
    return {kind: np.mean(held[kind], axis=0) for kind in COLUMNS}


def _cell(shares: Array) -> str:
    text = "–".join(dict.fromkeys(f"{100 * share:.1f}" for share in (shares.min(), shares.max())))
    return text if shares.min() >= 0.93 and shares.max() <= 0.97 else f"**{text}**"


def main(count: int = 2000, seed: int = 0) -> None:
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(coverage, count=count, seed=seed), CASES)
        print_table(["Case", *COLUMNS], ((name, *map(_cell, found.values())) for name, found in zip(CASES, results)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
