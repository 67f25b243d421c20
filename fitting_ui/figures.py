"""What the charts show."""

from __future__ import annotations

from collections.abc import Mapping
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
from fitting_ui.chart import Figure
from fitting_ui.text import as_chart_text

# After Okabe and Ito's colours for the colour-blind, at a lightness that suits both themes. Lines differ by dash too.
BLUE, ORANGE, GREEN, PURPLE = "#3489c9", "#e0690a", "#009e73", "#c56fa0"
GRID, RULE, CLEAR = "rgba(128,128,128,0.15)", "rgba(128,128,128,0.6)", "rgba(0,0,0,0)"
HOVER = "%{x:.6g}, %{y:.6g}<extra></extra>"


def data_figure(analysis: Analysis, table: pd.DataFrame, data: Data) -> Figure:
    view = analysis.view
    points = drawing.thinned(data.x[0], data.y, view.log_x, view.log_y)
    x_label = f"{analysis.x} ({data.clocks[0]})" if data.clocks[0] else axis_label(table, analysis.x)
    layout = _layout(
        xaxis=_axis(x_label, view.log_x),
        yaxis=_axis(axis_label(table, analysis.y), view.log_y),
        uirevision=repr((analysis.source.digest, analysis.predictors, analysis.y, view.log_x, view.log_y)),
    )
    if limits := drawing.y_limits(points.y, view.log_y):
        layout["yaxis"]["autorangeoptions"] = dict(zip(("clipmin", "clipmax"), limits))
    return {"data": [_markers("Data", points)], "layout": layout}


def fit_figure(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> Figure:
    """Data and curve, with the residuals beneath. Several predictors are drawn as observed against fitted."""
    figure, view = data_figure(analysis, table, fit.data), analysis.view
    layout = figure["layout"]
    if len(fit.data.predictors) > 1:
        x, label = fit.fitted, axis_label(table, analysis.y)
        points = drawing.thinned(x, fit.data.y, view.log_x, view.log_y)
        diagonal = drawing.traced(np.copy, points.x, view.log_x, view.log_y)
        figure["data"] = [_markers("Data", points), _line("Observed = fitted", diagonal, ORANGE)]
        layout["xaxis"] = _axis(f"Fitted {label}", view.log_x)
        layout["yaxis"] = _axis(f"Observed {label}", view.log_y)
    else:
        x = fit.data.x[0]
        figure["data"] += _curves(analysis, fit)
    residuals = drawing.thinned(x, drawing.residuals(fit), view.log_x)
    figure["data"].append(_markers("Residuals", residuals) | {"yaxis": "y2", "showlegend": False})
    layout["xaxis"]["anchor"] = "y2"
    layout["yaxis"]["domain"] = [0.28, 1]
    layout["yaxis2"] = _axis("Residual") | {"domain": [0, 0.22], "zeroline": True, "zerolinecolor": RULE, "nticks": 5}
    return figure


def convergence_figure(history: Mapping[str, Array]) -> Figure:
    """One panel for each measure, side by side."""
    traces, layout = [], _layout(showlegend=False)
    for k, (name, values) in enumerate(history.items()):
        suffix = str(k + 1) if k else ""
        steps = drawing.thinned(np.arange(len(values), dtype=float), values)
        style = {
            "mode": "lines+markers" if len(values) < 100 else "lines",
            "xaxis": f"x{suffix}",
            "yaxis": f"y{suffix}",
        }
        traces.append(_line(name, steps, BLUE) | style)
        domain = [k / len(history) + 0.06 * (k > 0), (k + 1) / len(history) - 0.06 * (k + 1 < len(history))]
        layout[f"xaxis{suffix}"] = _axis("Step") | {"domain": domain, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = _axis(name, log=drawing.spans_decades(values)) | {"anchor": f"x{suffix}"}
    return {"data": traces, "layout": layout}


def _curves(analysis: Analysis, fit: Fit) -> list[dict[str, Any]]:
    view = analysis.view
    curve = drawing.fitted_curve(fit, view.log_x, view.log_y)
    traces = [_line("Fit", curve, ORANGE)]
    for k, (name, points) in enumerate(drawing.components(fit, curve.x).items()):
        shared = {
            "legendgroup": "parts",
            "showlegend": k == 0,
            "hovertemplate": f"{as_chart_text(name)}<extra></extra>",
        }
        traces.append(_line("Components", points, PURPLE, "dot", 1.6) | shared)
    if view.show_truth and analysis.truth:
        truth = drawing.traced(analysis.truth.truth, curve.x, view.log_x, view.log_y)
        traces.append(_line("True curve", truth, GREEN, "dash", 1.8))
    return traces


def _markers(name: str, points: Points) -> dict[str, Any]:
    size = 7 if len(points.x) <= 60 else 5.5 if len(points.x) <= 500 else 3.5
    marker = {"color": BLUE, "size": size, "opacity": 0.8}
    return {"name": name, **points._asdict(), "mode": "markers", "marker": marker, "hovertemplate": HOVER}


def _line(name: str, points: Points, colour: str, dash: str = "solid", width: float = 2.2) -> dict[str, Any]:
    # Plotly's own simplification would drop vertices that a zoom then misses.
    line = {"color": colour, "dash": dash, "width": width, "simplify": False}
    return {"name": as_chart_text(name), **points._asdict(), "mode": "lines", "line": line, "hovertemplate": HOVER}


def _axis(title: str, log: bool = False) -> dict[str, Any]:
    return {
        "title": {"text": as_chart_text(title), "standoff": 10, "font": {"size": 14}},
        "type": "log" if log else "linear",
        "gridcolor": GRID,
        "linecolor": RULE,
        "showline": True,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "power",
        "minexponent": 4,
        "minorloglabels": "complete",
        "nticks": 8,
    }


def _layout(**more: Any) -> dict[str, Any]:
    return {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 60, "r": 10, "t": 28, "b": 45},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "modebar": {"bgcolor": CLEAR, "color": RULE, "activecolor": BLUE},
        **more,
    }
