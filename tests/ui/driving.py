"""Driving the app as a visitor would."""

import re
from pathlib import Path

import pandas as pd
from streamlit.testing.v1 import AppTest

DASHBOARD = Path(__file__).parents[2] / "dashboard.py"


def new_visitor():
    return AppTest.from_file(str(DASHBOARD), default_timeout=60).run()


def upload(app, *contents):
    app.switch_page("pages/data.py").run()
    files = [(f"run{k}.csv", content, "text/plain") for k, content in enumerate(contents, 1)]
    app.file_uploader[0].set_value(files).run()


def fit_columns(app, **columns):
    upload(app, pd.DataFrame(columns).to_csv(index=False).encode())
    to_fit(app)


def to_fit(app):
    app.switch_page("pages/fit.py").run()


def open_way(app, way):
    app.session_state["way"] = way
    app.switch_page("pages/data.py").run()


def ask(app, question, **typed):
    """Open a tab of Predict, and fill in its boxes."""
    app.session_state["question"] = question
    app.switch_page("pages/predict.py").run()
    for name, value in typed.items():
        app.session_state["question"] = question
        (app.text_area if isinstance(value, str) else app.number_input)(key=f"ask.{name}").set_value(value).run()


def numbers_in(cell):
    return [float(word) for word in re.findall(r"-?\d[\d.]*(?:e-?\d+)?", cell)]


def click(app, label):
    next(button for button in app.button if button.label.replace("\\", "") == label).click().run()


def rows(app):
    """The cells of the tables of numbers, by the first word of each row."""
    found = [re.findall(r"<td>([^<]*)", row) for block in app.html for row in block.value.split("<tr>")]
    return {cells[0].strip(): cells[1:] for cells in found if cells}


def messages(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def estimate(app, name):
    value, error = rows(app)[name]
    return float(value), float(error.removeprefix("± "))
