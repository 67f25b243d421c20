"""A fitted curve's value and slopes at one point, with their errors."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from fitting.result import Fit


def middle(fit: Fit) -> dict[str, float]:
    """The centre of each predictor's range."""
    return {name: float(row.min() + row.max()) / 2 for name, row in zip(fit.data.predictors, fit.data.x)}


def reading(fit: Fit, at: Mapping[str, float], along: str | None = None) -> tuple[float, float]:
    """The curve's value and its standard error, or those of its derivative along a predictor."""
    value = fit.derivative(at, along=along) if along else fit.predict(at)
    curve = fit.differentiated(along=along) if along else fit.curve
    error = fit.curve_errors(fit.data.points(at)[0], curve)[0] if np.isfinite(value) else np.nan
    return float(value) + 0.0, float(error)
