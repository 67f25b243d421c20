"""Showing the minimum that the sender saw, even if this release's search would end elsewhere."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitting.analysis import peak_choice, reports
from fitting.analysis.saved.schema import Fitted
from fitting.analysis.whole import Analysis
from fitting.arrays import Array
from fitting.errors import FittingError, Note, listed
from fitting.result import Fit

LANDMARKS = 7
OF_AN_ERROR, OF_A_VALUE, OF_THE_RANGE = 0.01, 1e-9, 1e-4
"""Two fits count as one when they differ by less than these shares."""


def record(fit: Fit) -> Fitted | None:
    parameters, curve = {} if reports.is_spline(fit) else fit.params, _landmarks(fit)
    finite = np.isfinite([*parameters.values(), *curve]).all()
    return Fitted(parameters=parameters, curve=tuple(curve.tolist())) if finite else None


def regained(analysis: Analysis, fitted: Fitted, fit: Callable[[Analysis], Fit]) -> tuple[Analysis, Note | None]:
    """The analysis that gives the saved fit, and a note unless that is the analysis as it was saved."""
    with suppress(FittingError):
        if _agrees(fit(analysis), fitted):
            return analysis, None
    with suppress(FittingError):
        if fitted.parameters and _agrees(fit(held := _held_near(analysis, fitted.parameters)), fitted):
            return held, Note(
                "held_at_saved",
                "This is the fit that was saved. A fresh search now ends elsewhere, so the saved values were made "
                'the starting values. Switch off "Stay near my start", under Solver, to search again.',
            )
    values = listed(f"{name} = {value:.6g}" for name, value in fitted.parameters.items())
    had = f" The saved fit had {values}." if values else ""
    return analysis, Note("differs_from_saved", f"The fit that was saved could not be reproduced here.{had}")


def _landmarks(fit: Fit) -> Array:
    rows = np.linspace(0, len(fit.data) - 1, LANDMARKS).astype(int)
    return fit.curve.values(fit.data.x[:, rows], fit.theta)


def _agrees(fit: Fit, fitted: Fitted) -> bool:
    if len(fitted.curve) != LANDMARKS or (fitted.parameters and fitted.parameters.keys() != fit.params.keys()):
        return False
    for name, value in fitted.parameters.items():
        error = fit.stderr[name] if np.isfinite(fit.stderr[name]) else 0.0
        if not abs(fit.params[name] - value) <= OF_AN_ERROR * error + OF_A_VALUE * abs(value):
            return False
    return np.allclose(_landmarks(fit), fitted.curve, rtol=OF_A_VALUE, atol=OF_THE_RANGE * np.ptp(fit.data.y))


def _held_near(analysis: Analysis, parameters: dict[str, float]) -> Analysis:
    model = analysis.model
    if model.kind == "Peaks" and not model.setting("at"):
        centres = [value for name, value in parameters.items() if name.startswith("centre")]
        model = peak_choice.with_peaks(model, dict(enumerate(centres, 1)))
    free = {name: value for name, value in parameters.items() if not model.constraint(name).tie}
    return replace(analysis, model=model.with_keywords({"start": free}), search=False)
