"""The controls for how the data are weighed. One that cannot be honoured is disabled, and says why."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fitting.analysis.error_choice import FROM_COLUMN
from fitting.weighing import RULES
from fitting_ui import state
from fitting_ui.text import as_text
from fitting_ui.widgets import bound

KNOWN = {"column": "Known, from a column", "constant": "Known, the same for all"}
OF_X = {"": "None: x is exact", **KNOWN}
OF_Y = {
    "": "Estimate from the scatter",
    **KNOWN,
    **{rule: f"Weigh by {rule.replace('^2', '²')}" for rule in RULES},
    "weights": "Weigh by a column",
    "poisson": "Counts (Poisson)",
}
ROBUST = {"": "Off", "huber": "Huber", "bisquare": "Bisquare"}
HELP = {
    "y": "Known errors are standard deviations: they are drawn as bars, and give χ². Weights are only relative, so "
    "the scatter sets the errors' size. 1/x² and 1/y² suit a scatter that is a fixed share of the value, "
    "and y there is the fitted y.",
    "x": "Standard deviations of x. The fit then measures each point's distance along both axes.",
    "robust": "Gives outliers less weight, and rings them. Huber softens them, and bisquare ignores the furthest.",
    "correlated": "For readings that drift together, as a logger's do. The errors then allow for it (AR(1)).",
    "rescale": "Takes the known errors as relative, and sets their size from the scatter about the curve.",
}


def y_errors() -> None:
    # The list stays open to a method that can use only some of its entries.
    _errors("Errors of y", "y", OF_Y, state.analysis().model.method_type.cannot.get("sigma"))


def more() -> None:
    analysis = state.analysis()
    obstacles = analysis.errors.obstacles(analysis.model.method_type.cannot)
    with st.expander("More on errors and replicates"):
        _errors("Errors of x", "x", OF_X, obstacles.get("x"))
        robust = {"options": list(ROBUST), "format_func": ROBUST.get}
        _control(st.selectbox, "Robust fit", "robust", obstacles.get("robust"), **robust)
        _control(st.toggle, "Allow for correlated noise", "correlated", obstacles.get("correlated"))
        _control(st.toggle, "Rescale by the scatter", "rescale", obstacles.get("rescale"))
        bound(
            st.multiselect,
            "Replicates of y",
            "replicates",
            list(analysis.responses[1:]),
            lambda chosen: state.change(replicates=tuple(chosen)),
            options=_spare_columns(*analysis.responses[1:]),
            placeholder="No further columns",
            help="Columns that repeat the measurement of y, side by side. Repeated values of x need no setting.",
        )


def for_logger() -> None:
    errors = state.analysis().errors
    if "correlated" not in errors.obstacles({}):
        label = "Allow for correlated noise"
        bound(st.toggle, label, "logger", errors.correlated, lambda on: _change(correlated=on))
        st.caption("Switch this on for a logger's readings. Their noise drifts, and flexible curves would follow it.")


def offer() -> None:
    """Columns that look like errors are only ever offered. That of x is of use once y has its own."""
    analysis, roles = state.analysis(), state.session().roles
    errors, offered = analysis.errors, dict[str, tuple[str, str]]()
    if roles.y == analysis.y and roles.y_error and roles.y_error != analysis.x and not errors.y:
        offered["y"] = roles.y_error, analysis.y
    if roles.x == analysis.x and roles.x_error and not errors.x and (offered or "sigma" in errors.asked):
        offered["x"] = roles.x_error, analysis.x
    if offered:
        words = " and ".join(f'"{error}" looks like the error of "{name}"' for error, name in offered.values())
        changes = dict.fromkeys(offered, "column") | {f"{axis}_from": error for axis, (error, _) in offered.items()}
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="offer"):
            st.caption(as_text(f"{words}."))
            st.button("Use it" if len(offered) == 1 else "Use both", on_click=partial(_change, **changes))


def _errors(label: str, axis: str, kinds: dict[str, str], obstacle: str | None) -> None:
    errors, source = state.analysis().errors, f"{axis}_from"

    def choose(kind: str) -> None:
        roles, analysis = state.session().roles, state.analysis()
        likely = kind == "column" and getattr(roles, axis) == getattr(analysis, axis)
        _change(**{axis: kind, source: getattr(roles, f"{axis}_error") if likely else None})

    def store(value: Any) -> None:
        _change(**{source: value})

    _control(st.selectbox, label, axis, obstacle, choose, options=list(kinds), format_func=kinds.get)
    kind, given = "" if obstacle else getattr(errors, axis), getattr(errors, source)
    if kind in FROM_COLUMN:
        label = "Column of weights" if kind == "weights" else f"Column of the errors of {axis}"
        bound(st.selectbox, label, f"{axis}-error-column", given, store, options=_spare_columns(given), index=None)
    elif kind == "constant":
        label = f"Standard deviation of {axis}"
        bound(st.number_input, label, f"{axis}-error-size", given, store, value=None, min_value=0.0, format="%g")


def _control(widget: Any, label: str, name: str, obstacle: str | None, store: Any = None, **options: Any) -> None:
    errors = state.analysis().errors
    shown = getattr(errors.without(name) if obstacle else errors, name)
    store = store or (lambda value: _change(**{name: value}))
    bound(
        widget, label, f"errors.{name}", shown, store, disabled=bool(obstacle), help=obstacle or HELP[name], **options
    )


def _spare_columns(*chosen: str | None) -> list[str]:
    analysis = state.analysis()
    spare = [name for name in state.table().select_dtypes("number") if name not in (analysis.x, analysis.y)]
    return list(dict.fromkeys([*spare, *filter(None, chosen)]))


def _change(**fields: Any) -> None:
    state.change(errors=replace(state.analysis().errors, **fields))
