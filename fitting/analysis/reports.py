"""A fit's parameters, intervals and peaks, as tables."""

from __future__ import annotations

import math
from dataclasses import astuple, replace
from typing import TYPE_CHECKING

import numpy as np

from fitting.analysis.cells import Interval, Rows
from fitting.analysis.choices import IntervalChoice
from fitting.curves.spline import BSplineCurve
from fitting.errors import Remedy
from fitting.estimate import Estimate
from fitting.inference.derived import derived_quantities
from fitting.inference.intervals import intervals, lopsided_intervals
from fitting.inference.peak_table import peak_table
from fitting.inference.ranking import Ranking
from fitting.methods.base import Progress
from fitting.result import Fit

if TYPE_CHECKING:
    import pandas as pd


def is_spline(fit: Fit) -> bool:
    """Whether the parameters are knots or coefficients, which mean little one by one."""
    return fit.covariance is None or isinstance(fit.curve, BSplineCurve)


def has_replicates(fit: Fit) -> bool:
    data = fit.data
    return len(data.x) == 1 and bool((np.diff(data.x[0, data.order]) == 0).any())


def parameter(fit: Fit, name: str) -> Estimate:
    return Estimate(fit.params[name], fit.stderr[name], math.nan, math.nan)


def parameters(fit: Fit) -> pd.DataFrame:
    """With the derived quantities."""
    import pandas as pd

    table = pd.DataFrame({"value": fit.params, "standard error": fit.stderr})
    for label, estimate in derived_quantities(fit).items():
        table.loc[label] = estimate.value, estimate.stderr
    return table.reset_index(names="parameter")


def interval_rows(fit: Fit, choice: IntervalChoice, progress: Progress | None = None) -> Rows:
    fixed = fit.fixed
    return [
        {"Parameter": name, "Value": parameter(fit, name), choice.title: Interval(*limits)}
        for name, limits in intervals(fit, choice.method, choice.level, progress=progress).items()
        if name not in fixed
    ]


def lopsided_rows(fit: Fit, choice: IntervalChoice, progress: Progress | None = None) -> Rows:
    found = {} if is_spline(fit) else lopsided_intervals(fit, choice.level, progress)
    title = replace(choice, method="profile").title
    return [{"Asymmetric": f"Limits of {name}", title: Interval(*limits)} for name, limits in found.items()]


def peak_rows(fit: Fit) -> Rows:
    return [
        {
            "Peak": number,
            "Centre": peak.centre,
            "Height": peak.height,
            "FWHM": peak.fwhm,
            "Area": peak.area,
            "Share, %": Estimate(*(100 * each for each in astuple(peak.share)[:4])),
        }
        for number, peak in enumerate(peak_table(fit), 1)
    ]


def drift_remedy(ranking: Ranking) -> Remedy | None:
    """Allowing for correlated noise, if even the best model leaves a pattern that this might explain."""
    if not ranking.rows or "pattern" not in ranking.rows[0].codes:
        return None
    # A smoothing spline cannot allow for it, so the offer may come from a fit further down.
    return next(
        (note.remedy for row in ranking.rows for note in row.fit.notes if note.code == "pattern" and note.remedy), None
    )


def ranking_rows(ranking: Ranking) -> Rows:
    return [
        {
            "Model": row.fit.name,
            "ΔAICc": ranking.delta_aicc(row),
            "CV error": row.cross_validated_error,
            "Parameters": row.parameters,
            "Residuals": row.verdict,
        }
        for row in ranking.rows
    ]
