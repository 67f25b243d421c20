"""The Share page: hand the analysis on as a link or a file, and take its results away."""

from dataclasses import replace

import streamlit as st

from fitting import Fit, FittingError
from fitting.analysis.saved import minimum
from fitting_ui import computed, exports, heading, saved_model, state
from fitting_ui.sharing import offers
from fitting_ui.text import as_text

saved = state.saved()
heading.show(saved.analysis.title)
fit: Fit | None = None
with st.container(key="doubts"):
    try:
        fit = computed.fit(saved.analysis, saved.table)
        saved = replace(saved, fitted=minimum.record(fit))
    except FittingError as error:
        st.warning(as_text(f"There is no fit, so only the data and settings can be shared. {error}"))

link, file = st.container(key="handing-on").columns(2, gap="large")
with link:
    st.markdown("##### Send a link")
    offers.link(saved)
with file:
    st.markdown("##### Save or open a file")
    offers.download(saved)
    offers.upload()
if fit:
    st.markdown("##### Take the results away")
    exports.show(saved.analysis, saved.table, fit)
st.markdown("##### Open a saved model")
saved_model.show()
