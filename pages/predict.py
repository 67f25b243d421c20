"""The Predict page: values, slopes, areas and more, read from the fitted curve."""

import streamlit as st

from fitting import FittingError
from fitting_ui import computed, heading, intervals, notes, predictions, results, state
from fitting_ui.text import show_error, shown_errors

QUESTIONS = {
    "y from x": predictions.values,
    "x from y": predictions.inverses,
    "Slope and area": predictions.calculus,
    "Maxima and inflections": predictions.turning_points,
    "Formulas of parameters": predictions.formulas,
}

analysis = state.analysis()
heading.show(analysis.title)
try:
    fit = computed.fit(analysis, state.table())
except FittingError as error:
    show_error(error)
    st.page_link("pages/fit.py", label="Put it right on Fit", icon=":material/show_chart:")
    st.stop()

with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="fitted"):
    with st.container(gap=None, width=380):
        results.summary(analysis, fit)
        results.error_meaning(fit)
    with st.container(key="equation"):
        results.equation(fit)
    if fit.covariance:
        intervals.level()
with st.container(key="doubts", gap="xsmall"):
    notes.show_doubts(fit)
if state.session().tab in QUESTIONS:
    st.session_state.setdefault("question", state.session().tab)
for tab, (question, answer) in zip(st.tabs(list(QUESTIONS), key="question", on_change="rerun"), QUESTIONS.items()):
    if tab.open:
        state.session().tab = question
        with tab, shown_errors():
            answer(fit)
