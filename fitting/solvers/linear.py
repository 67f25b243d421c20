"""The last digits of a linear fit, by iterative refinement with residuals in double-double."""

from __future__ import annotations

import numpy as np

from fitting import extended
from fitting.arrays import Array, blocks, nonzero
from fitting.covariance import Covariance
from fitting.curves.base import Curve
from fitting.curves.polynomial import PolynomialCurve
from fitting.data import Data

MOST_STEPS = 6


@np.errstate(all="ignore")
def refine(curve: Curve, data: Data, theta: Array, inverse: Covariance) -> tuple[extended.Pair, float] | None:
    """Theta to more digits than a float holds, and its sum of squares. None if the numbers are too large to split.

    `inverse` is (JᵀJ)⁻¹. Each step solves for the gradient that is left, which is computed without cancellation.
    """
    solution, units, last = (theta, np.zeros_like(theta)), nonzero(inverse.lengths), np.inf
    for _ in range(MOST_STEPS):
        gradient, cost = _gradient(curve, data, solution)
        along = (gradient / units) @ inverse.factor
        gain = float(along @ along)
        if not np.isfinite(gain):
            return None
        solution = extended.add(solution, (inverse.factor @ along / units, 0.0))
        if gain >= last / 4 or np.square(inverse.factor).sum() * gain <= 1e8 * data.rounding:
            break
        last = gain
    return solution, max(cost - gain, 0.0)


def _gradient(curve: Curve, data: Data, theta: extended.Pair) -> tuple[Array, float]:
    gradient, cost = (np.zeros(curve.size), np.zeros(curve.size)), 0.0
    for rows in blocks(len(data), 2048):
        if isinstance(curve, PolynomialCurve):
            offset, basis = 0.0, curve.extended_basis(data.x[0, rows])
        else:
            offset, jacobian = curve.linearise(data.x[:, rows], np.zeros(curve.size))  # type: ignore[assignment]
            basis = (jacobian, 0.0)
        minus_curve = extended.total(extended.multiply(basis, (-theta[0][:, None], -theta[1][:, None])), axis=0)
        residuals = extended.add(extended.two_sum(data.y[rows], -offset), minus_curve)
        pulls = residuals if data.weight is None else extended.multiply(residuals, (data.weight[rows] ** 2, 0.0))
        gradient = extended.add(gradient, extended.total(extended.multiply(basis, pulls), axis=1))
        cost += float(residuals[0] @ pulls[0])
    return gradient[0], cost
