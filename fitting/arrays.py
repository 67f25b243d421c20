"""Names and small helpers for arrays that every layer uses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Of float64. NumPy's own annotations lose that through most operations."""
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
BLOCK_ROWS = 8192
"""Large data are taken in blocks of this many rows, so that temporaries stay in cache."""


def blocks(count: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, max(count, 1), size))


@np.errstate(all="ignore")
def length(vectors: Any, axis: int = -1) -> Array:
    """Euclidean length that survives entries whose squares would overflow or vanish."""
    if np.size(vectors) > 200:
        last = np.moveaxis(vectors, axis, -1)
        plain = np.sqrt(np.vecdot(last, last))
        if plain.min() > 1e-140 and plain.max() < np.inf:
            return plain
    return np.hypot.reduce(vectors, axis=axis, initial=0.0)


def is_bounded(lower: Array, upper: Array) -> bool:
    return bool(np.count_nonzero(np.isfinite(lower)) or np.count_nonzero(np.isfinite(upper)))


def nonzero(scale: Any) -> Array:
    """A scale that is safe to divide by: 1 stands in for 0."""
    return np.where(scale > 0, scale, 1.0)
