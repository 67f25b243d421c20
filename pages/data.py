"""The Data page: bring data in, look at them and correct them."""

import streamlit as st

from fitting_ui import preview, recipe, sources

WAYS = {"File": sources.drop_zone, "Paste": sources.paste_box, "Examples": sources.examples, "Synthetic": recipe.show}

offered, in_use = st.columns([4, 5], gap="large")
with offered:
    for tab, show in zip(st.tabs(list(WAYS), key="way", on_change="rerun"), WAYS.values()):
        if tab.open:
            with tab:
                show()
    sources.refusal()
with in_use:
    preview.show()
