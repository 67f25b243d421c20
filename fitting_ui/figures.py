"""What the charts show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitting import drawing
from fitting.analysis import Analysis
from fitting.arrays import Array
from fitting.data import Data
from fitting.drawing import Points
from fitting.result import Fit
from fitting.tables.roles import axis_label
from fitting_ui import traces
from fitting_ui.chart import Figure
from fitting_ui.text import as_chart_text
from fitting_ui.traces import BLUE, GREEN, ORANGE, PURPLE, RULE, STYLES

MARKED = {"outliers": "Outliers", "one_point": "Decides the fit"}
"""What the legend calls the points that a note names."""


def data_figure(analysis: Analysis, table: pd.DataFrame, data: Data) -> Figure:
    return _dated(_data_figure(_drawable(analysis, data), table, data), data)


def fit_figure(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> Figure:
    """Data and curve, with the residuals beneath. Several predictors are drawn as observed against fitted."""
    analysis, several = _drawable(analysis, fit.data), len(fit.data.predictors) > 1
    figure, view = _data_figure(analysis, table, fit.data), analysis.view
    x = fit.fitted if several else fit.data.x[0]
    if several:
        label, observed = axis_label(table, analysis.y), _observed(analysis, x, fit.data)
        diagonal = drawing.traced(np.copy, observed["x"], view.log_x, view.log_y)
        figure["data"] = [observed, traces.line("Observed = fitted", diagonal, ORANGE)]
        figure["layout"]["xaxis"] = traces.axis(f"Fitted {label}", view.log_x)
        figure["layout"]["yaxis"] = traces.axis(f"Observed {label}", view.log_y)
    else:
        figure["data"] += _curves(analysis, fit)
    figure["data"] += [_residuals(analysis, x, fit, BLUE), *_marks(x, fit)]
    _add_residual_axis(figure["layout"])
    return figure if several else _dated(figure, fit.data)


def overlay_figure(analysis: Analysis, table: pd.DataFrame, data: Data, fits: Sequence[Fit]) -> Figure:
    """Several fits of the same data, each with its residuals in its own colour."""
    analysis = _drawable(analysis, data)
    figure, view = _data_figure(analysis, table, data), analysis.view
    figure["data"][0]["showlegend"] = False
    for fit, (colour, dash) in zip(fits, STYLES):
        curve = traces.line(fit.name, drawing.fitted_curve(fit, view.log_x, view.log_y), colour, dash)
        residuals = _residuals(analysis, data.x[0], fit, colour)
        residuals["marker"] |= {"size": 0.75 * residuals["marker"]["size"], "opacity": 0.65}
        figure["data"] += [trace | {"legendgroup": curve["name"]} for trace in (curve, residuals)]
    _add_residual_axis(figure["layout"])
    figure["layout"] |= {"showlegend": True, "legend": figure["layout"]["legend"] | {"traceorder": "normal"}}
    return _dated(figure, data)


def convergence_figure(history: Mapping[str, Array]) -> Figure:
    """One panel for each measure, side by side."""
    drawn, layout = [], traces.layout(showlegend=False)
    for k, (name, values) in enumerate(history.items()):
        suffix = str(k + 1) if k else ""
        steps = drawing.thinned(np.arange(len(values), dtype=float), values)
        style = {
            "mode": "lines+markers" if len(values) < 100 else "lines",
            "xaxis": f"x{suffix}",
            "yaxis": f"y{suffix}",
        }
        drawn.append(traces.line(name, steps, BLUE) | style)
        domain = [k / len(history) + 0.06 * (k > 0), (k + 1) / len(history) - 0.06 * (k + 1 < len(history))]
        layout[f"xaxis{suffix}"] = traces.axis("Step") | {"domain": domain, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = traces.axis(name, log=drawing.spans_decades(values)) | {"anchor": f"x{suffix}"}
    return {"data": drawn, "layout": layout}


def _curves(analysis: Analysis, fit: Fit) -> list[dict[str, Any]]:
    view = analysis.view
    curve = drawing.fitted_curve(fit, view.log_x, view.log_y)
    drawn = [traces.line("Fit", curve, ORANGE)]
    for k, (name, points) in enumerate(drawing.components(fit, curve.x).items()):
        shared = {
            "legendgroup": "parts",
            "showlegend": k == 0,
            "hovertemplate": f"{as_chart_text(name)}<extra></extra>",
        }
        drawn.append(traces.line("Components", points, PURPLE, "dot", 1.6) | shared)
    if view.show_truth and analysis.truth:
        truth = drawing.traced(analysis.truth.truth, curve.x, view.log_x, view.log_y)
        drawn.append(traces.line("True curve", truth, GREEN, "dash", 1.8))
    return drawn


def _drawable(analysis: Analysis, data: Data) -> Analysis:
    """Dates have no logarithm."""
    return replace(analysis, view=replace(analysis.view, log_x=False)) if data.clocks[0] else analysis


def _data_figure(analysis: Analysis, table: pd.DataFrame, data: Data) -> Figure:
    view, observed = analysis.view, _observed(analysis, data.x[0], data)
    shown = (analysis.source.digest, analysis.series, analysis.predictors, analysis.y, view.log_x, view.log_y)
    layout = traces.layout(
        xaxis=traces.axis(axis_label(table, analysis.x), view.log_x),
        yaxis=traces.axis(axis_label(table, analysis.y), view.log_y),
        uirevision=repr(shown),
    )
    if limits := drawing.y_limits(observed["y"], view.log_y):
        layout["yaxis"]["autorangeoptions"] = dict(zip(("clipmin", "clipmax"), limits))
    return {"data": [observed], "layout": layout}


def _observed(analysis: Analysis, x: Array, data: Data) -> dict[str, Any]:
    rows = drawing.drawn_rows(x, data.y, analysis.view.log_x, analysis.view.log_y)
    trace = traces.markers("Data", Points(x[rows], data.y[rows]))
    if (errors := drawing.error_bars(data, rows)) is not None:
        trace["error_y"] = {"array": errors, "color": f"{BLUE}80", "thickness": 1, "width": 2 * (len(rows) <= 100)}
    return trace


def _residuals(analysis: Analysis, x: Array, fit: Fit, colour: str) -> dict[str, Any]:
    trace = traces.markers("Residuals", drawing.thinned(x, drawing.residuals(fit), analysis.view.log_x))
    trace["marker"]["color"] = colour
    return trace | {"yaxis": "y2", "showlegend": False}


def _add_residual_axis(layout: dict[str, Any]) -> None:
    layout["xaxis"]["anchor"] = "y2"
    layout["yaxis"]["domain"] = [0.28, 1]
    beneath = {"domain": [0, 0.22], "zeroline": True, "zerolinecolor": RULE, "nticks": 5}
    layout["yaxis2"] = traces.axis("Residual") | beneath


def _marks(x: Array, fit: Fit) -> list[dict[str, Any]]:
    """A ring around each point that a note names, among the data and among the residuals."""
    drawn = []
    for note in fit.notes:
        if not (rows := drawing.named_rows(fit.data, note.rows)).size:
            continue
        name = MARKED.get(note.code, "Named in a note")
        ring = {
            "marker": {"symbol": "circle-open", "size": 14, "color": PURPLE, "line": {"width": 2}},
            "text": [f"Row {number}" for number in fit.data.row_numbers(rows)],
            "hovertemplate": "%{text}<extra></extra>",
            "legendgroup": name,
        }
        above, beneath = (traces.markers(name, Points(x[rows], y[rows])) for y in (fit.data.y, drawing.residuals(fit)))
        drawn += [above | ring, beneath | ring | {"yaxis": "y2", "showlegend": False}]
    return drawn


def _dated(figure: Figure, data: Data) -> Figure:
    """Where x came as dates, the axis and the hover show dates again."""
    if clock := data.clocks[0]:
        axis = figure["layout"]["xaxis"]
        axis["type"], axis["title"]["text"] = "date", f"{axis['title']['text']}, counted in {clock}"
        for trace in figure["data"]:
            trace["x"] = clock.dates(trace["x"])
            trace["hovertemplate"] = trace["hovertemplate"].replace("%{x:.6g}", "%{x|%Y-%m-%d %H:%M:%S}")
    return figure
