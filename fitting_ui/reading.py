"""How a file was read: its raw lines, the reader's notes, and a control for each guess."""

from __future__ import annotations

import html
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from fitting.tables.reader import RawLine
from fitting_ui import state
from fitting_ui.text import as_text
from fitting_ui.upload import File, Upload
from fitting_ui.widgets import bound

LINES, AROUND, LONGEST_LINE = 60, 3, 400
LAST_LINE = 2**31 - 1
ROWS = {
    "names_row": ("Names row", 0, "The line that holds the columns' names, or 0 for none."),
    "first_row": ("First row", 1, "The first line of data. Set it to reach another table in the same file."),
    "last_row": ("Last row", 1, "The last line of data."),
}
ENCODINGS = ("utf_8", "utf_16", "cp1252", "latin_1", "cp1250", "cp1251", "shift_jis", "gb18030", "euc_kr", "mac_roman")
CHOICES = {
    "separator": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"},
        "What parts the cells. You can also type a character.",
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}, "Settles numbers with two readings, such as 1,234."),
    "date_order": (
        "Date order",
        {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
        "Settles dates with two readings, such as 03/04/2026.",
    ),
    "encoding": (
        "Encoding",
        {name: name.replace("_", "-").upper() for name in ENCODINGS},
        "Try another if names look garbled. You can also type an encoding's name.",
    ),
}
TEXT_ONLY = ("separator", "encoding")
"""These mean nothing in a workbook. Their lists are not complete, so they also take what is typed."""
DOUBTFUL = {"cut-off", "series-in-rows", "side-by-side", "packed", "settings"}
"""The codes of the reader's notes that say the table may not be the one that was meant."""


def show() -> None:
    upload = state.session().upload
    if not upload:
        return
    heading = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with heading:
        file = _file(upload)
    guesses = upload.guesses.get(file.name, {})
    used = {**guesses, **upload.options}
    with heading:
        first = _first_line(file, used)
    _raw_lines(file, used, first)
    with st.container(horizontal=True, key="guesses"):
        if len(file.sheets) > 1:
            _choice(upload, guesses, "sheet", "Sheet", {name: name for name in file.sheets}, "The workbook's sheets.")
        for name, (label, least, meaning) in ROWS.items():
            limits = {"min_value": least, "max_value": LAST_LINE, "value": None, "help": meaning}
            _override(st.number_input, upload, name, label, guesses.get(name), **limits)
    with st.container(horizontal=True, key="more-guesses"):
        for name, control in CHOICES.items():
            if not (file.sheets and name in TEXT_ONLY):
                _choice(upload, guesses, name, *control)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        scope = "every file" if len(upload.files) > 1 else "the file"
        st.caption(f"Grey values were guessed. Changing one reads {scope} again, and drops your edits.")
        if upload.options:
            st.button("Reset", on_click=state.load_upload, args=(Upload(upload.files),), icon=":material/undo:")


def notes() -> None:
    if found := state.table().attrs.get("notes"):
        with st.container(key="reader-notes", gap="xsmall"):
            for note in found:
                (st.warning if note.code in DOUBTFUL else st.info)(as_text(note))


def _file(upload: Upload) -> File:
    """Which file to look into. At first it is the one that could not be read, if there is one."""
    if len(upload.files) == 1:
        st.markdown(f"**{as_text(upload.name)}** as it was saved", width="stretch")
        return upload.files[0]
    names = [file.name for file in upload.files]
    first = len(upload.guesses) % len(names)
    return upload.files[names.index(st.selectbox("Look into", names, first, label_visibility="collapsed"))]


def _choice(
    upload: Upload, guesses: Mapping[str, Any], name: str, label: str, titles: Mapping[str, str], meaning: str
) -> None:
    def title(value: Any) -> Any:
        return titles.get(value, value)

    options = [*dict.fromkeys(filter(None, [*titles, upload.options.get(name)]))]
    more = {"index": None, "format_func": title, "help": meaning, "accept_new_options": name in TEXT_ONLY}
    _override(st.selectbox, upload, name, label, title(guesses.get(name)), options=options, **more)


def _override(widget: Any, upload: Upload, name: str, label: str, guess: object, **options: Any) -> None:
    hint = "Automatic" if guess is None else str(guess)
    bound(widget, label, name, upload.options.get(name), partial(_read_again, name), placeholder=hint, **options)


def _read_again(name: str, value: Any) -> None:
    if upload := state.session().upload:
        state.load_upload(upload.with_options(**{name: value}))


def _first_line(file: File, used: Mapping[str, Any]) -> int:
    top = max(1, (used.get("names_row") or used.get("first_row") or 1) - AROUND)
    st.caption("From line", width="content")
    key = f"from-line-{file.digest}-{used.get('sheet')}-{top}"
    return st.number_input("From line", 1, LAST_LINE, top, 20, key=key, label_visibility="collapsed", width=130)


def _raw_lines(file: File, used: Mapping[str, Any], first: int) -> None:
    read = partial(file.lines, sheet=used.get("sheet"), encoding=used.get("encoding"))
    body = [_line(line, used) for line in read(first, LINES)]
    # The end of the table is where a footer can be mistaken for data, so it is always shown.
    if (last := used.get("last_row") or 0) >= first + LINES:
        resume = max(last - AROUND, first + LINES)
        body += ["<tr><th>⋮</th><th></th><td></td></tr>"] * (resume > first + LINES)
        body += [_line(line, used) for line in read(resume, 4 * AROUND)]
    rows = "".join(body) or "<tr><td>There are no lines to show here.</td></tr>"
    st.html(f'<div class="raw" tabindex="0" aria-label="The lines of the file"><table>{rows}</table></div>')


def _line(line: RawLine, used: Mapping[str, Any]) -> str:
    part = next((name.removesuffix("_row") for name in ROWS if used.get(name) == line.number), "")
    inside = (used.get("first_row") or LAST_LINE) <= line.number <= (used.get("last_row") or 0)
    text = html.escape(line.text[:LONGEST_LINE])
    return f'<tr class="{"data" if inside else part}"><th>{line.number}</th><th>{part}</th><td>{text}</td></tr>'
