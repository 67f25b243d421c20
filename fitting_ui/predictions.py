"""The tabs of the Predict page. Each asks on the left, and draws on the right."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import streamlit as st

import fitting
from fitting.analysis import readings
from fitting.analysis.cells import Rows
from fitting.analysis.scene import Scene
from fitting.errors import listed
from fitting_ui import answer_figures, chart, computed, state, tables
from fitting_ui.text import as_text, shown_errors
from fitting_ui.widgets import bound

CHART_PIXELS, CALIBRATION_PIXELS, LIST_PIXELS = 440, 290, 90
LONGEST_TYPESET = 3000
"""In characters of LaTeX."""
SEPARATED = "Type them with spaces between, or paste a column. Click outside the box to apply."


def values(fit: fitting.Fit) -> None:
    analysis, names = state.analysis(), fit.data.predictors
    asking, drawing = st.columns([3, 2], gap="medium") if len(names) == 1 else (st.container(), None)
    with asking:
        label, hint = "Values of x", f"{SEPARATED} Until then, these are a few across the data."
        if len(names) > 1:
            label, hint = f"Values of {listed(names)}", "One line for each prediction, with spaces between its values."
        if clock := fit.data.clocks[0]:
            hint += f" Give dates as 2026-03-25 10:30, or as {clock}."
        _ask(st.text_area, as_text(label), "places", height=LIST_PIXELS, placeholder=hint)
        answer = readings.values(fit, analysis.questions, analysis.intervals)
        tables.show(answer.rows, "predictions")
        if fit.covariance:
            st.caption("The confidence interval holds the true curve. The prediction interval holds one new reading.")
        _warn_of_extrapolation(answer.rows)
    if drawing:
        with drawing:
            _draw(fit, answer, "Predicted")


def inverses(fit: fitting.Fit) -> None:
    fit.require_one_predictor("Reading x from y")
    analysis = state.analysis()
    asking, drawing = st.columns([3, 2], gap="medium")
    with asking:
        with st.container(horizontal=True):
            _ask(
                st.text_area,
                "Readings of y",
                "readings",
                height=LIST_PIXELS,
                placeholder=SEPARATED,
            )
            meaning = "How many measurements each reading is the mean of. More give a narrower interval."
            _ask(st.number_input, "Replicates in each", "replicates", min_value=1, width=160, help=meaning)
        answer = readings.inverses(fit, analysis.questions, analysis.intervals)
        tables.show(answer.rows, "calibration")
        _warn_of_extrapolation(answer.rows)
        if formula := computed.about(fit, readings.inverse_formula):
            with st.container(gap="xsmall", key="inverse-formula"):
                st.caption("In a spreadsheet, this gives the same x from a reading in A2.")
                st.code(formula, language=None, wrap_lines=True)
    with drawing:
        _draw(fit, answer, "Readings", CALIBRATION_PIXELS)
        _detection(fit)


def calculus(fit: fitting.Fit) -> None:
    fit.require_one_predictor("A plot of the slope and area")
    analysis = state.analysis()
    asking, drawing = st.columns([3, 2], gap="medium")
    with asking:
        with st.container(horizontal=True):
            unit = f", in {clock.unit}" if (clock := fit.data.clocks[0]) else ""
            for name, end in zip(("area_from", "area_to"), fit.data.limits):
                label = name.replace("_", " ").capitalize() + unit
                _ask(st.number_input, label, name, value=None, format="%.10g", placeholder=f"{end:.10g}", width=170)
        with shown_errors():
            tables.show(rows := readings.area(fit, analysis.questions, analysis.intervals), "area")
            _warn_of_extrapolation(rows)
        with shown_errors():
            tables.show(computed.about(fit, readings.steepest, analysis.intervals), "steepest")
        if clock:
            st.caption(as_text(f"x is in {clock}. Slopes are y over {clock.unit}, and areas are y times {clock.unit}."))
        _formula(fit, "The derivative", 1)
        _formula(fit, "The integral", -1)
    with drawing, shown_errors():
        figure = computed.drawn(answer_figures.calculus_figure, _scene(fit), state.table())
        chart.show(figure, key="calculus", height=CHART_PIXELS, description="The derivative and the running integral")


def turning_points(fit: fitting.Fit) -> None:
    answer = computed.about(fit, readings.turning_points, state.analysis().intervals)
    asking, drawing = st.columns([3, 2], gap="medium")
    with asking:
        tables.show(answer.rows, "turning-points")
        st.caption("Maxima, minima, inflection points and the steepest place, within the range of the fitted data.")
    with drawing:
        _draw(fit, answer, "Turning points")


def formulas(fit: fitting.Fit) -> None:
    analysis, names = state.analysis(), fit.curve.names
    with st.columns([3, 2], gap="medium")[0]:
        example = f"One on each line, such as {names[0]}/{names[-1]}" if len(names) > 1 else f"Such as 1/{names[0]}"
        _ask(st.text_area, "Formulas of the parameters", "formulas", height=LIST_PIXELS, placeholder=example)
        st.caption(as_text(f"This fit has {listed(names, 12)}. Their errors and correlations are carried through."))
        tables.show(readings.formulas(fit, analysis.questions, analysis.intervals), "derived-values")


def _ask(widget: Any, label: str, name: str, **options: Any) -> None:
    def store(value: Any) -> None:
        state.change(questions=replace(state.analysis().questions, **{name: value}))

    bound(widget, label, f"ask.{name}", getattr(state.analysis().questions, name), store, **options)


def _scene(fit: fitting.Fit) -> Scene:
    return Scene.of(state.analysis(), state.table(), fit)


def _draw(fit: fitting.Fit, answer: readings.Answer, name: str, height: int = CHART_PIXELS) -> None:
    scene = _scene(fit)
    figure = answer_figures.marked(
        computed.drawn(answer_figures.curve_figure, scene, state.table()), scene, name, answer
    )
    chart.show(figure, key="answers", height=height, description=f"The fitted curve, marked: {name}")


def _warn_of_extrapolation(rows: Rows) -> None:
    if any(readings.EXTRAPOLATED in str(row.get("Note")) for row in rows):
        with st.container(key="notes"):
            st.warning("What is extrapolated lies beyond the data. It holds only if the model does there too.")


def _detection(fit: fitting.Fit) -> None:
    try:
        rows, definition = computed.about(fit, readings.detection)
    except fitting.FittingError as error:
        st.caption(as_text(error))
        return
    tables.show(rows, "detection-limits")
    st.caption(as_text(definition))


def _formula(fit: fitting.Fit, title: str, order: int) -> None:
    st.markdown(f"**{title}**")
    try:
        latex, text = (computed.about(fit, fitting.Fit.equation, language, order) for language in ("latex", "text"))
    except fitting.FittingError as error:
        st.caption(as_text(error))
        return
    with st.container(key=f"formula{order}", gap="xsmall"):
        if len(latex) <= LONGEST_TYPESET:
            st.latex(latex)
        st.code(text, language=None, wrap_lines=True, height=120 if len(text) > 300 else "content")
