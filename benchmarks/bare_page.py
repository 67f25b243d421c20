"""The least that a Streamlit page can do: read a file, and draw its points and a curve with `st.plotly_chart`."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

if file := st.file_uploader("File"):
    if st.session_state.get("name") != file.name:
        st.session_state.update(name=file.name, table=pd.read_csv(file))
    x, y = st.session_state["table"].to_numpy().T
else:
    x = y = np.linspace(0, 10, 160)
grid = np.linspace(0, 10, 500)
curve = go.Scatter(x=grid, y=np.exp(-grid / len(st.text_input("Formula", "a"))))
st.plotly_chart(go.Figure([(go.Scattergl if len(x) > 5000 else go.Scatter)(x=x, y=y, mode="markers"), curve]))
