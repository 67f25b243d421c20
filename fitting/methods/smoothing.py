"""The smoothing spline."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitting.arrays import Array
from fitting.curves.spline import BSplineCurve
from fitting.data import Data
from fitting.errors import Note
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.formula import variable_for
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import signal, thinning
from fitting.solvers.penalised import BandedCovariance, Smoother
from fitting.working import Step, Working

FEWEST_KNOTS, MOST_KNOTS = 200, 2000
KNOTS_FOR_EACH_FREEDOM = 3.5
MOST_POINTS = 32_768

PENALISED = Step(
    "The spline balances closeness to the points against its own bending. It is built from cubic B-splines, with so "
    "many knots that only the penalty λ limits it.",
    r"\min_f \sum_i w_i\,(y_i - f(x_i))^2 + \lambda \int f''(x)^2\,dx",
)
BY_GCV = Step(
    "λ is the value that would best predict each point from the others, by generalised cross-validation. The "
    "effective degrees of freedom are the trace of the hat matrix H.",
    r"\text{GCV}(\lambda) = \frac{n \sum_i w_i\,r_i^2}{(n - \operatorname{tr} H)^2}",
)


@dataclass(frozen=True)
class SmoothingSpline(Method):
    freedom: float | None = setting(
        None,
        "Degrees of freedom",
        "Sets the penalty: 2 gives a straight line, and more follow finer detail.",
        low=2,
        high=1500,
        when_none="Choose by cross-validation",
    )

    title = "Smoothing spline"
    summary = "A smooth curve that needs no formula, with a band."
    cannot = {  # noqa: RUF012
        **dict.fromkeys(("start", "bounds", "fixed", "ties", "solver"), "Its coefficients have no meaning one by one."),
        **dict.fromkeys(
            ("loss", "correlation", "x_sigma", "weights by y"),
            "Its penalty is chosen for independent noise of known relative size. B-splines can.",
        ),
    }

    def fit(self, data: Data, options: Options) -> Fit:
        require_distinct(data, 4, "A smoothing spline")
        (low, high), points = data.limits, thinning.merge_repeats(thinning.means(data, MOST_POINTS))
        x, weight = (points.x[0] - low) / (high - low), points.weighted(np.ones(len(points)))
        # The penalty is blind to a straight line, and the sums keep more digits without it.
        trend = np.polynomial.Polynomial.fit(x, points.y, 1, w=weight)
        rest, whole = points.y - trend(x), data.weighted(data.y - trend((data.x[0] - low) / (high - low)))
        hidden = max(float(whole @ whole - np.square(rest * weight).sum()), 0.0) if len(points) < len(data) else 0.0
        for breaks in _finer_breaks(x):
            if options.progress:
                options.progress("Smoothing")
            smoother = Smoother.of(breaks, x, rest, weight, hidden, len(data))
            penalty = smoother.penalty_for(self.freedom) if self.freedom else smoother.best_penalty()
            freedom, theta = smoother.freedom(penalty), smoother.coefficients(penalty)
            misfit = (rest - BSplineCurve(smoother.knots).values(x[None], theta)) * weight
            # A wave that is too fast for the knots passes for noise, except between neighbours.
            resolved = self.freedom or signal.serial_correlation(misfit) < 2 / math.sqrt(len(x))
            if resolved and KNOTS_FOR_EACH_FREEDOM * freedom < len(breaks):
                break
        curve = BSplineCurve(low + (high - low) * smoother.knots, variable_for(data))
        theta = theta + trend(np.convolve(smoother.knots[1:-1], np.ones(3) / 3, "valid"))
        residuals = data.weighted(data.y - curve.values(data.x, theta))
        figures = {"effective degrees of freedom": freedom, "penalty λ": math.exp(penalty) * (high - low) ** 3}
        notes = []
        if freedom > MOST_KNOTS / 2 and len(breaks) < 0.9 * len(x):
            notes.append(
                Note(
                    "too_fine",
                    f"The data hold finer detail than {MOST_KNOTS:,} knots can follow. Fit a narrower range.",
                )
            )
        elif not self.freedom and freedom > 0.8 * len(data):
            text = (
                "Cross-validation found next to no noise, so the spline all but interpolates and its "
                "band means little. "
                "If the noise has been smoothed already, give the degrees of freedom yourself."
            )
            notes.append(Note("interpolates", text))
        return Fit(
            f"Smoothing spline, {freedom:.1f} degrees of freedom",
            replace(Problem.unbounded(curve, data), penalised=True),
            theta,
            rss=float(residuals @ residuals),
            dof=len(data) - freedom,
            covariance=BandedCovariance(smoother.factor(penalty)),
            working=Working((PENALISED, *[BY_GCV] * (not self.freedom)), figures | {"knots": curve.size - 2}),
            own_notes=tuple(notes),
        )


def _finer_breaks(x: Array) -> Iterator[Array]:
    """Ever more of the points, spread as the spline's reach is: it shrinks with the fourth root of their density."""
    measure, count = np.append(0, np.cumsum(np.diff(x) ** 0.75)), 0
    # With few points every one is a knot from the first, except where some all but coincide.
    cells = 30.0 * len(x) if len(x) <= FEWEST_KNOTS else FEWEST_KNOTS
    while count < min(0.97 * len(x), 0.9 * MOST_KNOTS) and cells < 1e12:
        chosen = x[np.flatnonzero(np.diff(np.round(measure / measure[-1] * cells + 1e-7), prepend=-1))]
        if len(chosen) > count * 1.1:
            chosen = chosen[np.unique(np.linspace(0, len(chosen) - 1, MOST_KNOTS).astype(np.intp))]
            count = len(chosen)
            yield np.concatenate([[0], chosen[1:-1], [1]])
        cells *= 3.3
