"""The library, the notes, the diagnostics and the Compare page."""

import re

import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.signal import lfilter

import fitting
from fitting import api
from fitting_ui import diagnostics
from tests.ui.driving import click, estimate, fit_columns, messages, rows, to_fit

X = np.linspace(0, 10, 40)
DECAY = 5 * np.exp(-X / 2) + 1 + 0.05 * np.random.RandomState(0).randn(40)
FEW = {"Line": fitting.Line(), "Decay": fitting.Model("Exponential decay"), "Logarithm": fitting.Model("Logarithm")}


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


def compare(app):
    app.switch_page("pages/compare.py").run()
    click(app, "Compare models")


def ranked(app):
    lines = [line for block in app.html for line in block.value.split("</div>")]
    return {name: cells for name, *cells in filter(None, (re.findall(r"<span>([^<]*)", line) for line in lines))}


@pytest.fixture
def few_models(monkeypatch):
    monkeypatch.setattr(api, "contenders", lambda: FEW)


def test_the_library_is_searched_by_another_name(app):
    app.selectbox(key="method").set_value("Model").run()
    assert [radio.label for radio in app.radio] == list(fitting.models())
    app.text_input(key="library-search").set_value("4pl").run()
    [sigmoids] = app.radio
    sigmoids.set_value("Four-parameter logistic").run()
    assert "Four-parameter logistic" in messages(app.markdown)


def test_a_derived_quantity_has_its_error_and_the_model_opens_as_a_formula(app):
    fit_columns(app, t=X, V=DECAY)
    app.selectbox(key="method").set_value("Model").run()
    values, covariance = curve_fit(decay, X, DECAY, [5, 2, 1])
    tau = np.array([values[1], np.sqrt(covariance[1, 1])])
    assert estimate(app, "half-life") == pytest.approx(np.log(2) * tau, abs=6e-4)
    click(app, "Open as a formula")
    assert app.text_input(key="Formula.text").value == "a*exp(-x/tau) + c"
    assert estimate(app, "tau") == pytest.approx(tau, abs=6e-4)


def test_parameters_that_cannot_be_separated_are_put_right_in_one_click(app):
    fit_columns(app, t=X, V=DECAY - 1)
    app.selectbox(key="method").set_value("Formula").run()
    app.text_input(key="Formula.text").set_value("a*exp(b - x/2)").run()
    assert "cannot separate a and b" in messages(app.warning)
    app.button(key="remedy-0").click().run()
    assert not app.warning
    assert rows(app)["b"][1] == "fixed"


def test_diagnostics_are_computed_only_when_shown(app, monkeypatch):
    drawn = []
    monkeypatch.setattr(diagnostics, "figure", lambda seen: drawn.append(seen) or {})
    assert app.run() and not drawn
    app.session_state["picture"] = "Diagnostics"
    assert app.run() and drawn


def test_the_diagnostics_show_a_lines_known_correlation():
    figure = diagnostics.figure(fitting.diagnose(fitting.fit(X, DECAY, fitting.Line())))
    assert figure["data"][0]["y"].sum() == len(X)
    assert figure["data"][-1]["z"][0][1] == pytest.approx(-X.mean() / np.sqrt(np.mean(X**2)))


def test_compare_ranks_explains_and_carries_a_row_to_fit(app, few_models):
    fit_columns(app, t=X, V=DECAY)
    compare(app)
    shown = ranked(app)
    assert list(shown) == ["Exponential decay", "Straight line", "Logarithm"]
    assert "undefined" in shown["Logarithm"][0]

    def aicc(residuals, count):
        return 40 * np.log(residuals @ residuals / 40) + 2 * count * 40 / (40 - count - 1)

    line = aicc(DECAY - np.polyval(np.polyfit(X, DECAY, 1), X), 3)
    best = aicc(DECAY - decay(X, *curve_fit(decay, X, DECAY, [5, 2, 1])[0]), 4)
    left_out = [DECAY[k] - np.polyval(np.polyfit(np.delete(X, k), np.delete(DECAY, k), 1), X[k]) for k in range(40)]
    delta, error, count, verdict = shown["Straight line"]
    assert float(delta) == pytest.approx(line - best, abs=0.051)
    assert float(error) == pytest.approx(np.sqrt(np.mean(np.square(left_out))), rel=1e-3)
    assert (count, verdict) == ("2", "Pattern left")

    app.button(key="carry-0").click().run()
    to_fit(app)
    assert "half-life" in rows(app)


def test_a_comparison_outlasts_a_change_of_method_but_not_of_columns(app, few_models):
    fit_columns(app, t=X, V=DECAY, U=X**2)
    compare(app)
    for key, choice, kept in (("method", "Polynomial", True), ("y", "U", False)):
        to_fit(app)
        app.selectbox(key=key).set_value(choice).run()
        app.switch_page("pages/compare.py").run()
        assert bool(ranked(app)) == kept


def test_data_that_no_model_fits_get_a_reason_for_each(app, few_models):
    fit_columns(app, x=[1, 1, 1, 1], y=[2, 3, 4, 5])
    compare(app)
    assert "different values" in ranked(app)["Line"][0]


def test_the_opening_examples_formula_is_not_fitted_to_ones_own_data(app):
    fit_columns(app, x=[0, 1, 2, 3, 4, 5], y=[9.0, 5.1, 2.9, 2.0, 1.5, 1.3])
    app.selectbox(key="method").set_value("Formula").run()
    assert app.text_input(key="Formula.text").value == fitting.Formula().text


def test_compare_offers_to_allow_for_noise_that_drifts(app):
    def verdict_on_the_line():
        ranking = app.session_state["session"].comparison.ranking
        return next(row.verdict for row in ranking.rows if row.fit.name == "Straight line")

    x = np.linspace(0, 10, 300)
    fit_columns(app, x=x, y=5 + 2 * x + lfilter([0.1], [1, -0.9], np.random.RandomState(1).randn(300)))
    app.switch_page("pages/compare.py").run()
    click(app, "Compare models")
    assert verdict_on_the_line() == "Pattern left"
    click(app, "Allow for correlated noise, and compare again")
    assert verdict_on_the_line() == "Only noise left"
