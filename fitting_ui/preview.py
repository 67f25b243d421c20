"""The table in use: shown, edited and downloaded."""

from __future__ import annotations

from collections.abc import Hashable

import pandas as pd
import streamlit as st

from fitting.analysis.scene import Scene
from fitting.errors import FittingError
from fitting.tables.writer import to_csv
from fitting_ui import chart, columns, computed, new_column, reading, state, weighing
from fitting_ui.text import as_text
from fitting_ui.widgets import editor

MOST_ROWS, MOST_CELLS = 2000, 100_000
"""How much of a table goes to the browser at a time."""


def show() -> None:
    analysis, table = state.analysis(), state.table()
    with st.container(horizontal=True, vertical_alignment="center"):
        size = f"{len(table):,} rows, {table.shape[1]:,} column{'s' * (table.shape[1] != 1)}"
        st.markdown(f"**{as_text(analysis.source.name)}**  \n:small[{size}]", width="stretch")
        new_column.show()
        st.download_button(
            "CSV", lambda: to_csv(table), "data.csv", "text/csv", on_click="ignore", icon=":material/download:"
        )
        if st.button("Fit these data", type="primary", icon=":material/show_chart:"):
            st.switch_page("pages/fit.py")
    with st.container(horizontal=True, key="roles"):
        columns.show()
    with st.container():
        weighing.offer()
        reading.notes()
    with st.container():
        try:
            figure = computed.figure(Scene.of(analysis, table), table)
            chart.show(figure, key="preview-chart", height=210, description="The data")
        except FittingError as error:
            st.warning(as_text(error))
    _editor(table)


def _editor(table: pd.DataFrame) -> None:
    count = min(MOST_ROWS, MOST_CELLS // max(table.shape[1], 1))
    grid, first = st.container(), 0
    derived = [column.name for column in state.analysis().derived]
    if len(table) > count:
        label = f"Show {count:,} rows, starting from row"
        first = st.number_input(label, 1, len(table), step=count, key="first-row", width=260) - 1

    def version() -> Hashable:
        return state.analysis().source.digest, first, state.analysis().derived

    def store(edited: pd.DataFrame) -> Hashable:
        whole = pd.concat([table.iloc[:first], edited, table.iloc[first + count :]], ignore_index=True)
        whole.attrs = table.attrs
        state.load_edited(whole)
        # An edit changes the derived cells too, so a table that has them is drawn afresh.
        return None if derived else version()

    cells = table.iloc[first : first + count]
    cells = cells.set_axis(pd.RangeIndex(first + 1, first + 1 + len(cells)))
    cells.attrs = {}  # Arrow would try to send them along.
    # Streamlit's own format rounds to four decimals, which shows 1e-9 as 0.
    formats = {name: st.column_config.NumberColumn(format="%.10g") for name in cells.select_dtypes("number")}
    with grid:
        options = {"num_rows": "dynamic", "height": 260, "row_height": 28, "hide_index": False}
        editor("data-table", cells, version(), store, column_config=formats, disabled=derived, **options)
