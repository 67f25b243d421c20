"""One server and one browser for the whole session."""

import math
import os
import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import serving
from fitting_ui.widgets import TWIN


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("FITBOARD_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH. Install it, or set FITBOARD_CHROMIUM to its path.")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    expect.set_options(timeout=serving.PATIENCE_SECONDS * 500)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--no-sandbox"] * is_root)


@pytest.fixture(scope="session")
def address(browser, tmp_path_factory):
    port = serving.free_port()
    # On a busy computer, OpenBLAS's threads wait for each other, and a comparison takes three times as long.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with serving.serve(port, f"sqlite:///{tmp_path_factory.mktemp('server') / 'links.sqlite'}"):
        yield serving.root(port)


@pytest.fixture
def visitors(browser):
    """Makes new visitors. Every test also holds that a page asks no other host for anything, and throws no error."""
    made = []

    def new(address):
        made.append(Visitor(browser.new_context(viewport={"width": 1366, "height": 768}).new_page(), address))
        return made[-1]

    yield new
    for visitor in made:
        visitor.page.context.close()
    for visitor in made:
        host = visitor.address.split("/")[2]
        assert {url.split("/")[2] for url in visitor.requests if url.startswith(("http", "ws"))} == {host}
        assert not visitor.errors


@pytest.fixture
def app(visitors, address):
    return visitors(address)


class Visitor:
    def __init__(self, page, address):
        self.page, self.address, self.requests, self.errors = page, address, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda connection: self.requests.append(connection.url))
        page.on("pageerror", lambda error: self.errors.append(error))

    def open(self, path=""):
        self.page.goto(urljoin(self.address, path))
        self.page.wait_for_selector(".chart .point")
        self.settle()

    def settle(self):
        """Wait until no run has been going on for a moment."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(
            """() => {
                if (!document.querySelector("[data-test-script-state=notRunning]")) window.busyAt = performance.now();
                return performance.now() - window.busyAt > 300;
            }"""
        )

    def click(self, text):
        self.page.get_by_text(text, exact=True).click()
        self.settle()

    def upload(self, name, text):
        self.open("data")
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        self.page.locator("input[type=file]").set_input_files(file)
        expect(self.page.locator("strong", has_text="generated example")).to_have_count(0)
        self.settle()

    def go_to_fit(self):
        self.click("Fit these data")
        self.page.wait_for_selector(".st-key-main-chart .point")
        self.settle()

    def visit(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        self.settle()

    def create_link(self):
        """The link, and the address that deletes it if it is stored."""
        self.visit("Share")
        self.page.get_by_role("button", name="Create link").click()
        self.page.wait_for_selector(".st-key-link code")
        self.settle()
        return self.page.locator(".st-key-link code, .st-key-delete-link code").all_text_contents()

    def download(self, label):
        """One of the exports on Share."""
        with self.page.expect_download() as started:
            self.page.locator(f".st-key-export-{label.replace(' ', '-')} button:visible").click()
        return started.value

    def fit_noisy_line(self, rows):
        """Of slope 2, with too many digits for an address."""
        lines = (f"{k},{2 * k + 0.01 * math.sin(k * k)!r}" for k in range(rows))
        self.upload("line.csv", "\n".join(["x,y", *lines]))
        self.go_to_fit()

    def widget(self, key):
        return self.page.locator(f".st-key-{key}, .st-key-{key}{TWIN}")

    def choose(self, key, option):
        self.widget(key).locator("input").click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        self.settle()

    def enter(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        field.fill(text)
        field.blur()
        self.settle()

    def edit_cell(self, x, y, text):
        """Type into an editable table, at a place given as shares of its width and height."""
        grid = self.page.get_by_test_id("stDataFrame")
        box = grid.bounding_box()
        grid.dblclick(position={"x": x * box["width"], "y": y * box["height"]}, delay=50)
        field = self.page.locator("#portal textarea, #portal input")
        field.fill(text)
        field.press("Enter")
        self.settle()

    def numbers(self):
        """The cells of the tables of numbers, by the first word of each row."""
        rows = self.page.locator(".numbers tr:has(td)").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return {name.split()[0]: cells for name, *cells in rows}

    def pixel(self, x, y):
        """Where a point of the main chart is on the screen."""
        box = self.page.locator(".st-key-main-chart .nsewdrag").first.bounding_box()
        across, up = self.chart(f"[plot._fullLayout.xaxis.d2p({x!r}), plot._fullLayout.yaxis.d2p({y!r})]")
        return box["x"] + across, box["y"] + up

    def drag(self, *points):
        """Through points of the main chart. One point makes a click."""
        first, *others = (self.pixel(*point) for point in points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for place in others:
            self.page.mouse.move(*place, steps=4)
        self.page.mouse.up()
        self.settle()

    def trace(self, name, axis="x"):
        found = f"plot._fullData.find(trace => trace.name == {name!r})"
        return self.chart(f"Array.from({found}?.{axis} ?? [])")

    def chart(self, expression):
        return self.page.locator(".st-key-main-chart .chart").evaluate(f"plot => {expression}")
