import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import fitting
from tests.export import cases
from tests.ui.driving import messages, rows


def exports_page(analysis, table):
    from fitting_ui import exports

    exports.show(analysis, table, analysis.fit(table))


def model_page():
    from fitting_ui import saved_model

    saved_model.show()


def opened(content):
    app = AppTest.from_function(model_page, default_timeout=60).run()
    return app.file_uploader[0].set_value(("model.json", content, "application/json")).run()


def test_the_python_that_is_shown_gives_the_curve():
    analysis, table, fit = cases.fitted(cases.pendulum)
    app, namespace = AppTest.from_function(exports_page, args=(analysis, table), default_timeout=60).run(), {}
    exec(app.code[0].value, namespace)

    assert namespace["f"](0.5) == pytest.approx(2 * np.pi * np.sqrt(0.5 / fit.params["g"]), rel=1e-14)


def test_a_language_that_cannot_hold_the_curve_says_why():
    chosen = cases.analysed(pd.DataFrame({"y": cases.noise(300)}), "Row number", "y", "InterpolatingSpline")
    app = AppTest.from_function(exports_page, args=chosen, default_timeout=60)
    app.session_state["equation-language"] = "excel"

    assert "a cell holds 8,192" in messages(app.run().error)
    assert not app.exception


def test_a_saved_model_gives_values_slopes_and_areas():
    x = np.linspace(0, 3, 9)
    app = opened(fitting.save_model(fitting.fit(x, x**2 + 1, fitting.Polynomial(2))))
    app.text_area(key="model-at").set_value("2 5").run()

    assert rows(app)["2"] == ["5", "4", ""]
    assert rows(app)["5"] == ["26", "10", "extrapolated"]
    assert rows(app)["0"] == ["3", "12"]


@pytest.mark.parametrize("case", cases.CASES)
def test_every_kind_of_model_opens(case):
    app = opened(fitting.save_model(cases.fitted(case)[2]))

    assert not app.exception and not app.error and app.code


def test_a_damaged_model_gets_a_sentence():
    assert "damaged" in messages(opened(b"{").error)
