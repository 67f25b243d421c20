"""Adding a column from a formula, and taking it away again."""

from __future__ import annotations

import streamlit as st

from fitting.errors import FittingError
from fitting.tables.derived import DerivedColumn
from fitting_ui import state
from fitting_ui.text import as_text, show_error


def show() -> None:
    with st.popover("Add a column", icon=":material/function:"):
        with st.form("new-column", border=False, width=380):
            formula = st.text_input("Formula", key="column-formula", placeholder="1/T, or ln(k)", autocomplete="off")
            name = st.text_input("Name", key="column-name", placeholder="Same as the formula", autocomplete="off")
            st.caption("Use the columns' names, without their units. Where it is undefined, the cell stays empty.")
            if st.form_submit_button("Add", type="primary"):
                _add(formula, name)
        for k, column in enumerate(state.analysis().derived):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=380):
                words = column.name if column.name == column.formula else f"{column.name}: {column.formula}"
                st.markdown(as_text(words), width="stretch")
                st.button("Remove", f"remove-{k}", on_click=_remove, args=(column,), type="tertiary")


def _add(formula: str, name: str) -> None:
    try:
        column = DerivedColumn.for_table(state.table(), formula, name)
    except FittingError as error:
        show_error(error)
        return
    state.set_derived((*state.analysis().derived, column))
    st.rerun()


def _remove(column: DerivedColumn) -> None:
    state.set_derived(tuple(other for other in state.analysis().derived if other != column))
