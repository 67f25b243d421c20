import math

import pytest
from playwright.sync_api import expect


def test_the_figure_and_parameters_are_in_view_and_follow_the_theme(app):
    app.open()
    for selector in (".chart", ".numbers", ".st-key-quality", ".katex"):
        expect(app.page.locator(selector)).to_be_in_viewport(ratio=0.99)
    title = app.page.locator(".xtitle")
    for scheme in ("light", "dark"):
        app.page.emulate_media(color_scheme=scheme)
        app.settle()
        expect(title).to_have_css("fill", app.page.locator(".numbers").evaluate("e => getComputedStyle(e).color"))


def test_the_zoom_survives_refits_and_errors_and_plotly_loads_once(app):
    app.open()
    box = app.page.locator(".nsewdrag").first.bounding_box()
    app.page.mouse.move(box["x"] + 100, box["y"] + 50)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + 300, box["y"] + 200, steps=4)
    app.page.mouse.up()
    app.settle()
    zoom = app.chart("plot._fullLayout.xaxis.range")
    assert 0 < zoom[0] < zoom[1] < 10
    for formula, traces in (("a*(x", 1), ("a*x", 4)):
        app.enter("Formula", formula)
        assert app.chart("[plot.data.length, plot._fullLayout.xaxis.range]") == [traces, zoom]
    app.page.get_by_role("link", name="Use other data").click()
    app.page.wait_for_selector(".st-key-preview-chart .point")
    assert sum("plotly-" in url for url in app.requests) == 1


def test_names_stay_text(app):
    x, y = "<a href='/p'>t</a> $z$ &lt;", "![i](/i.png) **V** :smile: www.example.org -> \\def{"
    app.upload("[a](b) *c*.csv", f"{x},{y}\n1,2\n2,NA\n3,6.1\n4,7.9\n")
    app.go_to_fit()
    expect(app.page.locator(".xtitle")).to_have_text(x)
    expect(app.page.locator("strong", has_text="[a](b) *c*.csv")).to_be_visible()
    expect(app.page.locator(".katex-error")).to_have_count(0)
    app.choose("x", y)
    app.choose("method", "Polynomial")
    app.enter("Degree", "9")
    message = app.page.get_by_test_id("stAlert")
    assert y in message.inner_text().replace("\u2060", "")
    expect(message.locator("a, img, strong")).to_have_count(0)


def test_an_edited_cell_and_a_fixed_parameter_change_the_fit(app):
    app.upload("run.csv", "x,y\n1,50\n2,5\n3,7\n4,9\n")
    app.edit_cell(0.8, 0.15, "3")
    expect(app.page.get_by_text("run.csv, edited")).to_be_visible()
    with app.page.expect_download() as download:
        app.page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    assert download.value.path().read_text("utf-8-sig").split()[1] == "1.0,3.0"
    app.go_to_fit()
    assert float(app.numbers()["slope"][0]) == pytest.approx(2)

    app.click("Starting values, bounds, fixed and tied parameters")
    app.edit_cell(0.75, 0.5, "0e0")
    assert app.numbers()["intercept"] == ["0", "fixed"]
    assert float(app.numbers()["slope"][0]) == pytest.approx(70 / 30, abs=1e-3)
    app.click("Clear the table")
    assert float(app.numbers()["slope"][0]) == pytest.approx(2)


def test_a_doubt_stands_in_view_and_its_point_is_ringed_among_dates(app):
    app.page.context.new_cdp_session(app.page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    lines = [f"2026-03-25 10:{k:02},{2 * k + 0.1 * math.sin(k * k) + 9 * (k == 12)},0.1" for k in range(30)]
    app.upload("log.csv", "\n".join(["when,level,level_err", *lines]))
    app.click("Use it")
    app.go_to_fit()
    for part in (app.page.get_by_text("row 13"), app.page.locator(".chart"), app.page.locator(".numbers")):
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(app.page.locator(".xtitle")).to_contain_text("minutes since 2026-03-25 10:00")
    expect(app.page.locator(".errorbar")).to_have_count(30)
    assert app.chart("plot._fullData[0].error_y.array[0]") == pytest.approx(0.1)
    ringed = app.chart("plot.data.find(trace => trace.name == 'Outliers').x")
    assert [moment[:16] for moment in ringed] == ["2026-03-25T10:12"]
    app.page.locator(".st-key-main-chart .xy2 .point").nth(5).hover(force=True)
    expect(app.page.locator(".hovertext")).to_contain_text("2026-03-25 10:05:00")
    app.click("Diagnostics")
    expect(app.page.locator(".st-key-diagnostics .annotation")).to_have_count(4)


def test_a_compared_model_is_overlaid_and_carried_to_fit(app):
    app.open("compare")
    app.page.get_by_role("button", name="Compare models").click()
    expect(app.page.locator(".st-key-ranking .ranked:not(.head)").first).to_contain_text("Ring-down")
    legend = app.page.locator(".legendtext")
    expect(legend).to_have_count(3)
    app.page.locator(".st-key-overlay-4 label").click()
    expect(legend.last).to_have_text(app.page.locator(".ranked:not(.head) span:first-child").nth(4).inner_text())
    app.page.get_by_role("button", name="Open in Fit").first.click()
    expect(app.page.locator(".numbers", has_text="quality factor")).to_be_in_viewport(ratio=0.99)
    assert float(app.numbers()["tau"][0]) == pytest.approx(3, rel=0.1)


def test_a_second_drop_replaces_the_first_and_a_guess_can_be_overridden(app):
    app.upload("first.csv", "x,y\n1,1\n2,2\n3,3\n")
    file = {"name": "second.csv", "mimeType": "text/plain", "buffer": b"<b>Run 7</b>\nx,y\n1,3\n2,6\n3,9\n4,0\n"}
    app.page.locator("input[type=file]").set_input_files(file)
    expect(app.page.locator(".raw td").first).to_have_text("<b>Run 7</b>")
    app.enter("Last row", "5")
    expect(app.page.locator(".raw .data")).to_have_count(3)
    app.go_to_fit()
    assert float(app.numbers()["slope"][0]) == pytest.approx(3)


def test_on_a_phone_a_note_has_the_whole_width_and_its_remedy_is_under_it(app):
    app.upload("bend.csv", "x,y\n" + "".join(f"{k},{k * k}\n" for k in range(40)))
    app.go_to_fit()
    app.page.set_viewport_size({"width": 390, "height": 844})
    note = app.page.locator(".st-key-doubts [data-testid=stAlert]").first
    remedy = app.page.locator(".st-key-remedy-0 button")
    app.page.wait_for_function("note => 340 < note.offsetWidth && note.offsetWidth < 390", arg=note.element_handle())
    assert remedy.bounding_box()["y"] >= note.bounding_box()["y"] + note.bounding_box()["height"]


def test_the_controls_keep_their_values_from_page_to_page(app):
    def controls():
        return app.page.locator("[data-testid=stSidebar] input").evaluate_all(
            "inputs => inputs.map(input => input.type == 'checkbox' ? input.checked : input.value)"
        )

    app.open()
    app.choose("method", "Straight line")
    chosen = controls()
    assert chosen[:2] == ["Time (s)", "Voltage (V)"] and app.page.get_by_label("Intercept", exact=True).is_checked()

    for pages in ["Batch"], ["Fit"], ["Data", "Fit"], ["Data", "Batch"]:
        for title in pages:
            app.visit(title)
        assert controls() == chosen
