"""Polynomials, of a given degree or one chosen by cross-validation."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitting.arrays import BLOCK_ROWS
from fitting.curves.formula import FormulaCurve
from fitting.curves.polynomial import SHOWN, PolynomialCurve, plain_powers
from fitting.data import Data
from fitting.errors import Note, Remedy
from fitting.formula.tree import symbol, total
from fitting.limits import POLYNOMIAL_DEGREE
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.formula import fit_formula, variable_for
from fitting.methods.solving import explained, solve_linear
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import signal, thinning
from fitting.working import Step

END_ZONE, SWING = 0.2, 0.08
"""Shares of the ranges of x and of y."""

CENTRED = Step(
    "Plain powers of x are nearly parallel, so the fit uses Chebyshev polynomials of x mapped to [-1, 1]. "
    "The coefficients of plain powers are worked out from that afterwards.",
    r"T_0 = 1,\quad T_1 = u,\quad T_{k+1} = 2u\,T_k - T_{k-1}",
)
CROSS_VALIDATED = Step(
    "Each degree is scored by how well it predicts each point from all the others (h is the point's leverage). "
    "The lowest degree within one standard error of the best score is kept.",
    r"\text{score} = \sum_i \left(\frac{r_i}{1 - h_i}\right)^2",
)


@dataclass(frozen=True)
class Polynomial(Method):
    """y = c0 + c1·x + … up to the power `degree`."""

    degree: int | None = setting(
        None, "Degree", "The highest power of x.", low=0, high=POLYNOMIAL_DEGREE, when_none="Choose by cross-validation"
    )

    title = "Polynomial"
    summary = "Rising powers of x, to a degree that you give or cross-validation picks."

    def fit(self, data: Data, options: Options) -> Fit:
        if self.degree is None:
            require_distinct(data, 2, "A polynomial")
            return explained(Polynomial(cross_validated_degree(data)).fit(data, options), CROSS_VALIDATED)
        name = "Straight line" if self.degree == 1 else f"Polynomial of degree {self.degree}"
        curve = chebyshev_curve(data, self.degree)
        if options.constrained or options.start:
            tree = total(symbol(power.name) * symbol(curve.predictor) ** power.exponent for power in curve.powers)
            fit = fit_formula(name, FormulaCurve(tree, (curve.predictor,), curve.names), data, options)
        else:
            require_distinct(data, self.degree + 1, f"Degree {self.degree}", "Lower the degree or add points")
            fit = explained(_legible(solve_linear(name, Problem.unbounded(curve, data), options)), CENTRED)
        return replace(fit, checks=(swings,)) if self.degree > 3 else fit


def chebyshev_curve(data: Data, degree: int, basis: str = "plain") -> PolynomialCurve:
    powers = plain_powers(degree + 1)
    return PolynomialCurve.over(
        *data.limits, powers, predictor=variable_for(data, [p.name for p in powers]), basis=basis
    )


@np.errstate(all="ignore")
def cross_validated_degree(data: Data) -> int:
    data = thinning.means(data, BLOCK_ROWS)
    most = max(1, min(POLYNOMIAL_DEGREE, data.distinct(POLYNOMIAL_DEGREE + 2) - 2))
    _, basis = chebyshev_curve(data, most).linearise(data.x, np.zeros(most + 1))
    # The degrees are nested, so one factorisation gives every degree's residuals and leverages.
    q, _ = np.linalg.qr(data.weighted(basis).T)
    y = data.weighted(data.y)
    residuals = y[:, None] - np.cumsum(q * (y @ q), axis=1)
    losses = np.nan_to_num((residuals / (1 - np.cumsum(q**2, axis=1))) ** 2, nan=np.inf, posinf=np.inf)
    excess = losses - losses[:, [np.argmin(losses.sum(axis=0))]]
    # A degree whose score rests on one wild prediction has a large standard error, which must not excuse it.
    doubt = np.minimum(excess.std(axis=0) * np.sqrt(len(y)), losses.sum(axis=0).min() / 2)
    good = excess.sum(axis=0) <= doubt + 1e4 * data.rounding
    return int(np.argmax(good)) if good.any() else 1


@np.errstate(all="ignore")
def _legible(fit: Fit) -> Fit:
    """Report centred coefficients where plain ones leave a float's range, and say where they lose the curve."""
    curve = fit.curve
    assert isinstance(curve, PolynomialCurve)
    plain = np.array(list(fit.params.values()))
    variable = f"u = ({curve.predictor} − {curve.centre:.15g})/{curve.scale:.15g}"
    largest = abs(fit.gradient).max(axis=1)
    if not (np.isfinite(plain).all() and largest.max() < 1e250 and largest.min() > 1e-250):
        text = f"Coefficients of plain powers would be out of a float's range, so these multiply powers of {variable}."
        problem = replace(fit.problem, curve=replace(curve, basis="centred"))
        return replace(fit, problem=problem, exact_values=None, own_notes=(Note("centred_form", text),))
    if curve.reproduces(fit.theta, SHOWN):
        return fit
    text = (
        "Here the plain powers cancel one another, so their coefficients cannot reproduce the curve, even with every "
        f"digit. The curve itself is computed, and exported, from {variable}."
    )
    centred = replace(curve, basis="centred")
    figures = {f"coefficient of u^{k}": float(value) for k, value in enumerate(centred.parameters(fit.theta)[0])}
    return replace(fit, own_notes=(Note("centred_form", text),), working=replace(fit.working, figures=figures))


def swings(fit: Fit) -> Iterator[Note]:
    """Runge's phenomenon: near an end the curve turns well outside the range of the points beside it."""
    points = thinning.merge_repeats(thinning.means(fit.data, BLOCK_ROWS))
    x, y = points.x[0], points.y
    grid = np.linspace(x[0], x[-1], 2001)
    curve = fit.curve.values(grid[None], fit.theta)
    turns = signal.turning_points(curve, 0)
    turns = turns[abs(turns / len(grid) - 0.5) > 0.5 - END_ZONE]
    allowed = max(SWING * np.ptp(y), 3 * min(signal.noise_level(x, y), np.ptp(y) / 10))
    places = np.searchsorted(x, grid[turns])
    # Falling short of a peak or a dip in the data is a misfit, but no swing.
    bends = np.sign(curve[turns] - curve[turns - 1])
    beside = [y[max(place - 2, 0) : place + 2] for place in places]
    excess = np.array([(bend * (value - near)).min() for bend, value, near in zip(bends, curve[turns], beside)])
    if excess.max(initial=0) > allowed:
        worst = grid[turns[np.argmax(excess)]]
        yield Note(
            "runge",
            f"The polynomial swings away from the points near the ends, by {excess.max():.3g} at "
            f"{fit.data.predictors[0]} = {worst:.4g} (Runge's phenomenon). Use a lower degree, or a spline.",
            Remedy("Choose the degree by cross-validation", {"model": Polynomial()}),
        )
