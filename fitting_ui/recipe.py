"""The controls of a synthetic data set."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fitting.errors import FittingError
from fitting.tables.limits import MAX_ROWS
from fitting.tables.synthetic import LARGEST_SEED, NOISES, SPACINGS
from fitting_ui import state
from fitting_ui.text import as_text, show_error
from fitting_ui.widgets import bound

ACROSS = 3
NOISE_HELP = "The standard deviation, in the unit of y. For proportional noise it is a share of y."


def show() -> None:
    recipe = state.session().recipe
    _field(st.text_input, "Formula", "formula", autocomplete="off")
    try:
        values = list(recipe.parameters().items())
    except FittingError as error:
        show_error(error)
        return
    for first in range(0, len(values), ACROSS):
        for column, (name, value) in zip(st.columns(ACROSS), values[first : first + ACROSS]):
            bound(column.number_input, as_text(name), f"true.{name}", value, partial(_set_value, name), format="%g")
    left, middle, right = st.columns(ACROSS)
    _field(left.number_input, "x from", "low", format="%g")
    _field(middle.number_input, "x to", "high", format="%g")
    _field(right.number_input, "Points", "count", min_value=2, max_value=MAX_ROWS)
    _field(left.selectbox, "Spacing", "spacing", options=list(SPACINGS), format_func=str.capitalize)
    _field(middle.selectbox, "Noise", "noise", options=list(NOISES), format_func=str.capitalize)
    counts = recipe.noise == "poisson"
    _field(right.number_input, "Noise size", "noise_size", min_value=0.0, format="%g", help=NOISE_HELP, disabled=counts)
    _field(left.number_input, "Share of outliers", "outliers", min_value=0.0, max_value=1.0, format="%g")
    _field(middle.number_input, "Seed", "seed", min_value=0, max_value=LARGEST_SEED)
    st.button("Generate", on_click=state.load_recipe, type="primary", disabled=_in_use())


def _field(widget: Any, label: str, name: str, **options: Any) -> None:
    shown = getattr(state.session().recipe, name)
    bound(widget, label, f"recipe.{name}", shown, lambda value: _change(**{name: value}), **options)


def _set_value(name: str, value: float) -> None:
    _change(values=tuple((dict(state.session().recipe.values) | {name: value}).items()))


def _in_use() -> bool:
    return state.analysis().source.recipe == state.session().recipe


def _change(**fields: Any) -> None:
    now = state.session()
    now.recipe = replace(now.recipe, **fields)
    # Synthetic data follow their controls at once, but other data are replaced only by the button.
    if now.analysis.source.name == state.SYNTHETIC:
        try:
            now.recipe.parameters()
        except FittingError:
            return  # `show` points at the fault, under the formula.
        state.load_recipe()
