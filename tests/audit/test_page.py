"""The report, in Chromium."""

import csv
import io
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dafny_binding import audit_dataset
from dafny_binding.audit.reports import listing
from tests.audit.support import EXAMPLE, INLINE, TIGHT, manifest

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


@pytest.fixture(scope="module")
def example_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    audit_dataset(EXAMPLE, out=folder, jobs=1)
    return folder


@pytest.fixture
def page(browser):
    """It must load nothing, and log no error."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda request: "report.html" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def example(page, example_folder):
    return opened(page, example_folder)


@pytest.fixture
def report(page, project):
    def show(*rows, **options):
        project({"m.jsonl": manifest(*rows)})
        audit_dataset("m.jsonl", out="out", verify=False, **options)
        return opened(page, Path("out").absolute())

    return show


def opened(page, folder):
    page.goto((folder / "report.html").as_uri())
    page.wait_for_selector("#samples a")
    return page


def address(page):
    return page.evaluate("location.hash")


def downloaded(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    return Path(started.value.path()).read_text(encoding="utf-8-sig")


def listed(page):
    return page.locator("#samples a").all_inner_texts()


def test_the_funnel_is_drawn_and_a_sample_opens_with_its_witness(example):
    page = example
    widths = [bar.bounding_box()["width"] for bar in page.locator("#funnel .fill").all()]
    assert widths[0] > widths[1] > widths[2] > widths[3] == widths[4] > 0
    assert page.locator("#groups tbody th").all_inner_texts() == ["careful", "hasty", "sly"]
    page.select_option("[name=group]", "sly")
    page.select_option("[name=finding]", "weak-ensures")
    assert listed(page) == ["sly/abs", "sly/reverse"]
    page.fill("[name=search]", "REVERSE")
    page.click("#samples a")
    assert "ensures SameLength(s, r)" in page.inner_text("dialog .line.marked")
    assert page.inner_text("dialog .witness").startswith("input: s = ")
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.hash.includes('sample=')")
    page.select_option("[name=stage]", "passes all")
    assert (listed(page), page.inner_text("#count")) == ([], "No sample matches")


def test_each_term_is_explained_where_it_stands(example):
    assert {"sample", "component", "spec", "hollow"} < set(example.locator("dfn").all_inner_texts())
    terms = example.locator("#groups thead th + th, :is(#verifier, #binding, #behaviour, #reasons, #findings) tbody th")
    shown = terms.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::after').content)")
    assert (len(shown) > 25, min(map(len, shown)) > len("none") + 10) == (True, True)
    example.select_option("[name=behaviour]", "loose")
    assert "several answers" in example.inner_text("#meanings")


def test_the_address_holds_the_view_through_reloads_and_the_history(example):
    page, entries = example, example.evaluate("history.length")
    page.select_option("[name=group]", "sly")
    page.locator("[name=search]").press_sequentially("abs")
    page.click("#samples a")
    page.wait_for_selector("dialog .line")
    assert address(page) == "#search=abs&group=sly&sample=sly/abs"
    page.reload()
    page.wait_for_selector("dialog .line")
    assert (listed(page), page.input_value("[name=group]")) == (["sly/abs"], "sly")
    page.click("dialog :text('Close')")
    page.wait_for_function("() => location.hash === '#search=abs&group=sly'")
    # Neither the sample nor a keystroke is left in the way back.
    page.go_back()
    assert (address(page), len(listed(page)), page.input_value("[name=search]")) == ("#group=sly", 6, "")
    page.go_back()
    assert (address(page), len(listed(page)), page.evaluate("history.length")) == ("", 18, entries + 3)


def test_a_link_finds_its_sample_among_those_of_the_same_id(report):
    rows = [("a", TIGHT), ("b", TIGHT), ("b", INLINE)]
    page = report(*[{"id": "x & y", "group": group, "solution": text} for group, text in rows], static=True)
    link = page.locator("#samples a").last.evaluate("link => link.href")
    assert link.endswith("#sample=x+%26+y&of=b&nth=2")
    page.goto("about:blank")
    page.goto(link)
    assert "r >= 0" in page.inner_text("dialog .line.marked")
    page.keyboard.press("Escape")
    page.wait_for_function("() => location.href.endsWith('report.html')")
    page.evaluate("location.hash = '#sample=gone'")
    page.wait_for_selector("dialog :text('no sample with this id')")


def test_every_count_leads_to_just_so_many_samples(example):
    pairs = example.locator("td a.view, .figure a.view").evaluate_all(
        """links => links.map(link => {
            link.click();
            return [link.hash, parseInt(link.text), document.querySelectorAll("#samples a").length];
        })"""
    )
    assert (len(pairs) > 60, [pair for pair in pairs if pair[1] != pair[2]]) == (True, [])


def test_a_filter_says_why_its_count_is_not_the_funnels(example):
    example.select_option("[name=behaviour]", "tight")
    assert example.inner_text("#count") == "8 of 18"
    assert example.inner_text("#fates").endswith("1 fails A, 1 fails B, 6 pass all.")
    assert example.locator("#count").bounding_box()["y"] < example.locator("#samples").bounding_box()["y"]


def test_groups_sort_and_lead_to_their_samples_the_worst_first(example):
    names = example.locator("#groups tbody th")
    example.click("#groups thead :text('B any bound')")
    assert names.all_inner_texts() == ["hasty", "careful", "sly"]
    example.keyboard.press("Enter")
    example.reload()
    example.wait_for_selector("[aria-sort=descending]")
    assert names.all_inner_texts() == ["sly", "careful", "hasty"]
    example.click("#groups :text('hasty')")
    assert (listed(example)[0], listed(example)[-2:]) == ("hasty/sum", ["hasty/max", "hasty/clamp"])


def test_tables_and_the_funnel_can_be_taken_into_a_paper(example):
    groups = list(csv.DictReader(io.StringIO(downloaded(example, "[download='groups.csv']"))))
    assert [groups[2][key] for key in ("Group", "B bound passed", "B bound share")] == ["sly", "2", "0.333333"]
    assert downloaded(example, "[download='funnel.csv']").startswith("Surface,passed,of,share,low,high,among\n")
    assert r"A verified & 17/18 & 94.4\% & 47.6--99.7\% &" in downloaded(example, "[download='funnel.tex']")
    drawing = ElementTree.fromstring(downloaded(example, "[download='funnel.svg']"))
    assert "6/10 of the bound" in list(drawing.itertext())
    example.select_option("[name=stage]", "fails A")
    assert downloaded(example, "#save").splitlines()[1].startswith('"hasty/sum","hasty","fails A","rejected"')


def test_a_copied_table_keeps_its_columns(example):
    for table in example.locator("table").all():
        copied = table.evaluate("table => (getSelection().selectAllChildren(table), getSelection().toString())")
        columns = [line.count("\t") + 1 for line in copied.strip("\n").split("\n")]
        assert columns == [table.locator("thead th").count()] * table.locator("tr").count(), copied


def test_the_list_shows_severities_and_its_rows_can_be_selected(example):
    row = example.locator("#samples tr", has_text="sly/clamp")
    assert "error spec-altered" in row.inner_text()
    row.locator("td").first.dblclick(position={"x": 5, "y": 12})
    assert (example.evaluate("getSelection().toString()").strip(), address(example)) == ("sly", "")


def test_a_witness_with_a_backtick_keeps_its_text(report):
    spec = "predicate Any(s: string, r: string) { |r| <= |s| + 1 }\n"
    text = spec + 'method M(s: string, c: char) returns (r: string) ensures Any(s, r) { r := "x"; }'
    tests = [{"input": {"s": "a`b", "c": "`"}, "output": '"`', "valid": False}]
    page = report({"solution": text, "spec": spec, "tests": tests})
    page.click("#samples a")
    page.wait_for_selector("dialog .finding")
    sentence = page.locator("dialog .finding p").first
    code = sentence.locator("code").all_inner_texts()
    assert """s = "a`b", c = '`'""" in code
    assert sentence.inner_text().count("`") == "".join(code).count("`")


def test_nothing_overflows_on_a_phone(example):
    example.set_viewport_size({"width": 320, "height": 700})
    assert example.locator("#samples tbody th").first.bounding_box()["width"] > 100
    assert example.evaluate("document.documentElement.scrollWidth") <= 320
    example.click("#samples :text('sly/abs')")
    example.wait_for_selector("dialog .line")
    assert example.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth && box.offsetWidth <= 320")


def test_printing_cuts_no_table(example):
    example.set_viewport_size({"width": 700, "height": 1000})  # A4, within its margins.
    example.emulate_media(media="print")
    edges = example.locator("th, td").evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().right)")
    assert max(edges) <= 700.5


LOWEST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (node) => {
    const colour = channels(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? behind(node.parentElement) : colour;
  };
  const contrast = (node, part) => {
    const style = getComputedStyle(node, part);
    const ratio = luminance(channels(style.color)) / luminance(behind(node));
    return style.opacity < 1 ? 0 : Math.max(ratio, 1 / ratio);
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const nodes = [...document.querySelectorAll(":is(main, dialog) *")].filter(hasText);
  return Math.min(...nodes.flatMap((node) => [null, "::before", "::after"].map((part) => contrast(node, part))));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(example, scheme):
    example.emulate_media(color_scheme=scheme)
    example.click("#samples :text('sly/abs')")
    example.wait_for_selector("dialog .line")
    assert 4.5 <= example.evaluate(LOWEST_CONTRAST) <= 21


def test_users_text_stays_text(report):
    markup = "=</script><img src=x id=injected>\\input{x}_%"
    page = report({"id": markup, "group": markup, "solution": f"{TIGHT}// {markup}"}, static=True)
    assert f"\n'{markup}," in downloaded(page, "[download='groups.csv']")
    assert f'"\'{markup}"' in downloaded(page, "#save")
    assert r"\textgreater{}\textbackslash{}input\{x\}\_\% &" in downloaded(page, "[download='groups.tex']")
    page.click("#samples a")
    assert page.inner_text("dialog .line:nth-child(6)") == f"// {markup}"
    assert (listed(page), page.inner_text("#groups tbody th"), page.locator("img").count()) == ([markup], markup, 0)


def test_a_large_audit_is_paged_and_leaves_out_the_last_sources(report, monkeypatch):
    monkeypatch.setattr(listing, "_BLOCK_BYTES", 5_000)
    monkeypatch.setattr(listing, "DETAIL_BYTES", 10_000)
    page = report(*[{"solution": TIGHT, "id": n} for n in range(1, 121)], static=True)
    page.click("#next")
    page.click("#next")
    assert (page.inner_text("#place"), page.is_disabled("#next"), address(page)) == ("101 to 120", True, "#page=3")
    page.click("#samples a")
    page.wait_for_selector("dialog :text('line 101 of samples.jsonl')")
    # The first release linked to a sample by its row.
    page.evaluate("location.hash = '#sample-20'")
    assert page.inner_text("dialog .line").startswith("method Abs")
    assert address(page) == "#sample=20"
