"""An analysis' model, fitted to every series of its table."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import api
from fitting.analysis import reports
from fitting.analysis.cells import Interval, Rows
from fitting.analysis.choices import IntervalChoice
from fitting.analysis.whole import Analysis, groups
from fitting.arrays import Array
from fitting.curves.formula import FormulaCurve
from fitting.errors import FittingError
from fitting.estimate import Estimate
from fitting.inference.derived import derive
from fitting.inference.intervals import intervals
from fitting.inference.many import Fits
from fitting.methods.base import Progress
from fitting.result import Fit

if TYPE_CHECKING:
    import pandas as pd

MOST_SERIES = 5000
MOST_REFITTED = 100
"""The most parameters, over all series, that get profile or bootstrap intervals."""
_NUMBER = re.compile(r"(?:(?<![^\s_=(])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class Batch:
    analysis: Analysis
    table: pd.DataFrame

    @cached_property
    def spare_columns(self) -> list[str]:
        taken = {*self.analysis.predictors, *self.analysis.errors.columns}
        return [name for name in self.table if name not in taken]

    @cached_property
    def group_options(self) -> list[str]:
        responses = set(self.analysis.responses)
        return [name for name in self.spare_columns if name not in responses]

    @cached_property
    def column_options(self) -> list[str]:
        return [name for name in self.spare_columns if self._kinds[name] in "iuf"]

    @cached_property
    def _kinds(self) -> dict[str, str]:
        return {str(name): dtype.kind for name, dtype in self.table.dtypes.items()}

    @cached_property
    def group(self) -> str:
        """As chosen. Or else the column that names the files, or one of repeated labels."""
        options, chosen = self.group_options, self.analysis.batch.group
        if chosen is not None and chosen in ("", *options):
            return chosen
        if self.analysis.series_column in options:
            return self.analysis.series_column
        # Measurements hardly repeat, so a column of numbers has to do so much more often than one of text.
        repeats = {name: 2 if self._kinds[name] == "O" else 5 for name in options}
        if len(self.column_options) > 2:
            repeats = {name: least for name, least in repeats.items() if self._kinds[name] not in "iuf"}
        ordered = sorted(repeats, key=repeats.__getitem__)
        return next((it for it in ordered if 1 < self.table[it].nunique() <= len(self.table) / repeats[it]), "")

    @cached_property
    def pooled(self) -> str:
        """The column of labels, if the analysis fits as one the series that it names."""
        labelled = any(self._kinds[name] == "O" for name in self.group_options)
        group = self.group if labelled and not self.analysis.series else ""
        return group if group and self._kinds[group] == "O" else ""

    @cached_property
    def columns(self) -> list[str]:
        options = set(self.column_options)
        return [name for name in self.analysis.batch.columns if name in options] or self.column_options

    def member(self, name: str) -> Analysis:
        """The analysis of one series alone."""
        if group := self.group:
            return replace(self.analysis, series_column=group, series=name)
        return replace(self.analysis, y=name, replicates=())

    def series(self) -> dict[str, tuple[Any, Any, dict[str, Any]]]:
        """For `fitting.fit_many`. Dates count from each series' own start, in one unit."""
        analysis, group = self.analysis, self.group
        clock = analysis.clock(self.table)
        analysis = replace(analysis, time_unit=clock.unit if clock else None)
        rows = (replace(analysis, series="") if group else analysis).rows(self.table)
        members = groups(rows[group]) if group else dict.fromkeys(self.columns)
        if len(members) > MOST_SERIES:
            raise FittingError(f"That makes {len(members):,} series, and the limit is {MOST_SERIES:,}.")
        found = {}
        for name, own in members.items():
            inputs = analysis.inputs(rows.take(own)) if group else replace(analysis, y=name, replicates=()).inputs(rows)
            found[name] = inputs.pop("x"), inputs.pop("y"), inputs
        return found

    def fit(
        self, shared: Collection[str], progress: Progress | None, on_count: Callable[[int, int], None] | None = None
    ) -> Fits:
        if len(series := self.series()) < 2:
            raise FittingError("There is only one series. Choose a column that names several, or several y columns.")
        options = self.analysis.options(self.table, progress)
        options.pop("solver")
        method = self.analysis.model.method()
        return api.fit_many(series, method, shared=shared, progress=progress, on_count=on_count, **options)


