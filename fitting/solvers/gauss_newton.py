"""Undamped steps for one problem. From a good start they are all that is needed, and they give the last digits."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtrs

from fitting.arrays import Array, is_bounded, nonzero
from fitting.covariance import Covariance
from fitting.solvers.system import ONLY, System

MOST_STEPS = 100
LONG_STEP = 1e-6
"""A step that promises more than this share of the cost must show that the curve was nearly linear along it."""
LARGEST_CHANGE = 3.0
"""The factor by which a parameter's effect may change in one step. More is a leap to a plateau or another basin."""
SHORTEST_STRIDE = 1 / 4
SAFE_PIVOT = 1e-5
"""With this share of its length to itself, no column comes near being a copy of the others."""


class Reached(NamedTuple):
    theta: Array
    triangle: Array
    gain: float
    """What another step would still promise."""
    costs: list[float]
    """At the start, and after each step."""


@np.errstate(all="ignore")
def gauss_newton(
    system: System,
    theta: Array,
    triangle: Array,
    lower: Array,
    upper: Array,
    *,
    negligible: float,
    rounding: float,
) -> Reached:
    """Take long steps while they do as promised, if need be in part, and short ones while they shrink.

    The sum of squares stops changing at about 8 digits of theta, but the steps go on to 10 or more.
    A step whose gain is `negligible`, as a share of the cost, is taken without another pass over the data.
    """
    bounded = is_bounded(lower, upper)
    sizes, regular = _columns(triangle)

    def step_from(triangle: Array, theta: Array) -> tuple[Array, float]:
        if regular and not (bounded and ((theta <= lower) | (theta >= upper)).any()):
            return dtrtrs(triangle[:-1, :-1], triangle[:-1, -1])[0], _squared(triangle[:-1, -1])
        return gauss_newton_step(triangle, theta, lower, upper)

    (step, gain), stride, costs = step_from(triangle, theta), 1.0, [_squared(triangle[:, -1])]
    for _ in range(MOST_STEPS):
        cost, trial = costs[-1], theta + step
        trial = np.minimum(np.maximum(trial, lower), upper) if bounded else trial
        if gain <= negligible * cost and _squared((trial - theta) * sizes) <= 1e4 * negligible * cost:
            triangle = triangle.copy()
            triangle[:, -1] -= triangle[:, :-1] @ (trial - theta)
            return Reached(trial, triangle, 0.0, costs)
        found = system(trial[None], ONLY)[0]
        owed, next_cost = gain * stride * (2 - stride) / 2 if gain > LONG_STEP * cost else 0, _squared(found[:, -1])
        kept = next_cost <= cost * (1 + 1e-13) - owed + 100 * (rounding + math.sqrt(rounding * cost))
        if kept and owed:
            next_sizes, regular = _columns(found)
            if kept := all(a / LARGEST_CHANGE <= b <= a * LARGEST_CHANGE for a, b in zip(sizes, next_sizes)):
                sizes = next_sizes
        if not kept and owed and stride > SHORTEST_STRIDE:
            step, stride = step / 2, stride / 2
            continue
        if not kept:
            break
        next_step, next_gain = step_from(found, trial)
        if next_gain >= gain and not owed:
            break
        theta, triangle, step, gain, stride = trial, found, next_step, next_gain, 1.0
        costs.append(next_cost)
    return Reached(theta, triangle, gain, costs)


@np.errstate(all="ignore")
def gauss_newton_step(triangle: Array, theta: Array, lower: Array, upper: Array) -> tuple[Array, float]:
    """The step and its gain, within the directions that the data determine and the bounds allow."""
    jacobian, pull = triangle[:-1, :-1], triangle[:-1, -1] @ triangle[:-1, :-1]
    held = ((theta <= lower) & (pull <= 0)) | ((theta >= upper) & (pull >= 0))
    inverse = Covariance.from_triangle(jacobian * ~held)
    factor = inverse.factor * ((inverse.lengths > 0) / nonzero(inverse.lengths))[:, None]
    along = triangle[:-1, -1] @ (jacobian @ factor)
    return factor @ along, _squared(along)


def _columns(triangle: Array) -> tuple[list[float], bool]:
    """The lengths of J's columns, and whether the columns are plainly independent."""
    sizes, pivots = np.hypot.reduce(triangle, initial=0.0).tolist()[:-1], triangle.diagonal().tolist()
    return sizes, bool(sizes) and all(abs(pivot) > SAFE_PIVOT * size for pivot, size in zip(pivots, sizes))


def _squared(vector: Array) -> float:
    return float(vector.dot(vector))
