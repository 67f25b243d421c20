"""The main chart, with its tools and switches, and the diagnostics behind it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from fitting import drawing
from fitting.analysis import Analysis, reports
from fitting.analysis.scene import Scene
from fitting.errors import FittingError
from fitting.result import Fit
from fitting_ui import chart, computed, diagnostics, figures, notes, points, state, tools
from fitting_ui.widgets import bound

HEIGHT, LEAST_HEIGHT, NOTE_HEIGHT, CONTROLS_HEIGHT = 420, 300, 52, 70


def show(analysis: Analysis, table: pd.DataFrame, fit: Fit | None) -> None:
    # The chart gives way to the notes above it and the controls below, so that all stay in view.
    taken = NOTE_HEIGHT * len(notes.doubts(fit) if fit else ()) + CONTROLS_HEIGHT * (tools.chosen() != tools.ZOOM)
    height = max(LEAST_HEIGHT, HEIGHT - taken)
    curve, checks = st.tabs(["Curve", "Diagnostics"], key="picture", on_change="rerun")
    if curve.open:
        with curve:
            _curve(analysis, table, fit, height)
    elif fit:
        with checks:
            diagnostics.show(fit, height)


def _curve(analysis: Analysis, table: pd.DataFrame, fit: Fit | None, height: int) -> None:
    try:
        scene = Scene.of(analysis, table, fit)
    except FittingError:
        return  # The fit failed for the same reason, and the page has said so.
    with st.container(key="tools", width="content"):
        tools.picker()
    # A mean cannot be excluded, so that tool shows the points.
    view = replace(analysis.view, replicates="points") if tools.chosen() == tools.EXCLUDE else analysis.view
    subject, windows = figures.subject(analysis), state.session().windows

    def zoom(span: list[float] | None) -> None:
        windows.clear()
        if span:
            windows[subject] = scene.scale.value(min(span)), scene.scale.value(max(span))

    chart.show(
        computed.figure(replace(scene, analysis=replace(analysis, view=view)), table, windows.get(subject)),
        key="main-chart",
        height=height,
        description="The data, the fitted curve and its residuals" if fit else "The data",
        tool=tools.gesture(scene),
        on_gesture=partial(tools.apply, scene),
        on_zoom=zoom if len(scene.data) > drawing.MOST_POINTS else None,
    )
    tools.controls(scene)
    with st.container(horizontal=True, vertical_alignment="center", key="switches"):
        log_switches(dated=bool(scene.scale.clock))
        _display(scene)
        tools.tally(scene)
    _points_not_drawn(scene)


def log_switches(dated: bool) -> None:
    if not dated:
        _switch("Log x", "log_x")
    _switch("Log y", "log_y")


def _switch(label: str, name: str, help: str | None = None) -> None:
    shown = getattr(state.analysis().view, name)
    bound(st.toggle, label, name, shown, lambda on: state.change_view(**{name: on}), help=help)


def _display(scene: Scene) -> None:
    analysis, fit = scene.analysis, scene.fit

    def store(kind: str, on: bool) -> None:
        state.change_view(bands=tuple(sorted({*analysis.view.bands} - {kind} | ({kind} if on else set()))))

    obstacle = None
    if fit and not fit.covariance:
        obstacle = fit.error_meaning
    elif len(scene.data.x) > 1:
        obstacle = "A band needs a curve in one predictor. Predict gives intervals for several."
    with st.popover("Bands and more", type="tertiary"):
        for kind, meaning in (("confidence", "the true curve lies"), ("prediction", "one new reading will fall")):
            label, on = f"{analysis.intervals.percent} {kind} band", kind in analysis.view.bands and not obstacle
            options = {"disabled": bool(obstacle), "help": obstacle or f"Where {meaning}."}
            bound(st.toggle, label, f"band-{kind}", on, partial(store, kind), **options)
        if analysis.truth:
            _switch("Show the truth", "show_truth", "These data are generated, so the true curve and values are known.")
        if fit and computed.about(fit, reports.has_replicates):
            ways = {"points": "Points", **points.SPREADS}
            bound(
                st.radio,
                "Show replicates as",
                "replicates-as",
                analysis.view.replicates,
                lambda way: state.change_view(replicates=way),
                options=list(ways),
                format_func=ways.get,
                help="They are always fitted as points.",
            )


def _points_not_drawn(scene: Scene) -> None:
    count = len(scene.data)
    if hidden := drawing.off_axes(
        scene.scale.placed(scene.x), scene.data.y, scene.scale.log, scene.analysis.view.log_y
    ):
        st.caption(f"Fitted but not drawn, since a log axis cannot show 0 or less: {hidden:,} of the points.")
    if count - hidden > drawing.MOST_POINTS:
        st.caption(f"The chart draws a sample of the {count:,} points that keeps the highs and lows. Zoom in for more.")
