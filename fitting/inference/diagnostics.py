"""A fit's residuals, put on one scale and in order, and the usual views of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from fitting.arrays import Array, Indices, blocks, length, nonzero
from fitting.covariance import Covariance
from fitting.result import Fit
from fitting.solvers.estimator import Estimator, weights_of

MOST_QUANTILES = 1000
MOST_SAMPLED = 4096
MANY = 100_000
"""Beyond this many points, each has too little leverage for it to matter to a sum over all."""


def diagnose(fit: Fit) -> Diagnostics:
    fit.require_statistics("diagnostics")
    assert fit.covariance
    return Diagnostics(fit, fit.covariance)


@dataclass(frozen=True, eq=False)
class Diagnostics:
    fit: Fit
    covariance: Covariance

    @cached_property
    @np.errstate(all="ignore")
    def places(self) -> Array:
        """What puts the rows in order: x, or the fitted value if there are several predictors."""
        fit, data = self.fit, self.fit.data
        if len(data.x) > 1 or data.x_sigma is None:
            return data.x[0] if len(data.x) == 1 else fit.fitted
        # An observed x holds part of its own residual, so the nearest place on the curve stands in for it.
        slope = np.nan_to_num(
            data.weighted(fit.differentiated().values(data.x, fit.theta)) * data.x_sigma[0], posinf=0, neginf=0
        )
        return data.x[0] + data.x_sigma[0] * slope * data.weighted(data.y - fit.fitted) / (1 + slope**2)

    @cached_property
    def rows(self) -> Indices:
        """The data's rows in the order of everything here."""
        data = self.fit.data
        plain = len(data.x) == 1 and data.x_sigma is None
        return np.arange(len(data))[data.order] if plain else np.argsort(self.places, kind="stable")

    @property
    def sample(self) -> slice:
        """Few enough of the rows for the model to be refitted to them at once."""
        return slice(None, None, len(self.rows) // MOST_SAMPLED + 1)

    @property
    def _pass(self) -> tuple[Array, Array, Array]:
        fit = self.fit
        if Diagnostics not in fit.cache and fit.problem.penalised:
            # Its many coefficients are not free, so the leverage is read from the band, and there is nothing to refit.
            data = fit.data.take(self.rows)
            grid = np.union1d(data.x[0, :: len(data) // 2048 + 1], data.limits)
            band = self.covariance.stderr(fit.curve.linearise(grid[None], fit.theta)[1].T)
            spread = np.interp(data.x[0], grid, band)
            residuals = data.weighted(data.y - fit.fitted[self.rows])
            fit.cache[Diagnostics] = (
                residuals,
                np.minimum(data.weighted(spread) ** 2, 1),
                np.empty((len(data), 0))[self.sample],
            )
        if Diagnostics not in fit.cache:
            position = np.empty_like(self.rows)
            position[fit.problem.sequence] = np.arange(len(position))
            order = position[self.rows]
            wanted, parts = np.zeros(len(order), bool), []
            wanted[order[self.sample]] = True
            system = Estimator.of(fit.problem).system(weights_of(fit), objective=False)
            for rows, block in zip(blocks(len(order)), system.rows(fit.theta)):
                directions = self.covariance.spread(block[:-1].T)
                parts.append((block[-1].copy(), np.vecdot(directions, directions), directions[wanted[rows]]))
            residuals, leverage, sampled = map(np.concatenate, zip(*parts))
            sampled = sampled[np.argsort(np.argsort(order[self.sample]))]
            fit.cache[Diagnostics] = residuals[order], np.minimum(leverage[order], 1), sampled
        return fit.cache[Diagnostics]

    @property
    def sampled_jacobian(self) -> Array:
        """The weighted Jacobian at the `sample`, in directions that make its columns orthonormal over all rows."""
        return self._pass[2]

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
        weight = self.fit.weight
        count = len(self.fit.data)
        if count > MANY:
            squares = self.fit.rss * (count / self.fit.dof) ** 2
        else:
            squares = np.square(self.residuals / np.maximum(1 - self.leverage, 1e-12)).sum()
        return float(np.sqrt(squares / (count if weight is None else weight @ weight)))

    def histogram(self) -> tuple[Array, Array, Array]:
        """Of the standardised residuals: the bins' centres, their counts, and the counts that normal noise
        would give.
        """
        bins = int(np.clip(2 * len(self.rows) ** (1 / 3), 5, 60))
        reach = max(3.0, float(np.nan_to_num(abs(self.standardised)).max()))
        counts, edges = np.histogram(self.standardised, bins | 1, (-reach, reach))
        return (edges[1:] + edges[:-1]) / 2, counts, np.diff(ndtr(edges)) * len(self.rows)

    def quantiles(self) -> tuple[Array, Array]:
        """For a Q-Q plot: normal quantiles, and the standardised residuals' own."""
        count = len(self.rows)
        tail = np.geomspace(1, count / 2 + 1, MOST_QUANTILES // 2).astype(int) - 1
        ranks = np.arange(count) if count <= MOST_QUANTILES else np.union1d(tail, count - 1 - tail)
        return ndtri((ranks + 0.625) / (count + 0.25)), np.sort(self.standardised)[ranks]

    def autocorrelation(self, lags: int = 30) -> tuple[Array, Array, float]:
        """The lags, the correlation at each, and the size that noise stays within at 19 lags in 20."""
        r, steps = self.residuals, np.arange(1, min(lags, len(self.rows) // 2) + 1)
        return steps, np.array([r[lag:] @ r[:-lag] for lag in steps]) / nonzero(r @ r), 1.96 / len(r) ** 0.5

    @np.errstate(all="ignore")
    def correlations(self) -> tuple[list[str], Array]:
        """The parameters that were fitted, and the correlation between each two. NaN where it is unknown."""
        fit = self.fit
        free = [k for k, name in enumerate(fit.curve.names) if name not in fit.fixed]
        spread = self.covariance.spread(fit.gradient[free])
        spread = np.where(self.covariance.undetermined(fit.gradient[free])[:, None], np.nan, spread)
        directions = spread / nonzero(length(spread))[:, None]
        return [fit.curve.names[k] for k in free], np.clip(directions @ directions.T, -1, 1)
