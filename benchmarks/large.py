"""Fits of 1,000,000 points, with standard errors, beside `scipy.optimize.curve_fit` from the same start 10% off.

Usage: python -m benchmarks.large [SEED]
"""

from __future__ import annotations

import secrets
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import curve_fit

import fitting
from benchmarks.timing import milliseconds, peak_bytes, print_table, race
from fitting.arrays import Array

POINTS = 1_000_000


@dataclass(frozen=True)
class Model:
    name: str
    formula: str
    function: Callable[..., Array]
    truth: dict[str, float]


def bell(x: Array, height: float, centre: float, width: float) -> Array:
    return height * np.exp(-(((x - centre) / width) ** 2))


MODELS = [
    Model("Decay", "a*exp(-x/tau) + c", lambda x, a, tau, c: a * np.exp(-x / tau) + c, {"a": 5, "tau": 2, "c": 1}),
    Model(
        "Logistic",
        "a/(1 + exp(-k*(x - m))) + c",
        lambda x, a, k, m, c: a / (1 + np.exp(-k * (x - m))) + c,
        {"a": 4, "k": 1.5, "m": 4, "c": 1},
    ),
    Model(
        "Ring-down",
        "a*exp(-x/tau)*cos(w*x + phi) + c",
        lambda x, a, tau, w, phi, c: a * np.exp(-x / tau) * np.cos(w * x + phi) + c,
        {"a": 3, "tau": 4, "w": 2.5, "phi": 0.6, "c": 1},
    ),
    Model(
        "Two peaks",
        "a1*exp(-((x - m1)/w1)^2) + a2*exp(-((x - m2)/w2)^2) + c",
        lambda x, *p: bell(x, *p[:3]) + bell(x, *p[3:6]) + p[6],
        {"a1": 3, "m1": 3, "w1": 0.8, "a2": 2, "m2": 6, "w2": 1.1, "c": 1},
    ),
    Model(
        "Three peaks",
        "a1*exp(-((x - m1)/w1)^2) + a2*exp(-((x - m2)/w2)^2) + a3*exp(-((x - m3)/w3)^2) + c",
        lambda x, *p: bell(x, *p[:3]) + bell(x, *p[3:6]) + bell(x, *p[6:9]) + p[9],
        {"a1": 3, "m1": 2, "w1": 0.6, "a2": 2, "m2": 4.5, "w2": 0.8, "a3": 4, "m3": 7.5, "w3": 1, "c": 1},
    ),
]


def measure(model: Model, shuffled: bool, rng: np.random.Generator) -> tuple[float, float, float, float]:
    """Seconds for curve_fit, for us from the start and for us with none, and our memory as a multiple of the data's."""
    x = rng.uniform(0, 10, POINTS) if shuffled else np.linspace(0, 10, POINTS)
    y = model.function(x, *model.truth.values()) + 0.1 * rng.standard_normal(POINTS)
    start = {name: value * rng.choice([0.9, 1.1]) for name, value in model.truth.items()}

    def ours(start: dict[str, float] | None) -> fitting.Fit:
        fit = fitting.fit(x, y, model.formula, start=start)
        assert all(error > 0 for error in fit.stderr.values())
        return fit

    (peer, (found, _)), *timed = race(
        lambda: curve_fit(model.function, x, y, list(start.values())), lambda: ours(start), lambda: ours(None), rounds=3
    )
    least = np.sum((y - model.function(x, *found)) ** 2)
    for _, fit in timed:
        assert np.sum((y - model.function(x, *fit.params.values())) ** 2) <= least * (1 + 1e-10), "a worse minimum"
    return peer, timed[0][0], timed[1][0], peak_bytes(lambda: ours(start)) / (x.nbytes + y.nbytes)


def main(seed: int) -> None:
    rng = np.random.default_rng(seed)
    results = {
        (model.name, len(model.truth), order): measure(model, order == "shuffled", rng)
        for model in MODELS
        for order in ("sorted", "shuffled")
    }
    print_table(
        ["Model", "Parameters", "Rows", "curve_fit", "From the start", "With no start", "Memory over data"],
        [(*case, *map(milliseconds, result[:3]), f"{result[3]:.1f}×") for case, result in results.items()],
    )
    for label, column in (("From the start", 1), ("With no start", 2)):
        ratio = statistics.geometric_mean(result[0] / result[column] for result in results.values())
        print(f"{label}: {ratio:.1f} times as fast as curve_fit (geometric mean, seed {seed})")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(10**6))
