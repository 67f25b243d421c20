import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from fitting import limits
from fitting.analysis.saved import document, packing
from fitting_ui.sharing import links, store
from tests.analysis.saved_examples import elaborate
from tests.ui.driving import DASHBOARD, click, estimate, fit_columns, messages, new_visitor, to_fit

FIXTURES = Path(__file__).parents[1] / "analysis" / "fixtures"
"""Links and files as releases made them. They must open for ever, so none is ever changed."""


def follow(address):
    app = AppTest.from_file(str(DASHBOARD), default_timeout=60)
    app.query_params.update(parse_qsl(urlsplit(address).query))
    return app.run()


def share(app):
    return app.switch_page("pages/share.py").run()


def open_file(app, content):
    share(app).file_uploader(key="analysis-file").set_value(("a.json", content, "application/json")).run()


def fit_large(app, slope=2):
    x = np.arange(300.0)
    fit_columns(app, x=x, y=slope * x + 0.01 * np.sin(x**2))


@pytest.mark.parametrize("path", [*FIXTURES.glob("*.link"), *FIXTURES.glob("*.json")], ids=lambda path: path.name)
def test_every_sample_opens_on_the_fit_that_was_saved(path, database):
    if path.name.startswith("stored"):
        shutil.copy(FIXTURES / f"{path.stem.replace('stored', 'links')}.sqlite", database)
    if path.suffix == ".link":
        app = follow(path.read_text().strip())
    else:
        open_file(app := new_visitor(), path.read_bytes())
    to_fit(app)
    assert [estimate(app, name)[0] for name in ("a", "tau", "c")] == pytest.approx([5, 2, 1], abs=0.02)
    assert app.session_state["session"].notice is None


def test_a_file_opens_on_its_page_and_tab_and_the_earlier_work_waits(app):
    fit_large(app)
    open_file(app, (FIXTURES / "file-v1.fitboard.json").read_bytes())
    assert app.text_area(key="ask.readings").value == "3"
    click(app, "Back to run1.csv")
    to_fit(app)
    assert estimate(app, "slope")[0] == pytest.approx(2, abs=1e-3)


def test_a_fit_that_cannot_be_reproduced_is_not_passed_off_as_the_senders(app):
    content = (FIXTURES / "file-v1.fitboard.json").read_bytes()
    open_file(app, content.replace(b'"parameters":{"a":', b'"parameters":{"a":1'))
    assert "could not be reproduced" in messages(app.warning)


def test_a_damaged_file_leaves_the_work_as_it_was(app):
    before = app.session_state["session"].analysis
    open_file(app, b'{"format": "fitboard-analysis", "version": 1}')
    assert "damaged" in messages(app.error)
    assert app.session_state["session"].analysis == before


def test_a_small_analysis_stores_nothing_and_a_large_one_only_when_asked(app, database):
    click(share(app), "Create link")
    assert "?a=" in app.code[0].value
    assert "colleague cannot open" in messages(app.warning)
    fit_large(app)
    assert "stores its data on this server" in messages(share(app).caption)
    assert not database.exists()
    click(app, "Create link")
    saved = links.follow(dict(parse_qsl(urlsplit(app.code[0].value).query)))
    assert saved.fitted.parameters["slope"] == pytest.approx(2, abs=1e-3)


@pytest.mark.parametrize("trouble", ["is full.", "cannot be reached"])
def test_a_store_in_trouble_says_so_and_offers_the_file(app, monkeypatch, database, trouble):
    if trouble == "is full.":
        monkeypatch.setenv(store.ROOM_VARIABLE, "0.001")
    else:
        database.mkdir()
    fit_large(app)
    click(share(app), "Create link")
    assert trouble in messages(app.error)
    assert "download the analysis file" in messages(app.error)
    assert not [code for code in app.code if "?link=" in code.value]


@pytest.mark.parametrize(
    ("query", "reason"),
    [("a=eJyrVg", "damaged"), (f"a={'A' * 2000}", "over the limit"), ("link=12", "no such link")],
    ids=["damaged", "oversized", "unknown"],
)
def test_a_bad_link_gives_its_reason_and_shows_no_other_data(query, reason):
    app = follow(f"?{query}")
    assert reason in messages(app.error)
    assert not app.selectbox
    click(app, "Go on to Fitboard")
    assert estimate(app, "tau")[0] == pytest.approx(3, rel=0.1)


def test_visitors_with_tables_of_one_name_and_shape_get_their_own_fits(app):
    other = new_visitor()
    fit_large(app, slope=2)
    fit_large(other, slope=3)
    assert [estimate(each.run(), "slope")[0] for each in (app, other)] == pytest.approx([2, 3], abs=1e-3)


def test_an_edited_table_can_be_saved(app):
    fit_columns(app, x=[1, 2, 3], y=[2, 4, 7], label=["a", "b", "c"])
    now = app.session_state["session"]
    edited = now.table.astype(object).reindex(range(4))
    opened = document.load(document.dump(document.Saved(now.analysis, edited)))
    assert opened.analysis.fit(opened.table).params["slope"] == pytest.approx(2.5)


def test_work_that_outlasts_the_limit_stops_with_a_message_and_the_settings_stay(app, monkeypatch):
    monkeypatch.setattr(limits, "WORK_SECONDS", 0)
    app.text_input(key="Formula.text").set_value("late*sin(w*x + p)").run()
    assert "stopped after 0 s" in messages(app.error)
    assert app.text_input(key="Formula.text").value == "late*sin(w*x + p)"
    click(app.switch_page("pages/compare.py").run(), "Compare models")
    assert "stopped after 0 s" in messages(app.warning)


def test_work_comes_back_whole_though_old_values_of_controls_arrive_with_it(app):
    saved = elaborate()
    app.session_state["earlier"] = {"copy": packing.to_text(packing.pack(document.dump(saved)))}
    app.selectbox(key="method").set_value("Polynomial").run()
    assert app.session_state["session"].analysis == saved.analysis
    assert app.session_state["session"].parent is None
