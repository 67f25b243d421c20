"""The controls of the Batch page: where the series come from, and what they share."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import streamlit as st

from fitting.analysis.batch import Batch
from fitting.methods.base import LEAST_SQUARES
from fitting.tables.examples import EXAMPLES
from fitting_ui import state
from fitting_ui.text import as_text
from fitting_ui.widgets import bound


def change(**fields: Any) -> None:
    state.change(batch=replace(state.analysis().batch, **fields))


def invite() -> None:
    st.markdown("##### Fit one model to many series")
    st.markdown(
        "These data hold one series. For a batch, load a table with several y columns, or one with a column that "
        "names each row's series, or drop several files together."
    )
    example = next(example for example in EXAMPLES if example.batch)
    st.button(f"Try the example: {example.title}", on_click=state.load_example, args=(example,))


def series(batch: Batch) -> None:
    bound(
        st.selectbox,
        "One series for each",
        "batch.group",
        batch.group,
        lambda group: change(group=group),
        options=["", *batch.group_options],
        format_func=lambda name: f'Value of "{name}"' if name else "y column",
        help="Series stand side by side, or under one another with a column that names them. Files that are "
        "dropped together get such a column.",
        width=220,
    )
    if not batch.group:
        options = batch.column_options
        bound(
            st.multiselect,
            "Columns",
            "batch.columns",
            [name for name in batch.analysis.batch.columns if name in options],
            lambda chosen: change(columns=tuple(chosen)),
            options=options,
            placeholder=f"All {len(options):,}",
        )


def sharing(names: list[str]) -> tuple[str, ...]:
    """Returns the shared parameters. One that the model has lost waits for its return."""
    shared = [name for name in state.analysis().batch.shared if name in names]
    bound(
        st.multiselect,
        "Shared parameters",
        "batch.shared",
        shared,
        lambda chosen: change(shared=tuple(chosen)),
        options=names,
        placeholder="None: each series is fitted alone" if names else "This method has none",
        disabled=not names,
        help="A shared parameter has one value for all the series, which are then fitted together.",
    )
    return tuple(shared)


def caveats(batch: Batch) -> None:
    """Where a choice of the sidebar means something else for many series."""
    analysis = batch.analysis
    errors, remarks = analysis.applied_errors, []
    if analysis.solver != LEAST_SQUARES and not analysis.solver_obstacle:
        remarks.append("Batch uses the default solver, not gradient descent.")
    if not batch.group and isinstance(errors.y_from, str):
        remarks.append(f'The one column "{errors.y_from}" weighs every series.')
    if not batch.group and len(analysis.responses) > 1:
        remarks.append("Each column is a series of its own here, and not a replicate.")
    if not batch.group and analysis.series:
        remarks.append(f"Only the rows of {analysis.series} are fitted.")
    for remark in remarks:
        st.info(as_text(remark), icon=":material/info:")
