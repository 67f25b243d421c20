"""What the charts show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from fitting import drawing
from fitting.analysis import Analysis
from fitting.analysis.scene import Scene
from fitting.arrays import Array
from fitting.drawing import Points, Scale, Window
from fitting.errors import FittingError
from fitting.result import Fit
from fitting.tables.roles import axis_label
from fitting_ui import points, traces
from fitting_ui.chart import Figure
from fitting_ui.points import Trace
from fitting_ui.text import as_chart_text
from fitting_ui.traces import BLUE, GREEN, ORANGE, PURPLE, RULE, STYLES

BAND_STRENGTHS = {"prediction": 0.1, "confidence": 0.25}


def subject(analysis: Analysis) -> str:
    """What a chart is of. Its zoom is kept for as long as this is the same."""
    view = analysis.view
    return repr((analysis.source.digest, analysis.series, analysis.predictors, analysis.y, view.log_x, view.log_y))


def fit_figure(scene: Scene, table: pd.DataFrame, window: Window | None = None) -> Figure:
    """Data and curve, with the residuals beneath. Several predictors are drawn as observed against fitted."""
    figure, fit, view = unscaled(scene, table, window), scene.fit, scene.analysis.view
    if not fit:
        return on_scale(figure, scene)
    x = _across(fit)
    if len(fit.data.x) > 1:
        label, diagonal = axis_label(table, scene.analysis.y), drawing.traced(np.copy, x[[x.argmin(), x.argmax()]])
        figure["data"].append(traces.line("Observed = fitted", diagonal, ORANGE))
        figure["layout"]["xaxis"] = traces.axis(f"Fitted {label}", view.log_x)
        figure["layout"]["yaxis"] = traces.axis(f"Observed {label}", view.log_y)
    else:
        figure["data"] += curves(scene, window)
    figure["data"] += [points.residuals(scene, fit, x, window), *points.marks(fit, x)]
    _add_residual_axis(figure["layout"])
    return on_scale(figure, scene)


def overlay_figure(scene: Scene, table: pd.DataFrame, fits: Sequence[Fit]) -> Figure:
    """Several fits of the same data, each with its residuals in its own colour."""
    figure = unscaled(scene, table)
    figure["data"][0]["showlegend"] = False
    for fit, (colour, dash) in zip(fits, STYLES):
        curve = traces.line(
            fit.name, drawing.fitted_curve(fit, scene.scale.log, scene.analysis.view.log_y), colour, dash
        )
        residuals = points.residuals(scene, fit, fit.data.x[0], colour=colour)
        residuals["marker"] |= {"size": 0.75 * residuals["marker"]["size"], "opacity": 0.65}
        figure["data"] += [trace | {"legendgroup": curve["name"]} for trace in (curve, residuals)]
    _add_residual_axis(figure["layout"])
    figure["layout"]["showlegend"] = True
    return on_scale(figure, scene)


def profile_figure(name: str, percent: str, values: Array, rises: Array, limit: float) -> Figure:
    threshold = Points(values[[0, -1]], np.full(2, limit))
    data = [
        traces.line("Profile", Points(values, rises), BLUE),
        traces.line(f"{percent} limit", threshold, ORANGE, "dash"),
    ]
    return {"data": data, "layout": traces.layout(xaxis=traces.axis(name), yaxis=traces.axis("Rise in χ²"))}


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


def unscaled(scene: Scene, table: pd.DataFrame, window: Window | None = None) -> Figure:
    """The points alone. What is added to it goes through `on_scale` with them."""
    analysis, fit = scene.analysis, scene.fit
    drawn = points.left_out(scene, window)
    with suppress(FittingError):  # Every point may be left out, or the errors unusable.
        data = fit.data if fit else analysis.data(table)
        drawn.insert(0, points.observed(scene, data, _across(fit) if fit else data.x[0], window))
    drawn = drawn or [points.observed(scene, scene.data, scene.x, window)]
    layout = traces.layout(
        xaxis=traces.axis(axis_label(table, analysis.x), scene.scale.log),
        yaxis=traces.axis(axis_label(table, analysis.y), analysis.view.log_y),
        meta=subject(analysis),
    )
    if limits := drawing.y_limits(np.concatenate([trace["y"] for trace in drawn]), analysis.view.log_y):
        layout["yaxis"]["autorangeoptions"] = dict(zip(("clipmin", "clipmax"), limits))
    return {"data": drawn, "layout": layout}


def curves(scene: Scene, window: Window | None = None) -> list[Trace]:
    """The fitted curve, with its bands and its parts."""
    assert scene.fit
    analysis, fit, view, zero = scene.analysis, scene.fit, scene.analysis.view, scene.scale.zero
    curve = drawing.fitted_curve(fit, scene.scale.log, view.log_y, window)
    drawn = [traces.line("Fit", curve, ORANGE)]
    for kind, strength in BAND_STRENGTHS.items():
        if kind in view.bands and fit.covariance and len(curve.x):
            outline = drawing.outline(curve.x, *fit.band(curve.x, kind, analysis.intervals.level), view.log_y)
            drawn += [traces.band(f"{analysis.intervals.percent} {kind}", outline, strength)] * bool(len(outline.x))
    if zero:
        level = traces.line("Fit at 0", Points(zero * np.array([0.7, 1.4]), fit.predict([0, 0])), ORANGE)
        drawn.append(level | {"showlegend": False, "hovertemplate": "0, %{y:.6~g}<extra></extra>"})
    drawn += _parts(fit, curve.x)
    if view.show_truth and analysis.truth:
        truth = drawing.traced(analysis.truth.truth, curve.x, scene.scale.log, view.log_y)
        drawn.append(traces.line("True curve", truth, GREEN, "dash", 1.8))
    return drawn


def _parts(fit: Fit, grid: Array) -> list[Trace]:
    drawn = []
    for k, (name, part) in enumerate(drawing.components(fit, grid).items()):
        shared = {
            "legendgroup": "parts",
            "showlegend": k == 0,
            "hovertemplate": f"{as_chart_text(name)}<extra></extra>",
        }
        drawn.append(traces.line("Components", part, PURPLE, "dot", 1.6) | shared)
    if fit.peak_shape:
        numbered = {name.removeprefix("centre"): x for name, x in fit.params.items() if name.startswith("centre")}
        numbered = {number: x for number, x in numbered.items() if len(grid) and grid[0] <= x <= grid[-1]}
        centres = np.array(list(numbered.values()))
        sides = ["top center" if fit.params[f"height{number}"] > 0 else "bottom center" for number in numbered]
        look: Trace = {"mode": "markers+text", "text": list(numbered), "textposition": sides, "cliponaxis": False}
        look |= {"marker": {"size": 12, "opacity": 0}, "legendgroup": "parts", "showlegend": False}
        drawn.append(traces.markers("Peak numbers", Points(centres, fit.predict(centres))) | look)
    return drawn


def _across(fit: Fit) -> Array:
    return fit.fitted if len(fit.data.x) > 1 else fit.data.x[0]


def _add_residual_axis(layout: dict[str, Any]) -> None:
    layout["xaxis"]["anchor"] = "y2"
    layout["yaxis"]["domain"] = [0.28, 1]
    beneath = {"domain": [0, 0.22], "zeroline": True, "zerolinecolor": RULE, "nticks": 5}
    layout["yaxis2"] = traces.axis("Residual") | beneath


def on_scale(figure: Figure, scene: Scene) -> Figure:
    """Dates are shown as dates again, and x = 0 gets a place on a log axis."""
    layout = figure["layout"]
    if clock := scene.scale.clock:
        axis = layout["xaxis"]
        axis["type"], axis["title"]["text"] = "date", f"{axis['title']['text']}, counted in {clock}"
    mark_zero(layout, "xaxis", scene.scale, scene.x.max())
    return {"data": placed(figure["data"], scene.scale), "layout": layout}


def placed(drawn: list[Trace], scale: Scale) -> list[Trace]:
    """The traces as the x axis shows them. Their hover keeps the true x."""
    for trace in drawn:
        x, hover = trace["x"], trace["hovertemplate"]
        if scale.clock:
            with np.errstate(all="ignore"):
                trace |= {"x": scale.clock.dates(x), "hovertemplate": hover.replace("x:.6~g", "x|%Y-%m-%d %H:%M:%S")}
        elif scale.zero and (x == 0).any():
            trace |= {"x": scale.placed(x), "customdata": x, "hovertemplate": hover.replace("%{x:", "%{customdata:")}
    return drawn


def mark_zero(layout: dict[str, Any], axis: str, scale: Scale, highest: float) -> None:
    """Label the place of x = 0 on a log axis, and rule it off from the rest."""
    if scale.zero:
        ticks, alone = scale.ticks(max(highest, scale.zero)), "grid" not in layout
        ticks = ticks if alone else ticks[:: len(ticks) // 3 + 1]
        labels = ["0 (control)" if alone else "0", *(f"{tick:g}" for tick in ticks)]
        layout[axis] |= {"tickvals": [scale.zero, *ticks], "ticktext": labels}
        rule = {"type": "line", "x0": 2 * scale.zero, "x1": 2 * scale.zero, "y0": 0, "y1": 1, "yref": "paper"}
        layout["shapes"] = [rule | {"line": {"color": RULE, "width": 1, "dash": "dot"}}] * alone
