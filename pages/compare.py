"""The Compare page: many models on the same data, best first."""

import streamlit as st

from fitting import FittingError
from fitting_ui import columns, comparison, notes, state, weighing
from fitting_ui.text import as_text, show_error

analysis, made = state.analysis(), comparison.current()

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{as_text(analysis.title)}**", width="content")
    with st.popover(as_text(f"{analysis.y} against {analysis.x}"), type="tertiary"):
        columns.show()
        weighing.more()
    st.page_link("pages/data.py", label="Use other data", icon=":material/upload:")
with st.container(key="doubts", gap="xsmall"):
    notes.show_set_aside(analysis.data_alone)

ranked, picture = st.columns([4, 3], gap="medium")
try:
    with picture:
        comparison.overlay(analysis, made)
except FittingError as error:
    with ranked:
        show_error(error)
    st.stop()

with ranked:
    offer = st.empty()
    with offer.container():
        if made:
            comparison.findings(made)
        else:
            comparison.invite()
        unfinished = not made or made.ranking.remaining
        asked = unfinished and st.button("Compare models", type="primary", icon=":material/leaderboard:")
        if made and not unfinished:
            asked = comparison.offer_drift(made)
        if made and not asked:
            comparison.listing(made)
    if asked:
        offer.empty()
        comparison.run(state.analysis())
        st.rerun()
