"""What happens before any page: a link is opened or deleted, and the visitor is told what there is to know."""

from __future__ import annotations

from typing import NoReturn

import streamlit as st

from fitting.analysis.saved import minimum
from fitting.analysis.saved.document import Saved
from fitting.errors import FittingError
from fitting_ui import computed, state
from fitting_ui.sharing import keeping, links
from fitting_ui.text import as_text, show_error, shown_errors


def receive() -> None:
    if links.DELETE in st.query_params:
        with st.container(width=640), shown_errors():
            _offer_deletion(st.query_params[links.DELETE])
        _stop()
    try:
        saved = links.follow(st.query_params.to_dict())
    except FittingError as error:
        # The page stays empty, since other data under this message could be taken for the sender's.
        with st.container(width=640):
            st.markdown("##### This link cannot be opened")
            show_error(error)
        _stop()
    if saved:
        enter(saved)
    with st.container(key="arrival"):  # Always there, so that the page under it keeps its place.
        keeping.keep()
        _regain_minimum()
        _notice()


def enter(saved: Saved) -> None:
    state.open_saved(saved)
    st.query_params.clear()
    st.switch_page(f"pages/{saved.page}.py")


def _stop() -> NoReturn:
    st.button("Go on to Fitboard", on_click=st.query_params.clear, type="tertiary", icon=":material/arrow_forward:")
    st.stop()


def _offer_deletion(key: str) -> None:
    """It asks first, since mail programs and chat previews open addresses unasked."""
    from fitting_ui.sharing import store

    if st.session_state.get("deleted") == key:
        st.success("The link is deleted, and its data with it.")
    elif not (found := store.opened_by(key)):
        st.info("There is no link to delete at this address. It was deleted already, or the address is cut short.")
    else:
        st.markdown("##### Delete this link?")
        st.markdown(
            f"The link that ends in `{found[0][-8:]}` was made on {found[1]:%Y-%m-%d}. It will stop working for "
            "everyone, and its data will be removed from this server. This cannot be undone."
        )
        if st.button("Delete the link", type="primary", icon=":material/delete:"):
            store.delete(key)
            st.session_state["deleted"] = key
            st.rerun()


def _regain_minimum() -> None:
    now = state.session()
    if now.expected:
        analysis, note = minimum.regained(now.analysis, now.expected, lambda it: computed.fit(it, now.table))
        now.analysis, now.expected = analysis, None
        if note:
            now.notice = analysis.fit_key, str(note)


def _notice() -> None:
    now = state.session()
    if now.notice and now.notice[0] == now.analysis.fit_key:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(as_text(now.notice[1]))
            st.button("Dismiss", on_click=setattr, args=(now, "notice", None), type="tertiary")
