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
from fitting.arrays import EPSILON, Array
from fitting.curves.base import BasisCurve, ChebyshevSeries, Expression, Form
from fitting.formula import printing
from fitting.formula.tree import Node, symbol, total

# Converting to plain powers cancels many digits, and can leave the range of a float on the way.
_EXACT = decimal.Context(prec=80, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
LONGEST_WRITTEN_OUT = 6
SHOWN, EXPORTED = 1e-9, 1e-13
"""How closely plain powers must give the curve, to be shown alone and to be exported."""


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
    basis: str = "plain"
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
        return cls(powers, float(round((low + high) / 2, digits)), float(round(half, digits)), **fields)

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
            centre, scale = map(Decimal, (self.centre, self.scale) if self.basis == "plain" else (0, 1))
            series = np.full((self.size, self.size), Decimal(0))
            series[0, 0] = Decimal(1)
            for k in range(1, self.size):
                times_u = (np.roll(series[k - 1], 1) - centre * series[k - 1]) / scale
                series[k] = times_u if k == 1 else 2 * times_u - series[k - 2]
            return np.array([series[:, power.exponent] / Decimal(power.factor) for power in self.powers])

    def parameters(self, theta: Array, low: Array | None = None) -> tuple[Array, Array]:
        """`low` holds further digits of theta, where the solver found them."""
        if self.basis == "chebyshev":
            return super().parameters(theta)
        if theta.ndim > 1:
            return theta @ self._gradient.T, self._gradient
        with decimal.localcontext(_EXACT):
            exact = [Decimal(a) + Decimal(b) for a, b in zip(theta, np.zeros(self.size) if low is None else low)]
            return (self._to_powers @ np.array(exact)).astype(float), self._gradient

    @cached_property
    def _gradient(self) -> Array:
        return self._to_powers.astype(float)

    @np.errstate(all="ignore")
    def reproduces(self, theta: Array, share: float) -> bool:
        """Whether the parameters give the curve to this share of its size, when their powers are summed in floats."""
        reach = max(abs(self.centre) + self.scale, 1e-300) if self.basis == "plain" else 1.0
        exponents, factors = np.transpose([(power.exponent, power.factor) for power in self.powers])
        terms = abs(self.parameters(theta)[0] * factors) * reach**exponents
        return bool(EPSILON * terms.sum() <= share * (abs(theta[1:]).sum() + 1e-3 * abs(theta[0])))

    @property
    def _variable(self) -> Node:
        x = symbol(self.predictor)
        return x if self.basis == "plain" else (x - self.centre) / self.scale

    def symbolic(self) -> Expression | None:
        if self.basis == "chebyshev":
            return None
        tree = total(symbol(power.name) * self._variable**power.exponent for power in self.powers)
        return Expression(self.written or tree, (self.predictor,), {})

    def form(self, theta: Array) -> Form:
        if self.order:
            series = self.to_series @ theta
            return PolynomialCurve(plain_powers(len(series)), self.centre, self.scale, self.predictor).form(series)
        for basis in ("plain", "centred"):
            curve = PolynomialCurve(plain_powers(self.size), self.centre, self.scale, self.predictor, basis)
            if curve.reproduces(theta, EXPORTED):
                tree = total(symbol(power.name) * curve._variable**power.exponent for power in curve.powers)
                return Expression(tree, (self.predictor,), dict(zip(curve.names, curve.parameters(theta)[0].tolist())))
        return ChebyshevSeries(theta, self.centre, self.scale, self.predictor)

    def latex(self, theta: Array) -> str:
        x, u = symbol(self.predictor), symbol("u" if self.predictor != "u" else "v")
        where = rf",\quad {u.name} = {printing.latex((x - self.centre) / self.scale, None)}"
        if self.basis == "chebyshev":
            return rf"\sum_{{k=0}}^{{{self.size - 1}}} c_k\,T_k({u.name}){where}"
        if self.basis == "centred":
            return _abridged([symbol(power.name) * u**power.exponent for power in self.powers]) + where
        plain = [symbol(power.name) * x**power.exponent for power in self.powers]
        text = printing.latex(self.written) if self.written else _abridged(plain)
        if self.reproduces(theta, SHOWN):
            return text
        centred = PolynomialCurve(plain_powers(self.size), self.centre, self.scale, basis="centred").parameters(theta)[
            0
        ]
        return f"{text} = {_abridged([float(c) * u**k for k, c in enumerate(centred)], digits=6)}{where}"


def plain_powers(count: int) -> tuple[Power, ...]:
    return tuple(Power(f"c{k}", k) for k in range(count))


def _abridged(parts: list[Node], digits: int = 12) -> str:
    if len(parts) <= LONGEST_WRITTEN_OUT:
        return printing.latex(total(parts), digits)
    first, last = printing.latex(total(parts[:3]), digits), printing.latex(parts[-1], digits)
    return rf"{first} + \dots {last if last[0] == '-' else f'+ {last}'}"
