"""The main chart, with the switches that belong to it."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from fitting import drawing
from fitting.analysis import Analysis
from fitting.result import Fit
from fitting_ui import chart, computed, state
from fitting_ui.widgets import bound

HEIGHT = 430


def show(analysis: Analysis, table: pd.DataFrame, fit: Fit | None) -> None:
    figure = computed.figure(analysis, table, fit)
    if not figure:
        return
    description = "The data, the fitted curve and its residuals" if fit else "The data"
    chart.show(figure, key="main-chart", height=HEIGHT, description=description)
    with st.container(horizontal=True, gap="medium"):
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
    hidden = drawing.off_axes(x, fit.data.y, analysis.view.log_x, analysis.view.log_y)
    if hidden:
        st.caption(f"Fitted but not drawn, since a log axis cannot show 0 or less: {hidden:,} of the points.")
    if len(fit.data) - hidden > drawing.MOST_POINTS:
        st.caption(f"All {len(fit.data):,} points are fitted. The chart draws a sample that keeps the highs and lows.")
