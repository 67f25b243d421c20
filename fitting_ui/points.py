"""The points of a chart: those that are fitted, those that are not, their residuals, and those that a note names."""

from __future__ import annotations

from typing import Any

import numpy as np

import fitting
from fitting import drawing
from fitting.analysis import reports
from fitting.analysis.scene import Scene
from fitting.arrays import Array, Indices
from fitting.data import Data
from fitting.drawing import Points, Window
from fitting_ui import traces
from fitting_ui.traces import BLUE, GREY, PURPLE

MARKED = {"outliers": "Outliers", "one_point": "Decides the fit", "down_weighted": "Down-weighted"}
"""What the legend calls the points that a note names."""
SPREADS = {"sd": "Mean ± SD", "sem": "Mean ± SEM"}
Trace = dict[str, Any]


def observed(scene: Scene, data: Data, x: Array, window: Window | None) -> Trace:
    view = scene.analysis.view
    if view.replicates in SPREADS and scene.fit and reports.has_replicates(scene.fit):
        return _means(scene, data)
    rows = drawing.zoomed_rows(x, data.y, scene.scale, view.log_y, window)
    trace = _numbered("Data", data, x, data.y, rows)
    # Relative weights have no size to draw.
    if "sigma" in scene.analysis.applied_errors.asked and data.weight is not None:
        trace["error_y"] = traces.error_bars(1 / data.weight[rows], BLUE)
    if data.x_sigma is not None and len(data.x) == 1 and not scene.scale.clock:
        trace["error_x"] = traces.error_bars(data.x_sigma[0, rows], BLUE)
    return trace


def left_out(scene: Scene, window: Window | None) -> list[Trace]:
    drawn = []
    for name, chosen, look in (
        ("Outside the range", scene.outside & ~scene.excluded, {"opacity": 0.4}),
        ("Excluded", scene.excluded, {"symbol": "x-thin", "size": 8, "line": {"color": GREY, "width": 1.6}}),
    ):
        if (rows := np.flatnonzero(chosen)).size:
            x, y = scene.x, scene.data.y
            rows = rows[drawing.zoomed_rows(x[rows], y[rows], scene.scale, scene.analysis.view.log_y, window)]
            trace = _numbered(name, scene.data, x, y, rows)
            trace["marker"] |= {"color": GREY, "size": traces.marker_size(len(x))} | look
            drawn.append(trace)
    return drawn


def residuals(scene: Scene, fit: fitting.Fit, x: Array, window: Window | None = None, colour: str = BLUE) -> Trace:
    misfit = drawing.residuals(fit)
    trace = _numbered("Residuals", fit.data, x, misfit, drawing.zoomed_rows(x, misfit, scene.scale, False, window))
    trace["marker"]["color"] = colour
    return trace | {"yaxis": "y2", "showlegend": False}


def marks(fit: fitting.Fit, x: Array) -> list[Trace]:
    """A ring around each point that a note names, among the data and among the residuals."""
    drawn = []
    for note in fit.notes:
        if (rows := drawing.named_rows(fit, note.rows)).size:
            name = MARKED.get(note.code, "Named in a note")
            marker = {"symbol": "circle-open", "size": 14, "color": PURPLE, "line": {"width": 2}}
            ring = {"marker": marker, "legendgroup": name}
            above, beneath = (_numbered(name, fit.data, x, y, rows) for y in (fit.data.y, drawing.residuals(fit)))
            drawn += [above | ring, beneath | ring | {"yaxis": "y2", "showlegend": False}]
    return drawn


def _numbered(name: str, data: Data, x: Array, y: Array, rows: Indices) -> Trace:
    trace = traces.markers(name, Points(x[rows], y[rows]))
    return trace | {"text": data.row_numbers(rows).tolist(), "hovertemplate": f"Row %{{text}}: {traces.HOVER}"}


def _means(scene: Scene, data: Data) -> Trace:
    view, found = scene.analysis.view, fitting.replicates(data)
    rows = drawing.zoomed_rows(found.x, found.mean, scene.scale, view.log_y, None)
    trace = traces.markers(SPREADS[view.replicates], Points(found.x[rows], found.mean[rows]))
    return trace | {"error_y": traces.error_bars(getattr(found, view.replicates)[rows], BLUE)}
