"""Tridiagonal equations, solved by Jacobi iteration or directly."""

from __future__ import annotations

import numpy as np

from fitting.arrays import Array

MOST_STEPS = 200


def jacobi(below: Array, diagonal: Array, above: Array, right: Array) -> tuple[Array, Array]:
    """The solution, and the largest residual at each step as a share of the largest right side.

    A spline's diagonal is twice the rest of its row, so each step at least halves the error.
    """
    solution = np.zeros(len(right) + 2)
    residuals: list[float] = []
    size = abs(right / diagonal).max(initial=0)
    while size and len(residuals) < MOST_STEPS:
        updated = (right - below * solution[:-2] - above * solution[2:]) / diagonal
        change = abs(updated - solution[1:-1])
        solution[1:-1] = updated
        residuals.append(change.max() / size)
        # Each unknown is judged beside its neighbours, since close knots bend far more than distant ones.
        if (change <= 4e-16 * (abs(solution[:-2]) + abs(updated) + abs(solution[2:]))).all():
            break
    return solution[1:-1], np.array(residuals)


def direct(below: Array, diagonal: Array, above: Array, right: Array) -> Array:
    from scipy.linalg import solve_banded

    return solve_banded((1, 1), np.array([np.roll(above, 1), diagonal, np.roll(below, -1)]), right)
