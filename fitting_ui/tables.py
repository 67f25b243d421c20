"""Tables of results, each of which can be copied and downloaded with every digit."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import streamlit as st

from fitting.analysis.cells import Cell, Rows, as_words, flattened
from fitting.tables.writer import to_csv
from fitting_ui.text import show_numbers

MOST_SHOWN, MOST_COPIED = 500, 10_000
"""In rows."""
_COPY_SCRIPT = Path(__file__).with_name("copy.js").read_text(encoding="utf-8")


def show(rows: Rows, name: str, stacked: bool = False) -> None:
    """With `stacked`, each error stands under its value, which makes a narrow table."""

    def words(cell: Cell) -> str | tuple[str, str]:
        value, _, error = as_words(cell).partition(" ± ")
        return (value, f"± {error}") if stacked and error else as_words(cell)

    if rows:
        with st.container(gap=None, key=f"table-{name}"):
            cells = [list(map(words, row.values())) for row in rows[:MOST_SHOWN]]
            show_numbers(list(rows[0]), cells, "even stacked" if stacked else "even")
            offer(lambda: flattened(rows), name, len(rows), MOST_SHOWN)


def offer(make: Callable[[], pd.DataFrame], name: str, count: int = 0, shown: float = math.inf) -> None:
    """The buttons under a table of `count` rows. One too long to copy is made only when it is downloaded."""
    with st.container(key=f"take-{name}", horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if count > shown:
            st.caption(f"The first {shown:,} of {count:,} rows.")
        if count <= MOST_COPIED:
            button = st.components.v2.component("copy", js=_COPY_SCRIPT, isolate_styles=False)
            button(key=f"copy-{name}", data={"text": _tabbed(make()), "name": name}, width="content")
        st.download_button(
            "CSV",
            lambda: to_csv(make()),
            f"{name}.csv",
            "text/csv",
            key=f"download-{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


def _tabbed(table: pd.DataFrame) -> str:
    """As a spreadsheet pastes it. It goes by way of the CSV, where text cannot pass for a formula."""
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"), newline="")))
    return text.getvalue()
