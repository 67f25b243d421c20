"""The app in a real browser, from each action to the redrawn chart, beside a bare page that only draws the points.

Usage: python -m benchmarks.browser [SEED]
"""

from __future__ import annotations

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.models import LOGISTIC
from benchmarks.serving import DASHBOARD, free_port, root, serve
from benchmarks.timing import print_table, seed_from_arguments

BARE_PAGE = Path(__file__).with_name("bare_page.py")
SIZES = (200, 1000, 1_000_000)
WELLS = 1536
PATIENCE_MILLISECONDS = 180_000
PLOTS = "[...document.querySelectorAll('.js-plotly-plot')].filter(plot => plot._fullData)"


def until_drawn(page: Page, action: Callable[[], object], wanted: str = "true") -> float:
    """Seconds from the action until a `wanted` chart has been given new traces and has painted them."""
    page.evaluate(f"window.drawn = new Set({PLOTS}.map(plot => plot.data))")
    began = time.perf_counter()
    action()
    page.wait_for_function(f"{PLOTS}.some(plot => {wanted} && !window.drawn?.has(plot.data))")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    seconds = time.perf_counter() - began
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.wait_for_timeout(300)
    return seconds


def retyping(page: Page, rounds: int) -> float:
    """Each formula is new, so that no cache has seen it."""
    field, seconds = page.get_by_label("Formula", exact=True), []
    for index in range(rounds):
        field.fill(f"{LOGISTIC.formula} + x/{10 ** (index + 5)}")
        seconds.append(until_drawn(page, field.blur))
    return statistics.median(seconds)


def visit(page: Page, title: str) -> None:
    page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()


def with_the_app(page: Page, file: Path, size: int) -> dict[str, float]:
    def upload() -> None:
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_text(f"{size:,} rows").first.wait_for()
        page.get_by_text("Fit these data", exact=True).click()

    until_drawn(page, partial(visit, page, "Data"))
    times = {
        f"Uploading {size:,} rows to the first fit": until_drawn(page, upload, "plot.closest('.st-key-main-chart')")
    }
    if not page.get_by_label("Formula", exact=True).count():
        page.locator("[class*=st-key-method] input").click()
        until_drawn(page, page.get_by_role("option", name="Formula", exact=True).click)
    times[f"Changing the formula, {size:,} points"] = retyping(page, 5)
    visit(page, "Compare")
    start = page.locator("[data-testid=stMain] button[kind=primary]")
    start.wait_for()
    page.wait_for_timeout(1500)
    began = time.perf_counter()
    start.click()
    page.wait_for_function(f"{PLOTS}.some(plot => plot.data.length > 3)")
    return times | {f"Compare, {size:,} points": time.perf_counter() - began}


def with_a_plate(page: Page, file: Path) -> dict[str, float]:
    until_drawn(page, partial(visit, page, "Data"))
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text(f"{WELLS * 40:,} rows").first.wait_for()
    until_drawn(page, page.get_by_text("Fit these data", exact=True).click, "plot.closest('.st-key-main-chart')")
    seconds = until_drawn(page, partial(visit, page, "Batch"), "plot.closest('.st-key-batch-overlay')")
    return {f"Batch, {WELLS:,} series": seconds}


def with_the_bare_page(page: Page, file: Path, size: int) -> dict[str, float]:
    upload = partial(page.locator("input[type=file]").set_input_files, file)
    times = {
        f"Uploading {size:,} rows to the first fit": until_drawn(page, upload, f"plot._fullData[0].x.length == {size}")
    }
    return times | {f"Changing the formula, {size:,} points": retyping(page, 5 if size < 10_000 else 1)}


def measure(browser: Browser, script: Path, files: dict[int, Path], plate: Path) -> dict[str, float]:
    page, port, began = browser.new_page(viewport={"width": 1366, "height": 768}), free_port(), time.perf_counter()
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    with serve(port, "sqlite://", script=script):
        started = time.perf_counter() - began
        times = {"Server start to the first chart": started + until_drawn(page, partial(page.goto, root(port)))}
        for size, file in files.items():
            times |= (with_the_app if script == DASHBOARD else with_the_bare_page)(page, file, size)
        if script == DASHBOARD:
            times |= with_a_plate(page, plate)
    page.close()
    return times


def main(seed: int) -> None:
    rng, sandbox = np.random.default_rng(seed), ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        files = {size: Path(folder, f"{size}.csv") for size in SIZES}
        for size, file in files.items():
            pd.DataFrame(dict(zip("xy", LOGISTIC.data(size, rng)))).to_csv(file, index=False, float_format="%.6f")
        wells = (pd.DataFrame(dict(zip("xy", LOGISTIC.data(40, rng)))).assign(well=f"w{k}") for k in range(WELLS))
        pd.concat(wells).to_csv(plate := Path(folder, "plate.csv"), index=False)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=sandbox)
        ours, bare = (measure(browser, script, files, plate) for script in (DASHBOARD, BARE_PAGE))
    rows = (
        (action, f"{seconds:.2f} s", f"{bare[action]:.2f} s" if action in bare else "")
        for action, seconds in ours.items()
    )
    print_table(["Action", "Fitboard", "Bare page"], rows)


if __name__ == "__main__":
    main(seed_from_arguments())
