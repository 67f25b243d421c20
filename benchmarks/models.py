"""Models for the speed benchmarks, each also written as its peers need it: a function, and its Jacobian."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitting.arrays import Array


@dataclass(frozen=True)
class Model:
    name: str
    formula: str
    function: Callable[..., Array]
    slopes: Callable[..., list[Array]]
    truth: dict[str, float]

    def jacobian(self, x: Array, *values: float) -> Array:
        return np.array(self.slopes(x, *values)).T

    def data(self, points: int, rng: np.random.Generator, shuffled: bool = False) -> tuple[Array, Array]:
        x = rng.uniform(0, 10, points) if shuffled else np.linspace(0, 10, points)
        return x, self.function(x, *self.truth.values()) + 0.1 * rng.standard_normal(points)

    def start(self, rng: np.random.Generator) -> dict[str, float]:
        """Every parameter 10% off."""
        return {name: value * rng.choice([0.9, 1.1]) for name, value in self.truth.items()}


def _decay_slopes(x: Array, a: float, tau: float, c: float) -> list[Array]:
    fall = np.exp(-x / tau)
    return [fall, a / tau**2 * x * fall, np.ones_like(x)]


def _logistic_slopes(x: Array, a: float, k: float, m: float, c: float) -> list[Array]:
    rise = 1 / (1 + np.exp(-k * (x - m)))
    slope = a * rise * (1 - rise)
    return [rise, slope * (x - m), -k * slope, np.ones_like(x)]


def _ring_slopes(x: Array, a: float, tau: float, w: float, phi: float, c: float) -> list[Array]:
    fall, angle = np.exp(-x / tau), w * x + phi
    cosine, sine = fall * np.cos(angle), -a * fall * np.sin(angle)
    return [cosine, a / tau**2 * x * cosine, x * sine, sine, np.ones_like(x)]


def _bells(x: Array, *p: float) -> Array:
    return p[-1] + np.add.reduce([a * np.exp(-(((x - m) / w) ** 2)) for a, m, w in zip(p[::3], p[1::3], p[2::3])])


def _bell_slopes(x: Array, *p: float) -> list[Array]:
    columns = []
    for a, m, w in zip(p[::3], p[1::3], p[2::3]):
        u = (x - m) / w
        bell = np.exp(-(u**2))
        columns += [bell, (shift := 2 * a / w * u * bell), u * shift]
    return [*columns, np.ones_like(x)]


def bells(name: str, *peaks: tuple[float, float, float]) -> Model:
    formula = "".join(f"a{k}*exp(-((x - m{k})/w{k})^2) + " for k in range(len(peaks))) + "c"
    truth = {f"{letter}{k}": value for k, peak in enumerate(peaks) for letter, value in zip("amw", peak)}
    return Model(name, formula, _bells, _bell_slopes, truth | {"c": 1})


DECAY = Model(
    "Decay",
    "a*exp(-x/tau) + c",
    lambda x, a, tau, c: a * np.exp(-x / tau) + c,
    _decay_slopes,
    {"a": 5, "tau": 2, "c": 1},
)
LOGISTIC = Model(
    "Logistic",
    "a/(1 + exp(-k*(x - m))) + c",
    lambda x, a, k, m, c: a / (1 + np.exp(-k * (x - m))) + c,
    _logistic_slopes,
    {"a": 4, "k": 1.5, "m": 4, "c": 1},
)
RING_DOWN = Model(
    "Ring-down",
    "a*exp(-x/tau)*cos(w*x + phi) + c",
    lambda x, a, tau, w, phi, c: a * np.exp(-x / tau) * np.cos(w * x + phi) + c,
    _ring_slopes,
    {"a": 3, "tau": 4, "w": 2.5, "phi": 0.6, "c": 1},
)
SATURATION = Model(
    "Saturation",
    "V*x/(K + x)",
    lambda x, top, half: top * x / (half + x),
    lambda x, top, half: [x / (half + x), -top * x / (half + x) ** 2],
    {"V": 5, "K": 2},
)
TWO_PEAKS = bells("Two peaks", (3, 3, 0.8), (2, 6, 1.1))
MODELS = [DECAY, LOGISTIC, RING_DOWN, TWO_PEAKS, bells("Three peaks", (3, 2, 0.6), (2, 4.5, 0.8), (4, 7.5, 1))]
