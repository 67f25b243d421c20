"""The sections under the figure. One that is closed computes nothing."""

from __future__ import annotations

import math
from collections.abc import Callable

import streamlit as st

from fitting import readings
from fitting.errors import FittingError
from fitting.result import Fit
from fitting.rounding import plus_minus
from fitting_ui import chart, figures, state
from fitting_ui.text import as_text, show_error, show_numbers


def show(fit: Fit) -> None:
    _section("Value, derivative and integral", "calculus", _calculus, fit)
    _section("How it was computed", "working", _working, fit)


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
            show_numbers(
                ["Quantity", "Value"], [(name, f"{value:.12g}") for name, value in fit.working.figures.items()]
            )
    if fit.working.history:
        figure = figures.convergence_figure(fit.working.history)
        chart.show(figure, key="convergence", height=260, description="The solver's progress at each step")


def _calculus(fit: Fit) -> None:
    inputs, outputs = st.columns(2, gap="large")
    names, single = fit.data.predictors, len(fit.data.predictors) == 1
    with inputs:
        at = {name: _place(f"At {name}", middle) for name, middle in readings.middle(fit).items()}
        with st.container(horizontal=True):
            ends = list(map(_place, ("Integral from", "Integral to"), fit.data.limits)) if single else []
    rows: list[tuple[str | tuple[str, str], str]] = [("Value", _number(*readings.reading(fit, at)))]
    for name in names:
        label = "Derivative" if single else f"Derivative along {name}"
        rows.append(((label, "exact"), _number(*readings.reading(fit, at, name))))
    with outputs:
        try:
            if ends:
                area = fit.integral(ends[0], ends[1])
                rows.append((("Integral", area.how), _number(area.value, area.stderr)))
        except FittingError as error:
            show_error(error)
        show_numbers(["Of the fitted curve", "Result"], rows)


def _place(label: str, default: float) -> float:
    """A value of x, kept for as long as the data, the x column and its unit are the same."""
    now = state.analysis()
    key = f"{label}-{now.x}-{now.time_unit}-{now.series}-{now.source.digest}"
    return st.number_input(as_text(label), value=default, format="%g", key=key, persist_state="session")


def _number(value: float, error: float) -> str:
    if math.isnan(value):
        return "undefined"
    return plus_minus(value, error) if math.isfinite(error) else f"{value:.6g}"
