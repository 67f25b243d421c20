"""A fit's residuals, put on one scale and in order, and the usual views of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from fitting.arrays import Array, Indices, length, nonzero
from fitting.covariance import Covariance
from fitting.errors import FittingError
from fitting.result import Fit
from fitting.solvers.system import Residuals

MOST_QUANTILES = 1000


def diagnose(fit: Fit) -> Diagnostics:
    if fit.covariance is None:
        raise FittingError(f"{fit.name} has no statistical model, so its residuals have nothing to be judged by.")
    return Diagnostics(fit, fit.covariance)


@dataclass(frozen=True, eq=False)
class Diagnostics:
    fit: Fit
    covariance: Covariance

    @cached_property
    def rows(self) -> Indices:
        """The data's rows in the order of everything here: by x, or by the fitted value for several predictors."""
        data = self.fit.data
        return np.arange(len(data))[data.order] if len(data.x) == 1 else np.argsort(self.fit.fitted, kind="stable")

    @property
    def _pass(self) -> tuple[Array, Array]:
        if Diagnostics not in self.fit.cache:
            blocks = Residuals.of(self.fit.curve, self.fit.data).rows(self.fit.theta)
            parts = [
                (block[-1].copy(), np.square(self.covariance.spread(block[:-1].T)).sum(axis=1)) for block in blocks
            ]
            residuals, leverage = (np.concatenate(side)[self.rows] for side in zip(*parts))
            self.fit.cache[Diagnostics] = residuals, np.minimum(leverage, 1)
        return self.fit.cache[Diagnostics]

    @property
    def residuals(self) -> Array:
        """Multiplied by their weights."""
        return self._pass[0]

    @property
    def leverage(self) -> Array:
        """The share that each point has in its own fitted value."""
        return self._pass[1]

    @cached_property
    def standardised(self) -> Array:
        """Residuals that have a standard deviation of 1, if the model is right."""
        return self.residuals / nonzero(np.sqrt(self.fit.variance * np.maximum(1 - self.leverage, 1e-9)))

    @cached_property
    def cross_validated_error(self) -> float:
        """The root mean square error in predicting each point from the others, in y's unit.

        Exact for a linear model. For any other it comes from the model linearised at the fit.
        """
        weight = self.fit.data.weight
        left_out = self.residuals / np.maximum(1 - self.leverage, 1e-12)
        return float(np.sqrt(left_out @ left_out / (len(left_out) if weight is None else weight @ weight)))

    def histogram(self) -> tuple[Array, Array, Array]:
        """Of the standardised residuals: the bins' centres, their counts, and the counts that normal noise would give."""
        bins = int(np.clip(2 * len(self.rows) ** (1 / 3), 5, 60))
        reach = max(3.0, float(np.nan_to_num(abs(self.standardised)).max()))
        counts, edges = np.histogram(self.standardised, bins | 1, (-reach, reach))
        return (edges[1:] + edges[:-1]) / 2, counts, np.diff(ndtr(edges)) * len(self.rows)

    def quantiles(self) -> tuple[Array, Array]:
        """For a Q-Q plot: normal quantiles, and the standardised residuals' own. Both tails are kept whole."""
        count = len(self.rows)
        tail = np.geomspace(1, count / 2 + 1, MOST_QUANTILES // 2).astype(int) - 1
        ranks = np.arange(count) if count <= MOST_QUANTILES else np.union1d(tail, count - 1 - tail)
        return ndtri((ranks + 0.625) / (count + 0.25)), np.sort(self.standardised)[ranks]

    def autocorrelation(self, lags: int = 30) -> tuple[Array, Array, float]:
        """The lags, the correlation at each, and the size that noise stays within at 19 lags in 20."""
        r, steps = self.residuals, np.arange(1, min(lags, len(self.rows) // 2) + 1)
        return steps, np.array([r[lag:] @ r[:-lag] for lag in steps]) / nonzero(r @ r), 1.96 / len(r) ** 0.5

    def correlations(self) -> tuple[list[str], Array]:
        """The parameters that were fitted, and the correlation between each two. NaN where it is unknown."""
        fit = self.fit
        free = [k for k, name in enumerate(fit.curve.names) if name not in fit.fixed]
        spread = self.covariance.spread(fit.gradient[free])
        spread = np.where(self.covariance.undetermined(fit.gradient[free])[:, None], np.nan, spread)
        directions = spread / nonzero(length(spread))[:, None]
        return [fit.curve.names[k] for k in free], np.clip(directions @ directions.T, -1, 1)
