"""Running a comparison of many models, and what is shown of it."""

from __future__ import annotations

import html
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from fitting.analysis import Analysis, reports
from fitting.analysis.cells import flattened
from fitting.analysis.scene import Scene
from fitting.errors import FittingError
from fitting.inference.ranking import Ranking, Row
from fitting.methods.registry import contenders
from fitting_ui import chart, computed, deadline, figures, state, tables, weighing
from fitting_ui.state import Comparison
from fitting_ui.text import as_text
from fitting_ui.traces import STYLES
from fitting_ui.widgets import bound

FIRST_ROWS, FIRST_OVERLAID, CHART_PIXELS = 12, 3, 480
REDRAW_SECONDS = 0.25
TITLES = {
    "Model": "Best first. Of two that the data cannot tell apart, the simpler leads.",
    "ΔAICc": "AICc less that of the first row. Lower is better, and less than about 4 is no real difference.",
    "CV error": "The cross-validated error: how far off each point is when predicted from the others, in y's unit.",
    "Parameters": "How many were fitted.",
    "Residuals": "What is left after the fit, or why the fit should not be used.",
}


def current() -> Comparison | None:
    """The comparison of the data in use, if one was made."""
    made = state.session().comparison
    return made if made and made.key == state.analysis().data_key else None


def invite() -> None:
    st.markdown("##### Which model suits these data?")
    st.markdown(
        f"One click fits {len(contenders())} models, with no starting values: the whole library, polynomials, peaks "
        "and a spline. They are listed best first. Of two that the data cannot tell apart, the simpler leads."
    )
    if state.analysis().clock(state.table()):
        weighing.for_logger()


def run(analysis: Analysis) -> None:
    """Shows the leaders as they arrive. What has arrived is kept if the run is stopped or superseded."""
    total, shown, share = len(contenders()), 0.0, 0.0
    with st.container(horizontal=True, vertical_alignment="center"):
        bar = st.progress(0.0, "Starting…")
        st.button("Stop", icon=":material/stop:")
    leaders, drawn = st.empty(), None

    def report(_: str = "") -> None:
        nonlocal shown, drawn
        check_time()
        if time.monotonic() - shown < REDRAW_SECONDS:
            return
        shown = time.monotonic()
        # Calling Streamlit also lets it stop this run.
        bar.progress(share, f"Tried {round(share * total)} of {total} models…")
        if (made := current()) and made is not drawn:
            drawn, ranking = made, made.ranking
            leaders.html(_head() + "".join(_line(ranking, row, "arriving") for row in ranking.rows[:FIRST_ROWS]))

    def keep(ranking: Ranking) -> None:
        nonlocal share
        share = 1 - ranking.remaining / total
        overlaid = tuple(row.fit.name for row in ranking.rows[:FIRST_OVERLAID])
        now.comparison = Comparison(analysis.data_key, ranking, overlaid)
        report()

    now = state.session()
    now.comparison = None
    try:
        # When no model can be fitted, each has a row that gives its reason.
        with deadline.limited() as check_time, suppress(FittingError):
            analysis.rank(state.table(), progress=report, on_result=keep)
    except deadline.TooSlow as error:
        now.notice = analysis.fit_key, str(error)


def findings(made: Comparison) -> None:
    ranking = made.ranking
    with st.container(key="notes", gap="xsmall"):
        if ranking.remaining:
            st.warning(f"Stopped with {ranking.remaining} models still to try, so a better one may be missing.")
        for note in ranking.notes:
            (st.info if note.code == "indistinct" else st.warning)(as_text(note))
        if ranking.rows and not ranking.notes and not ranking.remaining and ranking.rows[0].sound:
            st.success(as_text(f"{ranking[0].name} suits these data best."))


def offer_drift(made: Comparison) -> bool:
    """Whether the user asks to compare again, allowing for correlated noise."""
    if not (remedy := reports.drift_remedy(made.ranking)):
        return False
    st.caption("Or the noise itself drifts, as a logger's does. Then flexible curves lead only by following it.")
    if asked := st.button("Allow for correlated noise, and compare again", "compare-again", type="primary"):
        state.adopt(state.analysis().with_keywords(remedy.options))
    return asked


def listing(made: Comparison) -> None:
    ranking = made.ranking
    rows = st.container(gap=None, key="ranking")
    everything = len(ranking) > FIRST_ROWS and st.toggle(f"Show all {len(ranking)}", key="all-rows")
    with rows:
        st.html(_head())
        for k, row in enumerate(ranking.rows if everything else ranking.rows[:FIRST_ROWS]):
            _row(made, row, k)
        tables.offer(lambda: flattened(reports.ranking_rows(ranking)), "comparison")
    if ranking.failures:
        with st.expander(f"{len(ranking.failures)} could not be fitted", expanded=not ranking.rows):
            st.html("".join(_cells(failure, "failed") for failure in ranking.failures.items()))


def overlay(analysis: Analysis, made: Comparison | None) -> None:
    """The data alone, until there are fits to draw."""
    table, fits = state.table(), {fit.name: fit for fit in made.ranking} if made else {}
    scene = Scene.of(analysis.data_alone, table)
    if made and fits:
        figure = figures.overlay_figure(scene, table, [fits[name] for name in made.overlaid])
    else:
        figure = computed.figure(scene, table)
    chart.show(figure, key="overlay", height=CHART_PIXELS, description="The chosen models and their residuals")
    if fits:
        st.caption(f"Tick up to {len(STYLES)} models to draw them.")
    if made and fits:
        best = made.ranking[0]
        st.caption(as_text(f"Every model is fitted to the same {len(best.data):,} points. {best.error_meaning}"))


def _row(made: Comparison, row: Row, place: int) -> None:
    name = row.fit.name
    on = name in made.overlaid
    with st.container(horizontal=True, vertical_alignment="center", gap=None, wrap=False):
        options = {
            "label_visibility": "collapsed",
            "width": 30,
            "disabled": not on and len(made.overlaid) == len(STYLES),
        }
        bound(st.checkbox, as_text(f"Draw {name}"), f"overlay-{place}", on, partial(_overlay, name), **options)
        st.html(_line(made.ranking, row))
        if st.button("Open in Fit", f"carry-{place}", type="tertiary", width=90):
            state.adopt(state.analysis().with_method(row.method))
            st.switch_page("pages/fit.py")


def _overlay(name: str, on: bool) -> None:
    if made := current():
        others = tuple(other for other in made.overlaid if other != name)
        state.session().comparison = replace(made, overlaid=(*others, name) if on else others)


def _head() -> str:
    cells = "".join(f'<span title="{html.escape(meaning)}">{title}</span>' for title, meaning in TITLES.items())
    return f'<div class="ranked head">{cells}</div>'


def _line(ranking: Ranking, row: Row, style: str = "") -> str:
    delta, error = ranking.delta_aicc(row), row.cross_validated_error
    cells = [
        row.fit.name,
        f"{delta:z,.1f}" if math.isfinite(delta) else "–",
        f"{error:#.4g}".removesuffix(".") if math.isfinite(error) else "–",
        str(row.parameters),
        row.verdict,
    ]
    return _cells(cells, f"{style} {'' if row.sound else 'unsound'}")


def _cells(cells: Sequence[str], style: str) -> str:
    return f'<div class="ranked {style}">{"".join(f"<span>{html.escape(cell)}</span>" for cell in cells)}</div>'
