"""What is shown of many series' fits."""

from __future__ import annotations

import math
from functools import partial
from itertools import islice

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import fitting
from fitting.analysis import batch as many
from fitting.analysis.batch import Batch
from fitting.errors import listed
from fitting.inference.many import Fits
from fitting.inference.ranking import VERDICTS
from fitting.methods.base import Progress
from fitting.tables.roles import axis_label
from fitting_ui import batch_figures, chart, computed, intervals, notes, plot, state, tables
from fitting_ui.batch_choices import change
from fitting_ui.batch_figures import MOST_OVERLAID, PANELS
from fitting_ui.text import as_text, p_value, shown_errors
from fitting_ui.widgets import bound

CHART_PIXELS, SIGNIFICANT = 400, 0.05
NO_PARAMETERS = "A spline has no parameters to follow across the series."


def followed(fits: Fits) -> str:
    """The chosen quantity, or else a peak's area, or else the first that can differ between the series."""
    names = many.quantities(fits)
    wanted = (state.analysis().batch.followed, "area1", *(name for name in names if name not in fits.shared), *names)
    return next((name for name in wanted if name in names), "")


def failures(fits: Fits) -> None:
    if fits.failures:
        name, reason = next(iter(fits.failures.items()))
        words = f"{listed(fits.failures, 3)} could not be fitted. {f'{name}: ' * (len(fits.failures) > 1)}{reason}"
        st.warning(as_text(words), icon=":material/warning:")


def pictures(batch: Batch, fits: Fits) -> None:
    views = {"Overlay": _overlay, "Each series": _panels, "Across the series": _across}
    for tab, view in zip(st.tabs(list(views), key="batch-picture", on_change="rerun"), views.values()):
        if tab.open:
            with tab, shown_errors():
                view(batch, fits)


def summary(fits: Fits) -> None:
    how = as_text(f"together, sharing {listed(fits.shared, 4)}") if fits.shared else "each alone"
    st.markdown(f"**{len(fits):,} series**, fitted {how}")


def one_quantity(batch: Batch, fits: Fits) -> None:
    if not (quantity := followed(fits)):
        st.caption(NO_PARAMETERS)
        return
    with st.container(horizontal=True, wrap=False):
        options = many.quantities(fits)
        bound(st.selectbox, "Parameter", "batch.followed", quantity, lambda it: change(followed=it), options=options)
        intervals.method(many.refitting_obstacle(fits, quantity))
    if meaning := next(iter(fits.values())).meanings.get(quantity):
        st.caption(as_text(f"{quantity}: {meaning}"))
    choice = batch.analysis.intervals
    with shown_errors():
        rows = computed.of_batch(fits, many.across_rows, quantity, choice)
        tables.show(rows, "across-series")
    if quantity in many.shareable(fits):
        meaning = "Compares one value for all the series with a value for each, by the extra sum of squares."
        label = as_text(f"Test whether {quantity} differs")
        bound(st.toggle, label, "batch.tested", batch.analysis.batch.tested, lambda on: change(tested=on), help=meaning)
        if batch.analysis.batch.tested:
            with shown_errors():
                _difference(batch, fits, quantity)
    name, first = next(iter(fits.items()))
    # Each series has a correlation of its own.
    st.caption(as_text(f"{name}: " * bool(first.problem.weighing.correlation) + first.error_meaning))


def table(batch: Batch, fits: Fits, warning: DeltaGenerator) -> None:
    """A warning goes to the given place, which is in view."""
    found = computed.of_batch(fits, _results)
    if doubted := found["Series"][found["Doubts"] != ""].tolist():
        warning.warning(as_text(f"There are doubts about {listed(doubted, 4)}. The table below names them."))
    formats = {name: st.column_config.NumberColumn(format="%.6g") for name in found.select_dtypes("float")}
    formats["Failure"] = st.column_config.TextColumn(width="large")
    with st.container(gap=None):
        st.dataframe(found, hide_index=True, column_config=formats, placeholder="", row_height=28)
        tables.offer(lambda: found, "batch-results", len(found))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Look at one series", list(found["Series"]), key="batch-member", width=260)
        if st.button("Open in Fit", icon=":material/show_chart:", help="It is fitted alone there, and shares nothing."):
            state.adopt(batch.member(name))
            st.switch_page("pages/fit.py")


def _results(fits: Fits, progress: Progress) -> pd.DataFrame:
    def doubts(fit: fitting.Fit) -> str:
        progress("Checking each fit")
        words = (VERDICTS.get(note.code, note.code.replace("_", " ").capitalize()) for note in notes.doubts(fit))
        return "; ".join(dict.fromkeys(words))

    return many.results(fits, doubts)


def _difference(batch: Batch, fits: Fits, name: str) -> None:
    others = tuple(other for other in fits.shared if other != name)
    test = fitting.compare(common := computed.fits(batch, (*others, name)), apart := computed.fits(batch, others))
    verdict = "differs between the series" if test.p < SIGNIFICANT else "shows no clear difference"
    gain = f", ΔAICc = {test.delta_aicc:z.1f}" if math.isfinite(test.delta_aicc) else ""
    st.markdown(
        f"**{as_text(name)} {verdict}.**  \n"
        f"F({common.dof - apart.dof:g}, {apart.dof:g}) = {test.F:.4g}, {p_value(test.p)}{gain}",
        help="A p below 0.05, or a ΔAICc well above 0, favours a value for each series.",
    )


def _overlay(batch: Batch, fits: Fits) -> None:
    next(iter(fits.values())).require_one_predictor("An overlay")
    analysis = batch.analysis
    title = axis_label(batch.table, analysis.y) if batch.group else listed(batch.columns, 3)
    draw = partial(batch_figures.overlay, analysis, batch.table, fits, title)
    figure = computed.batch_figure(batch, fits, draw)
    chart.show(figure, key="batch-overlay", height=CHART_PIXELS, description="Every series with its curve")
    with st.container(horizontal=True, vertical_alignment="center"):
        plot.log_switches(dated=False)
        if len(fits) > MOST_OVERLAID:
            st.caption(f"An even sample of the {len(fits):,} series. All are fitted.")


def _panels(batch: Batch, fits: Fits) -> None:
    next(iter(fits.values())).require_one_predictor("A panel for each series")
    picture, first = st.container(), 0
    if len(fits) > PANELS:
        label = f"Show {PANELS} of {len(fits):,}, starting from"
        first = st.number_input(label, 1, len(fits), step=PANELS, key=f"first-panel-{len(fits)}", width=230) - 1
    with picture:
        height = CHART_PIXELS if len(fits) > 3 else 280
        figure = batch_figures.small_multiples(batch.analysis, dict(islice(fits.items(), first, first + PANELS)))
        chart.show(figure, key="batch-panels", height=height, description="Each series with its curve")


def _across(batch: Batch, fits: Fits) -> None:
    if not (quantity := followed(fits)):
        st.caption(NO_PARAMETERS)
        return
    found = many.across_table(computed.of_batch(fits, many.across, quantity, batch.analysis.intervals.level), quantity)
    figure = batch_figures.across_figure(found, by_name=many.series_numbers(list(fits)) is None)
    chart.show(figure, key="batch-across", height=CHART_PIXELS, description="One parameter against the series")
    if st.button("Send to Fit", icon=":material/show_chart:", help="Fit a curve to these values. You can come back."):
        state.load_result(found, f"{quantity} across {batch.analysis.source.name}")
        st.switch_page("pages/fit.py")
