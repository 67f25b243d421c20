"""The Fit page: the data with their curve, and what the fit says."""

import streamlit as st

from fitting import FittingError
from fitting_ui import computed, constraints, details, heading, intervals, notes, plot, results, sidebar, state
from fitting_ui.text import show_error

sidebar.show()
analysis, table = state.analysis(), state.table()

# These are laid out whether or not the fit succeeds, so that the chart is redrawn in place.
heading.show(analysis.title)
equation = st.container(key="equation", gap=None)
doubts = st.container(key="doubts", gap="xsmall")
picture, numbers = st.columns([5, 3], gap="medium")

try:
    with equation:
        fit = computed.fit(analysis, table)
except FittingError as error:
    with equation:
        show_error(error)
    with picture:
        plot.show(analysis, table, None)
    constraints.show(None)
    st.stop()

with equation:
    results.equation(fit)
with doubts:
    notes.show_pooling(analysis, table)
    notes.show_doubts(fit)
with picture:
    plot.show(analysis, table, fit)
with numbers, st.container(gap="xsmall"):
    results.summary(analysis, fit)
    results.numbers(analysis, fit)
    constraints.equal_widths(fit)
    results.error_meaning(fit)
    asymmetric = st.container()
    results.quality(fit)
    results.goodness(fit)
    notes.show_remarks(fit)
constraints.show(fit)
details.show(fit)
with asymmetric:  # Last, since it refits many times.
    intervals.lopsided(fit)
