"""Fits, figures and tables, each computed once. Long work shows its progress at the place where it is asked for."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from fitting.analysis import Analysis, BatchChoice, Questions
from fitting.analysis.batch import Batch
from fitting.analysis.scene import Scene
from fitting.drawing import Window
from fitting.inference.many import Fits
from fitting.methods.base import Progress
from fitting.result import Fit
from fitting.tables.limits import MEGABYTE
from fitting_ui import deadline, figures
from fitting_ui.cache import Cache
from fitting_ui.chart import Figure
from fitting_ui.text import as_text

T = TypeVar("T")
QUIET_SECONDS = 0.4
OVERHEAD = 100_000
"""In bytes: a generous allowance for the small objects around an entry's arrays."""


def _fit_bytes(fit: Fit) -> int:
    # Besides x and y, a fit comes to hold its weights, fitted values, row order and kept rows.
    matrices = 4 * 8 * len(fit.curve.names) * (fit.curve.size + 8) if fit.covariance else 64 * fit.curve.size
    return fit.data.x.nbytes + 5 * fit.data.y.nbytes + matrices + OVERHEAD // 5


def _figure_bytes(figure: Figure) -> int:
    # Row numbers, error bars and the like go with the coordinates.
    return sum(3 * (trace["x"].nbytes + trace["y"].nbytes) for trace in figure["data"]) + OVERHEAD


_FITS = Cache[Fit](400 * MEGABYTE, lambda fit: _fit_bytes(fit) + OVERHEAD)
_BATCHES = Cache[Fits](300 * MEGABYTE, lambda fits: sum(map(_fit_bytes, fits.values())) + OVERHEAD)
_FIGURES = Cache(50 * MEGABYTE, _figure_bytes)
_FINDINGS = Cache[Any](100 * MEGABYTE, most_entries=512)


def fit(analysis: Analysis, table: pd.DataFrame) -> Fit:
    """One that ran out of time is not tried again by each page and control that asks for it."""
    key = analysis.fit_key
    if st.session_state.get("too slow") == key:
        raise deadline.TooSlow
    try:
        with _progress() as report:
            return _FITS.get(key, lambda: analysis.fit(table, report))
    except deadline.TooSlow:
        st.session_state["too slow"] = key
        raise


def fits(batch: Batch, shared: tuple[str, ...] = ()) -> Fits:
    counted = [0, 0]

    def count(done: int, total: int) -> None:
        counted[:] = done, total
        report("Fitting")

    with _progress(counted) as report:
        return _BATCHES.get(_batch_key(batch, shared), lambda: batch.fit(shared, report, count))


def about(fit: Fit, find: Callable[..., T], *arguments: Hashable) -> T:
    """`find(fit, *arguments)`, kept with the fit."""
    return _kept(fit, (find, *arguments), lambda: find(fit, *arguments))


def slowly(fit: Fit, find: Callable[..., T], *arguments: Hashable) -> T:
    """`find(fit, *arguments, progress)`, kept with the fit."""
    with _progress() as report:
        return _kept(fit, (find, *arguments), lambda: find(fit, *arguments, report))


def of_batch(fits: Fits, find: Callable[..., T], *arguments: Hashable) -> T:
    """`find(fits, *arguments, progress)`, kept with the first of the fits."""
    with _progress() as report:
        return _kept(next(iter(fits.values())), (find, *arguments), lambda: find(fits, *arguments, report))


def figure(scene: Scene, table: pd.DataFrame, window: Window | None = None) -> Figure:
    """Without a fit it shows the data alone."""
    scene = replace(scene, analysis=replace(scene.analysis, questions=Questions()))
    return drawn(figures.fit_figure, scene, table, window)


def drawn(draw: Callable[..., Figure], scene: Scene, table: pd.DataFrame, *arguments: Hashable) -> Figure:
    key = (draw, replace(scene.analysis, batch=BatchChoice()), scene.fit is None, _units(table), *arguments)
    return _FIGURES.get(key, lambda: draw(scene, table, *arguments))


def batch_figure(batch: Batch, fits: Fits, draw: Callable[[], Figure]) -> Figure:
    return _FIGURES.get((_batch_key(batch, fits.shared), batch.analysis.view, _units(batch.table)), draw)


def _batch_key(batch: Batch, shared: tuple[str, ...]) -> Hashable:
    return batch.analysis.fit_key, batch.group or tuple(batch.columns), frozenset(shared)


def _units(table: pd.DataFrame) -> str:
    return repr(table.attrs.get("units"))


def _kept(fit: Fit, key: Hashable, compute: Callable[[], T]) -> T:
    # A token stands for the fit, so that its findings do not keep it in memory.
    return _FINDINGS.get((fit.cache.setdefault(_kept, object()), key), compute)


@contextmanager
def _progress(counted: list[int] | None = None) -> Iterator[Progress]:
    """A line that appears once work has gone on for a moment. With how many are done and of how many, it is a bar."""
    line, started = st.empty(), time.monotonic()
    shown = started

    def report(doing: str) -> None:
        nonlocal shown
        check_time()
        if (now := time.monotonic()) - shown > QUIET_SECONDS:
            shown, words = now, f"{as_text(doing)}… {now - started:.0f} s"
            # Calling Streamlit also lets it stop a run that a newer one has superseded.
            if counted and counted[1]:
                line.progress(counted[0] / counted[1], f"{counted[0]:,} of {counted[1]:,} series. {words}")
            else:
                line.caption(f":material/hourglass_top: {words}")

    try:
        with deadline.limited() as check_time:
            yield report
    finally:
        line.empty()
