"""One column, in whatever form the caller holds it, as float64."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitting.arrays import Array
from fitting.errors import FittingError, Note, listed

TIME_UNITS = {
    "milliseconds": 1e-3,
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
    "years": 31557600.0,
}
"""In seconds. A year is 365.25 days."""
SECOND = np.timedelta64(1, "s")


@dataclass(frozen=True)
class Clock:
    """Dates are fitted as the time elapsed since `origin`, in `unit`."""

    origin: np.datetime64
    unit: str
    in_utc: bool = False
    """Whether the dates came with a time zone, and so were converted."""

    @staticmethod
    def ends(values: Any) -> Any:
        """The first and last date, or none if there are none."""
        dates = _as_dates(values)
        dates = dates[~np.isnat(dates)]
        return dates[[dates.argmin(), dates.argmax()]] if dates.size else dates

    @classmethod
    def starting_at(cls, values: Any, unit: str | None = None, origin: Any = None) -> Clock:
        """By default from the earliest date, and in the largest unit of which the dates span three or more."""
        dates, zoned = cls.ends(values), getattr(getattr(values, "dtype", None), "tz", None) is not None
        if not dates.size:
            return cls(np.datetime64(0, "s"), "seconds")
        if unit is None:
            span = np.ptp(dates) / SECOND
            unit = max(
                (name for name in TIME_UNITS if 3 * TIME_UNITS[name] <= span),
                key=TIME_UNITS.__getitem__,
                default="seconds",
            )
        if unit not in TIME_UNITS:
            raise FittingError(f'There is no time unit "{unit}". The units are {listed(TIME_UNITS)}.')
        return cls(dates[0] if origin is None else _as_dates([origin])[0], unit, zoned)

    def elapsed(self, values: Any) -> Array:
        return (_as_dates(values) - self.origin) / SECOND / TIME_UNITS[self.unit]

    def dates(self, elapsed: Any) -> Any:
        return self.origin + np.round(np.asarray(elapsed) * TIME_UNITS[self.unit] * 1e6).astype("timedelta64[us]")

    def __str__(self) -> str:
        since = np.datetime_as_string(self.origin, unit="auto").replace("T", " ")
        return f"{self.unit} since {since}{' UTC' * self.in_utc}"

    def note(self, name: str) -> Note:
        return Note("elapsed_time", f"{name} is fitted as {self}.")


def is_dates(values: Any) -> bool:
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind != "O":
        return kind == "M"
    first = values if isinstance(values, str) or not np.iterable(values) else next(iter(values), None)
    return isinstance(first, datetime.date | np.datetime64)


def _as_dates(values: Any) -> Any:
    import pandas as pd

    try:
        dates = pd.to_datetime(np.ravel(values), utc=True).tz_localize(None)
    except (ValueError, TypeError) as error:
        raise FittingError(f"A column mixes dates with other values ({error}). Correct or remove those.") from error
    return dates.to_numpy().reshape(np.shape(values))


def name_of(values: Any, default: str) -> str:
    name = listed(values.columns, 3) if hasattr(values, "columns") else getattr(values, "name", None)
    return name if isinstance(name, str) and name else default


def named_columns(x: Any) -> dict[str, Any]:
    """The predictors by name. The columns of a plain matrix are x1, x2 and so on."""
    if type(x) is np.ndarray and x.ndim == 1:
        return {"x": x}
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        columns = {str(name): x[name] for name in x}
        if not columns:
            raise FittingError("No predictor was given. Choose a column for x.")
        return columns
    if isinstance(x, list | tuple) and x and np.ndim(x[0]):
        x = as_numbers(x, "x")
    if getattr(x, "ndim", 1) == 2 and min(x.shape) > 1:
        return {f"x{k}": column for k, column in enumerate(x.T, 1)}
    return {name_of(x, "x"): x}


def as_numbers(values: Any, name: str, clock: Clock | None = None) -> Array:
    """Missing values become NaN. The result may share memory with `values`."""
    if type(values) is np.ndarray and values.dtype.char == "d" and values.dtype.isnative:
        return values
    if is_dates(values):
        if clock is None:
            raise FittingError(f"{name} holds dates, where numbers are needed. Choose another column.")
        return clock.elapsed(values)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, as_numbers(values.data, name))
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise FittingError(f"{name} has rows of different lengths. Give it as one column of numbers.") from error
    if array.dtype.kind in "iu" and array.itemsize == 8 and array.size:
        low, high = int(array.min()), int(array.max())
        if max(-low, high) > 2**53 and 0 < high - low < 1e3 * np.spacing(float(max(-low, high))):
            raise FittingError(
                f"{name} has more digits than a float holds, and they matter. Subtract {low} from it first."
            )
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    if array.dtype.kind == "m":
        return array / SECOND
    if array.dtype.kind == "c":
        raise FittingError(f"{name} holds complex numbers. Fit their real part, imaginary part or magnitude.")
    return np.array([_cell(cell, row, name) for row, cell in enumerate(array.flat, 1)], float).reshape(array.shape)


def _cell(cell: Any, row: int, name: str) -> float:
    try:
        return float(cell)
    except (ValueError, TypeError, OverflowError) as error:
        if str(cell).strip() in ("", "None", "<NA>", "NaT"):
            return np.nan
        raise FittingError(
            f'{name} holds the text "{str(cell)[:40]}" in row {row}, where a number is needed. '
            "Correct or clear that cell, or choose another column."
        ) from error
