"""Work outlives a reload, a lost connection and a restart, because the browser's tab keeps a copy of it.

The copy is in the format of a link. Work that is too large for one makes the browser ask before leaving.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from fitting.analysis.saved import document, packing
from fitting.errors import FittingError
from fitting_ui import state

MOST_CELLS = 50_000
"""The copy is sent after every change, which must stay quick."""
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def keep() -> None:
    # After an interruption the browser may send its controls' old values, so restoring waits for their callbacks.
    _restore(st.session_state.pop("earlier", None))
    now = state.session()
    work = None if now.untouched else {"name": now.analysis.source.name, "copy": _copy()}
    # Work that waits behind "Back to" is in no copy.
    at_risk = bool(now.parent or (work and not work["copy"]))
    data = {"visit": st.session_state.setdefault("visit", uuid4().hex), "work": work, "at_risk": at_risk}
    mount = st.components.v2.component("keeping", js=_SCRIPT)
    mount(key="keeping", data=data, on_earlier_change=_take_earlier)


def _take_earlier() -> None:
    st.session_state["earlier"] = st.session_state["keeping"].get("earlier")


def _copy() -> str:
    """Empty for work that is too large."""
    saved = state.saved()
    key = saved.analysis, saved.tab
    if st.session_state.get("copied") != key:
        copy = ""
        if saved.cells <= MOST_CELLS:
            with suppress(FittingError):
                copy = packing.to_text(packing.pack(document.dump(saved)))
        st.session_state.update(copied=key, copy=copy)
    return st.session_state["copy"]


def _restore(earlier: Any) -> None:
    """Take back what the tab kept from an earlier visit. If other data were opened since, it waits behind them."""
    if not isinstance(earlier, dict):
        return
    now = state.session()
    on_example = now.example and now.example.source == now.analysis.source
    try:
        saved = document.load(packing.unpack(packing.from_text(str(earlier.get("copy")))))
    except FittingError:
        if on_example:
            lost = f'Your work on "{str(earlier.get("name"))[:200]}" could not be brought back after the interruption.'
            now.notice = now.analysis.fit_key, f"{lost} Open its data, link or file again. This is an example."
        return
    if on_example:
        state.open_saved(saved, keep_present=False)
        st.toast("Your work is back as you left it.", icon=":material/history:")
    elif saved.analysis.fit_key != now.analysis.fit_key:
        now.parent = state.Session.of(saved)
