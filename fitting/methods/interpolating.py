"""Splines that pass through the points, or as near to them as asked. They have no statistical model."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fitting.curves.spline import PiecewiseCurve
from fitting.data import Data
from fitting.errors import FittingError, Note
from fitting.methods.base import Method, Options, require_distinct, setting
from fitting.methods.extrema import CONTINUITY, THROUGH_POINTS, natural_spline, through_knots
from fitting.methods.formula import variable_for
from fitting.result import Fit
from fitting.solvers import thinning
from fitting.solvers.compression import compress
from fitting.working import Step, Working

KINDS = {
    "natural": (CONTINUITY,),
    "not-a-knot": (
        Step("Slope and curvature are continuous at every point. The two pieces at each end are one cubic."),
    ),
    "monotone": (
        Step("Each slope is a harmonic mean of its neighbours' secants, or 0 at a turn, so no piece overshoots."),
    ),
}
COMPRESSED = Step(
    "Knots are spread so that every piece has about the same error, added until no point is further off than allowed, "
    "and removed again wherever that still holds."
)


@dataclass(frozen=True)
class InterpolatingSpline(Method):
    kind: str = setting(
        "natural", "Kind", "A monotone spline never overshoots, but is less smooth.", choices=tuple(KINDS)
    )

    title = "Interpolating spline"
    summary = "A cubic spline through every point."
    cannot = THROUGH_POINTS

    def fit(self, data: Data, options: Options) -> Fit:
        from scipy.interpolate import CubicSpline, PchipInterpolator, PPoly

        require_distinct(data, 2, "A spline")
        points, variable = thinning.merge_repeats(data), variable_for(data)
        x, y = points.x[0], points.y
        if self.kind == "natural":
            curve = natural_spline(x, y, CubicSpline(x, y, bc_type="natural")(x, 2), variable)
        else:
            spline = (PchipInterpolator if self.kind == "monotone" else CubicSpline)(x, y)
            curve = PiecewiseCurve(PPoly(spline.c, spline.x), x, y, variable)
        fit = through_knots(f"Interpolating spline ({self.kind})", curve, data)
        text = f"Some values of {data.predictors[0]} repeat, so the spline passes through the mean of their points."
        notes = (Note("repeats_averaged", text),) * (len(points) < len(data))
        return replace(fit, own_notes=(*fit.own_notes, *notes), working=Working(KINDS[self.kind], {"knots": len(x)}))


@dataclass(frozen=True)
class CompressedSpline(Method):
    max_error: float | None = setting(
        None, "Largest error", "At any point, in the unit of y.", low=0, when_none="1% of the range of y"
    )

    title = "Compressed spline"
    summary = "A spline with few knots that stays within a given distance of every point."
    cannot = THROUGH_POINTS

    def fit(self, data: Data, options: Options) -> Fit:
        from scipy.interpolate import PPoly

        require_distinct(data, 4, "A compressed spline")
        allowed = max(
            np.ptp(data.y) / 100 if self.max_error is None else self.max_error, 1e-12 * abs(data.y).max(), 1e-300
        )
        points = data.take(data.order)
        firsts = np.flatnonzero(np.diff(points.x[0], prepend=-np.inf))
        x, lowest, highest = (
            points.x[0, firsts],
            *(each.reduceat(points.y, firsts) for each in (np.minimum, np.maximum)),
        )
        room = allowed - (highest - lowest) / 2
        if room.min() <= 0:
            raise FittingError(
                f"The points at {data.predictors[0]} = {x[room.argmin()]:g} differ so much that no curve comes within "
                f"{allowed:g} of them all. Allow more than {allowed - room.min():.4g}."
            )
        spline = compress(x, (lowest + highest) / 2, room * (1 - 1e-9), options.ticker("Placing knots"))
        knots, pieces = spline.t[3:-3], PPoly.from_spline(spline)
        curve = PiecewiseCurve(PPoly(pieces.c[:, 3:-3], knots), knots, spline(knots), variable_for(data))
        fit = through_knots(f"Compressed spline with {len(knots):,} knots", curve, data)
        kept, given, worst = 2 * len(knots) + 2, 2 * len(data), float(abs(data.y - fit.fitted).max())
        text = (
            f"The spline keeps {kept:,} numbers for the data's {given:,} ({kept / given:.1%}). Its "
            f"largest error is {worst:.3g}."
        )
        figures = {"numbers kept": kept, "numbers in the data": given, "largest error": worst}
        return replace(
            fit,
            own_notes=(Note("compressed", text), *fit.own_notes),
            checks=(),
            working=Working((COMPRESSED,), figures),
        )
