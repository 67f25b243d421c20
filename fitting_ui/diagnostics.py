"""Four views of whether a fit's errors can be believed."""

from __future__ import annotations

from typing import Any

import numpy as np
import streamlit as st

import fitting
from fitting.drawing import Points
from fitting.inference.diagnostics import Diagnostics
from fitting_ui import chart, traces
from fitting_ui.chart import Figure
from fitting_ui.text import as_chart_text, show_error
from fitting_ui.traces import BLUE, ORANGE

MOST_LABELLED = 6
"""With more parameters than this, their correlations are read by hovering."""
Panel = tuple[list[dict[str, Any]], dict[str, Any], dict[str, Any]]
"""Traces, the x axis and the y axis."""


def show(fit: fitting.Fit, height: int) -> None:
    try:
        if figure not in fit.cache:
            fit.cache[figure] = figure(fitting.diagnose(fit))
    except fitting.FittingError as error:
        show_error(error)
        return
    chart.show(fit.cache[figure], key="diagnostics", height=height, description="Diagnostics of the residuals")
    st.caption(
        "Well-behaved noise follows the orange curve and line, and its autocorrelation stays between the dashes. "
        "Parameters with a correlation near ±1 are hard to tell apart."
    )


def figure(seen: Diagnostics) -> Figure:
    panels = {
        "Histogram of residuals": _histogram(seen),
        "Q-Q plot": _quantiles(seen),
        "Autocorrelation": _autocorrelation(seen),
        "Parameter correlations": _correlations(seen),
    }
    data, layout = [], traces.layout(showlegend=False, annotations=[], bargap=0.1)
    for k, (title, (drawn, x_axis, y_axis)) in enumerate(panels.items()):
        suffix = str(k + 1) if k else ""
        across, up = ([0, 0.43], [0.57, 1])[k % 2], ([0.64, 1], [0, 0.36])[k // 2]
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in drawn]
        layout[f"xaxis{suffix}"] = x_axis | {"domain": across, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = y_axis | {"domain": up, "anchor": f"x{suffix}"}
        place = {"x": across[0], "y": up[1], "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append({"text": f"<b>{title}</b>", "showarrow": False, **place})
    return {"data": data, "layout": layout}


def _histogram(seen: Diagnostics) -> Panel:
    centres, counts, expected = seen.histogram()
    normal = traces.line("Normal noise", Points(centres, expected), ORANGE)
    normal["line"]["shape"] = "spline"
    return [traces.bars("Residuals", Points(centres, counts)), normal], _axis("Standardised residual"), _axis("Count")


def _quantiles(seen: Diagnostics) -> Panel:
    points = Points(*seen.quantiles())
    ends = points.x[[0, -1]]
    drawn = [traces.markers("Quantiles", points), traces.line("Normal noise", Points(ends, ends), ORANGE)]
    return drawn, _axis("Normal quantile"), _axis("Residual")


def _autocorrelation(seen: Diagnostics) -> Panel:
    lags, values, limit = seen.autocorrelation()
    ends = np.array([0.5, len(lags) + 0.5])
    limits = [traces.line("95% limit", Points(ends, np.full(2, at)), ORANGE, "dash", 1.4) for at in (-limit, limit)]
    return [traces.bars("Autocorrelation", Points(lags, values)), *limits], _axis("Lag, in points"), _axis("")


def _correlations(seen: Diagnostics) -> Panel:
    names, matrix = seen.correlations()
    labels = list(map(as_chart_text, names))
    cells = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": np.where(np.isnan(matrix), None, matrix).tolist(),  # type: ignore[call-overload]
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, ORANGE], [0.5, "#dcdcdc"], [1, BLUE]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{z:.2f}" if len(names) <= MOST_LABELLED else "",
        "textfont": {"color": "#111", "size": 11},
        "hovertemplate": "%{x} and %{y}: %{z:.4f}<extra></extra>",
        "hoverongaps": False,
    }
    axis = {"type": "category", "showgrid": False, "automargin": True}
    return [cells], axis, axis | {"autorange": "reversed"}


def _axis(title: str) -> dict[str, Any]:
    return traces.axis(title) | {"nticks": 6}
