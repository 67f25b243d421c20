"""The small parts of an analysis. Each holds only what JSON can."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fitting.arrays import Array, Mask
from fitting.errors import FittingError
from fitting.tables.synthetic import Recipe

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Source:
    """Stands for a table."""

    digest: str
    """The SHA-256 of its column names and cells."""
    name: str = ""
    recipe: Recipe | None = None
    """What generated it, if it is synthetic and has not been edited."""

    @classmethod
    def of(cls, table: pd.DataFrame, name: str, recipe: Recipe | None = None) -> Source:
        layout = [len(table), [(str(label), str(dtype)) for label, dtype in table.dtypes.items()]]
        digest = hashlib.sha256(json.dumps(layout).encode())
        for _, column in table.items():
            cells = column.to_numpy()
            digest.update(
                json.dumps(cells.tolist(), default=str).encode() if cells.dtype == object else cells.tobytes()
            )
        return cls(digest.hexdigest(), name, recipe)


@dataclass(frozen=True)
class View:
    """The choices that change how a fit is shown, and not the fit."""

    log_x: bool = False
    log_y: bool = False
    show_truth: bool = False
    bands: tuple[str, ...] = ("confidence",)
    replicates: str = "points"
    """Or "sd" or "sem", for each mean with that bar."""


@dataclass(frozen=True)
class Selection:
    """Which points are fitted."""

    low: float | None = None
    high: float | None = None
    """The range of x. Dates are counted as the fit counts them."""
    excluded: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """For each y column, the rows of the whole table that are left out, counted from 0."""

    @property
    def ranged(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def limits(self) -> tuple[float, float]:
        return -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high

    def outside(self, x: Array) -> Mask:
        low, high = self.limits
        if low >= high:
            raise FittingError(f"The range runs from {low:g} to {high:g}. Put the lower end first.")
        return (x < low) | (x > high)

    def rows(self, column: str) -> tuple[int, ...]:
        return dict(self.excluded).get(column, ())

    def with_rows(self, column: str, rows: Iterable[int]) -> Selection:
        merged = dict(self.excluded) | {column: tuple(sorted(map(int, rows)))}
        return replace(self, excluded=tuple(sorted(pair for pair in merged.items() if pair[1])))


@dataclass(frozen=True)
class IntervalChoice:
    method: str = "profile"
    level: float = 0.95
    """Of every interval and band."""

    @property
    def percent(self) -> str:
        return f"{100 * self.level:.6g}%"

    @property
    def title(self) -> str:
        return f"{self.percent} {self.method.replace('wald', 'Wald')} interval"


@dataclass(frozen=True)
class Questions:
    """What is asked of the fitted curve. Lists are text, as it was typed."""

    places: str = ""
    readings: str = ""
    replicates: int = 1
    """How many measurements each reading is the mean of."""
    area_from: float | None = None
    area_to: float | None = None
    """None stands for the end of the data."""
    formulas: str = ""


@dataclass(frozen=True)
class BatchChoice:
    group: str | None = None
    """The column that names each row's series. Empty for a series in each of `columns`, and None for a proposal."""
    columns: tuple[str, ...] = ()
    """Empty for every column of numbers that has no other role."""
    shared: tuple[str, ...] = ()
    followed: str = ""
    """The parameter or derived quantity that is shown across the series."""
    tested: bool = False
    """Whether it is tested for a difference between them."""
