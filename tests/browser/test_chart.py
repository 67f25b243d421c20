"""The chart as a tool."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

X = np.arange(20.0)


def fit_table(app, **columns):
    app.upload("run.csv", pd.DataFrame(columns).to_csv(index=False))
    app.go_to_fit()


def slope(app):
    return float(app.numbers()["slope"][0])


def test_a_range_is_dragged_and_points_are_excluded_and_restored_with_the_zoom_kept(app):
    y = np.where(X < 12, 2 * X + 6 * (X == 5), 24)
    fit_table(app, x=X, y=y)
    app.drag((0.5, 1), (15, 23.9))
    zoom = app.chart("plot._fullLayout.xaxis.range")
    assert zoom == pytest.approx([0.5, 15], abs=0.1)

    app.click("Range")
    app.drag((1.5, 10), (10.5, 10))
    with_stray = pytest.approx(np.polyfit(X[2:11], y[2:11], 1)[0], abs=0.006)
    assert slope(app) == with_stray
    assert len(app.trace("Outside the range")) == 11

    app.click("Exclude")
    app.drag((5, 16))
    assert (slope(app), app.trace("Excluded")) == (pytest.approx(2), [5])
    expect(app.page.get_by_text("1 point excluded")).to_be_visible()
    app.drag((5, 16))
    assert (slope(app), app.trace("Excluded")) == (with_stray, [])

    app.drag((3.5, 4), (6.5, 4), (6.5, 20), (3.5, 20))
    expect(app.page.get_by_label("Excluded rows")).to_have_value("5-7")
    app.enter("Excluded rows", "3, 6")
    assert app.trace("Excluded") == [2, 5]
    app.click("Restore")
    assert slope(app) == with_stray
    app.click("Undo")
    assert app.trace("Excluded") == [2, 5]
    assert app.chart("plot._fullLayout.xaxis.range") == zoom
    app.visit("Predict")
    app.visit("Fit")
    assert app.chart("plot._fullLayout.xaxis.range") == zoom


def test_a_click_adds_a_peak_and_the_table_is_copied_with_every_digit(app):
    x = np.linspace(0, 10, 200)
    y = 5 * np.exp2(-4 * (x - 7) ** 2) + 2 * np.exp2(-4 * (x - 3) ** 2) + 0.01 * np.random.RandomState(0).randn(200)
    fit_table(app, x=x, y=y)
    app.choose("method", "Peaks")
    app.enter("Number of peaks", "1")
    app.click("Add peak")
    app.drag((3.2, 1))
    expect(app.page.locator(".st-key-table-peaks tr:has(td)")).to_have_count(2)

    app.page.context.grant_permissions(["clipboard-read"])
    app.page.locator(".st-key-table-peaks .copy").click()
    head, *lines = (line.split("\t") for line in app.page.evaluate("navigator.clipboard.readText()").splitlines())
    copied = pd.DataFrame(lines, columns=head).astype(float)
    assert copied["Centre"].tolist() == pytest.approx([3, 7], abs=0.01)
    assert copied["Area"].tolist() == pytest.approx(np.array([2, 5]) * np.sqrt(np.pi / np.log(16)), abs=0.02)
    assert len(lines[0][1]) > 12


def test_zooming_into_many_points_brings_back_all_of_them(app):
    x = np.arange(30_000.0)
    fit_table(app, x=x, y=np.random.RandomState(0).randn(len(x)).round(2))
    assert len(app.trace("Data")) <= 3000
    app.drag((10_000, -3), (12_000, 3))
    assert set(range(10_200, 11_800)) <= set(app.trace("Data"))


def test_a_zero_dose_stays_on_a_log_axis_as_a_control(app):
    fit_table(app, x=[0, 1, 10, 100, 1000], y=[9, 8, 6, 3, 1])
    app.click("Log x")
    expect(app.page.locator(".xtick").first).to_have_text("0 (control)")
    expect(app.page.locator(".subplot.xy .point")).to_have_count(5)
    app.page.mouse.move(*app.pixel(0.1, 9))
    expect(app.page.locator(".hovertext")).to_have_text("Row 1: 0, 9")


def test_a_second_action_on_a_slow_line_does_not_undo_the_first(app):
    held, lines = [], []

    def relay(browser_end):
        lines.append(browser_end)
        browser_end.connect_to_server().on_message(lambda sent: held.append(sent) if held else browser_end.send(sent))

    app.page.route_web_socket(re.compile("stream$"), relay)
    fit_table(app, x=X + 1, y=np.sin(X))
    app.choose("method", "Polynomial")
    app.enter("Degree", "3")
    app.enter("Degree", "5")

    held.append(None)
    for action in app.page.get_by_role("button", name="Undo"), app.page.get_by_text("Log x", exact=True):
        action.click()
        app.page.wait_for_timeout(1000)
    while len(held) > 1:
        lines[-1].send(held.pop(1))
    held.clear()
    app.settle()

    assert app.chart("plot._fullLayout.xaxis.type") == "log"
    assert app.page.get_by_label("Degree", exact=True).input_value() == "3"
