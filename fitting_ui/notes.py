"""A fit's notes. Those that cast doubt on it stand above the figure, each with its remedy."""

from __future__ import annotations

from typing import Any

import pandas as pd
import streamlit as st

from fitting.analysis import KEYWORDS, Analysis
from fitting.analysis.batch import Batch
from fitting.analysis.error_choice import TITLES
from fitting.errors import Note, Remedy
from fitting.inference.soundness import UNSOUND
from fitting.methods.base import LEAST_SQUARES
from fitting.result import Fit
from fitting_ui import state
from fitting_ui.text import as_text

PLAIN = {
    *("elapsed_time", "moved_origin", "no_errors", "centred_form", "rows_left_out"),
    *("down_weighted", "sigma_relative", "repeats_averaged", "compressed"),
}
"""The codes of notes that inform, and are no cause for doubt."""


def doubts(fit: Fit) -> list[Note]:
    """The gravest first."""
    return sorted((note for note in fit.notes if note.code not in PLAIN), key=lambda note: note.code not in UNSOUND)


def show_set_aside(analysis: Analysis) -> None:
    """A line for each choice that was made and is not applied."""
    for name, reason in analysis.errors.set_aside(analysis.model.method_type.cannot).items():
        _set_aside(TITLES[name], reason, errors=analysis.errors.without(name))
    if analysis.solver != LEAST_SQUARES and analysis.solver_obstacle:
        _set_aside(analysis.solver, analysis.solver_obstacle, solver=LEAST_SQUARES)


def _set_aside(what: str, reason: str, **undoing: Any) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.info(as_text(f"Fitted without {what}. {reason}"), icon=":material/info:")
        st.button("Turn it off", f"drop-{what}", on_click=state.change, kwargs=undoing)


def show_pooling(analysis: Analysis, table: pd.DataFrame) -> None:
    if column := Batch(analysis, table).pooled:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.info(as_text(f'"{column}" names several series, which are fitted here as one.'), icon=":material/info:")
            st.page_link("pages/batch.py", label="Fit each series", icon=":material/stacked_line_chart:")


def show_doubts(fit: Fit) -> None:
    show_set_aside(state.analysis())
    for k, note in enumerate(doubts(fit)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(as_text(note), icon=":material/error:" if note.code in UNSOUND else ":material/warning:")
            if note.remedy and note.remedy.options.keys() <= KEYWORDS:
                st.button(as_text(note.remedy.label), f"remedy-{k}", on_click=_apply, args=(note.remedy,))
            if note.code == "pattern" and len(fit.data.predictors) == 1:
                st.page_link("pages/compare.py", label="Compare models", icon=":material/leaderboard:")


def show_remarks(fit: Fit) -> None:
    with st.container(key="notes", gap="xsmall"):
        for note in fit.notes:
            if note.code in PLAIN and str(note) != fit.error_meaning:
                st.info(as_text(note))


def _apply(remedy: Remedy) -> None:
    state.adopt(state.analysis().with_keywords(remedy.options))
