"""The ways to bring data in: a file, pasted cells or an example."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from fitting.tables.examples import EXAMPLES
from fitting.tables.reader import AmbiguousTable
from fitting_ui import state
from fitting_ui.state import Upload
from fitting_ui.text import as_text, show_error


def drop_zone() -> None:
    def take() -> None:
        if file := st.session_state["file"]:
            state.load_upload(Upload(file.name, file.getvalue()))

    with st.container(key="drop-zone"):
        st.file_uploader("Drop a file here", key="file", on_change=take)
    st.caption("CSV, TSV, columns separated by spaces, or an Excel workbook. It takes effect at once.")


def paste_box() -> None:
    def take() -> None:
        if (text := st.session_state["pasted"]).strip():
            state.load_upload(Upload("Pasted cells", text.encode(errors="replace")))

    label = "Paste cells from a spreadsheet, with or without their names"
    st.text_area(label, key="pasted", height=260, on_change=take, persist_state="session")
    st.button("Use these cells", on_click=take)


def examples() -> None:
    st.caption("All of these are generated, not measured.")
    for example in EXAMPLES:
        button, story = st.columns([2, 3], vertical_alignment="center")
        if button.button(example.title, width="stretch"):
            state.load_example(example)
            st.switch_page("pages/fit.py")
        story.caption(example.story)


def refusal() -> None:
    """Why the last data were not taken, with a button for each reading of an ambiguous file."""
    error, upload = state.session().refusal, state.session().upload
    if not error:
        return
    show_error(error)
    if isinstance(error, AmbiguousTable) and upload:
        for k, reading in enumerate(error.readings):
            decided = replace(upload, options={**upload.options, **reading.options})
            st.button(as_text(reading.label), f"reading-{k}", on_click=state.load_upload, args=(decided,))
    st.caption("The earlier data are still in use.")
