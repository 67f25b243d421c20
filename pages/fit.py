"""The Fit page: the data with their curve, and what the fit says."""

import streamlit as st

from fitting import FittingError
from fitting_ui import computed, constraints, details, notes, plot, results, sidebar, state
from fitting_ui.text import as_text, show_error

sidebar.show()
analysis, table = state.analysis(), state.table()

# The chart keeps its zoom only while it keeps its place, so these are laid out whether or not the fit succeeds.
heading = st.container(horizontal=True, vertical_alignment="center")
equation = st.container(key="equation")
doubts = st.container(key="doubts", gap="xsmall")
picture, numbers = st.columns([5, 3], gap="medium")

try:
    with heading:
        st.markdown(f"**{as_text(analysis.title)}**", width="content")
        st.page_link("pages/data.py", label="Use other data", icon=":material/upload:")
        fit = computed.fit(analysis, table)
except FittingError as error:
    with equation:
        show_error(error)
    with picture:
        plot.show(analysis, table, None)
    constraints.show()
    st.stop()

with equation:
    results.equation(fit)
with doubts:
    notes.show_doubts(fit)
with picture:
    plot.show(analysis, table, fit)
with numbers:
    results.summary(analysis, fit)
    results.parameters(analysis, fit)
    results.derived(fit)
    results.quality(fit)
    notes.show_remarks(fit)
    results.error_source(analysis, fit)
    results.download(fit)
constraints.show()
details.show(fit)
