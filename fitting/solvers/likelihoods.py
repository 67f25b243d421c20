"""Systems whose sum of squares is some other likelihood: counts, errors in x, and correlated noise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import kl_div

from fitting.arrays import Array, Indices
from fitting.curves.base import Curve, settle_limits
from fitting.solvers.system import Residuals

FOOT_STEPS = 40
RAMP = 1e3


@dataclass(frozen=True, eq=False)
class CountResiduals(Residuals):
    """Deviance residuals, whose sum of squares is least where the Poisson likelihood is greatest."""

    def _fill(self, block: Array, theta: Array, x: Array, y: Array, weight: Array | None, rows: slice) -> None:
        mean = self._evaluate(block, theta, x)
        size = np.maximum(abs(mean), 1e-300)
        excess = y / size - 1
        # Near the mean the deviance cancels, and its series takes over.
        near = abs(excess) < 1e-3
        stretch = np.sqrt(1 - excess / 3 + excess**2 / 6 - excess**3 / 10)
        residuals = np.where(near, excess * np.sqrt(size) * stretch, np.sign(excess) * np.sqrt(2 * kl_div(y, size)))
        slope = np.where(near, 1 / (np.sqrt(size) * stretch), excess / residuals)
        # No mean can be negative, and no count can come from a mean of 0. A steep ramp leads back from there.
        impossible = (mean < 0) | ((mean <= 1e-300) & (y > 0))
        block[:, :-1] *= np.where(impossible, RAMP, slope)[..., None, :]
        block[:, -1] = np.where(impossible, 40 * np.sqrt(y) - RAMP * mean, residuals)


@dataclass(frozen=True, eq=False)
class OrthogonalResiduals(Residuals):
    """Each point's distance to its nearest place on the curve, in units of its errors in x and y."""

    x_sigma: Array = field(kw_only=True)

    @cached_property
    def _slopes(self) -> list[Curve]:
        return [self.curve.derivative(k) for k in range(len(self.x))]

    def _fill(self, block: Array, theta: Array, x: Array, y: Array, weight: Array | None, rows: slice) -> None:
        assert weight is not None
        shape = (len(x), len(theta), x.shape[-1])
        x, sigma = np.broadcast_to(x if x.ndim == 3 else x[:, None], shape), self.x_sigma[:, None, rows]
        x_in_y = sigma * weight
        shift, stride = np.zeros(shape), np.ones(shape[1:])
        gap = (y - self.curve.evaluate(x, theta)) * weight + 0 * stride
        for offset in (-2.5, -1.5, -0.7, 0.7, 1.5, 2.5):
            # Near a crest, the nearest place may lie on the other flank.
            trial = (y - self.curve.evaluate(x + offset * sigma, theta)) * weight
            closer = trial**2 + offset**2 * len(x) < gap**2 + (shift**2).sum(axis=0)
            shift, gap = np.where(closer, offset, shift), np.where(closer, trial, gap)
        for _ in range(FOOT_STEPS):
            # In these units, the step goes to the foot of the perpendicular on the tangent.
            slope = np.array([each.evaluate(x + shift * sigma, theta) + 0 * stride for each in self._slopes])
            slope = settle_limits(slope * x_in_y)
            spread, reach = 1 + (slope**2).sum(axis=0), gap + (slope * shift).sum(axis=0)
            step = stride * (slope * reach / spread - shift)
            if not (step * step * spread > 1e-18).any():
                break
            trial = (y - self.curve.evaluate(x + (shift + step) * sigma, theta)) * weight
            closer = trial**2 + ((shift + step) ** 2).sum(axis=0) <= (gap**2 + (shift**2).sum(axis=0)) * (1 + 1e-12)
            shift, gap = np.where(closer, shift + step, shift), np.where(closer, trial, gap)
            stride = np.where(closer, stride, stride / 3)
        self.curve.evaluate(x + shift * sigma, theta, block)
        block[:, :-1] *= (weight / np.sqrt(spread))[:, None, :]
        block[:, -1] = np.copysign(np.sqrt(gap**2 + (shift**2).sum(axis=0)), reach)


@dataclass(frozen=True, eq=False)
class WhitenedResiduals(Residuals):
    """Each row less what the row before predicts of it, for noise with this correlation between neighbours."""

    correlation: Array = field(kw_only=True)

    def blocks(self, theta: Array, problems: Indices) -> Iterator[Array]:
        rho = self.correlation[problems, None, None] if self.correlation.ndim else self.correlation
        scale, before = np.sqrt(1 - rho**2), None
        for block in super().blocks(theta, problems):
            # The first row has none before it, and stays as it is.
            earlier = np.concatenate(
                [block[..., :1] * rho / (1 + scale) if before is None else before, block[..., :-1]], axis=-1
            )
            before = block[..., -1:].copy()
            block -= rho * settle_limits(earlier)
            block /= scale
            yield block


def likeliest_correlation(blocks: Iterator[Array]) -> Array:
    """For each problem, the correlation of neighbouring residuals, by restricted maximum likelihood.

    `blocks` hold [J | r] with J's columns near orthonormal. Fitting takes the slow part out of the residuals, so
    their own correlation is too low. The restricted likelihood allows for that.
    """
    count, same, lagged = 0, np.zeros(()), np.zeros(())
    for block in blocks:
        if not count:
            first, last = block[..., :1].copy(), block[..., :1] * 0
        same = same + block @ block.mT
        lagged = lagged + block[..., 1:] @ block[..., :-1].mT + block[..., :1] @ last.mT
        count, last = count + block.shape[-1], block[..., -1:].copy()
    inner, lagged = same - first @ first.mT - last @ last.mT, lagged + lagged.mT
    size, limit = first.shape[1] - 1, np.arctanh(1 - 1 / (count + 1))
    centre, reach = np.zeros(len(first)), limit
    for _ in range(5):
        trials = np.clip(centre + reach * np.linspace(-1, 1, 13)[:, None], -limit, limit)
        rho = np.tanh(trials)[..., None, None]
        gram = same - rho * lagged + rho**2 * inner
        whole, volume = np.linalg.slogdet(gram)[1], np.linalg.slogdet(gram[..., :-1, :-1])[1]
        misfit = (count - size) * (whole - volume) + volume + 2 * np.log(np.cosh(trials))
        centre, reach = (
            np.take_along_axis(trials, np.argmin(np.nan_to_num(misfit, nan=np.inf), axis=0)[None], 0)[0],
            reach / 6,
        )
    return np.tanh(centre)
