"""Which columns play which part. Every page that has these controls shows the same choices."""

from __future__ import annotations

import streamlit as st

from fitting.analysis import ROW_NUMBER, scene
from fitting.analysis.whole import groups
from fitting.columns import TIME_UNITS
from fitting_ui import state, weighing
from fitting_ui.text import as_text
from fitting_ui.widgets import bound


def show() -> None:
    analysis, table = state.analysis(), state.table()
    if analysis.series_column:
        bound(
            st.selectbox,
            "Series",
            "series",
            analysis.series,
            lambda name: state.change(series=name),
            options=["", *groups(table[analysis.series_column])],
            format_func=lambda name: name or "All together",
            help="The one that Fit, Compare and Predict work on. Batch fits them all.",
        )
    names = [name for name in table if name != analysis.series_column]
    bound(st.selectbox, "x column", "x", analysis.x, _x, options=list(dict.fromkeys([*names, ROW_NUMBER])))
    if clock := analysis.clock(table):
        meaning = as_text(f"Dates are fitted as {clock}, so rates and time constants come in this unit.")
        bound(st.selectbox, "Time in", "time_unit", clock.unit, _time_unit, options=list(TIME_UNITS), help=meaning)
    bound(st.selectbox, "y column", "y", analysis.y, _y, options=names)
    weighing.y_errors()


def _x(name: str) -> None:
    state.adopt(scene.with_x(state.analysis(), name))


def _time_unit(unit: str) -> None:
    state.adopt(scene.with_time_unit(state.analysis(), state.table(), unit))


def _y(name: str) -> None:
    # Given errors and replicates belonged to the earlier y.
    errors = state.analysis().errors
    state.change(y=name, errors=errors if errors.y_from is None else errors.without("y"), replicates=())
