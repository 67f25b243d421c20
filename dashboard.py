"""Fitboard's entry point: `streamlit run dashboard.py`."""

import streamlit as st

from fitting_ui import chart, frame, loading


def main() -> None:
    loading.begin().result()
    from fitting_ui import state, widgets
    from fitting_ui.sharing import arrival
    from fitting_ui.text import shown_errors

    frame.set_up()
    pages = [
        st.Page("pages/fit.py", title="Fit", icon=":material/show_chart:", default=True),
        st.Page("pages/data.py", title="Data", icon=":material/table:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/leaderboard:"),
        st.Page("pages/predict.py", title="Predict", icon=":material/my_location:"),
        st.Page("pages/batch.py", title="Batch", icon=":material/stacked_line_chart:"),
        st.Page("pages/share.py", title="Share", icon=":material/share:"),
    ]
    page = st.navigation(pages, position="top")
    state.note_page(page.title.lower())
    widgets.begin_page(page.title)
    arrival.receive()
    with shown_errors():
        page.run()


if __name__ == "__main__":  # Streamlit's AppTest runs this file as a script.
    main()
else:
    # Started through st.App, even the first visit to a page's own address goes through main.
    app = st.App(main, routes=[chart.plotly_route()], on_script_error=frame.apologise)
    loading.begin()