def shareable(fits: Fits) -> list[str]:
    """Of series that were fitted each alone."""
    first = next(iter(fits.values()))
    if reports.is_spline(first):
        return []
    return list(first.curve.free if isinstance(first.curve, FormulaCurve) else first.curve.names)


def quantities(fits: Fits) -> list[str]:
    first = next(iter(fits.values()))
    return [] if reports.is_spline(first) else [*first.params, *first.derived]


def results(fits: Fits, doubts: Callable[[Fit], str]) -> pd.DataFrame:
    """One row for each series. The few that failed come first, where they are seen."""
    table = fits.table()
    table["Doubts"] = [doubts(fits[name]) if name in fits else "" for name in table["Series"]]
    if not fits.failures:
        return table
    table.insert(1, "Failure", table.pop("Failure").fillna(""))
    return table.sort_values("Failure", key=lambda reasons: reasons == "", kind="stable", ignore_index=True)


def across(fits: Fits, quantity: str, level: float, progress: Progress | None = None) -> dict[str, Estimate]:
    """NaN for a series that lacks the quantity."""

    def estimate(fit: Fit) -> Estimate:
        if progress:
            progress("Reading each fit")
        if quantity in fit.params:
            return Estimate(fit.params[quantity], fit.stderr[quantity], *intervals(fit, "wald", level)[quantity])
        try:
            return derive(fit, quantity, level)
        except FittingError:
            return Estimate(math.nan, math.nan, math.nan, math.nan)

    return {name: estimate(fit) for name, fit in fits.items()}


def refitting_obstacle(fits: Fits, quantity: str) -> str | None:
    """Why this quantity gets only Wald intervals."""
    if any(quantity not in fit.params for fit in fits.values()):
        return "A derived value has its error carried through the covariance, which gives a Wald interval."
    if sum(len(fit.params) for fit in fits.values()) > MOST_REFITTED:
        return "The other kinds would take too long for so many parameters. Open one series in Fit for them."
    return None


def across_rows(fits: Fits, quantity: str, choice: IntervalChoice, progress: Progress | None = None) -> Rows:
    choice, rows = replace(choice, method="wald") if refitting_obstacle(fits, quantity) else choice, Rows()
    for name, estimate in across(fits, quantity, choice.level, progress).items():
        limits = estimate.low, estimate.high
        if choice.method != "wald":
            limits = intervals(fits[name], choice.method, choice.level, progress=progress)[quantity]
        rows.append({"Series": name, "Value": estimate, choice.title: Interval(*limits)})
    return rows


def series_numbers(names: Sequence[str]) -> Array | None:
    """The one number in which the names differ, as in run_20C and run_25C. None if there is no such number."""
    found = [_NUMBER.findall(name) for name in names]
    if len({_NUMBER.sub("#", name) for name in names}) > 1 or len(set(map(len, found))) > 1:
        return None
    varying = [column for column in zip(*found) if len(set(column)) > 1]
    return np.array(varying[0], float) if len(varying) == 1 else None


def across_table(found: dict[str, Estimate], quantity: str) -> pd.DataFrame:
    """As data in their own right: x, y, the error of y, and the series' name."""
    import pandas as pd

    numbers = series_numbers(list(found))
    x = {"Series number": np.arange(1.0, len(found) + 1)} if numbers is None else {"Number in the name": numbers}
    values, errors = zip(*((it.value, it.stderr) for it in found.values()))
    return pd.DataFrame({**x, quantity: values, f"{quantity} error": errors, "Series name": list(found)})
