"""Every point that a chart can show, fitted or not, and what a click or a drag on that chart means."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import drawing
from fitting.analysis import peak_choice
from fitting.analysis.whole import Analysis
from fitting.arrays import Array, Indices, Mask
from fitting.checking import check_data
from fitting.columns import TIME_UNITS
from fitting.data import Data
from fitting.drawing import Scale
from fitting.errors import FittingError
from fitting.result import Fit

if TYPE_CHECKING:
    import pandas as pd

REACH = 10
"""How many pixels a click may miss its point by."""


@dataclass(frozen=True, eq=False)
class Scene:
    analysis: Analysis
    fit: Fit | None
    data: Data
    """With the points that are not fitted."""
    table_rows: Indices
    """For each row of the series, its place in the whole table."""
    excluded: Mask
    outside: Mask
    x: Array
    """What is drawn across: the predictor, or the fitted value if there are several."""
    scale: Scale

    @classmethod
    def of(cls, analysis: Analysis, table: pd.DataFrame, fit: Fit | None = None) -> Scene:
        rows = analysis.rows(table)
        data = check_data(**analysis.points(rows))
        excluded = analysis.excluded(rows).ravel()[slice(None) if data.kept is None else data.kept]
        by_fit = fit is not None and len(data.x) > 1
        x = fit.curve.values(data.x, fit.theta) if fit and by_fit else data.x[0]
        low, high = analysis.selection.limits
        scale = Scale.of(x, analysis.view.log_x, None if by_fit else data.clocks[0])
        outside = (data.x[0] < low) | (data.x[0] > high)
        return cls(analysis, fit, data, rows.index.to_numpy(), excluded, outside, x, scale)

    def clicked(self, at: Sequence[float], pixel: Sequence[float], residuals: bool = False) -> Analysis:
        """Exclude or restore the nearest point. `pixel` is one pixel's size along each axis."""
        x, y = self._positions(residuals)
        distance = np.nan_to_num(np.hypot((x - at[0]) / pixel[0], (y - at[1]) / pixel[1]), nan=np.inf)
        nearest = np.argmin(distance, keepdims=True)
        return self._toggled(nearest[distance[nearest] <= REACH])

    def lassoed(self, path: Sequence[Sequence[float]], residuals: bool = False) -> Analysis:
        """Exclude every point inside, drawn or not. If all of them are excluded already, restore them."""
        return self._toggled(drawing.enclosed(np.array(path, float), *self._positions(residuals)))

    def excluded_rows(self, column: str) -> Indices:
        """As notes number them: within the series, from 1."""
        return np.flatnonzero(np.isin(self.table_rows, self.analysis.selection.rows(column))) + 1

    def with_excluded_rows(self, column: str, numbers: Indices) -> Analysis:
        selection = self.analysis.selection
        rows = np.union1d(np.setdiff1d(selection.rows(column), self.table_rows), self.table_rows[numbers - 1])
        return replace(self.analysis, selection=selection.with_rows(column, rows))

    def restored(self) -> Analysis:
        """With all of this series' points back. Other series keep their exclusions."""
        scene = self
        for column in self.analysis.responses:
            scene = replace(scene, analysis=scene.with_excluded_rows(column, np.empty(0, np.intp)))
        return scene.analysis

    def _positions(self, residuals: bool) -> tuple[Array, Array]:
        """In the chart's own coordinates. NaN for a point that it does not show, or that is outside the range."""
        x = np.where(self.outside & ~self.excluded, np.nan, self.scale.position(self.x))
        if residuals and self.fit:
            return np.where(self.excluded, np.nan, x), self.data.y - self.fit.curve.values(self.data.x, self.fit.theta)
        return x, drawing.on_axis(self.data.y, self.analysis.view.log_y)

    def _toggled(self, points: Indices) -> Analysis:
        selection = self.analysis.selection
        change: Any = np.setdiff1d if self.excluded[points].all() else np.union1d
        rows, columns = np.divmod(points if self.data.kept is None else self.data.kept[points], self.data.given[1])
        for k, name in enumerate(self.analysis.responses):
            selection = selection.with_rows(name, change(selection.rows(name), self.table_rows[rows[columns == k]]))
        return replace(self.analysis, selection=selection)


def with_range(analysis: Analysis, low: float | None, high: float | None) -> Analysis:
    selection = replace(analysis.selection, low=low, high=high)
    low, high = selection.limits
    model = peak_choice.within(analysis.model, low, high) if low < high else analysis.model
    return replace(analysis, selection=selection, model=model)


def with_x(analysis: Analysis, name: str) -> Analysis:
    """Whatever was a place along the earlier x is dropped."""
    return replace(
        with_range(analysis, None, None),
        x=name,
        model=peak_choice.within(analysis.model, math.inf, math.inf),
        errors=analysis.errors.without("x"),
        questions=replace(analysis.questions, places="", area_from=None, area_to=None),
    )


def with_time_unit(analysis: Analysis, table: pd.DataFrame, unit: str) -> Analysis:
    """The range, the limits of the area, the peaks and the error of x stay the moments that they were."""
    if not (clock := analysis.clock(table)):
        raise FittingError(f"{analysis.x} holds no dates, so it has no unit of time.")

    def scaled(value: Any) -> Any:
        return value * TIME_UNITS[clock.unit] / TIME_UNITS[unit] if isinstance(value, int | float) else value

    selection, asked, model = analysis.selection, analysis.questions, analysis.model
    return replace(
        analysis,
        time_unit=unit,
        selection=replace(selection, low=scaled(selection.low), high=scaled(selection.high)),
        questions=replace(asked, area_from=scaled(asked.area_from), area_to=scaled(asked.area_to)),
        errors=replace(analysis.errors, x_from=scaled(analysis.errors.x_from)),
        model=model.with_settings(at=tuple(map(scaled, model.setting("at")))) if model.kind == "Peaks" else model,
    )
