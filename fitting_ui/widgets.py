"""Widgets that show a value held elsewhere, so that it outlives the page and can be changed from anywhere."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

TWIN = "--twin"
REPEATS = 3
"""For how many runs a new twin is told its value. A browser that gets several runs at once draws only the last."""


def bound(
    widget: Callable[..., Any], label: str, key: str, shown: Any, on_change: Callable[[Any], None], /, **options: Any
) -> None:
    """Draw a widget that shows `shown`, and hands what the user enters to `on_change` before the next run."""
    key = _showing(key, shown)

    def hand_on() -> None:
        nonlocal shown
        if (entered := st.session_state.get(key, shown)) != shown:
            shown = entered
            on_change(entered)

    widget(label, key=key, on_change=hand_on, **options)


def begin_page(name: str) -> None:
    """On another page a key makes a new widget, which starts at its default unless it is told its value again."""
    if st.session_state.get("page of the widgets") != name:
        twins = st.session_state.get("twins", {})
        st.session_state["twins"] = {key: (current, max(repeats, 1)) for key, (current, repeats) in twins.items()}
        st.session_state["page of the widgets"] = name


def _showing(key: str, shown: Any) -> str:
    """The key of a widget that holds `shown`.

    A browser that has not yet seen a new value sends the old one with its next action, which would undo the change.
    So a twin takes the widget's place, and to the one that left the old value is no news.
    """
    twins: dict[str, tuple[str, int]] = st.session_state.setdefault("twins", {})
    current, repeats = twins.get(key, (key, 0))
    if st.session_state.get(current, shown) != shown:
        current, repeats = key + TWIN * (current == key), REPEATS
    if repeats or current not in st.session_state:
        st.session_state[current] = shown
        twins[key] = current, max(repeats - 1, 0)
    return current


@dataclass
class _Editing:
    key: str
    version: Hashable
    original: pd.DataFrame
    latest: pd.DataFrame
    on_edit: Callable[[pd.DataFrame], Hashable]


def editor(
    name: str, cells: pd.DataFrame, version: Hashable, on_edit: Callable[[pd.DataFrame], Hashable], **options: Any
) -> None:
    """An editable table. `version` identifies what it shows, and `on_edit` returns the version after an edit.

    Streamlit keeps edits as differences from the table that it was first given. So that table and its `on_edit`
    stay, along with the cursor and the scroll position, until something else changes the version.
    """
    editing = st.session_state.get(name)
    if not editing or editing.version != version or editing.key not in st.session_state:
        editing = st.session_state[name] = _Editing(f"{name}-{uuid4().hex}", version, cells, cells, on_edit)
    edited = st.data_editor(editing.original, key=editing.key, placeholder="", **options)
    touched = any(st.session_state[editing.key].values()) or editing.latest is not editing.original
    if touched and not edited.equals(editing.latest):
        editing.latest, editing.version = edited, editing.on_edit(edited)
        st.rerun()
