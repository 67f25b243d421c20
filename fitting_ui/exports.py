"""Taking a result away. A file is made only when its button is pressed."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import fitting
from fitting.analysis import Analysis
from fitting.export.canvas import MIME_TYPES
from fitting.export.figure import figure_file
from fitting.export.report import html_report
from fitting.export.script import python_script
from fitting.export.tables import result_tables
from fitting.export.workbook import SHEET_ROWS, workbook
from fitting.limits import PARAMETERS
from fitting.methods.base import Progress
from fitting.result import Fit
from fitting.tables.writer import to_csv
from fitting_ui import computed
from fitting_ui.text import as_text, shown_errors

LANGUAGES = {"python": "Python", "excel": "Spreadsheet", "c": "C", "latex": "LaTeX", "text": "Text"}
WIDTHS = {85: "85 mm, one column", 120: "120 mm", 180: "180 mm, two columns"}
MOST_SHOWN_NUMBERS = 2000
"""The code of a curve with more is offered as a file."""
INTERVAL_SECONDS = 30
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show(analysis: Analysis, table: pd.DataFrame, fit: Fit) -> None:
    files, written = st.columns(2, gap="large")
    stem = _file_stem(analysis)
    with files:
        _figure(analysis, table, fit, stem)
        _tables(analysis, table, fit, stem)
        _documents(analysis, table, fit, stem)
    with written:
        equation(fit)


def equation(fit: Fit, key: str = "equation-language") -> None:
    """The curve with its numbers in, in a language of the reader's choice."""
    language = st.segmented_control(
        "**Equation**", list(LANGUAGES), default="python", required=True, format_func=LANGUAGES.__getitem__, key=key
    )
    write = partial(fit.equation, language, numbers=True)
    if len(fit.curve.names) > MOST_SHOWN_NUMBERS:
        st.caption("This curve has too many pieces to show. It can be downloaded as Python or C.")
        if language in ("python", "c"):
            _download(LANGUAGES[language], write, "curve.py" if language == "python" else "curve.c", "text/plain", key)
        return
    with shown_errors():
        code, is_program = write(), language in ("python", "c")
        long = len(code) > 1500 or code.count("\n") > 16
        syntax = None if language in ("excel", "text") else language
        st.code(code, syntax, wrap_lines=not is_program, height=340 if long else "content")
        if language == "excel":
            st.caption(as_text(f"It reads {', then '.join(fit.data.predictors)} from row 2, starting in A2."))
    for name, clock in zip(fit.data.predictors, fit.data.clocks):
        if clock:
            st.caption(as_text(f"{name} is counted in {clock}."))


def _figure(analysis: Analysis, table: pd.DataFrame, fit: Fit, stem: str) -> None:
    with _group("Figure", "For print, with the axes and bands chosen on Fit."):
        buttons = st.container(horizontal=True, width="content")
        options = st.popover("Size and preview", type="tertiary", key="figure-options", on_change="rerun")
        with options:
            width = st.radio("Width", list(WIDTHS), 1, WIDTHS.__getitem__, key="figure-width", horizontal=True)
            residuals = st.toggle("Residuals", True, key="figure-residuals")
            draw = partial(figure_file, analysis, table, fit, width=width, residuals=residuals)
            if options.open:
                with shown_errors():
                    st.image(draw("png", dpi=200), width=420)
        with buttons:
            for form in ("pdf", "svg", "png"):
                _download(form.upper(), partial(draw, form), f"{stem}.{form}", MIME_TYPES[form])


def _tables(analysis: Analysis, table: pd.DataFrame, fit: Fit, stem: str) -> None:
    def csv(title: str) -> bytes:
        return to_csv(result_tables(analysis, table, fit, _deadline())[title]())

    with _group("Tables", "Parameters, statistics, data with residuals, and the curve, with every digit."):
        _download("Excel workbook", lambda: workbook(analysis, table, fit, _deadline()), f"{stem}.xlsx", _XLSX)
        with st.popover("CSV", icon=":material/download:"):
            for title in result_tables(analysis, table, fit):
                _download(title, partial(csv, title), f"{stem}-{title.lower()}.csv", "text/csv", kind="tertiary")
    if fit.data.given[0] > SHEET_ROWS:
        st.caption(f"A sheet holds {SHEET_ROWS:,} rows, so the workbook leaves out the data. The CSV has them all.")


def _documents(analysis: Analysis, table: pd.DataFrame, fit: Fit, stem: str) -> None:
    obstacle = computed.about(fit, _model_obstacle) if len(fit.curve.names) > PARAMETERS else None
    about = "The report opens offline. The script holds the data and repeats the fit. The model is the curve alone."
    with _group("Report, script and model", about):
        _download("HTML report", lambda: html_report(analysis, table, fit, _deadline()), f"{stem}.html", "text/html")
        # A script named like a module, such as fitting.py, would hide that module from itself.
        _download("Python script", partial(python_script, analysis, table, fit), f"{stem}-script.py", "text/x-python")
        if not obstacle:
            _download("Model file", partial(fitting.save_model, fit), f"{stem}-model.json", "application/json")
    if obstacle:
        st.caption(as_text(obstacle))


def _group(title: str, caption: str) -> DeltaGenerator:
    """A heading, and a row for its buttons."""
    with st.container(gap="xsmall"):
        st.markdown(f"**{title}**")
        st.caption(caption)
        return st.container(horizontal=True, vertical_alignment="center")


def _download(
    label: str,
    make: Callable[[], str | bytes],
    name: str,
    mime_type: str,
    key: str = "export",
    kind: Literal["secondary", "tertiary"] = "secondary",
) -> None:
    icon = ":material/download:"
    st.download_button(label, make, name, mime_type, key=f"{key}-{label}", on_click="ignore", type=kind, icon=icon)


def _file_stem(analysis: Analysis) -> str:
    name = re.sub(r"\.\w{1,4}$| \(generated example\)$", "", analysis.source.name)
    return "-".join([*re.findall(r"\w+", f"{name} {analysis.series}"[:50]), "fit"])


def _model_obstacle(fit: Fit) -> str | None:
    try:
        fitting.save_model(fit)
    except fitting.FittingError as error:
        return str(error)
    return None


def _deadline() -> Progress:
    """A download has no page on which to show progress, so slow intervals give way to Wald's."""
    end = time.monotonic() + INTERVAL_SECONDS

    def check(_: str) -> None:
        if time.monotonic() > end:
            raise fitting.FittingError("The intervals take too long.")

    return check
