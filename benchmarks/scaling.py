"""Every other job at its usual size and at ten times that, to show that nothing grows faster than it must.

Usage: python -m benchmarks.scaling [SEED]
"""

from __future__ import annotations

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

import fitting
from benchmarks.models import DECAY, LOGISTIC, TWO_PEAKS
from benchmarks.timing import milliseconds, peak_bytes, print_table, race, seed_from_arguments

Job = Callable[[int, Generator], Callable[[], object]]
"""Prepares its input of a given size, and returns the work to be timed."""


def fitting_with(model: Any, **options: Any) -> Job:
    return lambda size, rng: partial(fitting.fit, *TWO_PEAKS.data(size, rng), model, **options)


def asking(question: Callable[[fitting.Fit], object], model: Any = LOGISTIC.formula) -> Job:
    def job(size: int, rng: Generator) -> Callable[[], object]:
        fit = fitting.fit(*LOGISTIC.data(size, rng), model)
        # A copy has nothing cached.
        return lambda: question(replace(fit))

    return job


def counts(size: int, rng: Generator) -> Callable[[], object]:
    x = np.linspace(0, 10, size)
    return partial(
        fitting.fit,
        x,
        rng.poisson(10 * TWO_PEAKS.function(x, *TWO_PEAKS.truth.values())),
        TWO_PEAKS.formula,
        loss="poisson",
    )


def inversion(size: int, rng: Generator) -> Callable[[], object]:
    return partial(
        fitting.invert_many, fitting.fit(*LOGISTIC.data(100, rng), LOGISTIC.formula), rng.uniform(1.2, 4.8, size)
    )


def sharing(size: int, rng: Generator) -> Callable[[], object]:
    return partial(fitting.fit_many, {str(k): DECAY.data(40, rng) for k in range(size)}, DECAY.formula, shared=["tau"])


def workbook(size: int, rng: Generator) -> Callable[[], object]:
    pd.DataFrame(rng.random((size, 3)), columns=list("abc")).to_excel(
        content := io.BytesIO(), index=False, engine="xlsxwriter"
    )
    return partial(fitting.read_table, content.getvalue())


JOBS: dict[str, tuple[int, Job]] = {
    "Robust fit (points)": (10_000, fitting_with(TWO_PEAKS.formula, loss="bisquare")),
    "Poisson fit": (10_000, counts),
    "Errors in x and y": (10_000, fitting_with(TWO_PEAKS.formula, sigma=0.1, x_sigma=0.01)),
    "Correlated noise": (10_000, fitting_with(TWO_PEAKS.formula, correlation="ar1")),
    "Peaks": (10_000, fitting_with(fitting.Peaks())),
    "Smoothing spline": (100_000, fitting_with(fitting.SmoothingSpline())),
    "B-splines": (100_000, fitting_with(fitting.BSplines())),
    "Interpolating spline": (100_000, fitting_with(fitting.InterpolatingSpline())),
    "Extrema spline": (100_000, fitting_with(fitting.ExtremaSpline())),
    "Compressed spline": (10_000, fitting_with(fitting.CompressedSpline(0.55))),
    "Notes and diagnostics": (100_000, asking(lambda fit: (fit.notes, fitting.diagnose(fit).quantiles()))),
    "Prediction band at every point": (100_000, asking(lambda fit: fit.band(fit.data.x[0], "prediction"))),
    "Profile intervals": (100_000, asking(lambda fit: fitting.intervals(fit, "profile"))),
    "Bootstrap, 1,000 refits": (200, asking(lambda fit: fitting.intervals(fit, "bootstrap"))),
    "Ranking": (100_000, lambda size, rng: partial(fitting.rank, *LOGISTIC.data(size, rng))),
    "Inversion (readings)": (10_000, inversion),
    "Shared parameter (series)": (154, sharing),
    "A spline as C (knots)": (1000, asking(lambda fit: fit.equation("c"), fitting.InterpolatingSpline())),
    "A spline as a model file (knots)": (1000, asking(fitting.save_model, fitting.InterpolatingSpline())),
    "Reading a workbook (rows)": (10_000, workbook),
}


def measure(name: str, seed: int) -> list[str]:
    size, job = JOBS[name]
    works = [job(each, np.random.default_rng(seed)) for each in (size, 10 * size)]
    times = (milliseconds(seconds) for seconds, _ in race(*works, rounds=1))
    return [name, f"{size:,}", *times, *(f"{peak_bytes(work) / 1e6:.1f} MB" for work in works)]


def main(seed: int) -> None:
    print_table(
        ["Job", "Size", "Time", "At ten times the size", "Memory", "At ten times"],
        (measure(name, seed) for name in JOBS),
    )


if __name__ == "__main__":
    main(seed_from_arguments())
