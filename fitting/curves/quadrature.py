"""Integrals of a curve, with their gradients in theta: in closed form where possible, else by adaptive quadrature."""

from __future__ import annotations

import numpy as np

from fitting.arrays import Array, blocks
from fitting.curves.base import Curve
from fitting.errors import FittingError

NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
TOLERANCE = 1e-12
MOST_HALVINGS, MOST_PANELS = 100, 200_000
CANCELLATION = 1e-5
"""A closed form is not trusted for a result this much smaller than the values that it subtracts."""


def integrate(curve: Curve, theta: Array, start: float, ends: Array, landmarks: Array) -> tuple[Array, Array, str]:
    """The integrals from `start` to each end, their gradients (size, n), and how they were found.

    `landmarks` are sorted x values that resolve the curve's features, so that quadrature steps over none.
    """
    limits = np.append(ends, start)
    if np.isnan(limits).any():
        raise FittingError("A limit of the integral is not a number. Give both limits.")
    if (ends == start).all():
        return np.zeros(len(ends)), np.zeros((curve.size, len(ends))), "closed form"
    edges = _edges(limits, landmarks)
    poles = curve.poles(theta, edges)
    # A pole on a limit may still enclose a finite area, as that of 1/√x does.
    inside = np.array([pole for pole in poles if abs(limits - pole).min() > 1e-9 * (edges[1] - edges[0])])
    if inside.size:
        raise FittingError(f"The curve is infinite near {inside[0]:.6g}, so it has no area there. Move the limits.")
    if primitive := curve.antiderivative():
        # At infinity itself the gradient would be 0·∞, so it is taken very far out, where it must have settled.
        reaches = np.sign(limits) * (abs(landmarks).max() or 1) * np.array([[1e20], [1e30]])
        far, further = (_stacked(primitive, theta, np.where(np.isinf(limits), reach, limits)) for reach in reaches)
        with np.errstate(invalid="ignore"):
            found = further[:, :-1] - further[:, -1:]
            settled = abs(far[0] - further[0]).max() <= TOLERANCE * abs(found[0]).max()
        keeps_digits = abs(found[0]).max(initial=0) >= CANCELLATION * abs(further[0]).max()
        if np.isfinite(found).all() and settled and (keeps_digits or curve.linear or not curve.size):
            return found[0], found[1:], "closed form"
    panels = _adaptive(curve, theta, edges)
    for limit, outermost in ((limits.min(), panels[0, 0]), (limits.max(), panels[0, -1])):
        if np.isinf(limit) and not abs(outermost) <= 1e-9 * abs(panels[0]).sum():
            raise FittingError(
                "The curve does not die away, so its area to infinity is not finite. Give finite limits."
            )
    if not np.isfinite(panels[0]).all():
        raise FittingError("The curve is undefined between these limits. Move them to where it has values.")
    running = np.pad(panels.cumsum(axis=1), ((0, 0), (1, 0)))
    at_limits = running[:, np.searchsorted(edges, limits).clip(max=len(edges) - 1)]
    found = at_limits[:, :-1] - at_limits[:, -1:]
    return found[0], found[1:], "quadrature"


def _edges(limits: Array, landmarks: Array) -> Array:
    """Panel edges: the limits, the landmarks between them, and panels that double in width away from the data."""
    finite = limits[np.isfinite(limits)]
    reach = (np.ptp(landmarks) or 1.0) * 2.0 ** np.arange(-6, 120)
    edges = np.concatenate([finite, landmarks, landmarks[0] - reach, landmarks[-1] + reach])
    return np.unique(edges[(edges >= limits.min()) & (edges <= limits.max())])


def _stacked(curve: Curve, theta: Array, x: Array) -> Array:
    values, jacobian = curve.linearise(x[None], theta)
    return np.vstack([values, jacobian])


def _gauss(curve: Curve, theta: Array, low: Array, high: Array) -> Array:
    found = np.empty((curve.size + 1, len(low)))
    for part in blocks(len(low), 1024):
        half = (high[part] - low[part]) / 2
        x = (low[part] + half)[:, None] + half[:, None] * NODES
        found[:, part] = _stacked(curve, theta, x.ravel()).reshape(len(found), *x.shape) @ WEIGHTS * half
    return found


@np.errstate(all="ignore")
def _adaptive(curve: Curve, theta: Array, edges: Array) -> Array:
    """Each panel's integral, halving panels until that changes nothing."""
    low, high = edges[:-1], edges[1:]
    owner, coarse = np.arange(len(low)), _gauss(curve, theta, low, high)
    found, allowed = np.zeros_like(coarse), TOLERANCE * abs(coarse[0]).sum()
    for _ in range(MOST_HALVINGS):
        middle = (low + high) / 2
        left, right = _gauss(curve, theta, low, middle), _gauss(curve, theta, middle, high)
        rough = abs(left[0] + right[0] - coarse[0]) > allowed
        np.add.at(found.T, owner[~rough], (left + right).T[~rough])
        if not rough.any():
            return found
        if rough.sum() > MOST_PANELS:
            break
        low, high = np.append(low[rough], middle[rough]), np.append(middle[rough], high[rough])
        owner, coarse = np.tile(owner[rough], 2), np.hstack([left[:, rough], right[:, rough]])
    raise FittingError("The integral does not settle: the curve is infinite, or swings too fast. Narrow the limits.")
