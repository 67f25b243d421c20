"""The ways to bring data in: a file, pasted cells or an example."""

from __future__ import annotations

import streamlit as st

from fitting.tables.examples import EXAMPLES
from fitting.tables.limits import MAX_FILE_BYTES, MEGABYTE
from fitting.tables.reader import AmbiguousTable
from fitting_ui import state
from fitting_ui.text import as_text, show_error
from fitting_ui.upload import Upload


def drop_zone() -> None:
    # A new key empties the zone, so that each drop replaces the last and does not add to it.
    key = f"files-{st.session_state.setdefault('drops', 0)}"

    def take() -> None:
        if files := st.session_state[key]:
            state.load_upload(Upload.of((file.name, file.getvalue()) for file in files))
            st.session_state["drops"] += 1

    first = not state.session().upload
    with st.container(key="drop-zone" if first else "drop-strip"):
        st.file_uploader(
            "Drop a file here",
            key=key,
            on_change=take,
            accept_multiple_files=True,
            max_upload_size=MAX_FILE_BYTES // MEGABYTE,
            label_visibility="visible" if first else "collapsed",
        )
    if first:
        st.caption(
            "Text, CSV, JSON or a workbook, just as the instrument saved it. It takes effect at once. "
            "Several files dropped together become series."
        )


def paste_box() -> None:
    def take() -> None:
        if (text := st.session_state["pasted"]).strip():
            state.load_upload(Upload.of([("Pasted cells", text.encode(errors="replace"))]))

    label = "Paste cells from a spreadsheet, with or without their names"
    height = 120 if state.session().upload else 260
    st.text_area(label, key="pasted", height=height, on_change=take, persist_state="session")
    st.button("Use these cells", on_click=take)


def examples() -> None:
    st.caption("All of these are generated, not measured.")
    for example in EXAMPLES:
        button, story = st.columns([2, 3], vertical_alignment="center")
        if button.button(example.title, width="stretch"):
            state.load_example(example)
            st.switch_page("pages/batch.py" if example.batch else "pages/fit.py")
        story.caption(example.story)


def refusal() -> None:
    """Why the last data were not taken, with a button for each reading of an ambiguous file."""
    error, upload = state.session().refusal, state.session().upload
    if not error:
        return
    show_error(error)
    with st.container(horizontal=True, vertical_alignment="center"):
        if isinstance(error, AmbiguousTable) and upload:
            for k, reading in enumerate(error.readings):
                decided = upload.with_options(**reading.options)
                st.button(as_text(reading.label), f"reading-{k}", on_click=state.load_upload, args=(decided,))
        st.caption("The earlier data are still in use.")
