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
from fitting.analysis.batch import Batch
from fitting.analysis.model_choice import ModelChoice
from fitting.analysis.saved import document, packing
from fitting.analysis.whole import Analysis, Source
from fitting.export.figure import figure_file
from fitting.export.report import html_report
from fitting.export.script import python_script
from fitting.export.tables import result_tables
from fitting.export.workbook import workbook
from fitting.tables.writer import to_csv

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


def ranking(**options: Any) -> Job:
    return lambda size, rng: partial(fitting.rank, *LOGISTIC.data(size, rng), **options)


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


def batch_with(**options: Any) -> Job:
    return lambda size, rng: partial(
        fitting.fit_many, {str(k): DECAY.data(40, rng) for k in range(size)}, DECAY.formula, **options
    )


def wide_batch(size: int, rng: Generator) -> Callable[[], object]:
    table = pd.DataFrame({"x": DECAY.data(40, rng)[0]} | {f"y{k}": DECAY.data(40, rng)[1] for k in range(size)})
    analysis = Analysis(Source.of(table, "Plate"), "x", "y0", model=ModelChoice.of(fitting.Formula(DECAY.formula)))
    return lambda: Batch(analysis, table).fit((), None)


def reading_a_workbook(size: int, rng: Generator) -> Callable[[], object]:
    pd.DataFrame(rng.random((size, 3)), columns=list("abc")).to_excel(
        content := io.BytesIO(), index=False, engine="xlsxwriter"
    )
    return partial(fitting.read_table, content.getvalue())


def _analysed(size: int, rng: Generator) -> tuple[Analysis, pd.DataFrame]:
    table = pd.DataFrame(dict(zip("xy", LOGISTIC.data(size, rng))))
    return Analysis(
        Source.of(table, "Logistic"), "x", "y", model=ModelChoice.of(fitting.Formula(LOGISTIC.formula))
    ), table


def exporting(export: Callable[[Analysis, pd.DataFrame, fitting.Fit], object]) -> Job:
    def job(size: int, rng: Generator) -> Callable[[], object]:
        analysis, table = _analysed(size, rng)
        return partial(export, analysis, table, analysis.fit(table))

    return job


def opening(size: int, rng: Generator) -> Callable[[], object]:
    packed = packing.pack(document.dump(document.Saved(*_analysed(size, rng))))
    return lambda: document.load(packing.unpack(packed))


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
    "Ranking": (100_000, ranking()),
    "Ranking, robust": (1000, ranking(loss="bisquare")),
    "Ranking, correlated noise": (1000, ranking(correlation="ar1")),
    "Ranking, errors in x and y": (1000, ranking(sigma=0.1, x_sigma=0.01)),
    "Inversion (readings)": (10_000, inversion),
    "Batch from a wide table (series)": (154, wide_batch),
    "Batch, robust (series)": (15, batch_with(loss="huber")),
    "Shared parameter (series)": (154, batch_with(shared=["tau"])),
    "A spline as C (knots)": (1000, asking(lambda fit: fit.equation("c"), fitting.InterpolatingSpline())),
    "A spline as a model file (knots)": (1000, asking(fitting.save_model, fitting.InterpolatingSpline())),
    "Reading a workbook (rows)": (10_000, reading_a_workbook),
    "Figure as PDF (rows)": (10_000, exporting(partial(figure_file, form="pdf"))),
    "Figure as SVG": (10_000, exporting(partial(figure_file, form="svg"))),
    "Figure as PNG": (10_000, exporting(partial(figure_file, form="png"))),
    "HTML report": (10_000, exporting(html_report)),
    "Python script": (10_000, exporting(python_script)),
    "Data and residuals as CSV": (10_000, exporting(lambda *fitted: to_csv(result_tables(*fitted)["Data"]()))),
    "Tables as xlsx": (1000, exporting(workbook)),
    "Opening a link": (10_000, opening),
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
