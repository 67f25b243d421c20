"""The complex Voigt profile W(x + iγ; σ) and its derivatives in x.

W is analytic in x + iγ and obeys the heat equation in σ²/2, so every derivative is one in x:
∂/∂γ = i·∂/∂x and ∂/∂σ = σ·∂²/∂x². That form stays exact as σ goes to 0.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.special import wofz

FAR = 12.0
"""Beyond this many σ from the centre the recurrence cancels, and the series has converged."""
SERIES_TERMS = 14


def profile(x: Any, sigma: Any, gamma: Any) -> Any:
    z = x + 1j * gamma
    value = wofz(z / (sigma * math.sqrt(2))) / (sigma * math.sqrt(2 * math.pi))
    return value if np.all(sigma) else np.where(sigma == 0, 1j / (math.pi * z), value)


def derivative(x: Any, sigma: Any, gamma: Any, order: Any, value: Any) -> Any:
    """The derivative of the given order, from the profile's `value`."""
    z, n = x + 1j * gamma, int(order)
    before, near = value, (1j / math.pi - z * value) / sigma**2
    for k in range(1, n):
        before, near = near, -(z * near + k * before) / sigma**2
    inverse = 1 / z
    ratio, series = (sigma * inverse) ** 2, 0j
    for k in reversed(range(SERIES_TERMS)):
        series = series * ratio + math.factorial(2 * k + n) / (2**k * math.factorial(k))
    return np.where(abs(z) > FAR * sigma, (-1) ** n * 1j / math.pi * series * inverse ** (n + 1), near)
