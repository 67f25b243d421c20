import pytest
from playwright.sync_api import expect

from benchmarks import serving


def test_a_small_link_opens_on_the_same_fit_and_the_copy_is_the_colleagues_own(app, visitors):
    app.upload("few.csv", "x,y\n1,2.1\n2,3.9\n3,20\n4,8.1\n5,9.9\n")
    app.go_to_fit()
    app.click("Exclude")
    app.drag((3, 20))
    sent = app.numbers()
    assert float(sent["slope"][0]) == pytest.approx(1.98, abs=0.01)
    [link] = app.create_link()
    assert len(link) < 2000
    expect(app.page.get_by_text("A colleague cannot open a link from here")).to_be_visible()
    expect(app.page.locator(".st-key-link button")).to_be_visible()

    colleague = visitors(app.address)
    colleague.open(link)
    assert colleague.numbers() == sent
    colleague.choose("method", "Polynomial")
    assert colleague.numbers() != sent
    app.visit("Fit")
    assert app.numbers() == sent


def test_a_stored_link_outlives_a_killed_server_and_is_deleted_only_after_asking(visitors, tmp_path):
    port, url = serving.free_port(), f"sqlite:///{tmp_path / 'links.sqlite'}"
    sender, colleague = visitors(serving.root(port)), visitors(serving.root(port))
    with serving.serve(port, url):
        sender.page.goto(f"{sender.address}share")  # The first visit ever, and to a page's own address.
        expect(sender.page.get_by_role("button", name="Create link")).to_be_visible()
        sender.fit_noisy_line(300)
        sent = sender.numbers()
        link, private = sender.create_link()
        sender.visit("Fit")
    with serving.serve(port, url):
        colleague.open(link)
        assert colleague.numbers() == sent
        expect(sender.page.get_by_label("x column")).to_be_enabled()  # It has connected again.
        sender.page.get_by_text("Diagnostics").click()
        expect(sender.page.get_by_text("Your work is back")).to_be_visible()
        sender.settle()
        assert sender.numbers() == sent

        sender.page.goto(private)
        expect(sender.page.get_by_text("Delete this link?")).to_be_visible()
        colleague.open(link)
        sender.click("Delete the link")
        expect(sender.page.get_by_text("The link is deleted")).to_be_visible()
        colleague.page.goto(link)
        expect(colleague.page.get_by_text("There is no such link")).to_be_visible()


def test_the_file_opens_again_by_upload(app, visitors):
    app.fit_noisy_line(300)
    sent = app.numbers()
    app.visit("Share")
    with app.page.expect_download() as download:
        app.click("Download analysis file")
    colleague = visitors(app.address)
    colleague.page.goto(f"{app.address}share")
    colleague.page.locator(".st-key-analysis-file input").set_input_files(download.value.path())
    colleague.page.wait_for_selector(".st-key-main-chart .point")
    colleague.settle()
    assert colleague.numbers() == sent


def test_a_reload_brings_the_work_back_and_a_link_does_not_destroy_it(app, visitors):
    other = visitors(app.address)
    other.open()
    other.enter("Formula", "p*x")
    [link] = other.create_link()

    app.fit_noisy_line(300)
    app.choose("method", "Polynomial")
    before = app.numbers()
    app.page.reload()
    expect(app.page.get_by_text("line.csv")).to_be_visible()
    app.settle()
    assert app.numbers() == before
    app.open(link)
    assert "p" in app.numbers()
    app.click("Back to line.csv")
    assert app.numbers() == before


def test_work_too_large_to_keep_warns_before_a_reload_and_its_loss_is_told(app):
    app.fit_noisy_line(26_000)
    asked = []
    app.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    app.page.reload()
    assert asked == ["beforeunload"]
    expect(app.page.get_by_text("could not be brought back")).to_be_visible()


def test_a_link_opens_on_batch_with_its_shared_parameters(app, visitors):
    app.open("data")
    app.click("Examples")
    app.click("Two inhibitors")
    app.page.wait_for_url("**/batch")
    app.choose("batch-shared", "top")
    sent = app.page.locator(".numbers").all_inner_texts()
    [link] = app.create_link()
    colleague = visitors(app.address)
    colleague.open(link)
    assert colleague.page.url.endswith("/batch")
    assert colleague.page.locator(".numbers").all_inner_texts() == sent
