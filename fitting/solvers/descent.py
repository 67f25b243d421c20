"""Gradient descent, with no rate to tune.

Parameters are standardised by their effect on the curve. Each step's length starts from the Barzilai-Borwein
estimate of the curvature, and a line search halves it until the cost is below the worst of the last few.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import numpy as np

from fitting.arrays import Array, length, nonzero
from fitting.solvers.gauss_newton import gauss_newton_step
from fitting.solvers.marquardt import Solutions
from fitting.solvers.system import ONLY, System, cost_of

MEMORY = 20
CHECK_EVERY = 10


@np.errstate(all="ignore")
def gradient_descent(
    system: System,
    start: Array,
    lower: Array,
    upper: Array,
    *,
    steps: int,
    tolerance: float,
    rounding: float,
    level: int | None = None,
    tick: Callable[[], None] | None = None,
) -> Solutions:
    """Descend until the gain that is left is below `tolerance`·cost + `rounding`.

    `level` is the index of a parameter that only shifts the curve. The other columns are centred against it.
    """
    theta = np.clip(start, lower, upper)
    triangle = system(theta[None], ONLY)[0]
    basis = _standardised(triangle[:-1, :-1], level)
    costs, rate = deque([float(cost_of(triangle))], maxlen=MEMORY), 1 / len(theta)
    history, downhill, settled = [(costs[-1], rate)], _downhill(triangle, basis), False
    for index in range(steps):
        if not index % CHECK_EVERY:
            if tick:
                tick()
            if settled := gauss_newton_step(triangle, theta, lower, upper)[1] <= tolerance * costs[-1] + rounding:
                break
        ceiling = max(costs) + 4 * np.sqrt(rounding * costs[-1])
        for _ in range(60):
            trial = np.clip(theta + rate * (basis @ downhill), lower, upper)
            found = system(trial[None], ONLY)[0]
            moved = np.linalg.solve(basis, trial - theta)
            if cost_of(found) <= ceiling - 1e-4 * (moved @ downhill):
                break
            rate /= 2
        else:
            break
        costs.append(float(cost_of(found)))
        history.append((costs[-1], rate))
        turned = downhill - _downhill(found, basis)
        turned[trial == theta] = 0
        if (bend := float(moved @ turned)) > 0:
            # Alternating the long and short estimates clears both the steep and the shallow directions.
            short, long = float(bend / (turned @ turned)), float(moved @ moved) / bend
            rate = short if short < 0.5 * long else long
        theta, triangle, downhill = trial, found, _downhill(found, basis)
    taken = [(ONLY, cost, rate) for cost, rate in np.array(history)[:, :, None]]
    return Solutions(theta[None], np.array([costs[-1]]), triangle[None], np.array([settled]), taken)


def _standardised(jacobian: Array, level: int | None) -> Array:
    """Columns are the directions in theta of the standardised parameters."""
    basis = np.eye(jacobian.shape[1])
    if level is not None:
        constant = jacobian[:, level]
        basis[level] = -(constant @ jacobian) / (constant @ constant)
        basis[level, level] = 1
    return basis / nonzero(length(jacobian @ basis, axis=0))


def _downhill(triangle: Array, basis: Array) -> Array:
    return triangle[:-1, -1] @ triangle[:-1, :-1] @ basis
