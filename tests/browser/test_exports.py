import pytest
from playwright.sync_api import expect


@pytest.fixture
def share(app):
    app.open()
    app.visit("Share")
    return app


def test_each_button_gives_its_kind_of_file(share):
    beginnings = {"PDF": b"%PDF", "SVG": b"<?xml", "PNG": b"\x89PNG", "Excel workbook": b"PK", "Python script": b'"""'}
    for label, beginning in beginnings.items():
        assert share.download(label).path().read_bytes().startswith(beginning)

    share.page.get_by_test_id("stPopoverButton").filter(has_text="CSV").click()
    assert share.download("Parameters").path().read_text("utf-8-sig").startswith("Parameter,Value,Standard error")


def test_the_report_opens_offline(share, browser, tmp_path):
    share.download("HTML report").save_as(tmp_path / "report.html")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())

        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        expect(page.get_by_role("cell", name="tau", exact=True)).to_be_visible()


def test_a_downloaded_model_opens_again(share, tmp_path):
    share.download("Model file").save_as(tmp_path / "model.json")
    share.page.locator(".st-key-model-file input").set_input_files(tmp_path / "model.json")

    expect(share.page.locator(".st-key-model-chart .js-line")).to_be_attached()
    expect(share.page.locator(".st-key-table-model-area")).to_be_visible()
