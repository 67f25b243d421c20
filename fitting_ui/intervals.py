"""The parameters' intervals, and the profile behind them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import streamlit as st

import fitting
from fitting.analysis import reports
from fitting_ui import chart, computed, figures, state, tables
from fitting_ui.text import shown_errors
from fitting_ui.widgets import bound

METHODS = {"wald": "Wald", "profile": "Profile", "bootstrap": "Bootstrap"}
METHOD_HELP = (
    "Wald is the value ± a multiple of its standard error. The profile refits as each parameter is moved, so it can be "
    "asymmetric or open-ended. The bootstrap refits 1,000 resampled data sets."
)


def level() -> None:
    bound(
        st.number_input,
        "Level, %",
        "level",
        round(100 * state.analysis().intervals.level, 8),
        lambda percent: _change(level=percent / 100),
        min_value=1.0,
        max_value=99.9999,
        step=1.0,
        format="%g",
        width=130,
        help="Of every interval and band. 68.3% is one standard error.",
    )


def method(obstacle: str | None = None) -> None:
    """`obstacle` says why only Wald's can be had."""
    shown = "wald" if obstacle else state.analysis().intervals.method
    options = {"options": list(METHODS), "format_func": METHODS.get, "width": 150}
    options |= {"disabled": bool(obstacle), "help": obstacle or METHOD_HELP}
    bound(st.selectbox, "Kind of interval", "interval-method", shown, lambda it: _change(method=it), **options)


def lopsided(fit: fitting.Fit) -> None:
    """Shown unasked, since the standard errors alone would mislead."""
    choice = replace(state.analysis().intervals, method="profile")
    with shown_errors():
        tables.show(computed.slowly(fit, reports.lopsided_rows, choice), "asymmetric-intervals")


def show(fit: fitting.Fit) -> None:
    if reports.is_spline(fit):
        st.caption(
            "A spline's coefficients mean little one by one. See its band." if fit.covariance else fit.error_meaning
        )
        return
    listed, drawn = st.columns(2, gap="large")
    with listed, shown_errors():
        with st.container(horizontal=True):
            method()
            level()
        tables.show(computed.slowly(fit, reports.interval_rows, state.analysis().intervals), "intervals")
    with drawn, shown_errors():
        if names := [name for name in fit.params if name not in fit.fixed]:
            _profile(fit, st.selectbox("Profile of", names, key="profiled", width=220))


def _profile(fit: fitting.Fit, name: str) -> None:
    choice = state.analysis().intervals
    figure = figures.profile_figure(name, choice.percent, *computed.about(fit, fitting.profile, name, choice.level))
    chart.show(figure, key="profile", height=260, description="How the misfit grows as one parameter is moved")


def _change(**fields: Any) -> None:
    state.change(intervals=replace(state.analysis().intervals, **fields))
