"""The data of one fit. Input is checked here, once."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitting.arrays import Array, Indices
from fitting.columns import Clock, as_numbers, is_dates, name_of, named_columns
from fitting.errors import FittingError, Note, listed

LARGEST, SMALLEST = 1e140, 1e-140
"""Beyond these, sums of squares leave the range of a float."""


@dataclass(frozen=True, eq=False)
class Data:
    x: Array
    """One row for each predictor."""
    y: Array
    weight: Array | None = None
    """What each residual is multiplied by: 1/σ, up to a common factor unless `known`."""
    known: bool = False
    predictors: tuple[str, ...] = ("x",)
    response: str = "y"
    kept: Indices | None = None
    """Which of the caller's rows these are, if some were left out."""
    given: int = 0
    """How many rows the caller gave."""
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
        return replace(self, x=self.x[:, rows], y=self.y[rows], weight=weight, kept=None, notes=())

    def distinct(self, enough: int) -> int:
        """How many different points x holds, counted exactly only while that is below `enough`."""
        sample = self.x[:, :: max(1, len(self) // (4 * enough))]
        count = len(np.unique(sample[0]))
        if count >= enough:
            return count
        return len(np.unique(self.x[0])) if len(self.x) == 1 else np.unique(self.x, axis=1).shape[1]

    def row_numbers(self, rows: Indices) -> Indices:
        """The caller's numbers for these rows, counted from 1."""
        return (rows if self.kept is None else self.kept[rows]) + 1

    def spread(self, values: Array) -> Array:
        """One value for each of the caller's rows, with NaN where a row was left out."""
        if self.kept is None:
            return values
        full = np.full(self.given, np.nan)
        full[self.kept] = values
        return full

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


def check_data(x: Any, y: Any, sigma: Any = None, weights: Any = None, time_unit: str | None = None) -> Data:
    """Turn what the caller gave into `Data`, or say what is wrong with it."""
    if sigma is not None and weights is not None:
        raise FittingError("Both sigma and weights were given. Use sigma for known errors, weights for relative ones.")
    columns, response = named_columns(x), name_of(y, "y")
    clocks = tuple(Clock.starting_at(values, time_unit) if is_dates(values) else None for values in columns.values())
    ys = _column(as_numbers(y, response), response)
    xs = [_column(as_numbers(columns[name], name, clock), name, len(ys)) for name, clock in zip(columns, clocks)]
    if not len(ys):
        raise FittingError("The data have no rows. Load a table that has numbers in it.")
    weight = _weight(sigma, weights, len(ys))
    notes = [clock.note(name) for name, clock in zip(columns, clocks) if clock]
    data = Data(
        np.array(xs),
        ys.copy(),
        weight,
        sigma is not None,
        tuple(columns),
        response,
        None,
        len(ys),
        clocks,
        tuple(notes),
    )
    data = _without_gaps(data)
    _check_magnitude(data)
    for array in (data.x, data.y):
        array.flags.writeable = False
    return data


def _column(values: Array, name: str, count: int | None = None) -> Array:
    if values.ndim > 1 and values.size != max(values.shape):
        raise FittingError(f"{name} has shape {values.shape}. Give it as one column of numbers.")
    if count is not None and values.size != count:
        raise FittingError(f"{name} has {values.size:,} values and y has {count:,}. They must be equally long.")
    return values.reshape(-1)


def per_row(given: Any, name: str, count: int) -> Array:
    """A column, or one number for every row."""
    values = as_numbers(given, name)
    return np.full(count, values) if values.ndim == 0 else _column(values, name, count)


def _weight(sigma: Any, weights: Any, count: int) -> Array | None:
    if sigma is None and weights is None:
        return None
    name, values = ("sigma", sigma) if weights is None else ("The weight", weights)
    values = per_row(values, name, count)
    wrong = np.flatnonzero(values <= 0 if weights is None else values < 0)
    if wrong.size:
        raise FittingError(
            f"{name} is {values[wrong[0]]:g} in {rows_text(wrong + 1)}, but must be positive. Correct or remove it."
        )
    return 1 / values if weights is None else np.sqrt(values)


@np.errstate(all="ignore")
def _without_gaps(data: Data) -> Data:
    weight = data.weight
    if math.isfinite(data.x.sum() + data.y.sum()) and (weight is None or (weight.min() > 0 and weight.max() < np.inf)):
        return data
    usable = np.isfinite(data.x).all(axis=0) & np.isfinite(data.y)
    if weight is not None:
        usable &= np.isfinite(weight) & (weight > 0)
    if usable.all():
        return data
    if not usable.any():
        names = listed([*data.predictors, data.response])
        raise FittingError(f"No row has usable numbers in all of {names}. Choose other columns, or fill the gaps.")
    gaps, kept = np.flatnonzero(~usable), np.flatnonzero(usable)
    reason = "a missing or infinite value" + ("" if weight is None or data.known else ", or no weight")
    note = Note("rows_left_out", f"Left out {len(gaps):,} of {len(data):,} rows for {reason}: {rows_text(gaps + 1)}.")
    return replace(data.take(kept), kept=kept, notes=(*data.notes, note))


@np.errstate(all="ignore")
def _check_magnitude(data: Data) -> None:
    if not SMALLEST**2 < data.rounding * 1e31 < LARGEST**2 and data.y.any():
        raise FittingError(
            f"{data.response} reaches {abs(data.y).max():.3g}, whose square is out of a float's range. Change its unit."
        )


def rows_text(numbers: Indices) -> str:
    shown = [str(number) for number in numbers[:8]]
    more = [f"{len(numbers) - len(shown):,} more"] if len(numbers) > len(shown) else []
    return f"row{'s' * (len(numbers) > 1)} {listed([*shown, *more], most=9)}"
