"""Which columns play which part. Every page that has these controls shows the same choices."""

from __future__ import annotations

from typing import Any

import streamlit as st

from fitting.analysis import ROW_NUMBER
from fitting.columns import TIME_UNITS
from fitting_ui import state
from fitting_ui.text import as_text
from fitting_ui.widgets import bound


def show() -> None:
    analysis, table = state.analysis(), state.table()
    if analysis.series_column:
        series = ["", *table[analysis.series_column].dropna().unique()]
        _choice("Series", "series", series, "All together", "The file whose rows are fitted.")
    names = [name for name in table if name != analysis.series_column]
    _choice("x column", "x", list(dict.fromkeys([*names, ROW_NUMBER])))
    if clock := analysis.clock(table):
        meaning = as_text(f"Dates are fitted as {clock}, so rates and time constants come in this unit.")
        bound(st.selectbox, "Time in", "time_unit", clock.unit, _time_unit, options=list(TIME_UNITS), help=meaning)
    bound(st.selectbox, "y column", "y", analysis.y, _y, options=names)
    numbers = [name for name in table.select_dtypes("number") if name not in (analysis.x, analysis.y)]
    if numbers or analysis.y_error:
        reason = analysis.model.method_type.cannot.get("sigma")
        meaning = "A column of known standard deviations. They weigh the points, and are drawn as error bars."
        options = list(dict.fromkeys(["", *numbers, analysis.y_error]))
        _choice("Error of y", "y_error", options, "None", f"{meaning} {reason or ''}")


def offer_errors() -> None:
    """A column that looks like y's error is only ever offered."""
    analysis, roles = state.analysis(), state.session().roles
    if roles.y == analysis.y and roles.y_error not in (None, analysis.x) and not analysis.y_error:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="offer"):
            st.caption(as_text(f'"{roles.y_error}" looks like the error of "{analysis.y}".'))
            st.button("Use it", on_click=lambda: state.change(y_error=roles.y_error))


def _choice(label: str, name: str, options: list[Any], empty: str = "", meaning: str | None = None) -> None:
    def store(chosen: str) -> None:
        state.change(**{name: chosen})

    shown = getattr(state.analysis(), name)
    bound(st.selectbox, label, name, shown, store, options=options, format_func=lambda it: it or empty, help=meaning)


def _time_unit(unit: str) -> None:
    state.change(time_unit=unit)


def _y(name: str) -> None:
    # The errors belonged to the earlier y.
    state.change(y=name, y_error="")
