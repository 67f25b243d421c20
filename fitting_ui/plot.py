"""The main chart, with its switches, and the diagnostics behind it."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from fitting import drawing
from fitting.analysis import Analysis
from fitting.errors import FittingError
from fitting.result import Fit
from fitting_ui import chart, computed, diagnostics, notes, state
from fitting_ui.widgets import bound

HEIGHT, LEAST_HEIGHT, NOTE_HEIGHT = 410, 300, 45


def show(analysis: Analysis, table: pd.DataFrame, fit: Fit | None) -> None:
    # The chart gives way to the notes above it, so that both stay in view.
    height = max(LEAST_HEIGHT, HEIGHT - NOTE_HEIGHT * max(len(notes.doubts(fit)) - 1, 0)) if fit else HEIGHT
    curve, checks = st.tabs(["Curve", "Diagnostics"], key="picture", on_change="rerun")
    if curve.open:
        with curve:
            _curve(analysis, table, fit, height)
    elif fit:
        with checks:
            diagnostics.show(fit, height)


def _curve(analysis: Analysis, table: pd.DataFrame, fit: Fit | None, height: int) -> None:
    try:
        figure = computed.figure(analysis, table, fit)
    except FittingError:
        return  # The fit failed for the same reason, and the page has said so.
    description = "The data, the fitted curve and its residuals" if fit else "The data"
    chart.show(figure, key="main-chart", height=height, description=description)
    with st.container(horizontal=True, gap="medium"):
        if not analysis.clock(table):
            _switch("Log x", "log_x")
        _switch("Log y", "log_y")
        if analysis.truth:
            _switch("Show the truth", "show_truth", "These data are generated, so the true curve and values are known.")
    if fit:
        _points_not_drawn(analysis, fit)


def _switch(label: str, name: str, help: str | None = None) -> None:
    shown = getattr(state.analysis().view, name)
    bound(st.toggle, label, name, shown, lambda on: state.change_view(**{name: on}), help=help)


def _points_not_drawn(analysis: Analysis, fit: Fit) -> None:
    x = fit.data.x[0] if len(fit.data.predictors) == 1 else fit.fitted
    hidden = drawing.off_axes(x, fit.data.y, analysis.view.log_x and not fit.data.clocks[0], analysis.view.log_y)
    if hidden:
        st.caption(f"Fitted but not drawn, since a log axis cannot show 0 or less: {hidden:,} of the points.")
    if len(fit.data) - hidden > drawing.MOST_POINTS:
        st.caption(f"All {len(fit.data):,} points are fitted. The chart draws a sample that keeps the highs and lows.")
