"""What a fit says: its equation, parameters and quality."""

from __future__ import annotations

import math

import streamlit as st

import fitting
from fitting.analysis import Analysis, reports
from fitting.analysis.cells import Plain, Rows
from fitting.errors import listed
from fitting.formula.printing import latex_name
from fitting.inference.derived import derived_quantities
from fitting.limits import PARAMETERS
from fitting.result import Fit
from fitting.rounding import rounded
from fitting_ui import computed, tables
from fitting_ui.text import as_text, p_value, show_numbers

PARTS_WRITTEN_OUT = 2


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
        st.caption(as_text(f"With your start, bounds, fixed value or tie for {listed(names, most=4)}."))


def numbers(analysis: Analysis, fit: Fit) -> None:
    """Peaks and splines lead with what is read from them, and fold their parameters away."""
    if fit.peak_shape:
        tables.show(computed.about(fit, reports.peak_rows), "peaks", stacked=True)
    elif not reports.is_spline(fit):
        _parameters(analysis, fit)
        return
    elif figures := fit.working.figures:
        rows: Rows = [
            {"Of the spline": name[:1].upper() + name[1:], "Value": Plain(it, 7 if it % 1 == 0 else 4)}
            for name, it in figures.items()
        ]
        tables.show(rows, "spline")
    title = "All parameters" if fit.peak_shape else "Coefficients" if fit.covariance else "Values at the knots"
    section = st.expander(title, key="all-parameters", on_change="rerun", type="compact")
    if section.open:
        with section:
            _parameters(analysis, fit)


def _parameters(analysis: Analysis, fit: Fit) -> None:
    values, errors, fixed = fit.params, fit.stderr, fit.fixed
    truth = analysis.true_values(fit) if analysis.view.show_truth else {}
    rows = []
    for name in fit.curve.names[:PARAMETERS]:
        shown, error = _with_error(values[name], errors[name])
        tie = analysis.model.constraint(name).tie
        row: list[str | tuple[str, str]] = [(name, f"= {tie}" if tie else fit.meanings.get(name, "")), shown]
        row += ["fixed" if name in fixed else error] if fit.covariance else []
        rows.append(row + ([f"{truth[name]:.6g}"] if truth else []))
    with st.container(gap=None):
        show_numbers(["Parameter", "Value", *["Std. error"] * bool(fit.covariance), *["True"] * bool(truth)], rows)
        if not fit.peak_shape and (found := derived_quantities(fit)):
            derived = [(label, *_with_error(it.value, it.stderr)) for label, it in found.items()]
            show_numbers(["Derived", "Value", "Std. error"], derived)
        tables.offer(lambda: reports.parameters(fit), "parameters", len(values), PARAMETERS)


def _with_error(value: float, error: float) -> tuple[str, str]:
    shown, size = rounded(value, error)
    return shown, f"± {size}" if math.isfinite(error) else size


def error_meaning(fit: Fit) -> None:
    st.caption(as_text(fit.error_meaning))


def quality(fit: Fit) -> None:
    measures = (
        ("R²", fit.r_squared, ".6g", "The share of the variation in y that the curve explains."),
        ("RMSE", fit.rmse, ".5g", "The root mean square of the residuals, in the unit of y."),
        ("AICc", fit.aicc, ".1f", "For comparing models on the same data: lower is better."),
    )
    with st.container(horizontal=True, horizontal_alignment="distribute", key="quality"):
        for name, value, form, meaning in measures:
            st.metric(name, format(value, form) if math.isfinite(value) else "–", help=meaning, width="content")


def goodness(fit: Fit) -> None:
    if found := fitting.chi_squared(fit):
        doubted = not fit.converged or any(note.code == "scatter_disagrees" for note in fit.notes)
        verdict = "not plausible" if doubted else "plausible"
        st.markdown(
            f"**χ² = {found[0]:.4g}** for {fit.dof:.6g} degrees of freedom, {p_value(found[1])}: {verdict}",
            help="With the right model and errors, χ² is near its degrees of freedom. p is the chance of a larger "
            "one: very near 0 or 1, the scatter disagrees with the errors.",
        )
    if test := computed.about(fit, fitting.lack_of_fit):
        st.markdown(
            f"**Lack of fit:** F({test.dof[0]:.6g}, {test.dof[1]:.6g}) = {test.F:.3g}, {p_value(test.p)}",
            help="Tests whether the replicates' means miss the curve by more than their own scatter explains. "
            "A p below 0.05 speaks against the model.",
        )
