"""The line at the top of a page: which data these are, and the way back."""

from __future__ import annotations

import streamlit as st

from fitting_ui import state
from fitting_ui.text import as_text


def show(title: str) -> None:
    now = state.session()
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.markdown(f"**{as_text(title)}**", width="content")
        st.page_link("pages/data.py", label="Use other data", icon=":material/upload:")
        if now.parent:
            label = as_text(f"Back to {now.parent.analysis.source.name}")
            st.button(label, "back", on_click=state.go_back, type="tertiary", icon=":material/arrow_back:")
        st.space("stretch")
        st.button(
            "Undo", "undo", on_click=state.undo, disabled=not now.history, type="tertiary", icon=":material/undo:"
        )
