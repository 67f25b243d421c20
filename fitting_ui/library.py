"""The library of named models, as a list in the sidebar."""

from __future__ import annotations

import streamlit as st

import fitting
from fitting.analysis import Analysis
from fitting.analysis.model_choice import ModelChoice
from fitting_ui import state
from fitting_ui.text import as_text
from fitting_ui.widgets import bound

LIST_PIXELS = 230


def show(analysis: Analysis) -> None:
    search = st.text_input(
        "Search the library",
        key="library-search",
        placeholder="Search: IC50, half-life, peak…",
        label_visibility="collapsed",
        icon=":material/search:",
        autocomplete="off",
        live=True,
        persist_state="session",
    )
    chosen, found = analysis.model.setting("name"), fitting.models(search)
    with st.container(height=LIST_PIXELS, key="library"):
        for field, entries in found.items():
            names = [entry.name for entry in entries]
            # Other names show why a search found a model, and would only crowd the whole list.
            aliases = [as_text(entry.also) for entry in entries] if search else None
            shown = chosen if chosen in names else None
            options = {"options": names, "index": None, "captions": aliases, "format_func": as_text}
            bound(st.radio, field, f"library.{field}", shown, _choose, **options)
        if not found:
            st.caption("No model mentions that. Try fewer words, or choose the method Formula and type your own.")
    st.button(
        "Open as a formula",
        on_click=lambda: state.adopt(state.analysis().as_formula(state.table())),
        icon=":material/edit:",
        help="Edit this model's formula. Its bounds, and your own, come along.",
        width="stretch",
    )


def _choose(name: str | None) -> None:
    # Constraints are left behind, since a name means something else in another model.
    if name:
        state.change(model=ModelChoice.of(fitting.Model(name)))
