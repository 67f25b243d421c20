"""Notes on what the residuals show: a pattern, uneven scatter, outliers, or one point that decides the fit.

Each test is strict, so that together they speak of fewer than 1 in 20 sound fits. One fault can pose as another,
so each is judged with the others allowed for.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fitting.arrays import Array, Indices, Mask, nonzero
from fitting.data import rows_text
from fitting.errors import Note, Remedy
from fitting.inference.diagnostics import MANY, Diagnostics, diagnose
from fitting.inference.randomness import neighbours_alike, outliers, smooth_misfit, unlike_noise
from fitting.result import Fit
from fitting.solvers import signal

SCATTER_EVIDENCE = 8.0
"""Twice the log of the likelihood ratio at which uneven scatter is believed."""
DECIDING_LEVERAGE = {True: 0.95, False: 0.995}
"""For linear models and for others, whose steep parts often hold just one point."""
FEWEST_DOF = 3
DISTRUSTED = 0.5


@dataclass(frozen=True, eq=False)
class _Linearised:
    """The fit as a linear problem, which can be weighed anew without iterating."""

    jacobian: Array
    residuals: Array

    def weighed(self, weight: Array) -> tuple[Array, Array, float]:
        """New residuals, an orthonormal basis of the columns, and twice the restricted log-likelihood."""
        basis, triangle = np.linalg.qr(self.jacobian * weight[:, None])
        residuals = self.residuals * weight
        residuals = residuals - basis @ (residuals @ basis)
        used, volume = weight[weight > 0], np.log(abs(np.diag(triangle)) + 1e-12).sum()
        misfit = (len(used) - basis.shape[1]) * math.log(residuals @ residuals + 1e-300)
        return residuals, basis, 2 * float(np.log(used).sum() - volume) - misfit


def residual_notes(fit: Fit) -> Iterator[Note]:
    if fit.covariance is None or not fit.converged or fit.dof < FEWEST_DOF or fit.problem.joint:
        return
    seen = diagnose(fit)
    if len(fit.data) > MANY and fit.noise is None and fit.rss > 1e8 * fit.data.rounding:
        # A gross misfit of large data shows without the leverages, which cost a pass over the Jacobian.
        plain = fit.data.weighted(fit.data.y - fit.curve.values(fit.data.x, fit.theta))[seen.rows]
        if signal.serial_correlation(np.add.reduceat(plain, np.arange(0, len(plain), len(plain) // 2048))) > 0.3:
            yield _pattern_note(fit, plain)
            return
    yield from _deciding_point(seen)
    if fit.trust is not None and (rows := np.unique(fit.data.row_numbers(np.flatnonzero(fit.trust < DISTRUSTED)))).size:
        text = f"The robust fit gave less than half their weight to {rows_text(rows)}."
        yield Note("down_weighted", text, rows=tuple(rows.tolist()))
    if not fit.variance * fit.dof > 1e8 * fit.weighted_data.rounding or fit.rss <= 1e8 * fit.weighted_data.rounding:
        return
    weighing, sample, values = fit.problem.weighing, seen.sample, seen.residuals
    # A robust fit has dealt with its outliers, and few counts have long tails by nature.
    if tolerant := weighing.robust or weighing.counts:
        values = np.clip(values, *3 * math.sqrt(fit.variance) * np.array([-1, 1]))
    linear, complete = _Linearised(seen.sampled_jacobian, values[sample]), len(values[sample]) == len(values)
    wild = np.zeros(len(values), bool) if tolerant else outliers(values, seen.leverage, fit.dof)
    scatter = None if weighing.counts else _scatter(fit, seen.rows, sample, linear, ~wild[sample])
    weight = np.ones(len(wild)) if scatter is None else scatter.weight
    if scatter and complete:
        residuals, basis, _ = linear.weighed(weight)
        wild = outliers(residuals, np.square(basis).sum(axis=1), fit.dof)
    elif scatter:
        wild = outliers(values * weight, seen.leverage, fit.dof)
    # Wild points that come in runs are a feature that the model lacks.
    lone = wild & (np.convolve(wild, np.ones(5))[2:-2] < 3) if wild.mean() < 0.02 or len(wild) < 100 else wild
    residuals, basis, _ = linear.weighed((weight * ~lone)[sample])
    kept = ~lone[sample]
    everywhere = residuals[kept] if complete else (values * weight)[~lone]
    places = seen.places[seen.rows]
    firsts = np.flatnonzero(np.diff(places[~lone], prepend=-np.inf))
    # Repeats of one x have no order, so they count as one.
    merged = np.add.reduceat(everywhere, firsts) / np.sqrt(np.diff(firsts, append=len(everywhere)))
    novel = 1e-6 if fit.data.x_sigma is None else 0.05 * math.sqrt(kept.sum())
    alike = len(fit.data.x) > 1 and neighbours_alike(fit.data.x[:, seen.rows[sample][kept]], residuals[kept])
    if alike or unlike_noise(merged) or smooth_misfit(places[sample][kept], residuals[kept], basis[kept], novel):
        yield _pattern_note(fit, values)
        return
    if scatter:
        yield scatter.note
    elif wild.any():
        rows = np.sort(fit.data.row_numbers(seen.rows[wild]))
        yield Note(
            "outliers",
            f"{len(rows):,} point{'s lie' if len(rows) > 1 else ' lies'} further from the curve than the scatter "
            f"explains: {rows_text(rows)}. Check {'them' if len(rows) > 1 else 'it'}, or use a robust fit.",
            None
            if fit.problem.penalised or weighing.correlation or fit.data.x_sigma is not None
            else Remedy("Use a robust fit", {"loss": "bisquare"}),
            tuple(rows.tolist()),
        )


@dataclass(frozen=True, eq=False)
class _Scatter:
    weight: Array
    note: Note


@np.errstate(all="ignore")
def _scatter(fit: Fit, rows: Indices, sample: slice, linear: _Linearised, kept: Mask) -> _Scatter | None:
    """Whether the residuals are likelier under weights that fall as y grows."""
    size, x = abs(fit.fitted[rows]), abs(fit.data.x[0, rows])
    size = size / nonzero(size.max())
    spreads = {"1/y^2": size, "1/y": np.sqrt(size), "": size - size.min() + 0.3 * np.ptp(size)}
    if fit.curve.linear and len(fit.data.x) == 1 and np.vecdot(x - x.mean(), size) > 0:
        spreads |= {"1/x^2": x, "1/x": np.sqrt(x)}
    weights = {
        rule: 1 / spread for rule, spread in spreads.items() if 2 * spread.min() < spread.max() < 1e12 * spread.min()
    }
    even = linear.weighed(kept * 1.0)[2]
    evidence = {rule: linear.weighed(weight[sample] * kept)[2] - even for rule, weight in weights.items()}
    best = max(evidence, key=evidence.__getitem__, default=None)
    if best is None or not evidence[best] > SCATTER_EVIDENCE:
        return None
    rules = [rule for rule in evidence if rule and evidence[rule] > SCATTER_EVIDENCE and fit.weight is None]
    # Where the data cannot choose, weights by x are preferred, since they do not depend on the fit.
    rule = max(rules, key=lambda rule: evidence[rule] + 2 * ("x" in rule), default=None)
    text = (
        f"The scatter grows with {fit.data.response}, so the large values count for too much and the errors are wrong."
    )
    remedy = Remedy(f"Weigh by {rule.replace('^2', '²')}", {"weights": rule}) if rule else None
    return _Scatter(weights[best], Note("scatter_grows", f"{text} Weigh the points by their precision.", remedy))


def _pattern_note(fit: Fit, residuals: Array) -> Note:
    correlation = signal.serial_correlation(residuals)
    text = "A pattern is left in the residuals, so the model misses something and the errors are too small."
    data, weighing = fit.data, fit.problem.weighing
    possible = (
        not fit.problem.penalised
        and weighing.loss == "squares"
        and not weighing.correlation
        and data.x_sigma is None
        and len(data.x) == 1
    )
    if len(data) < 30 or correlation < 0.15 or not possible:
        return Note("pattern", f"{text} Try another model.")
    return Note(
        "pattern",
        f"{text} Neighbouring residuals are correlated ({correlation:.2f}). Try another model or, if the noise "
        "itself drifts, allow for that.",
        Remedy("Allow for correlated noise", {"correlation": "ar1"}),
    )


def _deciding_point(seen: Diagnostics) -> Iterator[Note]:
    fit, (second, first) = seen.fit, np.argpartition(seen.leverage, -2)[-2:]
    # Where several points have high leverage the data are merely few, and the errors say so.
    if (
        seen.leverage[first] > DECIDING_LEVERAGE[fit.curve.linear]
        and seen.leverage[second] < 0.6
        and fit.dof >= 2 * fit.curve.size
    ):
        row = fit.data.row_numbers(seen.rows[[first]])
        yield Note(
            "one_point",
            f"One point decides the fit: the curve follows {rows_text(row)} wherever it lies, and no other point "
            "checks it. Measure again near it.",
            rows=tuple(row.tolist()),
        )
