"""Working in the chart: the range, excluded points and peaks. Each gesture has a plain control too."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import streamlit as st

from fitting.analysis import peak_choice, typed
from fitting.analysis.scene import Scene, with_range
from fitting.errors import FittingError
from fitting_ui import state
from fitting_ui.chart import Gesture
from fitting_ui.text import as_text
from fitting_ui.widgets import bound

ZOOM, RANGE, EXCLUDE, PEAK = "Zoom", "Range", "Exclude", "Add peak"
GESTURES = {ZOOM: "", RANGE: "span", EXCLUDE: "lasso", PEAK: "click"}
"""What the chart listens for."""
MOST_LISTED = 2000
FIELD_PIXELS = 140


def chosen() -> str:
    tool = state.session().tool
    return tool if tool in _offered() else ZOOM


def picker() -> None:
    def store(tool: str) -> None:
        state.session().tool = tool

    options = {"options": _offered(), "required": True, "label_visibility": "collapsed"}
    bound(st.segmented_control, "What the pointer does", "tool", chosen(), store, **options)


def gesture(scene: Scene) -> str:
    # With several predictors the chart does not run along x, so a drag cannot give its range.
    return "" if chosen() == RANGE and len(scene.data.x) > 1 else GESTURES[chosen()]


def apply(scene: Scene, made: Gesture) -> None:
    ends = [scene.scale.value(x, made.pixel[0]) for x, _ in (made.path[0], made.path[-1])]
    if chosen() == RANGE:
        state.adopt(with_range(scene.analysis, min(ends), max(ends)))
    elif chosen() == PEAK:
        _add_peak(scene, ends[0])
    elif len(made.path) < 4:
        state.adopt(scene.clicked(made.path[0], made.pixel, made.lower_panel))
    else:
        state.adopt(scene.lassoed(made.path, made.lower_panel))


def controls(scene: Scene) -> None:
    if chosen() != ZOOM:
        with st.container(horizontal=True, vertical_alignment="bottom", key="plain-controls"):
            {RANGE: _range, EXCLUDE: _rows, PEAK: _peaks}[chosen()](scene)


def tally(scene: Scene) -> None:
    """What is left out, and the way to bring it back."""
    selection, excluded = scene.analysis.selection, int(scene.excluded.sum())
    if excluded:
        words = f"{excluded:,} point{'s' * (excluded > 1)} excluded"
        _leaving_out(words, "Restore", lambda: state.adopt(scene.restored()))
    if selection.ranged:
        words = f"{int(scene.outside.sum()):,} outside the range"
        _leaving_out(words, "Clear the range", lambda: state.adopt(with_range(state.analysis(), None, None)))


def _leaving_out(words: str, label: str, undo: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content", wrap=False):
        st.caption(f"{words}.", width="content")
        st.button(label, on_click=undo, type="tertiary")


def _offered() -> list[str]:
    return [tool for tool in GESTURES if tool != PEAK or state.analysis().model.kind == "Peaks"]


def _hint(words: str) -> None:
    st.caption(words, width="stretch")


def _range(scene: Scene) -> None:
    def store(end: str, value: float | None) -> None:
        now = state.analysis()
        state.adopt(with_range(now, **{"low": now.selection.low, "high": now.selection.high, end: value}))

    clock = scene.data.clocks[0]
    options = {"value": None, "format": "%.10g", "width": FIELD_PIXELS, "placeholder": "No limit"}
    for end, label in (("low", "Fit from"), ("high", "Fit to")):
        shown, unit = getattr(scene.analysis.selection, end), f", in {clock.unit}" if clock else ""
        bound(st.number_input, label + unit, f"range-{end}", shown, partial(store, end), **options)
    _hint("Drag across the chart to set the range." if gesture(scene) else as_text(f"A range of {scene.analysis.x}."))


def _rows(scene: Scene) -> None:
    def store(column: str, text: str) -> None:
        try:
            state.adopt(scene.with_excluded_rows(column, typed.row_numbers(text, len(scene.table_rows))))
        except FittingError as error:
            st.toast(as_text(error), icon=":material/error:", duration="long")

    columns = scene.analysis.responses
    for k, column in enumerate(columns):
        label = "Excluded rows" + as_text(f": {column}") * (len(columns) > 1)
        rows = scene.excluded_rows(column)
        if len(rows) <= MOST_LISTED:
            options = {"placeholder": "3, 7-9", "autocomplete": "off", "width": 190}
            bound(st.text_input, label, f"excluded-{k}", typed.row_list(rows), partial(store, column), **options)
    _hint("Click a point, or draw around several. Do it again to restore them.")


def _peaks(scene: Scene) -> None:
    def remove(number: int | None) -> None:
        if number:
            state.change(model=peak_choice.without_peak(scene.analysis.model, scene.fit, number))

    options = {"value": None, "format": "%.10g", "width": FIELD_PIXELS, "placeholder": "Its centre"}
    bound(st.number_input, "Add a peak at", "add-peak", None, partial(_add_peak, scene), **options)
    centres = dict(enumerate(peak_choice.centres(scene.analysis.model, scene.fit), 1))
    bound(
        st.selectbox,
        "Remove a peak",
        "remove-peak",
        None,
        remove,
        options=list(centres),
        index=None,
        format_func=lambda number: f"{number}, at {centres[number]:.5g}",
        placeholder="Choose",
        disabled=len(centres) < 2,
        width=FIELD_PIXELS + 20,
    )
    _hint("Click the chart where a peak is missing.")


def _add_peak(scene: Scene, place: float | None) -> None:
    low, high = scene.fit.data.limits if scene.fit else scene.data.limits
    if place is not None and low <= place <= high:
        state.change(model=peak_choice.with_peak(scene.analysis.model, scene.fit, place))
    elif place is not None:
        st.toast(f"A peak must lie among the fitted points, from {low:g} to {high:g}.", icon=":material/error:")
