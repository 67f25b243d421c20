"""The Data page: bring data in, look at them and correct them."""

import streamlit as st

from fitting_ui import preview, reading, recipe, sources

WAYS = {"File": sources.drop_zone, "Paste": sources.paste_box, "Examples": sources.examples, "Synthetic": recipe.show}

offered, in_use = st.columns(2, gap="large")
with offered:
    for tab, (way, show) in zip(st.tabs(list(WAYS), key="way", on_change="rerun"), WAYS.items()):
        if tab.open:
            with tab:
                show()
                sources.refusal()
                if way in ("File", "Paste"):
                    reading.show()
with in_use:
    preview.show()
