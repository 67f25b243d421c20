"""A fit's notes. Those that cast doubt on it stand above the figure, each with its remedy."""

from __future__ import annotations

import streamlit as st

from fitting.analysis import KEYWORDS
from fitting.errors import Note, Remedy
from fitting.inference.soundness import UNSOUND
from fitting.result import Fit
from fitting_ui import state
from fitting_ui.text import as_text

PLAIN = frozenset(["elapsed_time", "moved_origin", "no_errors", "centred_form", "rows_left_out"])
"""The codes of notes that inform, and are no cause for doubt."""


def doubts(fit: Fit) -> list[Note]:
    """The gravest first."""
    return sorted((note for note in fit.notes if note.code not in PLAIN), key=lambda note: note.code not in UNSOUND)


def show_doubts(fit: Fit) -> None:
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
            if note.code in PLAIN:
                st.info(as_text(note))


def _apply(remedy: Remedy) -> None:
    state.adopt(state.analysis().with_keywords(remedy.options))
