"""Any method under any way of weighing.

A method only knows fixed weights. So it is run on a first guess at them, the estimator settles the weights, and the
method is run once more, so that its own choices (a degree, a count of peaks, a minimum) are made under the right ones.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fitting.arrays import Array
from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.errors import FittingError
from fitting.methods.base import Method, Options
from fitting.methods.nonlinear import FEWEST_PLAIN
from fitting.methods.settling import settle
from fitting.result import Fit
from fitting.solvers.estimator import NORMAL_MEDIAN
from fitting.solvers.signal import serial_correlation
from fitting.weighing import ROBUST, Weighing

SCREEN_WIDTH = 7


def fit_weighed(method: Method, data: Data, weighing: Weighing, options: Options) -> Fit:
    if not (weighing.by_y or weighing.loss != "squares" or weighing.correlation or data.x_sigma is not None):
        fit = method.fit(data, options)
        return replace(fit, problem=replace(fit.problem, weighing=weighing)) if weighing.rule else fit

    def fitted(stand_in: Data) -> Fit:
        known = data.known and stand_in.weight is data.weight and data.x_sigma is None
        return settle(method.fit(replace(stand_in, known=known, x_sigma=None), options), data, weighing, options)

    start = replace(data, weight=_first_weights(data, weighing))
    first = _resistant(fitted, start) if weighing.robust else fitted(start)
    if weighing.correlation:
        return first
    weight = _working_weights(first)
    # A formula has only its minimum to choose, and weights that are roughly right choose the same one.
    near = (options.quick and data.x_sigma is None) or _alike(weight, start.weight)
    if near and isinstance(first.curve, FormulaCurve) and not first.peak_shape:
        return first
    second = fitted(replace(first.weighted_data, weight=weight))
    same_model = second.curve.names == first.curve.names
    return first if same_model and _objective(first) <= _objective(second) else second


def _resistant(fitted: Callable[[Data], Fit], data: Data) -> Fit:
    """Least squares may lock on to an outlier. Then nothing near its minimum is right, or even defined."""
    try:
        first = fitted(data)
    except FittingError:
        if (screened := _screened(data)) is None:
            raise
        return fitted(screened)
    if not _leaves_noise(first) and (screened := _screened(data)) is not None:
        with suppress(FittingError):
            other = fitted(screened)
            return other if _objective(other) < _objective(first) - len(data) / 3 else first
    return first


def _leaves_noise(fit: Fit) -> bool:
    data = fit.data
    residuals = data.weighted(data.y - fit.fitted)[fit.problem.sequence]
    limit = 3 * np.median(abs(residuals))
    unrelated = serial_correlation(np.clip(residuals, -limit, limit)) < 0.1
    return fit.converged and len(data) >= FEWEST_PLAIN and unrelated


def _alike(one: Array | None, other: Array | None) -> bool:
    ratios = np.divide(1.0 if one is None else one, 1.0 if other is None else other)
    return bool(ratios.max() < 2 * ratios.min())


def _objective(fit: Fit) -> float:
    assert fit.noise
    return fit.noise.misfit if fit.converged else math.inf


def _first_weights(data: Data, weighing: Weighing) -> Array | None:
    if weighing.counts:
        return weighing.rule_weight(data.x, data.y + 1)
    if weighing.by_y:
        sizes = abs(data.y)
        return weighing.rule_weight(
            data.x, np.maximum(sizes, np.quantile(sizes[sizes > 0], 0.05) if sizes.any() else 1)
        )
    return data.weight


def _screened(data: Data) -> Data | None:
    """The data, with each point that is far from the median of its neighbours moved there. None if none is."""
    if len(data.x) > 1 or len(data) < SCREEN_WIDTH + 2:
        return None
    y, medians = data.y[data.order], np.empty(len(data))
    medians[data.order] = np.median(sliding_window_view(np.pad(y, SCREEN_WIDTH // 2, "reflect"), SCREEN_WIDTH), axis=1)
    usual = np.median(abs(np.diff(y) * data.weighted(np.ones(len(y)))[data.order][1:])) / NORMAL_MEDIAN
    far = abs(data.weighted(data.y - medians)) > ROBUST["bisquare"] * usual
    return replace(data, y=np.where(far, medians, data.y)) if far.any() else None


@np.errstate(all="ignore")
def _working_weights(fit: Fit) -> Array | None:
    data = fit.data
    if fit.problem.weighing.counts:
        return fit.problem.weighing.rule_weight(data.x, np.maximum(fit.fitted, 0.5))
    if data.x_sigma is None:
        return fit.weighted_data.weight
    slopes = np.array([fit.curve.derivative(k).values(data.x, fit.theta) for k in range(len(data.x))])
    # Where the curve is all but vertical a point counts for next to nothing, but no weight may be 0.
    reach = np.clip(np.nan_to_num(data.weighted(slopes * data.x_sigma)), -1e8, 1e8)
    return data.weighted(1 / np.sqrt(1 + np.square(reach).sum(axis=0)))
