"""Opening a model file, and reading values, slopes and areas from its curve."""

from __future__ import annotations

import streamlit as st

import fitting
from fitting import drawing
from fitting.analysis import IntervalChoice, Questions, readings
from fitting.analysis.cells import Plain, Rows
from fitting.estimate import Estimate
from fitting.export.model_file import SavedModel
from fitting.limits import MODEL_FILE_BYTES
from fitting.result import Fit
from fitting.tables.limits import MEGABYTE
from fitting_ui import chart, exports, figures, tables, traces
from fitting_ui.text import as_text, shown_errors


def show() -> None:
    file = st.file_uploader(
        "A model file, to evaluate, differentiate and integrate its curve",
        "json",
        key="model-file",
        max_upload_size=MODEL_FILE_BYTES // MEGABYTE,
    )
    if file:
        with shown_errors():
            _model(fitting.load_model(file.getvalue()))


def _model(model: SavedModel) -> None:
    fit = model.fit
    st.markdown(f"**{as_text(model.name)}**")
    asked, drawn = st.columns(2, gap="large")
    with drawn:
        if len(fit.data.x) == 1:
            _curve(fit)
        exports.equation(fit, "model-language")
    with asked:
        with shown_errors():
            _values(fit)
        if len(fit.data.x) == 1:
            with shown_errors():
                _area(model)
        rows: Rows = [
            {"Parameter": name, "As fitted": Estimate(value, model.stderr[name], value, value)}
            for name, value in model.params.items()
        ]
        tables.show(rows, "model-parameters")


def _curve(fit: Fit) -> None:
    (name,), (clock,), (low, high) = fit.data.predictors, fit.data.clocks, fit.data.limits
    log = not clock and low > 0 and drawing.spans_decades(fit.data.x[0])
    line = traces.line("Model", drawing.fitted_curve(fit, log), traces.ORANGE)
    x_axis = traces.axis(name, log) | ({"type": "date"} if clock else {})
    layout = traces.layout(xaxis=x_axis, yaxis=traces.axis(fit.data.response), meta=repr((fit.name, low, high)))
    figure = {"data": figures.placed([line], drawing.Scale(log, clock)), "layout": layout}
    chart.show(figure, key="model-chart", height=280, description="The saved curve across its fitted range")


def _values(fit: Fit) -> None:
    names = fit.data.predictors
    hint = "Numbers, with spaces between them" if len(names) == 1 else "One point on each line"
    text = st.text_area(as_text(f"Value and slope at {', '.join(names)}"), key="model-at", placeholder=hint, height=68)
    rows = readings.values(fit, Questions(places=text), IntervalChoice()).rows
    # The curve has no data behind it, so there are no errors to show.
    tables.show(
        [{title: it.value if isinstance(it, Estimate) else it for title, it in row.items()} for row in rows],
        "model-values",
    )


def _area(model: SavedModel) -> None:
    low, high = model.fit.data.limits
    with st.container(horizontal=True):
        start = st.number_input("Area from", value=low, format="%g")
        end = st.number_input("Area to", value=high, format="%g")
    tables.show([{"From": start, "To": end, "Area": Plain(model.integral(start, end), 10)}], "model-area")
