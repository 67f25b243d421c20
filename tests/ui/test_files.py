"""The Data page's side of reading files."""

import numpy as np
import pandas as pd
import pytest

from tests.ui.driving import click, estimate, fit_columns, messages, rows, to_fit, upload

TWO_TABLES = b"Run 7\nt,V\n1,2\n2,4\n3,6\n4,8\n5,10\n\nCalibration\nI,B\n1,7\n2,14\n3,21\n"


def slope(app):
    to_fit(app)
    return float(rows(app)["slope"][0])


def add_column(app, formula):
    app.text_input(key="column-formula").set_value(formula)
    click(app, "Add")


def test_another_table_is_reached_by_its_first_row_and_left_by_reset(app):
    upload(app, TWO_TABLES)
    assert app.number_input(key="first_row").placeholder == "3"
    app.number_input(key="first_row").set_value(11).run()
    assert slope(app) == pytest.approx(7)
    app.switch_page("pages/data.py").run()
    click(app, "Reset")
    assert slope(app) == pytest.approx(2)


def test_a_file_that_was_refused_can_be_rescued(app):
    upload(app, b"x~y\n1~5\n2~10\n3~15\n")
    assert app.error
    assert any("2~10" in block.value for block in app.html)
    separator = app.selectbox(key="separator")
    separator.options.append("~")
    separator.set_value("~").run()
    assert slope(app) == pytest.approx(5)


def test_a_bad_override_gets_a_sentence_and_stays_to_be_corrected(app):
    upload(app, TWO_TABLES)
    app.number_input(key="first_row").set_value(5).run()
    app.number_input(key="last_row").set_value(4).run()
    assert "below the last" in messages(app.error)
    assert app.number_input(key="last_row").value == 4


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"\x89PNG\r\n", "an image"), (b"%PDF-1.7", "a PDF"), (b"", "empty"), (b"PK\x03\x04\x14\x00", "cut off")],
)
def test_what_holds_no_table_leaves_the_data_and_their_lines_in_place(app, content, words):
    upload(app, TWO_TABLES)
    upload(app, content)
    assert words in messages(app.error)
    assert any("Calibration" in block.value for block in app.html)
    assert slope(app) == pytest.approx(2)


def test_an_error_column_is_offered_and_applied_only_when_asked(app):
    x, y, s = np.arange(1, 7), [2.1, 3.9, 6.2, 7.8, 10.1, 12.2], np.repeat([0.2, 0.4, 0.8], 2)
    fit_columns(app, x=x, y=y, y_err=s)
    assert estimate(app, "slope")[0] == pytest.approx(np.polyfit(x, y, 1)[0], abs=1e-3)
    click(app, "Use it")
    values, covariance = np.polyfit(x, y, 1, w=1 / s, cov="unscaled")
    assert estimate(app, "slope") == pytest.approx((values[0], np.sqrt(covariance[0, 0])), abs=0.005)
    assert "the errors that you gave" in messages(app.caption)
    app.selectbox(key="method").set_value("ExtremaSpline").run()
    assert not app.error
    fit_columns(app, x=x, y=y, y_err=2 * s)
    assert app.selectbox(key="errors.y").value == ""


def test_the_two_readings_stay_on_offer_while_the_earlier_data_are_changed(app):
    upload(app, b"x\ty\n1\t1,250\n2\t2,500\n3\t3,750\n")
    add_column(app, "2*Time")
    assert "2*Time" in app.selectbox(key="x").options
    app.button(key="reading-0").click().run()
    assert slope(app) in (1250, 1.25)


def test_dates_are_fitted_in_the_chosen_unit_from_a_stated_origin(app):
    fit_columns(app, when=pd.date_range("2026-03-25 10:00", periods=20, freq="30min"), level=np.arange(20) * 6.0)
    for unit, rate in (("hours", 12), ("minutes", 0.2)):
        app.selectbox(key="time_unit").set_value(unit).run()
        assert float(rows(app)["slope"][0]) == pytest.approx(rate)
        assert f"{unit} since 2026-03-25 10:00" in messages(app.info)


def test_columns_from_formulas_straighten_an_arrhenius_plot(app):
    kelvin = np.linspace(280, 360, 9)
    upload(app, pd.DataFrame({"T (K)": kelvin, "k": 1e6 * np.exp(-5000 / kelvin)}).to_csv(index=False).encode())
    add_column(app, "1/Q")
    assert "no column Q" in messages(app.error)
    for formula, role in (("1/T", "x"), ("ln(k)", "y")):
        add_column(app, formula)
        app.selectbox(key=role).set_value(formula).run()
    assert slope(app) == pytest.approx(-5000)
    app.switch_page("pages/data.py").run()
    app.button(key="remove-0").click().run()
    assert app.selectbox(key="x").value == "T (K)"


def test_several_files_are_series(app):
    upload(app, b"x,y\n1,2\n2,4\n3,6\n", b"x,y\n1,4\n2,8\n3,12\n")
    assert slope(app) == pytest.approx(2)
    for series, expected in (("run2.csv", 4), ("", 3)):
        app.selectbox(key="series").set_value(series).run()
        assert slope(app) == pytest.approx(expected)


def test_a_table_that_may_be_misread_gets_a_warning(app):
    upload(app, b"t,0,5,10,20,40\nA,9.1,7.2,5.5,3.3,1.2\nB,8.8,7.9,6.1,4.0,2.2\n")
    [note] = [note for note in app.session_state["session"].table.attrs["notes"] if note.code == "series-in-rows"]
    assert str(note) in messages(app.warning)
