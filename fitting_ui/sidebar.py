"""The columns, the method and its settings."""

from __future__ import annotations

from dataclasses import Field, fields
from typing import Any

import streamlit as st

from fitting.analysis import Analysis
from fitting.methods.base import LEAST_SQUARES, SOLVERS, Setting
from fitting.methods.library import Model
from fitting.model_choice import KINDS
from fitting_ui import columns, library, state
from fitting_ui.widgets import bound


def show() -> None:
    analysis = state.analysis()
    with st.sidebar:
        columns.show()
        columns.offer_errors()
        _method(analysis)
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


def _setting(analysis: Analysis, entry: Field[Any]) -> None:
    """The control that suits the type of a method's field."""
    setting: Setting = entry.metadata["setting"]
    value, kind = analysis.model.setting(entry.name), str(entry.type)

    def store(entered: Any) -> None:
        state.change(model=state.analysis().model.with_settings(**{entry.name: entered}))

    def draw(widget: Any, shown: Any = value, on_change: Any = store, **options: Any) -> None:
        key = f"{analysis.model.kind}.{entry.name}"
        bound(widget, setting.label, key, shown, on_change, help=setting.help, **options)

    if setting.choices:
        draw(st.selectbox, options=list(setting.choices), format_func=lambda choice: choice[:1].upper() + choice[1:])
    elif kind == "bool":
        draw(st.checkbox)
    elif kind == "str":
        draw(st.text_input, autocomplete="off")
    elif kind.startswith(("int", "float")):
        number = int if kind.startswith("int") else float
        low, high = (None if limit is None else number(limit) for limit in (setting.low, setting.high))
        optional = {"value": None, "placeholder": setting.when_none} if setting.when_none else {}
        draw(st.number_input, min_value=low, max_value=high, format="%d" if number is int else "%g", **optional)
    else:
        draw(st.text_area, "\n".join(value), lambda text: store(tuple(filter(str.strip, text.splitlines()))))


def _solver(analysis: Analysis) -> None:
    reason = analysis.model.method_type.cannot.get("solver")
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
