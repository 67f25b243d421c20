import numpy as np
import pytest

from fitting.analysis import reports
from fitting.analysis.model_choice import KINDS
from fitting.result import Fit
from fitting.tables.examples import EXAMPLES
from tests.ui.driving import ask, click, messages, new_visitor, open_way, rows, to_fit, upload

LINE = b"t,V\n0,1.1\n1,2.9\n2,5.2\n3,6.8\n4,9.1\n"


def test_it_opens_on_a_fitted_example(app):
    for name, value in EXAMPLES[0].recipe.values:
        assert float(rows(app)[name][0]) == pytest.approx(value, rel=0.1)
    assert [metric.label for metric in app.metric] == ["R²", "RMSE", "AICc"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_runs_from_its_defaults_with_every_section_open(app, kind):
    for section in ("constraints", "intervals", "working", "all-parameters"):
        app.session_state[section] = True
    app.selectbox(key="method").set_value(kind).run()
    assert not app.error
    for question in ("y from x", "x from y", "Slope and area", "Maxima and inflections"):
        ask(app, question)
        assert not app.error and not app.exception
        assert rows(app) or question == "x from y"


def test_closed_sections_compute_nothing(app, monkeypatch):
    monkeypatch.setattr(Fit, "integral", lambda *_: 1 / 0)
    monkeypatch.setattr(reports, "interval_rows", lambda *_: 1 / 0)
    assert not app.run().exception
    assert not app.switch_page("pages/predict.py").run().exception


def test_an_upload_is_fitted_and_survives_changes_of_page_and_method(app):
    upload(app, LINE)
    to_fit(app)
    slope = np.polyfit(range(5), [1.1, 2.9, 5.2, 6.8, 9.1], 1)[0]
    assert float(rows(app)["slope"][0]) == pytest.approx(slope, abs=1e-3)
    app.selectbox(key="method").set_value("Formula").run()
    app.text_input(key="Formula.text").set_value("k*t + b").run()
    app.selectbox(key="method").set_value("Line").run()
    app.switch_page("pages/data.py").run()
    to_fit(app)
    app.selectbox(key="method").set_value("Formula").run()
    assert float(rows(app)["k"][0]) == pytest.approx(slope, abs=1e-3)


def test_visitors_with_files_of_one_name_each_see_their_own(app):
    other = new_visitor()
    for visitor, content, slope in ((app, b"x,y\n0,0\n1,2\n2,4\n", 2), (other, b"x,y\n0,0\n1,3\n2,6\n", 3)):
        upload(visitor, content)
        to_fit(visitor)
        assert float(rows(visitor)["slope"][0]) == pytest.approx(slope)


@pytest.mark.parametrize(
    ("formula", "words"),
    [("a*exq(x)", "Did you mean"), ("a*ln(-1 - x)", "undefined"), ("", "empty"), ("2*x", "no parameters")],
)
def test_a_bad_formula_gets_a_sentence_and_stays(app, formula, words):
    app.text_input(key="Formula.text").set_value(formula).run()
    assert words in messages(app.error)
    assert app.text_input(key="Formula.text").value == formula


def test_one_distinct_x_gets_a_sentence(app):
    upload(app, b"x,y\n1,2\n1,3\n1,4\n")
    to_fit(app)
    assert "different values" in messages(app.error)


def test_a_file_without_a_table_leaves_the_data_in_place(app):
    upload(app, b"\n\n")
    assert app.error
    to_fit(app)
    assert "tau" in rows(app)


def test_a_remedy_is_one_click(app):
    open_way(app, "Examples")
    app.session_state["way"] = "Examples"
    click(app, "Runge's function")
    to_fit(app)
    assert "Runge" in messages(app.warning)
    next(button for button in app.button if "validation" in button.label).click().run()
    assert app.number_input(key="Polynomial.degree").value is None
    assert "c10" not in rows(app)


def test_synthetic_data_follow_their_controls_and_show_their_truth(app):
    open_way(app, "Synthetic")
    click(app, "Generate")
    open_way(app, "Synthetic")
    app.number_input(key="true.tau").set_value(0.75).run()
    to_fit(app)
    app.toggle(key="show_truth").set_value(True).run()
    value, _, truth = rows(app)["tau"]
    assert (float(value), truth) == (pytest.approx(0.75, rel=0.1), "0.75")


def test_pasted_cells_take_effect(app):
    open_way(app, "Paste")
    app.text_area(key="pasted").set_value("a\tb\n1\t5\n2\t9\n3\t13").run()
    to_fit(app)
    assert float(rows(app)["slope"][0]) == pytest.approx(4)


def test_a_long_table_goes_to_the_browser_in_part(app):
    upload(app, b"x,y\n" + b"".join(b"%d,%d\n" % (k, k * k) for k in range(10_000)))
    app.number_input(key="first-row").set_value(5001).run()
    assert app.dataframe[0].value["x"].tolist() == list(range(5000, 7000))


def test_a_file_with_two_readings_offers_both(app):
    upload(app, b"x\ty\n1\t1,250\n2\t2,500\n3\t3,750\n")
    next(button for button in app.button if button.label.endswith("1250")).click().run()
    to_fit(app)
    assert float(rows(app)["slope"][0]) == pytest.approx(1250)
