"""The Share page's ways to hand an analysis on: a link, and a file."""

from __future__ import annotations

from pathlib import PurePath
from typing import get_args

import streamlit as st

from fitting.analysis.saved import document
from fitting.analysis.saved.document import Saved
from fitting.analysis.saved.schema import Page
from fitting.errors import FittingError
from fitting.limits import SAVED_BYTES
from fitting.tables.limits import MEGABYTE
from fitting_ui import state
from fitting_ui.sharing import arrival, links
from fitting_ui.text import as_text, shown_errors
from fitting_ui.widgets import bound

LOCAL = (
    "A colleague cannot open a link from here, since its address leads to this computer only. "
    "Send the analysis file instead. The README gives the command that serves a team."
)
INSIDE = (
    "The whole analysis, data included, is inside the address. Nothing is stored, and anyone who has it can open it."
)
STORED = "The analysis and its whole table are stored on this server. Anyone who has the link can open them."
MOST_CELLS_UNCHECKED = 2_000_000
"""A table of up to this many numbers is sure to fit in a file."""


def link(saved: Saved) -> None:
    root = (st.context.url or "http://localhost/").removesuffix("share")
    made: dict[tuple, links.Link] = st.session_state.setdefault("links", {})
    key = saved.analysis, saved.page, saved.tab
    if links.is_local(root):
        st.warning(LOCAL, icon=":material/computer:")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = {"options": get_args(Page), "format_func": str.capitalize, "width": 150}
        bound(st.selectbox, "Opens on", "opens-on", saved.page, state.note_page, **options)
        asked = st.button("Create link", type="primary", icon=":material/link:")
    try:
        if asked:  # A link that was deleted since must not be shown again, so each press makes a new one.
            with st.spinner("Creating the link…"):
                new = links.create(saved, root)
                if key in made:
                    made[(*key, len(made))] = made[key]
                made[key] = new
        if key in made:
            _show(made[key])
        elif links.inside_address(saved, root):
            st.caption("This analysis is small enough to travel inside the link, so nothing will be stored.")
        else:
            st.caption("This analysis is too large for an address, so creating a link stores its data on this server.")
    except FittingError as error:
        st.error(as_text(f"{error} No link was made. You can download the analysis file instead."))
    _earlier([(analysis.title, it) for (analysis, *_), it in made.items() if it.delete_address and it != made.get(key)])


def _show(made: links.Link) -> None:
    with st.container(key="link", gap="xsmall"):
        st.code(made.address, language=None, wrap_lines=bool(made.delete_address))
        st.caption(f"{STORED if made.delete_address else INSIDE} They get a copy of their own, as it is now.")
    if made.delete_address:
        with st.container(key="delete-link", gap="xsmall"):
            st.markdown("Keep this private address. It is the only way to delete the link.")
            st.code(made.delete_address, language=None, wrap_lines=True)


def _earlier(stored: list[tuple[str, links.Link]]) -> None:
    if stored:
        with st.expander("Links that you stored earlier in this visit"):
            for title, made in stored:
                st.caption(as_text(f"{title}: the link, and the private address that deletes it"))
                st.code(made.address, language=None)
                st.code(made.delete_address, language=None)


def download(saved: Saved) -> None:
    st.caption("One file with the data, every setting and the fitted values. It opens in any Fitboard.")
    name = f"{PurePath(saved.analysis.source.name).stem or 'analysis'}.fitboard.json"
    with shown_errors():
        # A download that fails can give no reason, so whatever can be checked quickly, or might fail, is checked now.
        if not links.MOST_CELLS_INSIDE < saved.cells <= MOST_CELLS_UNCHECKED:
            _check(saved)
        st.download_button(
            "Download analysis file",
            lambda: document.dump_proven(saved),
            name,
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )


def _check(saved: Saved) -> None:
    if st.session_state.get("savable") != saved.analysis:
        document.dump_proven(saved)
        st.session_state["savable"] = saved.analysis


def upload() -> None:
    file = st.file_uploader("Open an analysis file", key="analysis-file", max_upload_size=SAVED_BYTES // MEGABYTE)
    if file:
        with shown_errors():
            arrival.enter(document.load(file.getvalue()))
