"""Keeps the README and the manual true."""

import re

import pytest

from tests.dafny import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("editors/*/README.md"))]


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", README, re.M | re.S)[1]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_readme_shows_real_output(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    line, shown = block("console").split("\n", 1)
    assert command(*line.split()[2:])[1].replace("\\", "/") == shown


def test_the_python_in_the_readme_runs():
    names = {}
    exec(block("python"), names)
    assert names["report"].components[0].binding == "inline"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((path, anchor))
    assert broken == []
