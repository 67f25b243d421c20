"""How the data are weighed: what the caller chose, which choices go together, and what a fit learnt of the noise."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from fitting.arrays import Array
from fitting.covariance import Covariance
from fitting.data import Data
from fitting.errors import FittingError, listed

RULES = {"1/x": ("x", 0.5), "1/x^2": ("x", 1.0), "1/y": ("y", 0.5), "1/y^2": ("y", 1.0)}
"""What the scatter is proportional to, and to which power."""
ROBUST = {"huber": 1.345, "bisquare": 4.685}
"""In units of the scale. Each keeps 95% of least squares' efficiency on normal noise."""
FURTHEST = 1e3
"""In units of the scale. A robust fit treats a point that lies further off as if it lay here."""
LOSSES = ("squares", *ROBUST, "poisson")

_COUNTS = "Counts carry their own errors, the square root of the fitted value."
_NEEDS_KNOWN = "Errors in x are weighed against known errors in y, by least squares."
CONFLICTS = {
    ("sigma", "weights"): "Use sigma for known errors, and weights for relative ones.",
    **{("poisson", other): _COUNTS for other in ("sigma", "weights", "x_sigma", "correlation")},
    **{("x_sigma", other): _NEEDS_KNOWN for other in ("weights", "robust", "correlation")},
    ("robust", "correlation"): "An outlier would leak into its neighbours. Exclude the outliers instead.",
    **{
        ("gradient descent", other): "Gradient descent solves plain least squares only."
        for other in ("robust", "poisson", "x_sigma", "correlation", "weights by y")
    },
}
"""Pairs of choices that cannot go together, and why."""


def conflict(choice: str, others: Collection[str]) -> str | None:
    """Why `choice` cannot join the others, or None if it can."""
    reasons = (CONFLICTS.get((choice, other)) or CONFLICTS.get((other, choice)) for other in others)
    return next(filter(None, reasons), None)


@dataclass(frozen=True)
class Weighing:
    """The choices beyond a weight for each row."""

    rule: str | None = None
    loss: str = "squares"
    correlation: str | None = None

    def __post_init__(self) -> None:
        for kind, value, allowed in (
            ("rule of weights", self.rule, RULES),
            ("loss", self.loss or "", LOSSES),
            ("correlation", self.correlation, ["ar1"]),
        ):
            if value is not None and value not in allowed:
                raise FittingError(f'There is no {kind} "{value}". Choose from {listed(allowed)}.')

    @property
    def by_y(self) -> bool:
        return self.rule is not None and RULES[self.rule][0] == "y"

    @property
    def robust(self) -> bool:
        return self.loss in ROBUST

    @property
    def counts(self) -> bool:
        return self.loss == "poisson"

    def rule_weight(self, x: Array, y: Array) -> Array:
        """1/σ up to a factor, where the curve has the values y."""
        if self.counts:
            return 1 / np.sqrt(np.maximum(y, 1e-12))
        assert self.rule
        with np.errstate(divide="ignore"):
            return abs(y if self.by_y else x[0]) ** -RULES[self.rule][1]


@dataclass(frozen=True, eq=False)
class Noise:
    """What a fit found out about the noise, where its weights were not known beforehand."""

    weight: Array | None
    """1/σ for each point, up to the factor √variance."""
    variance: float
    misfit: float
    """Minus twice the log-likelihood, up to a constant."""
    trust: Array | None = None
    """For a robust fit, the share of its weight that each point kept."""
    scale: float = 0.0
    """For a robust fit, the unit in which residuals were judged."""
    ordinary: float = 0.0
    """For a robust fit, the variance of a point that is no outlier."""
    correlation: float = 0.0
    """Between neighbouring residuals."""
    beside: Covariance | None = None
    """The covariance if the correlation were one standard error larger, which shows how far to trust the errors."""
    variance_beside: float = 1.0
    """The factor by which the variance would then differ."""


NO_STATISTICS = "This curve passes through chosen points, so it has no statistical model and no errors."


def error_meaning(data: Data, weighing: Weighing, noise: Noise | None) -> str:
    stated = "errors in x and y" if data.x_sigma is not None else "errors"
    if weighing.counts:
        source = "counting (Poisson) noise" + ("" if data.known else ", rescaled by the scatter")
    elif data.known:
        source = f"the {stated} that you gave, and are not rescaled by the scatter"
    else:
        source = "the scatter about the curve" + (
            f", with outliers down-weighted ({weighing.loss})" if weighing.robust else ""
        )
        if weighing.rule:
            source += f", with weights of {weighing.rule.replace('^2', '²')}"
        elif data.weight is not None:
            source += f", with your {'weights' if data.x_sigma is None else stated} taken as relative"
    if noise and weighing.correlation:
        source += f", allowing for a correlation of {noise.correlation:.2f} between neighbours"
    return f"Standard errors come from {source}."


def reading_weight(data: Data, weighing: Weighing, points: Array, values: Array) -> Array:
    """The weight of a new reading: by the rule, or else from the variances of the points on either side."""
    if weighing.rule or weighing.counts:
        return weighing.rule_weight(points, values)
    if data.weight is None or not np.ptp(data.weight):
        return np.full(len(values), 1.0 if data.weight is None else data.weight[0])
    if len(data.x) > 1:
        raise FittingError("The points have different precisions. Give the new reading's own, as sigma or weights.")
    places, group = np.unique(data.x[0], return_inverse=True)
    return np.interp(points[0], places, np.bincount(group, data.weight**-2) / np.bincount(group)) ** -0.5
