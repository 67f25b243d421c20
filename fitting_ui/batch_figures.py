"""The charts of the Batch page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fitting import drawing
from fitting.analysis import Analysis
from fitting.drawing import Points, Scale
from fitting.result import Fit
from fitting.tables.roles import axis_label
from fitting_ui import figures, traces
from fitting_ui.chart import Figure
from fitting_ui.text import as_chart_text
from fitting_ui.traces import BLUE, ORANGE, STYLES

ACROSS, PANELS = 4, 12
MOST_NAMED, MOST_OVERLAID, MOST_POINTS = 14, 60, 6000
COLOURS = (BLUE, *(colour for colour, _ in STYLES))
SYMBOLS, DASHES = ("circle", "square", "triangle-up", "cross"), ("solid", "dash")


def overlay(analysis: Analysis, table: pd.DataFrame, fits: Mapping[str, Fit], y_title: str) -> Figure:
    """Of an even sample of the series, if they are many."""
    names = list(fits)[:: (len(fits) - 1) // MOST_OVERLAID + 1]
    scale, data = _scale(analysis, fits), []
    for k, name in enumerate(names):
        observed, curve = _series(analysis, fits[name], scale, MOST_POINTS // len(names))
        colour, text = COLOURS[k % len(COLOURS)], as_chart_text(name)
        observed["marker"] |= {"color": colour, "symbol": SYMBOLS[k % len(SYMBOLS)], "opacity": 0.6}
        curve["line"] |= {"color": colour, "dash": DASHES[k // len(COLOURS) % 2 * (len(names) <= MOST_NAMED)]}
        # The name goes in `meta`, since a template would act on a %{…} in it.
        shared = {"name": text, "meta": text, "legendgroup": text, "hovertemplate": f"%{{meta}}: {traces.HOVER}"}
        data += [observed | shared | {"showlegend": False}, curve | shared]
    layout = traces.layout(
        xaxis=traces.axis(_x_title(analysis, table, fits), scale.log),
        yaxis=traces.axis(y_title, analysis.view.log_y),
        showlegend=len(names) <= MOST_NAMED,
        meta=figures.subject(analysis),
    )
    figures.mark_zero(layout, "xaxis", scale, max(fit.data.limits[1] for fit in fits.values()))
    return {"data": figures.placed(data, scale), "layout": layout}


def small_multiples(analysis: Analysis, fits: Mapping[str, Fit]) -> Figure:
    """A panel for each series, with axes of its own."""
    scale, data, across = _scale(analysis, fits), [], min(ACROSS, len(fits) if len(fits) != 4 else 2)
    grid = {"rows": -(-len(fits) // across), "columns": across, "pattern": "independent", "xgap": 0.28, "ygap": 0.4}
    layout = traces.layout(showlegend=False, annotations=[], grid=grid, margin={"l": 35, "r": 10, "t": 40, "b": 25})
    for k, (name, fit) in enumerate(fits.items()):
        suffix = str(k + 1) if k else ""
        observed, curve = _series(analysis, fit, scale, MOST_POINTS // PANELS)
        observed["marker"]["size"] = min(observed["marker"]["size"], 4)
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in (observed, curve)]
        for axis, log in (("xaxis", scale.log), ("yaxis", analysis.view.log_y)):
            layout[axis + suffix] = traces.axis("", log) | {"nticks": 4, "tickfont": {"size": 10}, "automargin": False}
        figures.mark_zero(layout, f"xaxis{suffix}", scale, fit.data.limits[1])
        place = {"x": 0, "y": 1, "xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "yanchor": "bottom"}
        title = as_chart_text(name if len(name) <= 22 else f"…{name[-21:]}")
        layout["annotations"].append({"text": title, "showarrow": False, "font": {"size": 12}, **place})
    return {"data": figures.placed(data, scale), "layout": layout}


def across_figure(found: pd.DataFrame, by_name: bool) -> Figure:
    """From `batch.across_table`."""
    x, y, errors = (found.iloc[:, k].to_numpy(float) for k in range(3))
    names = list(map(as_chart_text, found.iloc[:, 3]))
    trace = traces.markers("Series", Points(x, y)) | {
        "text": names,
        "hovertemplate": "%{text}: %{y:.6~g}<extra></extra>",
    }
    trace["error_y"] = traces.error_bars(errors, BLUE)
    x_axis = traces.axis(found.columns[0])
    if by_name and len(found) <= 2 * PANELS:
        x_axis = traces.axis("") | {"tickvals": x, "ticktext": names, "range": [0.5, len(x) + 0.5]}
    layout = traces.layout(xaxis=x_axis, yaxis=traces.axis(f"{found.columns[1]} ± standard error"))
    return {"data": [trace], "layout": layout}


def _scale(analysis: Analysis, fits: Mapping[str, Fit]) -> Scale:
    return Scale.of(np.concatenate([fit.data.x[0] for fit in fits.values()]), analysis.view.log_x)


def _series(analysis: Analysis, fit: Fit, scale: Scale, most: int) -> tuple[dict[str, Any], dict[str, Any]]:
    x, y, log_y = fit.data.x[0], fit.data.y, analysis.view.log_y
    rows = drawing.drawn_rows(scale.placed(x), y, scale.log, log_y, most)
    observed = traces.markers("Data", Points(x[rows], y[rows]))
    observed["marker"]["size"] = traces.marker_size(len(rows) * MOST_POINTS // most)
    return observed, traces.line("Fit", drawing.fitted_curve(fit, scale.log, log_y), ORANGE, width=1.8)


def _x_title(analysis: Analysis, table: pd.DataFrame, fits: Mapping[str, Fit]) -> str:
    clock = next(iter(fits.values())).data.clocks[0]
    return axis_label(table, analysis.x) + (f", in {clock.unit} since each series began" if clock else "")
