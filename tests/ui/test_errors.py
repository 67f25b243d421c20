"""Weighing, intervals and the Predict page, against closed forms and SciPy."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.ui.driving import ask, click, estimate, fit_columns, messages, numbers_in, rows, to_fit

X = np.linspace(1, 10, 30)
NOISE = np.random.RandomState(5).randn(30)
LINE = 2 + 3 * X + 0.5 * NOISE


def choose(app, key, value):
    app.selectbox(key=key).set_value(value).run()


def weighted_slope(x, y, w, cov=True):
    values, covariance = np.polyfit(x, y, 1, w=w, cov=cov)
    return pytest.approx((values[0], np.sqrt(covariance[0, 0])), abs=0.06 * np.sqrt(covariance[0, 0]))


def test_errors_that_are_too_small_give_chi_squared_and_are_rescaled_in_one_click(app):
    fit_columns(app, x=X, y=LINE)
    choose(app, "errors.y", "constant")
    assert "Give the standard deviation" in messages(app.info)
    app.number_input(key="y-error-size").set_value(0.1).run()
    assert estimate(app, "slope") == weighted_slope(X, LINE, np.full(30, 10), "unscaled")
    assert f"χ² = {100 * np.polyfit(X, LINE, 1, full=True)[1][0]:.4g}" in messages(app.markdown)
    click(app, "Rescale the errors by the scatter")
    assert estimate(app, "slope") == weighted_slope(X, LINE, None)
    assert "taken as relative" in messages(app.caption)


def test_growing_scatter_is_weighed_in_one_click_and_undone_in_another(app):
    x = np.geomspace(1, 1000, 30)
    y = (1 + 3 * x) * (1 + 0.03 * NOISE)
    fit_columns(app, x=x, y=y)
    click(app, "Weigh by 1/x²")
    assert estimate(app, "slope") == weighted_slope(x, y, 1 / x)
    click(app, "Undo")
    assert estimate(app, "slope") == weighted_slope(x, y, None)


def test_errors_on_both_axes_are_offered_and_give_demings_line(app):
    x = X + 0.3 * NOISE[::-1]
    fit_columns(app, x=x, x_err=0.3, y=LINE, y_err=0.5)
    click(app, "Use both")
    (xx, xy), (_, yy) = np.cov(x, LINE)
    gap = yy - (0.5 / 0.3) ** 2 * xx
    assert estimate(app, "slope")[0] == pytest.approx((gap + np.hypot(gap, 2 * xy * 0.5 / 0.3)) / (2 * xy), abs=6e-4)
    assert app.selectbox(key="errors.robust").disabled
    assert app.selectbox(key="solver").disabled


def test_an_outlier_is_down_weighted_in_one_click_and_a_spline_says_that_it_cannot(app):
    fit_columns(app, x=X, y=LINE + 30 * (X == 10))
    click(app, "Use a robust fit")
    assert estimate(app, "slope")[0] == pytest.approx(np.polyfit(X[:-1], LINE[:-1], 1)[0], abs=0.02)
    assert not app.warning
    choose(app, "method", "SmoothingSpline")
    assert "Fitted without the robust fit" in messages(app.info)
    assert app.selectbox(key="errors.robust").disabled


def test_correlated_noise_widens_the_errors_in_one_click(app):
    x, drift = np.arange(2000.0), np.random.RandomState(0).randn(2000)
    for k in range(1, 2000):
        drift[k] += 0.6 * drift[k - 1]
    fit_columns(app, x=x, y=x + drift)
    before = estimate(app, "intercept")[1]
    click(app, "Allow for correlated noise")
    assert estimate(app, "intercept")[1] / before == pytest.approx(np.sqrt(1.6 / 0.4), rel=0.1)


def test_counts_with_zeros_get_the_poisson_estimate(app):
    counts = np.random.RandomState(1).poisson(0.5 * X)
    fit_columns(app, x=X, y=counts)
    choose(app, "errors.y", "poisson")
    app.checkbox(key="Line.intercept").uncheck().run()
    assert estimate(app, "slope") == pytest.approx(np.array([counts.sum(), counts.sum() ** 0.5]) / X.sum(), abs=6e-4)


def test_columns_of_replicates_get_a_lack_of_fit_test(app):
    again = 2 + 3 * X + 0.5 * NOISE[::-1] * (-1) ** np.arange(30)
    fit_columns(app, x=X, y=LINE, again=again)
    app.multiselect(key="replicates").set_value(["again"]).run()
    pure, whole = np.sum((LINE - again) ** 2) / 2, np.polyfit([*X, *X], [*LINE, *again], 1, full=True)[1][0]
    ratio = (whole - pure) / 28 / (pure / 30)
    assert f"F(28, 30) = {ratio:.3g}, p = {stats.f.sf(ratio, 28, 30):.2g}" in messages(app.markdown)


def test_an_asymmetric_interval_shows_by_itself(app):
    y = X / 4 + NOISE
    fit_columns(app, x=X, y=y)
    choose(app, "method", "Formula")
    app.text_input(key="Formula.text").set_value("x/tau").run()
    # The profile of 1/slope is that of the slope, turned over.
    slope = X @ y / (X @ X)
    reach = stats.t.ppf(0.975, 29) * np.sqrt(np.sum((y - slope * X) ** 2) / 29 / (X @ X))
    assert numbers_in(rows(app)["Limits of tau"][0]) == pytest.approx(
        [1 / (slope + reach), 1 / (slope - reach)], abs=0.006
    )


def test_a_calibration_matches_the_textbook_and_outlasts_a_change_of_page(app):
    fit_columns(app, x=X, y=LINE)
    ask(app, "x from y", readings="17\n90", replicates=3)
    to_fit(app)
    ask(app, "x from y")
    line = stats.linregress(X, LINE)
    scatter, found = np.std(LINE - line.intercept - line.slope * X, ddof=2), (17 - line.intercept) / line.slope
    error = scatter / line.slope * np.sqrt(1 / 3 + 1 / 30 + (found - X.mean()) ** 2 / (30 * X.var()))
    shown = rows(app)
    assert numbers_in(shown["17"][1]) == pytest.approx([found, error], abs=0.05 * error)
    assert (shown["17"][-1], shown["90"][-1]) == ("", "extrapolated")
    assert float(shown["Detection"][0]) == pytest.approx(3.3 * scatter / line.slope, rel=0.005)


def test_a_peak_has_its_area_its_maximum_and_a_derived_value(app):
    def peak(x, h, c, s):
        return h * np.exp(-((x - c) ** 2) / (2 * s**2))

    y = peak(X, 4, 5.5, 0.8) + 0.05 * NOISE
    fit_columns(app, x=X, y=y)
    choose(app, "method", "Formula")
    app.text_input(key="Formula.text").set_value("h*exp(-(x - c)^2/(2*s^2))").run()
    (h, c, s), covariance = optimize.curve_fit(peak, X, y, [4, 5.5, 0.8])
    slopes = np.sqrt(2 * np.pi) * np.array([s, 0, h])
    area = pytest.approx([s * slopes[2], np.sqrt(slopes @ covariance @ slopes)], abs=6e-4)
    ask(app, "Slope and area")
    assert numbers_in(rows(app)["1"][1]) == area
    ask(app, "Formulas of parameters", formulas="h*s*sqrt(2*pi)")
    assert numbers_in(rows(app)["h*s*sqrt(2*pi)"][0]) == area
    ask(app, "Maxima and inflections")
    assert numbers_in(rows(app)["Maximum"][0]) == pytest.approx([c, np.sqrt(covariance[1, 1])], abs=6e-4)


@pytest.mark.parametrize(
    ("question", "box", "words"),
    [("y from x", "places", "not a number"), ("Formulas of parameters", "formulas", "no parameter")],
)
def test_a_bad_question_gets_a_sentence_and_stays(app, question, box, words):
    ask(app, question, **{box: "oops"})
    assert words in messages(app.error)
    assert app.text_area(key=f"ask.{box}").value == "oops"
