"""A least-squares problem as the solvers see it.

All that a step needs is the triangle R of a QR factorisation of [J | r], the weighted Jacobian beside the
weighted residuals. A *system* maps a stack of thetas to a stack of such triangles, and never holds J whole.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.linalg.lapack import dgeqrf

from fitting.arrays import BLOCK_ROWS, Array, Indices, Mask, blocks
from fitting.curves.base import Curve, settle_limits
from fitting.data import Data

System = Callable[[Array, Indices], Array]
"""From thetas (count, size) and the problems that they belong to, to triangles (count, size + 1, size + 1)."""

ONLY = np.zeros(1, np.intp)
"""The index of the problem, where there is just one."""
SMALLEST_PIVOT = 1e-4
"""Below this, Cholesky's triangle would keep fewer than 8 digits, and QR takes over."""
DIRECT_QR = 4096
"""Up to this many entries QR costs no more than Cholesky."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """The system of a curve and data. `y`, `weight` and each predictor may have a row for each problem."""

    curve: Curve
    x: Array
    y: Array
    weight: Array | None = None

    @classmethod
    def of(cls, curve: Curve, data: Data) -> Residuals:
        return cls(curve, data.x, data.y, data.weight)

    @np.errstate(all="ignore")
    def __call__(self, theta: Array, problems: Indices) -> Array:
        if len(theta) * (theta.shape[1] + 1) * self.y.shape[-1] <= DIRECT_QR:
            return _by_qr(self.blocks(theta, problems))
        parts = blocks(len(theta), max(1, 2 * BLOCK_ROWS // self.y.shape[-1]))
        found = [triangle(partial(self.blocks, theta[part], problems[part])) for part in parts]
        return found[0] if len(found) == 1 else np.concatenate(found)

    def rows(self, theta: Array) -> Iterator[Array]:
        """[J | r] for one theta, transposed and in blocks. Each block overwrites the last."""
        read = self.blocks(theta[None], ONLY)
        while (block := np.errstate(all="ignore")(next)(read, None)) is not None:
            yield settle_limits(block[0])

    def blocks(self, theta: Array, problems: Indices) -> Iterator[Array]:
        """[J | r] for each problem, transposed and in blocks of rows. Each block overwrites the last."""
        x = self.x[:, problems] if self.x.ndim == 3 else self.x
        y = self.y[problems] if self.y.ndim == 2 else self.y
        weight = self.weight[problems] if self.weight is not None and self.weight.ndim == 2 else self.weight
        buffer = np.empty((len(theta), self.curve.size + 1, min(y.shape[-1], BLOCK_ROWS)))
        if y.shape[-1] <= BLOCK_ROWS:
            self._fill(buffer, theta, x, y, weight, slice(None))
            yield buffer
            return
        for rows in blocks(y.shape[-1]):
            block = buffer[..., : y[..., rows].shape[-1]]
            self._fill(block, theta, x[..., rows], y[..., rows], None if weight is None else weight[..., rows], rows)
            yield block

    def _fill(self, block: Array, theta: Array, x: Array, y: Array, weight: Array | None, rows: slice) -> None:
        np.subtract(y, self._evaluate(block, theta, x), out=block[:, -1])
        if weight is not None:
            block *= weight[..., None, :]

    def _evaluate(self, block: Array, theta: Array, x: Array) -> Any:
        if len(theta) == 1 and x.ndim == 2:
            return self.curve.evaluate(x, theta[0], block[0])
        return self.curve.evaluate(x, theta, block)


@np.errstate(all="ignore")
def triangle(read: Callable[[], Iterator[Array]]) -> Array:
    """The triangles of a stack of matrices [J | r], which `read` yields transposed and in blocks of rows.

    A problem whose residuals are not finite gets a triangle of infinite cost.
    """
    gram, whole = np.zeros(()), None
    for index, block in enumerate(read()):
        whole = None if index else block
        if not index and block.size <= DIRECT_QR:
            return _by_qr([block])
        part = block @ block.mT
        if not math.isfinite(np.vdot(part, part)):
            settle_limits(block[:, :-1])
            part = block @ block.mT
        gram = gram + part if index else part
    found, doubtful = _by_cholesky(gram)
    if doubtful.any():
        found[doubtful] = _by_qr(block[doubtful] for block in (read() if whole is None else [whole]))
    return found


def _by_cholesky(gram: Array) -> tuple[Array, Mask]:
    """The triangles, and which of them are too doubtful to use. `gram` is overwritten."""
    size = gram.shape[-1]
    diagonal = gram.reshape(len(gram), -1)[:, :: size + 1]
    squares = diagonal.copy()
    doubtful: Any = np.zeros(len(gram), bool)
    if not 1e-280 < squares.min() <= squares.max() < 1e300:
        doubtful = ~((squares > 1e-280) & (squares < 1e300)).all(axis=1)
        gram[doubtful] = np.eye(size)
    # The margin keeps singular matrices positive definite, since one failure sends the whole stack to QR.
    diagonal *= 1 + 4e-15 * size
    try:
        found = np.linalg.cholesky(gram, upper=True)
    except np.linalg.LinAlgError:
        return np.zeros_like(gram), np.ones(len(gram), bool)
    weak = np.square(found.diagonal(axis1=1, axis2=2)[:, :-1]) < SMALLEST_PIVOT**2 * squares[:, :-1]
    return found, doubtful | weak.any(axis=1) if weak.any() else doubtful


def _by_qr(parts: Iterator[Array] | list[Array]) -> Array:
    found: Any = None
    for block in parts:
        if not math.isfinite(np.vdot(block, block)):
            settle_limits(block[:, :-1])
        count, size, rows = block.shape
        if found is not None or rows < size:
            block = np.concatenate([np.zeros((count, size, size)) if found is None else found.mT, block], axis=2)
        found = retriangulated(block.mT)
    return found


def retriangulated(matrices: Array) -> Array:
    """The triangles R of a stack of tall matrices. One that is not finite gets an infinite cost."""
    size = matrices.shape[2]
    # NumPy's checks and masking cost more than a small factorisation.
    if len(matrices) == 1 and matrices.size <= DIRECT_QR:
        found = dgeqrf(matrices[0])[0][None, :size] * _upper(size)
    else:
        found = np.linalg.qr(matrices, mode="raw")[0].mT[:, :size] * _upper(size)
    if not math.isfinite(np.vdot(found, found)):
        broken = ~np.isfinite(found).all(axis=(1, 2))
        found[broken] = 0
        found[broken, -1, -1] = np.inf
    return found


@cache
def _upper(size: int) -> Array:
    return np.triu(np.ones((size, size)))


@np.errstate(all="ignore")
def cost_of(triangles: Array) -> Array:
    """The sum of squared residuals."""
    return np.vecdot(triangles[..., -1], triangles[..., -1])


def back_substituted(triangles: Array, targets: Array) -> Array:
    """Solves R·δ = target for a whole stack, a row at a time. LAPACK would take longer over each call."""
    solved = targets + np.zeros(triangles.shape[:-1])
    for row in reversed(range(solved.shape[-1])):
        for column in range(row + 1, solved.shape[-1]):
            solved[..., row] -= triangles[..., row, column] * solved[..., column]
        solved[..., row] /= triangles[..., row, row]
    return solved
