"""Double-double arithmetic: a number is a pair (high, low) of arrays, with about 32 digits between them.

Built from error-free sums and products (Knuth, Dekker), since `np.longdouble` is plain float64 on some platforms.
"""

from __future__ import annotations

from typing import Any

import numpy as np

Pair = tuple[Any, Any]
_SPLITTER = 2.0**27 + 1


def two_sum(a: Any, b: Any) -> Pair:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _halves(a: Any) -> Pair:
    spread = _SPLITTER * a
    high = spread - (spread - a)
    return high, a - high


def add(a: Pair, b: Pair) -> Pair:
    high, low = two_sum(a[0], b[0])
    return two_sum(high, low + (a[1] + b[1]))


def multiply(a: Pair, b: Pair) -> Pair:
    high = a[0] * b[0]
    (a1, a2), (b1, b2) = _halves(a[0]), _halves(b[0])
    return high, ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2 + (a[0] * b[1] + a[1] * b[0])


def divide(a: Pair, b: float) -> Pair:
    quotient = a[0] / b
    return quotient, add(a, multiply((-quotient, 0.0), (b, 0.0)))[0] / b


def total(a: Pair, axis: int) -> Pair:
    """The sum along an axis. Rounding the terms to a common coarse grid makes their leading parts add exactly."""
    grid = np.ldexp(1.0, np.frexp(abs(a[0]).max(axis=axis, keepdims=True) * 2 * a[0].shape[axis])[1])
    coarse = (a[0] + grid) - grid
    return two_sum(coarse.sum(axis=axis), ((a[0] - coarse) + a[1]).sum(axis=axis))
