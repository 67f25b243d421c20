"""Five everyday jobs, from the data as they arrive to the final numbers, against NumPy and SciPy."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import optimize, stats

from benchmarks.serving import DASHBOARD
from fitting.tables import experiments


def numbers_in(text):
    return [float(word) for word in re.findall(r"-?\d[\d.]*(?:e-?\d+)?", text)]


def assert_estimate(text, value, error):
    """The error has two digits, and the value ends where the error does."""
    shown, shown_error = numbers_in(text)
    assert shown_error == pytest.approx(error, rel=0.06)
    assert shown == pytest.approx(value, abs=0.06 * error)


def solve(residuals, start, known_errors=False):
    found = optimize.least_squares(residuals, start, x_scale="jac", xtol=1e-13, ftol=1e-13)
    rss = 2 * found.cost
    variance = 1 if known_errors else rss / (len(found.fun) - len(start))
    return found.x, np.linalg.inv(found.jac.T @ found.jac) * variance, rss


def says(app, words):
    expect(app.page.get_by_text(words).first).to_be_visible()


def compare_models(app):
    app.page.get_by_role("button", name="Compare models").click()
    expect(app.page.locator(".st-key-carry-0")).to_be_visible(timeout=90_000)
    app.settle()
    rows = app.page.locator(".st-key-ranking .ranked:not(.head)")
    return {
        name: cells
        for name, *cells in rows.evaluate_all("rows => rows.map(r => [...r.children].map(c => c.textContent))")
    }


def test_a_lab_report(app):
    table = experiments.pendulum()

    def assert_fitted(rows):
        length, length_error, period, period_error = rows.to_numpy().T

        def distances(unknown):
            g, true = unknown[0], unknown[1:]
            return np.append((2 * np.pi * np.sqrt(true / g) - period) / period_error, (true - length) / length_error)

        values, covariance, chi_squared = solve(distances, [9.8, *length], known_errors=True)
        assert_estimate(" ".join(app.numbers()["g"]), values[0], np.sqrt(covariance[0, 0]))
        says(app, f"χ² = {chi_squared:.4g} for {len(rows) - 1} degrees of freedom")

    app.open("data")
    app.click("Paste")
    app.page.locator(".st-key-pasted textarea").fill(table.to_csv(sep="\t", decimal=",", index=False))
    app.click("Use these cells")
    app.click("Use both")
    app.go_to_fit()
    app.choose("method", "Formula")
    app.enter("Formula", "T = 2*pi*sqrt(L/g)")
    says(app, ": not plausible")

    bad = tuple(table.loc[6, ["L (m)", "T (s)"]].tolist())
    app.click("Exclude")
    app.drag(bad)
    says(app, ": plausible")
    assert_fitted(table.drop(6))
    app.drag(bad)
    says(app, ": not plausible")
    assert_fitted(table)

    app.visit("Share")
    figure = app.download("SVG").path().read_text("utf-8")
    assert all(words in figure for words in ("L (m)", "T (s)", "Residual"))
    assert "<image" not in figure


def test_a_spectrum(app):
    table = experiments.spectra()
    app.upload("spectra.csv", table.to_csv(index=False))
    app.go_to_fit()
    app.click("Range")
    app.drag((930, 800), (1180, 800))
    app.choose("method", "Peaks")
    says(app, "3 Gaussian peaks on a slope")
    low, high = (float(app.page.get_by_label(label, exact=True).input_value()) for label in ("Fit from", "Fit to"))
    assert (low, high) == pytest.approx((930, 1180), abs=2)

    app.click("Add peak")
    app.widget("remove-peak").locator("input").click()
    app.page.get_by_role("option", name="2, at").click()
    says(app, "2 Gaussian peaks on a slope")
    app.settle()
    app.drag((1032, 600))
    says(app, "3 Gaussian peaks on a slope")
    for number in "12":
        app.widget("equal-widths").locator("button", has_text=number).click()
        app.settle()
    says(app, "tie for fwhm2")

    rows = table[table.iloc[:, 0].between(low, high)]
    x, bands = rows.iloc[:, 0].to_numpy(), [(0, 1, 2), (3, 4, 2), (5, 6, 7)]

    def reference(column):
        """For each band, the value and error of its centre, height, width and area."""

        def residuals(p):
            peaks = sum(p[height] * np.exp2(-4 * ((x - p[centre]) / p[width]) ** 2) for centre, height, width in bands)
            return peaks + p[8] + p[9] * (x - 900) - rows[column].to_numpy()

        p, covariance, _ = solve(residuals, [1000, 900, 24, 1030, 400, 1110, 300, 36, 500, -0.6])
        for band in bands:
            sides, shape = list(band[1:]), np.sqrt(np.pi / np.log(16))
            gradient = shape * p[sides[::-1]]
            area = shape * p[sides].prod(), np.sqrt(gradient @ covariance[np.ix_(sides, sides)] @ gradient)
            yield [*((p[k], np.sqrt(covariance[k, k])) for k in band), area]

    for number, band in enumerate(reference("20 °C"), 1):
        for cell, estimate in zip(app.numbers()[str(number)][:4], band, strict=True):
            assert_estimate(cell, *estimate)

    app.visit("Batch")
    app.choose("batch-followed", "area2")
    app.click("Across the series")
    expect(app.page.locator(".st-key-batch-across .point")).to_have_count(12)
    shown = app.numbers()
    for column in table.columns[1:]:
        assert_estimate(shown[column.split()[0]][0], *list(reference(column))[1][3])


def test_two_inhibitors(app, visitors):
    table = experiments.two_inhibitors()
    app.upload("plate.csv", table.to_csv(index=False))
    app.go_to_fit()
    app.click("Log x")
    says(app, "0 (control)")
    app.choose("method", "Library model")
    app.page.get_by_label("Search the library").fill("4PL")
    says(app, "4PL, dose-response")
    app.click("Four-parameter logistic")
    app.click("Fit each series")
    app.choose("batch-shared", "top")
    app.choose("batch-shared", "bottom")
    app.click("Test whether ec50 differs")
    says(app, "ec50 differs between the series")

    which, dose, y = (table["Compound"] == "B").to_numpy(int), *table.iloc[:, 1:].to_numpy().T

    def residuals(p):
        return p[0] + (p[1] - p[0]) / (1 + (dose / p[4:][which]) ** p[2:4][which]) - y

    best, covariance, rss = solve(residuals, [5, 100, 1, 1, 20, 90])
    dof = len(y) - 6

    def excess(value, k):
        held = solve(lambda p: residuals(np.insert(p, k, value)), np.delete(best, k))[2]
        return (held / rss - 1) * dof - stats.f.ppf(0.95, 1, dof)

    sent = app.numbers()
    for k, compound in ((4, "A"), (5, "B")):
        assert_estimate(sent[compound][0], best[k], np.sqrt(covariance[k, k]))
        limits = [optimize.brentq(excess, best[k], best[k] * factor, args=(k,)) for factor in (0.5, 2)]
        assert numbers_in(sent[compound][1]) == pytest.approx(limits, abs=0.051)
    common = solve(lambda p: residuals(np.append(p, p[-1])), best[:5])[2]
    test = f"F(1, {dof}) = {(common / rss - 1) * dof:.4g}"
    says(app, test)

    colleague = visitors(app.address)
    colleague.open(app.create_link()[0])
    says(colleague, test)
    says(colleague, "0 (control)")
    assert colleague.numbers() == sent


def test_a_calibration(app):
    table = experiments.standards()
    x, y = table.to_numpy().T
    app.upload("standards.csv", table.to_csv(index=False))
    app.go_to_fit()
    says(app, "The scatter grows")
    app.click("Weigh by 1/x²")

    def aicc(degree):
        rss, count = np.polyfit(x, y, degree, w=1 / x, full=True)[1].item(), degree + 2
        return len(x) * np.log(rss) + 2 * count * len(x) / (len(x) - count - 1)

    app.visit("Compare")
    ranked = compare_models(app)
    assert next(iter(ranked)) == "Straight line"
    assert float(ranked["Polynomial of degree 2"][0]) == pytest.approx(aicc(2) - aicc(1), abs=0.051)

    readings = np.geomspace(30, 70_000, 20).round().astype(int).tolist()
    app.visit("Predict")
    app.click("x from y")
    app.enter("Readings of y", "\n".join(map(str, readings)))
    says(app, "3.3 s/slope and 10 s/slope")
    (slope, intercept), covariance = np.polyfit(x, y, 1, w=1 / x, cov=True)
    scatter = np.sqrt(np.sum(((y - slope * x - intercept) / x) ** 2) / (len(x) - 2))

    def beyond_band(at, reading):
        spread = np.sqrt([at, 1] @ covariance @ [at, 1] + (scatter * (reading - intercept) / slope) ** 2)
        return abs(slope * at + intercept - reading) - stats.t.ppf(0.975, len(x) - 2) * spread

    shown, formula = app.numbers(), app.page.locator(".st-key-inverse-formula code").inner_text()
    for reading in readings:
        _, value, interval, note = shown[str(reading)]
        expected = (reading - intercept) / slope
        assert numbers_in(value)[0] == pytest.approx(expected, rel=3e-3)
        assert eval(formula.removeprefix("="), {"A2": reading}) == pytest.approx(expected, rel=1e-9)
        assert (note == "extrapolated") == (not 1 <= expected <= 1000)
        if not note:
            limits = [optimize.brentq(beyond_band, expected, expected * k, args=(reading,)) for k in (0.5, 2)]
            assert numbers_in(interval) == pytest.approx(limits, rel=3e-3)
    limits = [float(shown[name][0]) for name in ("Detection", "Quantification")]
    assert limits == pytest.approx([3.3 * scatter / slope, 10 * scatter / slope], rel=5e-3)


def test_a_step_test(app, tmp_path):
    table = experiments.step_test()
    app.upload("logger.csv", table.to_csv(index=False, na_rep="Bad"))
    app.go_to_fit()
    app.click("Range")
    app.enter("Fit from, in minutes", "15")
    app.enter("Fit to, in minutes", "50")
    app.visit("Compare")
    app.click("Allow for correlated noise")
    assert next(iter(compare_models(app))) == "First-order step response"
    app.page.locator(".st-key-carry-0 button").click()
    says(app, "time constant")
    app.settle()
    expect(app.page.get_by_test_id("stMain").get_by_text(re.compile("correlat")).first).to_be_visible()

    minutes = (table["Time"] - table["Time"][0]) / pd.Timedelta(minutes=1)
    kept = minutes.between(15, 50) & table.iloc[:, 1].notna()
    t, y = minutes[kept].to_numpy(), table.iloc[:, 1][kept].to_numpy()

    def misfit(p):
        return p[0] - p[1] * np.expm1(-(t - p[2]).clip(0) / p[3]) - y

    plain, plain_covariance, _ = solve(misfit, [20, 15, 20, 25])
    rho = np.corrcoef(misfit(plain)[1:], misfit(plain)[:-1])[0, 1]
    best, covariance, _ = solve(lambda p: misfit(p)[1:] - rho * misfit(p)[:-1], plain)
    level, change, delay, tau = best
    shown, error = numbers_in(" ".join(app.numbers()["tau"]))
    assert error == pytest.approx(np.sqrt(covariance[3, 3]), rel=0.06)
    assert error > 4 * np.sqrt(plain_covariance[3, 3])
    assert shown == pytest.approx(tau, abs=0.2 * error)

    app.visit("Predict")
    app.click("Slope and area")
    says(app, "Steepest slope")
    slope, area = (
        numbers_in(app.page.locator(f".st-key-table-{name} td", has_text="±").first.inner_text())
        for name in ("steepest", "area")
    )
    assert slope[0] == pytest.approx(change / tau, abs=0.2 * slope[1])
    rise = change * (50 - delay + tau * np.expm1(-(50 - delay) / tau))
    assert area[0] == pytest.approx(35 * level + rise, abs=0.2 * area[1])

    app.visit("Share")
    app.download("Python script").save_as(script := tmp_path / "step.py")
    environment = {**os.environ, "PYTHONPATH": str(DASHBOARD.parent)}
    printed = subprocess.check_output([sys.executable, script], env=environment, encoding="utf-8")
    assert numbers_in(re.search(r"^\s*tau\b(.*)", printed, re.MULTILINE)[1])[0] == pytest.approx(shown, abs=0.1 * error)
