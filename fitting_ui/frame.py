"""What surrounds every page."""

from pathlib import Path

import streamlit as st

HERE = Path(__file__).parent
SIDEBAR_PIXELS = 320


def set_up() -> None:
    icon = (HERE / "icon.svg").read_text(encoding="utf-8")
    st.set_page_config("Fitboard", icon, layout="wide", initial_sidebar_state=SIDEBAR_PIXELS)
    st.logo((HERE / "logo.svg").read_text(encoding="utf-8"), size="large")
    st.html(HERE / "style.css")


def apologise(_: Exception) -> bool:
    """Stands in for the traceback of a fault of ours, which goes to the server's log."""
    st.error("Fitboard ran into a fault of its own. Your data and settings are kept: undo the last change to go on.")
    return True
