"""What a fit says: its equation, parameters, quality and notes."""

from __future__ import annotations

import math
from itertools import islice

import pandas as pd
import streamlit as st

from fitting.analysis import Analysis
from fitting.errors import listed
from fitting.formula.printing import latex_name
from fitting.inference.derived import derived_quantities
from fitting.limits import PARAMETERS
from fitting.result import Fit
from fitting.rounding import rounded
from fitting.tables.writer import to_csv
from fitting_ui.text import as_text, show_numbers

PARTS_WRITTEN_OUT = 3


def equation(fit: Fit) -> None:
    latex = fit.equation("latex")
    if len(fit.parts) > PARTS_WRITTEN_OUT:
        first, *_, last = (part.latex(fit.theta) for part in fit.parts.values())
        latex = rf"{latex_name(fit.data.response)} = {first} + \dots + {last}"
    st.latex(latex)


def summary(analysis: Analysis, fit: Fit) -> None:
    # A typed formula is its own name, and the equation shows that already.
    name = "Formula" if analysis.model.kind == "Formula" else fit.name
    st.markdown(f"**{as_text(name)}**, fitted to {len(fit.data):,} points")
    if names := [row.name for row in analysis.model.constraints if row.name in fit.curve.names]:
        st.caption(as_text(f"With your start, bounds or fixed value for {listed(names, most=4)}."))


def parameters(analysis: Analysis, fit: Fit) -> None:
    values, errors, fixed = fit.params, fit.stderr, fit.fixed
    truth = analysis.true_values(fit) if analysis.view.show_truth else {}
    rows = []
    for name, value in islice(values.items(), PARAMETERS):
        shown, error = _with_error(value, errors[name])
        row: list[str | tuple[str, str]] = [(name, fit.meanings.get(name, "")), shown]
        row += ["fixed" if name in fixed else error] if fit.covariance else []
        rows.append(row + ([f"{truth[name]:.6g}"] if truth else []))
    show_numbers(["Parameter", "Value", *["Std. error"] * bool(fit.covariance), *["True"] * bool(truth)], rows)
    if len(values) > len(rows):
        st.caption(f"The first {len(rows)} of {len(values):,}. The download has them all.")


def derived(fit: Fit) -> None:
    if found := derived_quantities(fit):
        rows = [(label, *_with_error(it.value, it.stderr)) for label, it in found.items()]
        show_numbers(["Derived", "Value", "Std. error"], rows)


def _with_error(value: float, error: float) -> tuple[str, str]:
    shown, size = rounded(value, error)
    return shown, f"± {size}" if math.isfinite(error) else size


def error_source(analysis: Analysis, fit: Fit) -> None:
    if fit.data.known:
        st.caption(as_text(f'The errors follow from "{analysis.y_error}", taken as known standard deviations.'))
    elif fit.covariance:
        st.caption("The errors are estimated from the scatter about the curve.")


def quality(fit: Fit) -> None:
    measures = (
        ("R²", fit.r_squared, ".6g", "The share of the variation in y that the curve explains."),
        ("RMSE", fit.rmse, ".5g", "The root mean square of the residuals, in the unit of y."),
        ("AICc", fit.aicc, ".1f", "For comparing models on the same data: lower is better."),
    )
    with st.container(horizontal=True, horizontal_alignment="distribute", key="quality"):
        for name, value, form, meaning in measures:
            st.metric(name, format(value, form) if math.isfinite(value) else "–", help=meaning, width="content")


def download(fit: Fit) -> None:
    def content() -> bytes:
        table = pd.DataFrame({"value": fit.params, "standard error": fit.stderr})
        for label, estimate in derived_quantities(fit).items():
            table.loc[label] = estimate.value, estimate.stderr
        return to_csv(table.reset_index(names="parameter"))

    st.download_button(
        "Parameters as CSV",
        content,
        "parameters.csv",
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
