"""The editable table of starting values, bounds and fixed values."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import astuple

import pandas as pd
import streamlit as st

from fitting.errors import FittingError
from fitting.model_choice import Constraint
from fitting_ui import computed, state
from fitting_ui.widgets import editor

TITLES = ("Parameter", "Start", "Minimum", "Maximum", "Fixed at")


def show() -> None:
    section = st.expander("Starting values, bounds and fixed parameters", key="constraints", on_change="rerun")
    if not section.open:
        return
    analysis = state.analysis()
    with section:
        if reason := analysis.model.method_type.cannot.get("start"):
            st.caption(f"This method takes none. {reason}")
            return
        try:
            names = analysis.typed_parameters() or computed.fit(analysis.unconstrained, state.table()).curve.names
        except FittingError:
            st.caption("The parameters are listed here once the problem above is put right.")
            return
        _table(names)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Any cell may stay empty: starting values are found for you. A cell takes 2.5e-3, or pi/2.")
            st.button("Clear the table", on_click=_clear, disabled=not analysis.model.constraints)


def _table(names: tuple[str, ...]) -> None:
    def store(edited: pd.DataFrame) -> Hashable:
        rows = (Constraint(name, *map(str.strip, cells)) for name, *cells in edited.fillna("").to_numpy())
        state.change(model=state.analysis().model.with_constraints(*rows))
        return names, state.analysis().model

    model = state.analysis().model
    # The cells are text, since Streamlit's number cells cannot take an exponent.
    cells = pd.DataFrame([astuple(model.constraint(name)) for name in names], columns=TITLES)
    editor("constraint-table", cells, (names, model), store, hide_index=True, disabled=TITLES[:1], row_height=30)


def _clear() -> None:
    state.adopt(state.analysis().unconstrained)
