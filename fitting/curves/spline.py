"""Splines: a B-spline series whose coefficients are fitted, and piecewise cubics that are already settled."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting.arrays import Array
from fitting.curves.base import BasisCurve, Curve, Pieces
from fitting.formula.printing import latex_name

if TYPE_CHECKING:
    from scipy.interpolate import PPoly


@dataclass(frozen=True, eq=False)
class BSplineCurve(BasisCurve):
    knots: Array
    """With each end four times."""
    predictor: str = "x"
    order: int = 0
    """How often the spline has been differentiated; -1 for its antiderivative."""

    @classmethod
    def through(cls, breaks: Array, predictor: str) -> BSplineCurve:
        return cls(np.pad(breaks, 3, mode="edge"), predictor)

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.knots) - 4

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(f"c{k}" for k in range(self.size))

    def _combine(self, coefficients: Array, x: Array) -> Array:
        """Beyond its ends the spline goes on straight, since a cubic would soon run wild."""
        from scipy.interpolate import BSpline

        spline, edge = BSpline(self.knots, coefficients, 3), np.clip(x, self.knots[0], self.knots[-1])

        def at_edge(order: int) -> Array:
            return spline.antiderivative(-order)(edge) if order < 0 else spline(edge, order)

        beyond = (x - edge).reshape(x.shape + (1,) * (coefficients.ndim - 1))
        if not beyond.any():
            return at_edge(self.order)
        if self.order > 1:
            return at_edge(self.order) * (beyond == 0)
        return sum(at_edge(self.order + k) * beyond**k / math.factorial(k) for k in range(2 - self.order))  # type: ignore[return-value]

    def write_basis(self, x: Array, out: Array) -> None:
        out[:] = np.moveaxis(self._combine(np.eye(self.size), x), -1, 0)

    def evaluate(self, x: Array, theta: Array, jacobian: Array | None = None) -> Array:
        if jacobian is None and theta.ndim == 1:
            return self._combine(theta, x[0])
        return super().evaluate(x, theta, jacobian)

    def derivative(self, predictor: int = 0) -> BSplineCurve:
        return replace(self, order=self.order + 1)

    def antiderivative(self) -> BSplineCurve:
        return replace(self, order=self.order - 1)

    def form(self, theta: Array) -> Pieces:
        breaks = self.knots[3:-3]
        starts = np.append(2 * breaks[0] - breaks[1], breaks)
        derivatives = (replace(self, order=self.order + k) for k in range(4 - min(self.order, 0)))
        coefficients = np.array(
            [each._combine(theta, starts) / math.factorial(k) for k, each in enumerate(derivatives)]
        )
        coefficients[max(2 - self.order, 0) :, -1] = 0
        return Pieces(starts, coefficients, self.predictor)

    def latex(self, theta: Array) -> str:
        return rf"\sum_{{k=0}}^{{{self.size - 1}}} c_k\,B_k({latex_name(self.predictor)})"


@dataclass(frozen=True, eq=False)
class PiecewiseCurve(Curve):
    """Passes through given knots, so it has nothing left to fit: theta is empty, and it reports the knots' heights."""

    pieces: PPoly
    knots: Array
    heights: Array
    predictor: str = "x"
    size = 0

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(f"y{k}" for k in range(1, len(self.knots) + 1))

    def evaluate(self, x: Array, theta: Array, jacobian: Array | None = None) -> Any:
        return self.pieces(x[0])

    def derivative(self, predictor: int = 0) -> PiecewiseCurve:
        return replace(self, pieces=self.pieces.derivative())

    def antiderivative(self) -> PiecewiseCurve:
        return replace(self, pieces=self.pieces.antiderivative())

    def form(self, theta: Array) -> Pieces:
        return Pieces(self.pieces.x[:-1], self.pieces.c[::-1], self.predictor)

    def parameters(self, theta: Array) -> tuple[Array, Array]:
        return self.heights, np.empty((len(self.heights), 0))

    def latex(self, theta: Array) -> str:
        return rf"y_k + b_k t + c_k t^2 + d_k t^3,\quad t = {latex_name(self.predictor)} - x_k"
