"""Variable projection: linear parameters are never searched, but solved for at each trial of the others.

The Jacobian is Kaufman's: the nonlinear parameters' columns, less what the linear columns can imitate.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fitting.arrays import Array, Indices, Mask, blocks, is_bounded, nonzero
from fitting.curves.base import settle_limits
from fitting.curves.formula import FormulaCurve, as_inputs, slopes, write_slopes
from fitting.formula.program import Program, compiled
from fitting.formula.tree import ZERO, Node, walk
from fitting.problem import Problem
from fitting.solvers.system import triangle

ENTRIES_AT_ONCE = 65_536


class _Solved(NamedTuple):
    amounts: Array
    """Of the moving columns."""
    residuals: Array
    columns: Array
    """The moving columns, scaled, less what the static ones can imitate."""
    gram: Array
    free: Mask
    """Which amounts no bound holds."""
    shared: list[Any]
    for_static: Callable[[], Array]
    """What the moving columns leave for the static ones to explain."""


class Projection:
    """A system in the nonlinear parameters that are not `held`. `extra` adds columns that the formula lacks."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, held: Mapping[str, float] | None = None, extra: Array | None = None) -> None:
        assert isinstance(problem.curve, FormulaCurve)
        curve, held, split = problem.curve, held or {}, problem.curve.separated
        self.curve, self.data = curve, problem.data
        self.names = tuple(name for name in split.nonlinear if name not in held)
        lower, upper = (dict(zip(curve.free, limits)) for limits in (problem.lower, problem.upper))
        columns = dict(zip(split.linear, split.columns))
        # Columns that no trial changes are factorised once, and exactly, which a polynomial baseline needs.
        self._static = tuple(
            name
            for name, column in columns.items()
            if column.names.isdisjoint(self.names) and (held or upper[name] == -lower[name] == np.inf)
        )
        self._moving = tuple(name for name in columns if name not in self._static)
        self.lower, self.upper = (np.array([limits[name] for name in self.names]) for limits in (lower, upper))
        self._least, self._most = (np.array([limits[name] for name in self._moving]) for limits in (lower, upper))
        self._bounded = is_bounded(self._least, self._most)
        self._given = [*self.data.x, *map(np.float64, held.values())]
        given = (*curve.predictors, *held)
        roots = (split.offset, *(columns[name] for name in self._moving))
        self._first, self._second = _stages(curve.tree, curve.predictors, given, self.names, self._moving, roots)

        static = self._rows(compiled(given, tuple(columns[name] for name in self._static))(*self._given), ())
        static = settle_limits(static if extra is None else np.vstack([static, extra]))
        sizes = nonzero(abs(static).max(axis=1, keepdims=True))
        u, singular, vt = np.linalg.svd(static / sizes, full_matrices=False)
        kept = singular > 1e-13
        self._basis, self._to_static = vt[kept], (u[:, kept] / singular[kept] / sizes).T
        self._target = self.data.weighted(self.data.y)
        self.unexplained = self._less_static(self._target)
        """What the static columns leave of y."""

    def _rows(self, values: list[Any], stack: tuple[int, ...]) -> Array:
        rows = np.empty((*stack, len(values), len(self.data)))
        for k, value in enumerate(values):
            rows[..., k, :] = value
        return self.data.weighted(rows)

    def _less_static(self, rows: Array) -> Array:
        if not len(self._basis):
            return rows
        flat = rows.reshape(-1, rows.shape[-1])
        return rows - np.dot(flat @ self._basis.T, self._basis).reshape(rows.shape)

    def _solve(self, trials: Array) -> _Solved:
        offset, *values = self._first(*self._given, *as_inputs(trials))
        count = len(self._moving)
        columns = self._rows(values[:count], (len(trials),))
        sizes = nonzero(abs(columns).max(axis=2))
        columns /= sizes[..., None]
        target = self._target if self.curve.separated.offset is ZERO else self._target - self.data.weighted(offset)
        reduced, rest = self._less_static(columns), self._less_static(target)
        gram, pull = reduced @ reduced.mT, np.matvec(reduced, rest)
        broken = ~np.isfinite(pull).all(axis=1)
        gram[broken] = 0
        # A trace of ridge keeps coinciding columns solvable, and stops rounding noise from serving as a column.
        diagonal = gram.reshape(len(trials), -1)[:, :: count + 1]
        diagonal *= 1 + 1e-13
        diagonal += 1e-24 * len(self.data)
        amounts = np.linalg.solve(gram, pull[..., None])[..., 0]
        free = np.ones(amounts.shape, bool)
        for _ in range(count if self._bounded else 0):
            inside = np.clip(amounts, self._least * sizes, self._most * sizes)
            if not (outside := free & (inside != amounts) & ~broken[:, None]).any():
                break
            free &= ~outside
            gram = np.where(free[..., None], gram, np.eye(count))
            amounts = np.linalg.solve(gram, np.where(free, pull, inside)[..., None])[..., 0]
        residuals = rest - np.vecmat(amounts, reduced)
        residuals[~np.isfinite(amounts / sizes).all(axis=1)] = np.nan
        return _Solved(
            amounts / sizes,
            residuals,
            reduced,
            gram,
            free,
            values[count:],
            lambda: target - np.vecmat(amounts, columns),
        )

    @np.errstate(all="ignore")
    def residuals(self, trials: Array) -> Array:
        return self._solve(trials).residuals

    @np.errstate(all="ignore")
    def costs(self, trials: Array) -> Array:
        found = np.concatenate([np.vecdot(r, r) for r in map(self.residuals, self._batches(trials, len(self._moving)))])
        return np.where(np.isnan(found), np.inf, found)

    @np.errstate(all="ignore")
    def __call__(self, trials: Array, problems: Indices) -> Array:
        return np.concatenate([self._triangles(part) for part in self._batches(trials, len(self.names))])

    def _batches(self, trials: Array, rows: int) -> list[Array]:
        return [trials[part] for part in blocks(len(trials), ENTRIES_AT_ONCE // (len(self.data) * (rows + 1)) + 1)]

    def _triangles(self, trials: Array) -> Array:
        solved = self._solve(trials)
        block = np.empty((len(trials), len(self.names) + 1, len(self.data)))
        write_slopes(self._second(*self._given, *as_inputs(trials), *as_inputs(solved.amounts), *solved.shared), block)
        whole = settle_limits(self.data.weighted(block[:, :-1]))
        sizes = np.vecdot(whole, whole)
        jacobian = self._less_static(whole)
        if self._moving:
            overlap = (solved.columns @ jacobian.mT) * solved.free[..., None]
            jacobian = jacobian - np.linalg.solve(solved.gram, overlap).mT @ solved.columns
        # What is left of a column that the linear ones imitate exactly is rounding noise, and no direction.
        np.multiply(jacobian, (np.vecdot(jacobian, jacobian) > 1e-23 * sizes)[..., None], out=block[:, :-1])
        block[:, -1] = solved.residuals
        return triangle(lambda: iter([block]))

    @np.errstate(all="ignore")
    def complete(self, trials: Array) -> Array:
        """Whole thetas, with the linear parameters solved for. Nothing may be held."""
        solved = self._solve(trials)
        static = solved.for_static() @ self._basis.T @ self._to_static
        names = (*self.names, *self._moving, *self._static)
        values = np.hstack([trials, np.clip(solved.amounts, self._least, self._most), static])
        return values[:, [names.index(name) for name in self.curve.free]]

    def nonlinear_part(self, theta: Array) -> Array:
        return theta[..., [self.curve.free.index(name) for name in self.names]]


@lru_cache(maxsize=1024)
def _stages(
    tree: Node,
    predictors: tuple[str, ...],
    given: tuple[str, ...],
    names: tuple[str, ...],
    moving: tuple[str, ...],
    roots: tuple[Node, ...],
) -> tuple[Program, Program]:
    """One program for the columns, and one for the derivatives that reuses what the first computed."""
    wanted, known = slopes(tree, names, predictors), {part for part in walk(*roots) if part.args}
    used = (*wanted, *(arg for part in walk(*wanted) if part not in known for arg in part.args))
    shared = tuple(dict.fromkeys(part for part in used if part in known))
    return Program((*given, *names), (*roots, *shared)), Program((*given, *names, *moving, *shared), wanted)
