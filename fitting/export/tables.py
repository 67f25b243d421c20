"""A fit's results as tables with a column for each number."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import drawing
from fitting.analysis import Analysis, readings, reports
from fitting.analysis.cells import Interval, Plain, Rows, flattened
from fitting.columns import as_numbers
from fitting.errors import FittingError
from fitting.estimate import Estimate
from fitting.inference.derived import derived_quantities
from fitting.inference.goodness import chi_squared, lack_of_fit
from fitting.inference.intervals import intervals
from fitting.methods.base import Progress
from fitting.result import Fit
from fitting.tables.roles import axis_label

if TYPE_CHECKING:
    import pandas as pd


def result_tables(
    analysis: Analysis, table: pd.DataFrame, fit: Fit, progress: Progress | None = None
) -> dict[str, Callable[[], pd.DataFrame]]:
    """The tables that this fit has, by title. Each is made when it is called."""
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "Parameters": lambda: _parameters(analysis, fit, progress),
        "Derived": lambda: flattened(derived_rows(analysis, fit)),
        "Peaks": lambda: flattened(reports.peak_rows(fit)),
        "Statistics": lambda: flattened(statistic_rows(fit)),
        "Data": lambda: _data(analysis, table, fit),
        "Curve": lambda: _curve(analysis, table, fit),
    }
    present = {"Derived": derived_rows(analysis, fit), "Peaks": fit.peak_shape, "Curve": len(fit.data.x) == 1}
    return {title: make for title, make in makers.items() if present.get(title, True)}


def parameter_rows(analysis: Analysis, fit: Fit, progress: Progress | None = None) -> Rows:
    """If the chosen kind of interval fails or is stopped, Wald's takes its place, and the title says so."""
    choice, fixed = analysis.intervals, fit.fixed
    try:
        limits = intervals(fit, choice.method, choice.level, progress=progress)
    except FittingError:
        choice = replace(choice, method="wald")
        limits = intervals(fit, choice.method, choice.level)

    def remark(name: str) -> str:
        tie = analysis.model.constraint(name).tie
        return "fixed" if name in fixed else f"tied to {tie}" if tie else fit.meanings.get(name, "")

    return [
        {
            "Parameter": name,
            "Value": reports.parameter(fit, name),
            choice.title: Interval(*pair),
            "Remark": remark(name),
        }
        for name, pair in limits.items()
    ]


def derived_rows(analysis: Analysis, fit: Fit) -> Rows:
    """What the model names, and the user's own formulas of the parameters."""
    choice = replace(analysis.intervals, method="wald")
    found = derived_quantities(fit, choice.level)
    with suppress(FittingError):  # They may have been typed for another model.
        asked = readings.formulas(fit, analysis.questions, choice)
        found |= {str(row["Formula"]): it for row in asked if isinstance(it := row["Value"], Estimate)}
    return [{"Quantity": name, "Value": it, choice.title: Interval.of(it)} for name, it in found.items()]


def statistic_rows(fit: Fit) -> Rows:
    found = {"Points fitted": len(fit.data), "Degrees of freedom": fit.dof, "R²": fit.r_squared, "RMSE": fit.rmse}
    found |= {"Weighted sum of squares": fit.rss, "AICc": fit.aicc}
    if chi := chi_squared(fit):
        found |= {"χ²": chi[0], "p of χ²": chi[1]}
    if test := lack_of_fit(fit):
        found |= {"F of lack of fit": test.F, "p of lack of fit": test.p}
    return [{"Statistic": name, "Value": Plain(value, 7 if value % 1 == 0 else 6)} for name, value in found.items()]


def _parameters(analysis: Analysis, fit: Fit, progress: Progress | None) -> pd.DataFrame:
    if reports.is_spline(fit):
        return reports.parameters(fit).rename(columns=str.capitalize)
    return flattened(parameter_rows(analysis, fit, progress)).rename(columns={"Value error": "Standard error"})


def _data(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """Every row of the series, fitted or not."""
    rows = analysis.rows(table)
    given = analysis.points(rows)["x"]
    x, _ = fit.data.points(given)
    columns: list[tuple[str, Any]] = [("Row", rows.index + 1)]
    for (name, values), numbers, clock in zip(given.items(), x, fit.data.clocks):
        dated = [(name, values.to_numpy()), (f"{name} ({clock})", numbers)]
        columns += dated if clock else [(axis_label(table, name), numbers)]
    measured = {name: as_numbers(rows[name], name) for name in (*analysis.responses, *analysis.applied_errors.columns)}
    fitted = np.where(np.isfinite(x).all(axis=0), fit.curve.values(x, fit.theta), np.nan)
    columns += [*((axis_label(table, name), values) for name, values in measured.items()), ("Fitted", fitted)]
    used = np.isfinite(fit.data.spread(fit.data.y)).reshape(len(rows), -1)
    for name, kept, excluded in zip(analysis.responses, used.T, analysis.excluded(rows).T):
        whose = f" of {name}" * (len(analysis.responses) > 1)
        reasons = {"fitted": kept, "excluded": excluded, "outside the range": analysis.selection.outside(x[0])}
        status = np.select(list(reasons.values()), list(reasons), "missing")
        with np.errstate(invalid="ignore"):
            columns += [(f"Residual{whose}", measured[name] - fitted), (f"Status{whose}", status)]
    return _frame(columns)


def _curve(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """Densely enough to be drawn elsewhere with straight lines."""
    clock, choice = fit.data.clocks[0], analysis.intervals
    x = drawing.fitted_curve(fit, analysis.view.log_x and not clock).x
    x = np.union1d(x, fit.data.limits)
    columns: list[tuple[str, Any]] = [(axis_label(table, analysis.x), x)]
    if clock:
        columns = [(analysis.x, clock.dates(x)), (f"{analysis.x} ({clock})", x)]
    columns.append(("Fitted", fit.predict(x)))
    for kind in ("confidence", "prediction") if fit.covariance else ():
        titles = (f"{choice.percent} {kind}, {end}" for end in ("from", "to"))
        columns += zip(titles, fit.band(x, kind, choice.level))
    return _frame([*columns, *fit.components(x).items()])


def _frame(columns: list[tuple[str, Any]]) -> pd.DataFrame:
    """Titles may repeat, since a user's column can be called "Fitted" too."""
    import pandas as pd

    titles, values = zip(*columns)
    return pd.DataFrame(dict(enumerate(values))).set_axis(list(titles), axis="columns")
