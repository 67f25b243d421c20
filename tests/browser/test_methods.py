"""Every method, run from the sidebar on an uploaded file, against NumPy and SciPy."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.interpolate import CubicSpline
from scipy.optimize import curve_fit
from scipy.signal import find_peaks


def two_peaks(x, height1, centre1, fwhm1, height2, centre2, fwhm2, baseline0):
    first, second = (np.exp2(-4 * ((x - c) / w) ** 2) for c, w in ((centre1, fwhm1), (centre2, fwhm2)))
    return height1 * first + height2 * second + baseline0


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


RANDOM = np.random.RandomState(3)
PEAKS = {"height1": 5, "centre1": 3, "fwhm1": 1.5, "height2": 3, "centre2": 7, "fwhm2": 2, "baseline0": 1}
X, LOAD = np.linspace(0, 10, 120), RANDOM.uniform(0, 1, 120)
SIGNAL = two_peaks(X, **PEAKS) + 0.05 * RANDOM.randn(120)
COOLING = decay(X, 4, 2.5, 1) + 0.05 * RANDOM.randn(120)
FILE = pd.DataFrame({"time": X, "signal": SIGNAL, "cooling": COOLING, "load": LOAD}).to_csv(index=False)


def linear(y, **columns):
    design = np.column_stack(np.broadcast_arrays(*columns.values()))
    values, [rss], *_ = np.linalg.lstsq(design, y)
    variances = np.diag(np.linalg.inv(design.T @ design)) * rss / (len(y) - len(columns))
    return dict(zip(columns, zip(values, np.sqrt(variances))))


def nonlinear(function, y, **start):
    values, covariance = curve_fit(function, X, y, list(start.values()), xtol=1e-13, ftol=1e-13)
    return dict(zip(start, zip(values, np.sqrt(np.diag(covariance)))))


def assert_rounds_to(text, number):
    assert float(text) == pytest.approx(number, abs=0.51 * 10.0 ** Decimal(text).as_tuple().exponent)


def assert_shown(app, reference):
    shown = {name: cells for name, cells in app.numbers().items() if not name.isdigit()}  # Without the peak table.
    assert shown.keys() == reference.keys()
    for name, (value, error) in reference.items():
        assert_rounds_to(shown[name][0], value)
        assert float(shown[name][1].removeprefix("± ")) == pytest.approx(error, rel=0.05)


def test_all_eight_methods_on_an_uploaded_file(app):
    app.upload("run.csv", FILE)
    app.go_to_fit()
    app.choose("y", "signal")

    app.choose("method", "Straight line")
    assert_shown(app, linear(SIGNAL, intercept=1, slope=X))
    r_squared, rmse, _ = app.page.get_by_test_id("stMetricValue").all_inner_texts()
    assert_rounds_to(r_squared, np.corrcoef(X, SIGNAL)[0, 1] ** 2)
    assert_rounds_to(rmse, np.std(SIGNAL - np.polyval(np.polyfit(X, SIGNAL, 1), X)))

    app.choose("method", "Several predictors")
    app.choose("more_x", "load")
    assert_shown(app, linear(SIGNAL, b0=1, b1=X, b2=LOAD))
    expect(app.page.locator(".ytitle")).to_have_text("Observed signal")
    app.widget("more_x").get_by_label("Clear all").click()
    app.settle()

    app.choose("method", "Polynomial")
    app.enter("Degree", "3")
    assert_shown(app, linear(SIGNAL, c0=1, c1=X, c2=X**2, c3=X**3))

    app.choose("method", "Basis functions")
    app.enter("Functions", "1\ncos(x)\nsqrt(x)")
    assert_shown(app, linear(SIGNAL, c0=1, c1=np.cos(X), c2=np.sqrt(X)))

    app.choose("method", "Peaks")
    app.choose("Peaks-baseline", "Flat")
    app.click("All parameters")
    assert_shown(app, nonlinear(two_peaks, SIGNAL, **PEAKS))
    assert app.chart("plot.data.filter(trace => trace.name == 'Components').length") == 3

    app.choose("method", "Extrema spline")
    app.enter("Prominence", "1")
    knots = np.sort([0, *find_peaks(SIGNAL, prominence=1)[0], *find_peaks(-SIGNAL, prominence=1)[0], 119])
    expect(app.page.get_by_text("Values at the knots")).to_be_visible()
    if not app.page.get_by_text("Parameter", exact=True).count():
        app.click("Values at the knots")
    values = app.page.locator(".st-key-all-parameters td:last-child").all_inner_texts()
    assert list(map(float, values)) == pytest.approx(SIGNAL[knots], rel=1e-5)
    spline = CubicSpline(X[knots], SIGNAL[knots], bc_type="natural")
    app.visit("Predict")
    for shown, value in zip(app.numbers()["5"], (spline(5), spline(5, 1)), strict=True):
        assert_rounds_to(shown, value)
    app.click("Slope and area")
    _, area, how = app.numbers()["0"]
    assert_rounds_to(area, spline.integrate(0, 10))
    assert how == "closed form"
    app.visit("Fit")

    app.choose("y", "cooling")
    app.choose("method", "Formula")
    app.enter("Formula", "a*exp(-time/tau) + c")
    assert_shown(app, nonlinear(decay, COOLING, a=4, tau=2.5, c=1))

    app.page.locator("summary", has_text="Solver").click()
    app.settle()
    app.choose("solver", "Gradient descent")
    assert_shown(app, nonlinear(decay, COOLING, a=4, tau=2.5, c=1))
    app.click("How it was computed")
    expect(app.page.locator(".st-key-working")).to_contain_text("gradient", ignore_case=True)
    expect(app.page.locator(".st-key-convergence .ytitle")).to_have_text("Sum of squares")
