"""Takes the manual's pictures from the running app: `python -m docs.pictures`. It needs `chromium` on PATH."""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks import serving
from tests.browser.conftest import Visitor

FOLDER = Path(__file__).with_suffix("")


def open_example(app: Visitor, title: str) -> None:
    app.open("data")
    app.click("Examples")
    app.page.get_by_role("button", name=title).click()
    app.page.get_by_text("Use other data").wait_for()
    app.settle()


def fit(app: Visitor) -> None:
    app.open()


def peaks(app: Visitor) -> None:
    open_example(app, "Twelve spectra")
    for number in "12":
        app.widget("equal-widths").locator("button", has_text=number).click()
        app.settle()


def predict(app: Visitor) -> None:
    open_example(app, "Calibration")
    app.click("Weigh by 1/x²")
    app.visit("Predict")
    app.click("x from y")
    app.enter("Readings of y", "310 4820 17650 33900 61200")


def batch(app: Visitor) -> None:
    open_example(app, "Two inhibitors")
    app.choose("batch-shared", "top")
    app.choose("batch-shared", "bottom")
    app.click("Test whether IC50 differs")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    port = serving.free_port()
    with TemporaryDirectory() as store, serving.serve(port, f"sqlite:///{store}/links"), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for arrange in (fit, peaks, predict, batch):
            page = browser.new_page(viewport={"width": 1366, "height": 768}, device_scale_factor=1.5)
            arrange(Visitor(page, serving.root(port)))
            page.mouse.move(1000, 0)  # Away from whatever shows under the pointer.
            # A palette makes the file a third of the size.
            picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
            picture.quantize(kmeans=1).save(FOLDER / f"{arrange.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()
