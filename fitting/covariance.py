"""The uncertainty of theta, held as a factor so that nothing squares the condition number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgesv

from fitting.arrays import Array, Mask, length, nonzero

RANK_TOLERANCE = 1e-13
"""Exactly dependent columns give singular values near 1e-16, once the columns have equal length."""
PLAINLY_REGULAR = 1e6
"""An inverse of a smaller norm shows that the rank is full, at a tenth of the cost of the singular values."""
FEW = 64
"""On more parameters, SciPy's LAPACK would start threads of its own, which then compete with NumPy's."""
BLIND_SHARE = 1e-7


@dataclass(frozen=True, eq=False)
class Covariance:
    factor: Array
    """(size, rank). The covariance of theta·lengths is factor @ factor.T."""
    blind: Array
    """(size, size − rank). The directions of theta·lengths that the data say nothing about."""
    lengths: Array
    """Of the Jacobian's columns. At equal length, a rate of 1e-9 keeps its digits beside an amplitude of 1e6."""

    @classmethod
    def from_triangle(cls, triangle: Array) -> Covariance:
        """(JᵀJ)⁻¹, from any square matrix R with RᵀR = JᵀJ."""
        lengths = length(triangle, axis=0)
        scaled = triangle / nonzero(lengths)
        if 0 < len(scaled) <= FEW:
            *_, inverse, failed = dgesv(scaled, np.eye(len(scaled)))
            if not failed and np.vdot(inverse, inverse) < PLAINLY_REGULAR**2:
                return cls(inverse, inverse[:, :0], lengths)
        _, singular, vt = np.linalg.svd(scaled)
        rank = int((singular > RANK_TOLERANCE).sum())
        return cls(vt[:rank].T / singular[:rank], vt[rank:].T, lengths)

    @property
    def rank(self) -> int:
        return self.factor.shape[1]

    @np.errstate(all="ignore")
    def spread(self, gradient: Array) -> Array:
        """A factor of the covariance of the quantities whose gradients in theta are the rows of `gradient`."""
        return (gradient / nonzero(self.lengths)) @ self.factor

    @np.errstate(all="ignore")
    def undetermined(self, gradient: Array) -> Mask:
        if not self.blind.size:
            return np.zeros(gradient.shape[:-1], bool)
        scaled = gradient / nonzero(self.lengths)
        return (length(scaled @ self.blind) > BLIND_SHARE * length(scaled)) | gradient[..., self.lengths == 0].any(-1)

    def stderr(self, gradient: Array) -> Array:
        errors = length(self.spread(gradient))
        return np.where(self.undetermined(gradient), np.inf, errors) if self.blind.size else errors
