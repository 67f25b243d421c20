"""The columns, the method and its settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any

import streamlit as st

from fitting.analysis import Analysis, peak_choice
from fitting.analysis.model_choice import KINDS
from fitting.methods.base import LEAST_SQUARES, SOLVERS, Setting
from fitting.methods.library import Model
from fitting.methods.peaks import Peaks
from fitting_ui import columns, library, state, weighing
from fitting_ui.widgets import bound

FREEDOMS = (
    *map(float, range(2, 10)),
    *(step * tens for tens in (10.0, 100.0) for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 7)),
    1e3,
)
"""The stops of the smoothing spline's slider."""
SPELT = {"emg": "Tailing (modified Gaussian)", "pseudo-voigt": "Pseudo-Voigt"}
BASELINES = {None: "None", 0: "Flat", 1: "Sloping", 2: "Curved"}


def show() -> None:
    analysis = state.analysis()
    with st.sidebar:
        columns.show()
        weighing.offer()
        _method(analysis)
        weighing.more()
        with st.expander("Solver"):
            _solver(analysis)
            _search(analysis)


def _method(analysis: Analysis) -> None:
    method = analysis.model.method_type
    options: dict[str, Any] = {"options": list(KINDS), "format_func": lambda kind: KINDS[kind].title}
    bound(st.selectbox, "Method", "method", analysis.model.kind, state.choose_method, **options)
    if method is Model:
        library.show(analysis)
        return
    st.caption(method.summary)
    others = [name for name in state.table().columns if name not in (analysis.x, analysis.y, analysis.series_column)]
    for entry in fields(method):
        if "setting" in entry.metadata:
            _setting(analysis, entry)
    if method is Peaks and (placed := analysis.model.setting("at")):
        _placed_peaks(len(placed))
    if method.several_predictors and others:
        bound(
            st.multiselect,
            "More predictors",
            "more_x",
            list(analysis.predictors[1:]),
            lambda chosen: state.change(more_x=tuple(chosen)),
            options=others,
            placeholder="None besides x",
        )


def _placed_peaks(count: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(f"{count} peak{'s are' if count > 1 else ' is'} placed.")
        afresh = peak_choice.with_peaks(state.analysis().model, {})
        meaning = "Find the peaks from the data again. Their bounds and ties are dropped."
        st.button("Find afresh", on_click=state.change, kwargs={"model": afresh}, help=meaning)


def _setting(analysis: Analysis, entry: Field[Any]) -> None:
    """The control that suits the type of a method's field."""
    setting: Setting = entry.metadata["setting"]
    value, kind = analysis.model.setting(entry.name), str(entry.type)

    def store(entered: Any) -> None:
        model = state.analysis().model
        if model.kind == "Peaks" and entry.name == "count":
            model = peak_choice.with_peaks(model, {})  # Another count means other peaks.
        state.change(model=model.with_settings(**{entry.name: entered}))

    def draw(widget: Any, shown: Any = value, on_change: Any = store, **options: Any) -> None:
        key = f"{analysis.model.kind}.{entry.name}"
        bound(widget, setting.label, key, shown, on_change, help=setting.help, **options)

    if analysis.model.kind == "Peaks" and entry.name == "count":
        value = len(analysis.model.setting("at")) or value
    if entry.name == "freedom":
        steps = sorted({0.0, value or 0.0, *(step for step in FREEDOMS if step < len(state.table()))})
        options = {"options": steps, "format_func": lambda step: f"{step:g}" if step else "Automatic"}
        draw(st.select_slider, value or 0.0, lambda step: store(step or None), **options)
    elif analysis.model.kind == "Peaks" and entry.name == "baseline":
        _baseline(value, int(setting.high or 0), store)
    elif setting.choices:
        draw(
            st.selectbox,
            options=list(setting.choices),
            format_func=lambda choice: SPELT.get(choice) or choice[:1].upper() + choice[1:],
        )
    elif kind == "bool":
        draw(st.checkbox)
    elif kind == "str":
        draw(st.text_input, autocomplete="off")
    elif kind.startswith(("int", "float")):
        number = int if kind.startswith("int") else float
        low, high = (None if limit is None else number(limit) for limit in (setting.low, setting.high))
        optional = {"value": None, "placeholder": setting.when_none} if setting.when_none else {}
        draw(st.number_input, value, min_value=low, max_value=high, format="%d" if number is int else "%g", **optional)
    else:
        draw(st.text_area, "\n".join(value), lambda text: store(tuple(filter(str.strip, text.splitlines()))))


def _baseline(degree: int | None, highest: int, store: Callable[[int | None], None]) -> None:
    """In words. A list cannot hold None as an entry, so it holds the words themselves."""
    titles = {each: BASELINES.get(each, f"Curved, of degree {each}") for each in (None, *range(highest + 1), degree)}
    degrees = {title: each for each, title in titles.items()}
    options = {"options": list(degrees), "help": "What the peaks stand on. It is fitted along with them."}
    bound(st.selectbox, "Baseline", "Peaks.baseline", titles[degree], lambda title: store(degrees[title]), **options)


def _solver(analysis: Analysis) -> None:
    reason = analysis.solver_obstacle
    bound(
        st.selectbox,
        "Solver",
        "solver",
        LEAST_SQUARES if reason else analysis.solver,
        lambda solver: state.change(solver=solver),
        options=SOLVERS,
        format_func=str.capitalize,
        disabled=bool(reason),
        help=reason
        or "Least squares solves a linear model directly, and any other by Levenberg-Marquardt. "
        "Gradient descent takes many more steps to the same answer.",
    )


def _search(analysis: Analysis) -> None:
    reason = analysis.model.method_type.cannot.get("start")
    bound(
        st.toggle,
        "Stay near my start",
        "stay",
        not (analysis.search or reason),
        lambda stay: state.change(search=not stay),
        disabled=bool(reason),
        help=reason
        or "Keep the minimum next to your starting values, even if a better one lies elsewhere. "
        "Starting values go in the table under the figure.",
    )
