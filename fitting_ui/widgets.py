"""Widgets that show a value held elsewhere, so that it outlives the page and can be changed from anywhere."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st


def bound(
    widget: Callable[..., Any], label: str, key: str, shown: Any, on_change: Callable[[Any], None], /, **options: Any
) -> None:
    """Draw a widget that shows `shown`, and hands what the user enters to `on_change` before the next run."""
    if key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown
    widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **options)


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
