"""The data of one fit."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitting.arrays import Array, Indices
from fitting.columns import Clock, as_numbers
from fitting.errors import FittingError, Note, listed


@dataclass(frozen=True, eq=False)
class Data:
    x: Array
    """One row for each predictor."""
    y: Array
    weight: Array | None = None
    """What each residual is multiplied by: 1/σ, up to a common factor unless `known`."""
    known: bool = False
    x_sigma: Array | None = None
    predictors: tuple[str, ...] = ("x",)
    response: str = "y"
    kept: Indices | None = None
    """Which of the caller's rows these are, if some were left out."""
    given: tuple[int, int] = (0, 1)
    """How many rows the caller gave, and how many replicates in each."""
    clocks: tuple[Clock | None, ...] = (None,)
    """For each predictor that came as dates, how they became numbers."""
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The range of the first predictor."""
        return float(self.x[0].min()), float(self.x[0].max())

    @cached_property
    def order(self) -> Indices | slice:
        """The rows by rising first predictor."""
        x = self.x[0]
        return slice(None) if (x[1:] >= x[:-1]).all() else np.argsort(x, kind="stable")

    @cached_property
    def rounding(self) -> float:
        """The sum of squares that rounding alone leaves in a perfect fit."""
        y = self.weighted(self.y)
        return float(y @ y) * 1e-31

    def weighted(self, values: Array) -> Array:
        return values if self.weight is None else values * self.weight

    def take(self, rows: Any) -> Data:
        """Some of the rows, as data in their own right."""
        weight = None if self.weight is None else self.weight[rows]
        x_sigma = None if self.x_sigma is None else self.x_sigma[:, rows]
        return replace(self, x=self.x[:, rows], y=self.y[rows], weight=weight, x_sigma=x_sigma, kept=None, notes=())

    def misfit(self, rss: float, weight: Array | None) -> float:
        """Minus twice the normal log-likelihood, up to a constant, of a fit with this weighted sum of squares."""
        if self.known:
            return rss
        # All fits that are exact to rounding are equally good, so that the simplest of them wins.
        floor = 1e4 * (self if weight is self.weight else replace(self, weight=weight)).rounding
        scale = 0.0 if weight is None else 2 * float(np.log(weight).sum())
        return len(self) * math.log(max(rss, floor, 1e-300) / len(self)) - scale

    def distinct(self, enough: int) -> int:
        """How many different points x holds, counted exactly only while that is below `enough`."""
        sample = self.x[:, :: max(1, len(self) // (4 * enough))]
        count = len(set(sample[0].tolist()))
        if count >= enough:
            return count
        return len(np.unique(self.x[0])) if len(self.x) == 1 else np.unique(self.x, axis=1).shape[1]

    def row_numbers(self, rows: Indices) -> Indices:
        """The caller's numbers for these rows, counted from 1."""
        return (rows if self.kept is None else self.kept[rows]) // self.given[1] + 1

    def spread(self, values: Array) -> Array:
        """One value for each of the caller's rows, with NaN where a row was left out."""
        full = values
        if self.kept is not None:
            full = np.full(math.prod(self.given), np.nan)
            full[self.kept] = values
        return full if self.given[1] == 1 else full.reshape(self.given)

    def points(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        """New predictor values as rows like `self.x`, and the shape in which to answer."""
        if isinstance(x, Mapping) or hasattr(x, "columns"):
            if missing := [name for name in self.predictors if name not in x]:
                raise FittingError(f"There are no values for {listed(missing)}. Give every predictor.")
            columns = [x[name] for name in self.predictors]
        elif len(self.predictors) == 1:
            columns = [x]
        elif np.shape(x)[-1:] == (len(self.predictors),):
            columns = list(np.moveaxis(np.asarray(x), -1, 0))
        else:
            raise FittingError(f"This fit has several predictors. Give each by name: {listed(self.predictors)}.")
        arrays = np.broadcast_arrays(*map(as_numbers, columns, self.predictors, self.clocks))
        return np.array([array.ravel() for array in arrays]), arrays[0].shape


def rows_text(numbers: Indices) -> str:
    shown = [str(number) for number in numbers[:8]]
    more = [f"{len(numbers) - len(shown):,} more"] if len(numbers) > len(shown) else []
    return f"row{'s' * (len(numbers) > 1)} {listed([*shown, *more], most=9)}"
