"""The charts of the Predict page."""

from __future__ import annotations

import numpy as np
import pandas as pd

import fitting
from fitting import drawing
from fitting.analysis import readings
from fitting.analysis.scene import Scene
from fitting.drawing import Points
from fitting.tables.roles import axis_label
from fitting_ui import figures, traces
from fitting_ui.chart import Figure
from fitting_ui.traces import GREEN, ORANGE, PURPLE, RULE


def curve_figure(scene: Scene, table: pd.DataFrame) -> Figure:
    figure = figures.unscaled(scene, table)
    figure["data"] += figures.curves(scene)
    return figures.on_scale(figure, scene)


def marked(base: Figure, scene: Scene, name: str, answer: readings.Answer) -> Figure:
    """With the answers on the curve, which goes on as a dashed line to those beyond the data."""
    assert scene.fit
    fit, view, drawn = scene.fit, scene.analysis.view, []
    outside, layout = fit.extrapolated(answer.x[None]), dict(base["layout"])
    for label, chosen, colour in ((name, ~outside, GREEN), ("Extrapolated", outside, PURPLE)):
        if chosen.any():
            trace = traces.markers(label, Points(answer.x[chosen], answer.y[chosen]))
            drawn.append(trace | {"marker": {"symbol": "diamond", "size": 10, "color": colour}})
    if outside.any():
        layout["yaxis"] = layout["yaxis"] | {"autorangeoptions": {}}
        for end, furthest in zip(fit.data.limits, (answer.x.min(), answer.x.max())):
            if furthest in answer.x[outside] and (furthest < end) == (end == fit.data.limits[0]):
                beyond = drawing.traced(fit.predict, np.array([end, furthest]), scene.scale.log, view.log_y)
                drawn.insert(0, traces.line("Extrapolated", beyond, ORANGE, "dash", 1.4) | {"showlegend": False})
    return {"data": [*base["data"], *figures.placed(drawn, scene.scale)], "layout": layout}


def calculus_figure(scene: Scene, table: pd.DataFrame) -> Figure:
    assert scene.fit
    fit, analysis = scene.fit, scene.analysis
    x = drawing.fitted_curve(fit, scene.scale.log).x
    start, level = readings.area_limits(fit, analysis.questions)[0], analysis.intervals.level
    panels = {
        "Derivative": ("y", [0.55, 1], fit.at(x[None], level, fit.differentiated())),
        f"Integral from {start:.6g}": ("y2", [0, 0.45], fitting.running_integral(fit, x, start, level)),
    }
    x_axis = traces.axis(axis_label(table, analysis.x), scene.scale.log) | {"anchor": "y2"}
    data, layout = [], traces.layout(xaxis=x_axis)
    for title, (axis, domain, found) in panels.items():
        if fit.covariance:
            band = traces.band(f"{analysis.intervals.percent} confidence", drawing.outline(x, found.low, found.high))
            data.append(band | {"yaxis": axis, "showlegend": axis == "y", "legendgroup": "bands"})
        data.append(traces.line(title, Points(x, found.value), ORANGE) | {"yaxis": axis, "showlegend": False})
        zero = {"domain": domain, "zeroline": True, "zerolinecolor": RULE, "nticks": 6}
        layout[axis.replace("y", "yaxis")] = traces.axis(title) | zero
    figure: Figure = {"data": data, "layout": layout | {"showlegend": True}}
    return figures.on_scale(figure, scene) if scene.scale.clock else figure
