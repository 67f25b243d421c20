"""Polynomials, held as Chebyshev series in u = (x − centre)/scale. Coefficients of plain powers are only reported."""

from __future__ import annotations

import decimal
import math
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from fitting import extended
from fitting.arrays import Array
from fitting.curves.base import BasisCurve
from fitting.formula import printing
from fitting.formula.tree import Node, number, symbol, total

# Converting to plain powers cancels many digits, and can leave the range of a float on the way.
_EXACT = decimal.Context(prec=80, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
LONGEST_WRITTEN_OUT = 5


@dataclass(frozen=True)
class Power:
    """A reported parameter: the polynomial holds name·factor·x^exponent."""

    name: str
    exponent: int
    factor: float = 1.0


@dataclass(frozen=True, eq=False)
class PolynomialCurve(BasisCurve):
    powers: tuple[Power, ...]
    centre: float
    scale: float
    predictor: str = "x"
    form: str = "plain"
    """What the parameters multiply: "plain" powers of x, "centred" powers of u, or "chebyshev" polynomials of u."""
    written: Node | None = None
    """The formula, where this polynomial was typed as one."""
    order: int = 0
    """How often the polynomial has been differentiated; -1 for its antiderivative."""

    @classmethod
    def over(cls, low: float, high: float, powers: tuple[Power, ...], **fields: Any) -> PolynomialCurve:
        """With the range mapped to about [-1, 1], by numbers that are short to write."""
        half = (high - low) / 2 or abs(high) or 1.0
        digits = 3 - math.floor(math.log10(half))
        return cls(powers, round((low + high) / 2, digits), round(half, digits), **fields)

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(power.name for power in self.powers)

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.powers)

    @cached_property
    def to_series(self) -> Array:
        """Maps theta to the Chebyshev coefficients of this derivative or antiderivative."""
        if self.order < 0:
            return chebyshev.chebint(np.eye(self.size), -self.order, scl=self.scale)
        return chebyshev.chebder(np.eye(self.size), self.order, scl=1 / self.scale)

    def write_basis(self, x: Array, out: Array) -> None:
        series = np.empty((len(self.to_series), *x.shape)) if self.order else out
        series[0] = 1
        if len(series) > 1:
            np.divide(x - self.centre, self.scale, out=series[1])
            twice = 2 * series[1]
        for k in range(2, len(series)):
            np.multiply(twice, series[k - 1], out=series[k])
            series[k] -= series[k - 2]
        if self.order:
            out[:] = np.tensordot(self.to_series.T, series, 1)

    def extended_basis(self, x: Array) -> extended.Pair:
        """The basis to about 32 digits."""
        u = extended.divide(extended.two_sum(x, -self.centre), self.scale)
        rows = [(np.ones_like(x), np.zeros_like(x)), u]
        while len(rows) < self.size:
            rows.append(extended.add(extended.multiply((2 * u[0], 2 * u[1]), rows[-1]), (-rows[-2][0], -rows[-2][1])))
        high, low = zip(*rows[: self.size])
        return np.array(high), np.array(low)

    def derivative(self, predictor: int = 0) -> PolynomialCurve:
        return replace(self, order=self.order + 1)

    def antiderivative(self) -> PolynomialCurve:
        return replace(self, order=self.order - 1)

    @cached_property
    def _to_powers(self) -> Any:
        """Maps theta to the reported parameters, in decimals."""
        with decimal.localcontext(_EXACT):
            centre, scale = map(Decimal, (self.centre, self.scale) if self.form == "plain" else (0, 1))
            series = np.full((self.size, self.size), Decimal(0))
            series[0, 0] = Decimal(1)
            for k in range(1, self.size):
                times_u = (np.roll(series[k - 1], 1) - centre * series[k - 1]) / scale
                series[k] = times_u if k == 1 else 2 * times_u - series[k - 2]
            return np.array([series[:, power.exponent] / Decimal(power.factor) for power in self.powers])

    def parameters(self, theta: Array, low: Array | None = None) -> tuple[Array, Array]:
        """`low` holds further digits of theta, where the solver found them."""
        if self.form == "chebyshev":
            return super().parameters(theta)
        if theta.ndim > 1:
            return theta @ self._gradient.T, self._gradient
        with decimal.localcontext(_EXACT):
            exact = [Decimal(a) + Decimal(b) for a, b in zip(theta, np.zeros(self.size) if low is None else low)]
            return (self._to_powers @ np.array(exact)).astype(float), self._gradient

    @cached_property
    def _gradient(self) -> Array:
        return self._to_powers.astype(float)

    def latex(self, theta: Array) -> str:
        if self.written:
            return printing.latex(self.written)
        last, x = self.size - 1, symbol(self.predictor)
        where = rf",\quad u = {printing.latex((x - number(self.centre)) / number(self.scale), 17)}"
        if self.form == "chebyshev":
            return rf"\sum_{{k=0}}^{{{last}}} c_k\,T_k(u){where}"
        variable, where = (x, "") if self.form == "plain" else (symbol("u"), where)
        parts = [symbol(power.name) * variable**power.exponent for power in self.powers]
        if last <= LONGEST_WRITTEN_OUT:
            return printing.latex(total(parts)) + where
        return rf"{printing.latex(total(parts[:3]))} + \dots + {printing.latex(parts[-1])}{where}"
