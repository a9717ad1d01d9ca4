"""The report, in Chromium."""

import os
import shutil

import pytest

from dafny_binding import audit_dataset
from dafny_binding.audit.reports import page as page_module
from tests.audit.support import EXAMPLE, TIGHT, manifest

pytestmark = pytest.mark.usefixtures("warm")

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Chromium on PATH, or in CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report of an audit. The page must load nothing, and log no error."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def show(source, **options):
        audit_dataset(source, out=tmp_path / "out", **options)
        page.goto((tmp_path / "out" / "report.html").as_uri())
        page.wait_for_selector("#samples a")
        return page

    yield show
    page.close()
    assert faults == []


def listed(page):
    return page.locator("#samples a").all_inner_texts()


def test_the_funnel_is_drawn_and_a_sample_opens_with_its_witness(report):
    page = report(EXAMPLE)
    widths = [bar.bounding_box()["width"] for bar in page.locator("#funnel .fill").all()]
    assert widths[0] > widths[1] > widths[2] > widths[3] == widths[4] > 0
    assert page.locator("#groups tbody th").all_inner_texts() == ["careful", "hasty", "sly"]
    page.select_option("[name=group]", "sly")
    page.select_option("[name=codes]", "weak-ensures")
    assert listed(page) == ["sly/abs", "sly/reverse"]
    page.fill("[name=search]", "ABS")
    page.click("#samples a")
    assert "ensures NonNegative(r)" in page.inner_text("dialog .line.marked")
    assert page.inner_text("dialog .witness").startswith("input: x = ")
    page.keyboard.press("Escape")
    page.wait_for_url("**/report.html")
    page.select_option("[name=stage]", "passes all")
    assert (listed(page), page.inner_text("#count")) == ([], "No sample matches")


def test_ids_stay_readable_on_a_phone(report):
    page = report(EXAMPLE, static=True)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("#samples tbody th").first.bounding_box()["width"] > 100
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_users_text_stays_text(report, project):
    markup = "</script><img src=x id=injected>"
    project({"m.jsonl": manifest({"id": markup, "group": markup, "solution": f"{TIGHT}// {markup}"})})
    page = report("m.jsonl", static=True)
    page.click("#samples a")
    assert page.inner_text("dialog .line:nth-child(6)") == f"// {markup}"
    assert (listed(page), page.inner_text("#groups tbody th"), page.locator("img").count()) == ([markup], markup, 0)


def test_a_large_audit_is_paged_and_leaves_out_the_last_sources(report, project, monkeypatch):
    monkeypatch.setattr(page_module, "_BLOCK_BYTES", 5_000)
    monkeypatch.setattr(page_module, "DETAIL_BYTES", 10_000)
    project({"m.jsonl": manifest(*[{"solution": TIGHT, "id": n} for n in range(1, 121)])})
    page = report("m.jsonl", static=True)
    page.click("#next")
    page.click("#next")
    assert (page.inner_text("#count"), page.is_disabled("#next")) == ("101 to 120 of 120", True)
    page.click("#samples a")
    page.wait_for_selector("dialog :text('line 101 of samples.jsonl')")
    page.evaluate("location.hash = '#sample-20'")
    assert page.inner_text("dialog .line").startswith("method Abs")
