"""Fits and figures, each computed once for an analysis."""

from __future__ import annotations

import time

import pandas as pd
import streamlit as st

from fitting.analysis import Analysis
from fitting.methods.base import Progress
from fitting.result import Fit
from fitting.tables.limits import MEGABYTE
from fitting_ui import figures
from fitting_ui.cache import Cache
from fitting_ui.chart import Figure
from fitting_ui.text import as_text

QUIET_SECONDS = 0.4
OVERHEAD = 100_000
"""In bytes: a generous allowance for the small objects around an entry's arrays."""


def _fit_bytes(fit: Fit) -> int:
    # Besides x and y, a fit comes to hold its weights, fitted values, row order and kept rows.
    matrices = 4 * 8 * len(fit.curve.names) * (fit.curve.size + 8)
    return fit.data.x.nbytes + 5 * fit.data.y.nbytes + matrices + OVERHEAD


def _figure_bytes(figure: Figure) -> int:
    return sum(trace["x"].nbytes + trace["y"].nbytes for trace in figure["data"]) + OVERHEAD


_FITS = Cache(400 * MEGABYTE, _fit_bytes)
_FIGURES = Cache(50 * MEGABYTE, _figure_bytes)


def fit(analysis: Analysis, table: pd.DataFrame) -> Fit:
    """Long work shows its progress at this place in the page."""
    line = st.empty()
    try:
        return _FITS.get(analysis.fit_key, lambda: analysis.fit(table, _progress(line)))
    finally:
        line.empty()


def figure(analysis: Analysis, table: pd.DataFrame, fit: Fit | None = None) -> Figure:
    """Without a fit it shows the data alone."""

    def draw() -> Figure:
        if fit:
            return figures.fit_figure(analysis, table, fit)
        return figures.data_figure(analysis, table, analysis.data(table))

    return _FIGURES.get((analysis, fit is None, repr(table.attrs.get("units"))), draw)


def _progress(line: st.delta_generator.DeltaGenerator) -> Progress:
    started = shown = time.monotonic()

    def report(doing: str) -> None:
        nonlocal shown
        if (now := time.monotonic()) - shown > QUIET_SECONDS:
            shown = now
            # Calling Streamlit also lets it stop a run that a newer one has superseded.
            line.caption(f":material/hourglass_top: {as_text(doing)}… {now - started:.0f} s")

    return report
