"""The Batch page: the current model, fitted to many series."""

from dataclasses import replace

import streamlit as st

from fitting import FittingError
from fitting.analysis import peak_choice
from fitting.analysis.batch import Batch, shareable
from fitting_ui import batch_choices, batch_results, computed, heading, notes, sidebar, state
from fitting_ui.text import show_error

sidebar.show()
analysis, table = state.analysis(), state.table()
batch = Batch(analysis, table)

heading.show(analysis.source.name)
if not batch.group_options and len(batch.column_options) < 2:
    batch_choices.invite()
    st.stop()
controls, doubts = st.container(horizontal=True), st.container(key="doubts", gap="xsmall")
with controls:
    batch_choices.series(batch)
with doubts:
    notes.show_set_aside(analysis)
    batch_choices.caveats(batch)

try:
    with doubts:
        if analysis.model.kind == "Peaks":
            # Every series gets the peaks that Fit shows, so that a peak's number means the same in all of them.
            model = peak_choice.pinned(analysis.model, computed.fit(analysis, table))
            batch = Batch(replace(analysis, model=model), table)
        fits = computed.fits(batch)
        batch_results.failures(fits)
    if not fits:
        st.stop()
    with controls:
        shared = batch_choices.sharing(shareable(fits))
    with doubts:
        fits = computed.fits(batch, shared)
except FittingError as error:
    with doubts:
        show_error(error)
    st.stop()

picture, numbers = st.columns([4, 3], gap="medium")
with picture:
    batch_results.pictures(batch, fits)
with numbers:
    batch_results.summary(fits)
    batch_results.one_quantity(batch, fits)
    warning = st.container(key="notes")
batch_results.table(batch, fits, warning)
