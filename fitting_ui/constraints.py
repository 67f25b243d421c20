"""The editable table of starting values, bounds, fixed values and ties."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import astuple

import pandas as pd
import streamlit as st

from fitting.analysis import peak_choice
from fitting.analysis.model_choice import Constraint
from fitting.errors import FittingError
from fitting.result import Fit
from fitting_ui import computed, state
from fitting_ui.widgets import bound, editor

TITLES = ("Parameter", "Start", "Minimum", "Maximum", "Fixed at", "Tied to")


def show(fit: Fit | None) -> None:
    section = st.expander("Starting values, bounds, fixed and tied parameters", key="constraints", on_change="rerun")
    if not section.open:
        return
    analysis = state.analysis()
    with section:
        if reason := analysis.model.method_type.cannot.get("start"):
            st.caption(f"This method takes none. {reason}")
            return
        try:
            names = (
                analysis.typed_parameters() or (fit or computed.fit(analysis.unconstrained, state.table())).curve.names
            )
        except FittingError:
            st.caption("The parameters are listed here once the problem above is put right.")
            return
        _table(names, fit)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                "Any cell may stay empty: starting values are found for you. A cell takes 2.5e-3, or pi/2. "
                "A tie is a formula of other parameters, such as fwhm1 or k/2."
            )
            st.button("Clear the table", on_click=_clear, disabled=not analysis.model.constraints)


def equal_widths(fit: Fit) -> None:
    """The commonest tie has a control of its own."""
    model = state.analysis().model
    if not fit.peak_shape or (count := len(peak_choice.centres(model, fit))) < 2:
        return

    def store(numbers: list[int]) -> None:
        st.session_state["first of equal widths"] = numbers if len(numbers) == 1 else []
        state.change(model=peak_choice.with_equal_widths(model, fit, numbers))

    # One peak alone is no tie yet, so the analysis cannot hold it.
    chosen = peak_choice.equally_wide(model) or st.session_state.get("first of equal widths", [])
    bound(
        st.pills,
        "Peaks of equal width",
        "equal-widths",
        [number for number in chosen if number <= count],
        store,
        options=range(1, count + 1),
        selection_mode="multi",
        help="Choose two or more to tie their widths together. Other ties go in the table under the figure.",
    )


def _table(names: tuple[str, ...], fit: Fit | None) -> None:
    def store(edited: pd.DataFrame) -> Hashable:
        rows = (Constraint(name, *map(str.strip, cells)) for name, *cells in edited.fillna("").to_numpy())
        model = state.analysis().model.with_constraints(*rows)
        state.change(model=peak_choice.pinned(model, fit) if fit else model)
        return names, state.analysis().model

    model = state.analysis().model
    # The cells are text, since Streamlit's number cells cannot take an exponent.
    cells = pd.DataFrame([astuple(model.constraint(name)) for name in names], columns=TITLES)
    editor("constraint-table", cells, (names, model), store, hide_index=True, disabled=TITLES[:1], row_height=30)


def _clear() -> None:
    state.adopt(state.analysis().unconstrained)
