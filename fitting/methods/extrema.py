"""The natural cubic spline through the data's local maxima and minima and its two ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitting.arrays import Array
from fitting.curves.spline import PiecewiseCurve
from fitting.data import Data
from fitting.errors import Note
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.formula import variable_for
from fitting.problem import Problem
from fitting.result import Fit
from fitting.solvers import jacobi, signal, thinning
from fitting.weighing import NO_STATISTICS
from fitting.working import Step, Working

OVERSHOOT = 0.02
"""As a share of the range of y."""
THROUGH_POINTS = dict.fromkeys(
    ("start", "bounds", "fixed", "ties", "solver", "sigma", "weights", "x_sigma", "loss", "correlation", "rescale"),
    "It passes through its knots exactly, so nothing is estimated or weighed.",
)
NO_MODEL = Note("no_errors", NO_STATISTICS)

CONTINUITY = Step(
    "Equal slopes on both sides of each knot tie the second derivatives M together. Natural ends have M = 0. "
    "h is the width of a piece and s its mean slope.",
    r"h_{k-1} M_{k-1} + 2\,(h_{k-1} + h_k)\,M_k + h_k M_{k+1} = 6\,(s_k - s_{k-1})",
)
SOLVED = {
    "jacobi": Step(
        "Jacobi iteration solves each equation for its own unknown, again and again. The diagonal is twice the rest "
        "of its row, so every step at least halves the error.",
        r"M_k \leftarrow \frac{6\,(s_k - s_{k-1}) - h_{k-1} M_{k-1} - h_k M_{k+1}}{2\,(h_{k-1} + h_k)}",
    ),
    "direct": Step("The equations are tridiagonal, and are solved directly by elimination."),
}


@dataclass(frozen=True)
class ExtremaSpline(Method):
    prominence: float | None = setting(
        None,
        "Prominence",
        "Smaller wiggles, in the unit of y, are not knots.",
        low=0,
        when_none="Estimate from the noise",
    )
    equations: str = setting("jacobi", "Solve its equations", "Both ways give the same spline.", choices=tuple(SOLVED))

    title = "Extrema spline"
    summary = "A cubic spline through the local maxima and minima, and the two ends."
    cannot = THROUGH_POINTS

    def fit(self, data: Data, options: Options) -> Fit:
        require_distinct(data, 2, "A spline")
        points = thinning.merge_repeats(data)
        x, y = points.x[0], points.y
        prominence = self.prominence
        if prominence is None:
            # Rounding makes wiggles on a plateau even where there is no noise.
            prominence = max(signal.noise_swing(signal.noise_level(x, y), len(x)), 1e-13 * abs(y).max())
        chosen = np.concatenate([[0], signal.turning_points(y, prominence), [len(x) - 1]])
        knots, heights = x[chosen], y[chosen]
        widths = np.diff(knots)
        system = widths[:-1], 2 * (widths[:-1] + widths[1:]), widths[1:], 6 * np.diff(np.diff(heights) / widths)
        if self.equations == "jacobi" or len(knots) == 2:
            bends, residuals = jacobi.jacobi(*system)
        else:
            bends, residuals = jacobi.direct(*system), np.empty(0)
        working = Working(
            (
                Step("The knots are the two ends, and each turn that is larger than the prominence."),
                CONTINUITY,
                SOLVED[self.equations],
            ),
            {"knots": len(knots), "prominence": float(prominence)},
            {"Jacobi residual": residuals} if residuals.size else {},
        )
        fit = through_knots(self.title, natural_spline(knots, heights, np.pad(bends, 1), variable_for(data)), data)
        return replace(fit, working=working)


def natural_spline(knots: Array, heights: Array, bends: Array, predictor: str) -> PiecewiseCurve:
    """From the second derivatives at the knots. Beyond its ends a natural spline is straight."""
    from scipy.interpolate import PPoly

    widths = np.diff(knots)
    slopes = np.diff(heights) / widths - widths * (2 * bends[:-1] + bends[1:]) / 6
    last_slope = slopes[-1] + widths[-1] * (bends[-2] + bends[-1]) / 2
    before, after = [0, 0, slopes[0], heights[0] - slopes[0] * widths[0]], [0, 0, last_slope, heights[-1]]
    pieces = np.column_stack(
        [before, np.array([np.diff(bends) / (6 * widths), bends[:-1] / 2, slopes, heights[:-1]]), after]
    )
    breaks = np.concatenate([[knots[0] - widths[0]], knots, [knots[-1] + widths[-1]]])
    return PiecewiseCurve(PPoly(pieces, breaks), knots, heights, predictor)


def through_knots(name: str, curve: PiecewiseCurve, data: Data) -> Fit:
    residuals = data.y - curve.values(data.x, np.empty(0))
    meanings = {f"y{k}": f"at {curve.predictor} = {knot:.8g}" for k, knot in enumerate(curve.knots[:1000], 1)}
    return Fit(
        name,
        Problem.unbounded(curve, data),
        theta=np.empty(0),
        rss=float(residuals @ residuals),
        dof=len(data) - len(curve.knots),
        covariance=None,
        meanings=meanings,
        own_notes=(NO_MODEL,),
        checks=(overshoot,),
    )


def overshoot(fit: Fit) -> Iterator[Note]:
    curve = fit.curve
    assert isinstance(curve, PiecewiseCurve)
    grid = curve.knots[:-1, None] + np.diff(curve.knots)[:, None] * np.linspace(
        0, 1, 17 if len(curve.knots) < 1e4 else 5
    )
    values, ends = curve.pieces(grid), np.array([curve.heights[:-1], curve.heights[1:]])
    excess = np.maximum(values - ends.max(axis=0)[:, None], ends.min(axis=0)[:, None] - values)
    if excess.max() > OVERSHOOT * np.ptp(fit.data.y) > 0:
        yield Note(
            "overshoot",
            f"The spline overshoots the data by up to {excess.max():.3g}, near {fit.data.predictors[0]} = "
            f"{grid.flat[excess.argmax()]:.4g}. Do not read the height of a peak or a dip from it.",
        )
