"""The sections under the figure. One that is closed computes nothing."""

from __future__ import annotations

from collections.abc import Callable

import streamlit as st

from fitting.analysis.cells import Plain
from fitting.result import Fit
from fitting_ui import chart, figures, intervals, tables
from fitting_ui.text import as_text


def show(fit: Fit) -> None:
    _section("Intervals and profiles", "intervals", intervals.show, fit)
    _section("How it was computed", "working", _working, fit)
    st.page_link(
        "pages/predict.py", label="Read values, slopes and areas from this curve", icon=":material/my_location:"
    )


def _section(title: str, key: str, draw: Callable[[Fit], None], fit: Fit) -> None:
    section = st.expander(title, key=key, on_change="rerun")
    if section.open:
        with section:
            draw(fit)


def _working(fit: Fit) -> None:
    for step in fit.working.steps:
        st.markdown(as_text(step.text))
        if step.latex:
            st.latex(step.latex)
    if fit.working.figures:
        with st.container(width=420):
            found = fit.working.figures.items()
            tables.show([{"Quantity": name, "Value": Plain(value, 12)} for name, value in found], "working")
    if fit.working.history:
        figure = figures.convergence_figure(fit.working.history)
        chart.show(figure, key="convergence", height=260, description="The solver's progress at each step")
