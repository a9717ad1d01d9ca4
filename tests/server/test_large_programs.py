"""In a large program a key is answered with a glance, and the whole analysis follows."""

import json

import pytest
from hypothesis import given, settings
from lsprotocol import types

from dafny_binding.engine import analysis
from dafny_binding.engine.editor import glance
from dafny_binding.sources.loader import Loader
from dafny_binding_server.features.diagnostics import diagnostics
from dafny_binding_server.workspace import Workspace
from tests.edits import edits, versions
from tests.engine.test_incremental import TEXT

BULK = "//" + "x" * 9_000 + "\n"
LIBRARY = BULK + "lemma Magic(x: int) ensures x > 0\npredicate Small(r: int) { r < 9 }\n"
USER = """include "library.dfy"
predicate Big(r: int) { r > 9 }
method Get() returns (r: int) ensures Big(r) { r := 10; }
method Tiny() returns (r: int) ensures Small(r) { r := 1; }
method Lucky() returns (r: int) ensures Small(r) { Magic(0); r := 1; }
method Bare() returns (r: int) { r := 1; }
"""


class Typist:
    """A document as the session drives it, with no pause until it is asked for."""

    def __init__(self, uri, text):
        self.workspace = Workspace()
        self.document, self.published = self.workspace.open(uri, 0, text), None
        self.pause()

    def write(self, text):
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.workspace.edit(self.document, self.document.version + 1, [change])
        self.workspace.glance(self.document)
        self.published = diagnostics(self.workspace, self.document, self.published)
        return list(map(json.loads, self.published.diagnostics))

    def pause(self):
        self.workspace.glance(self.document, reload=True)
        while not self.document.checker.work_ahead(0):
            pass
        self.workspace.update(self.document)
        self.document.settle()
        self.published = diagnostics(self.workspace, self.document)
        return list(map(json.loads, self.published.diagnostics))


@pytest.fixture
def typist(tmp_path, monkeypatch):
    monkeypatch.setattr(glance, "JUDGING_SECONDS", 60)
    (tmp_path / "library.dfy").write_text(LIBRARY)
    return Typist((tmp_path / "user.dfy").as_uri(), USER)


def places(found):
    return sorted((diagnostic["range"]["start"]["line"], diagnostic["code"]) for diagnostic in found)


def warnings(found):
    return sorted([d for d in found if d["severity"] == types.DiagnosticSeverity.Warning], key=str)


def test_a_key_reads_no_other_file_and_judges_one_routine(typist, monkeypatch):
    judged, judge = [], analysis._judge
    monkeypatch.setattr(
        analysis, "_judge", lambda symbol, options: judged.append(symbol.name) or judge(symbol, options)
    )
    monkeypatch.setattr(Loader, "load", None)
    found = typist.write(USER.replace("r > 9", "r > 8"))
    assert (judged, typist.document.problem) == (["Big"], None)
    assert (5, "missing-ensures") in places(found)


def test_the_edited_routine_is_judged_at_once(typist):
    assert (2, "trivial-ensures") in places(typist.write(USER.replace("Big(r) {", "Big(r) || true {")))
    assert (2, "trivial-ensures") not in places(typist.write(USER))


def test_a_routine_that_was_slow_to_judge_waits_for_the_pause(typist, monkeypatch):
    monkeypatch.setattr(glance, "JUDGING_SECONDS", -1)
    typist.write(USER.replace("r := 10", "r := 11"))
    assert (2, "trivial-ensures") not in places(typist.write(USER.replace("Big(r) {", "Big(r) || true {")))
    assert (2, "trivial-ensures") in places(typist.pause())


def test_what_depends_on_it_is_judged_in_the_pause(typist):
    assert (2, "trivial-ensures") not in places(typist.write(USER.replace("r > 9", "r > 9 || true")))
    assert (2, "trivial-ensures") in places(typist.pause())


def test_findings_and_their_notes_move_with_each_key(typist):
    for lines in (1, 2, 3):
        text = USER.replace("method Get", "\n" * lines + "method Get")
        found, fresh = typist.write(text), Typist(typist.document.uri, text).pause()
        assert places(found) == places(fresh)
        assert warnings(found) == warnings(fresh)
        assert "relatedInformation" in str(warnings(found))


def test_an_ignored_assumption_stays_ignored_between_keys(typist):
    text = USER.replace("method Lucky", "// dafny-binding: ignore[skipped-proof]\nmethod Lucky")
    typist.write(text)
    assert places(typist.pause()) == [(6, "missing-ensures")]
    for limit in ("8", "7"):
        assert places(typist.write(text.replace("r > 9", "r > " + limit))) == [(6, "missing-ensures")]


@settings(max_examples=40)
@given(edits)
def test_after_any_keys_the_pause_gives_a_fresh_analysis(chosen):
    typist = Typist("untitled:a", TEXT + BULK)
    for text in list(versions(TEXT, chosen))[:-1]:
        typist.write(text + BULK)
        assert typist.published.diagnostics == diagnostics(typist.workspace, typist.document).diagnostics
        assert typist.document.problem is None
    typist.pause()
    typist.document.held.clear()
    fresh = Typist("untitled:a", text + BULK)
    assert diagnostics(typist.workspace, typist.document).diagnostics == fresh.published.diagnostics


def test_the_server_catches_up_unasked(editor, tmp_path):
    (tmp_path / "library.dfy").write_text(LIBRARY)
    user = editor.open(tmp_path / "user.dfy", USER.replace("Magic(0); ", ""))
    library = editor.open(tmp_path / "library.dfy")
    user.await_codes("missing-ensures")
    user.replace("{ r := 10; }", "{ assume false; }")
    user.await_codes("missing-ensures", "skipped-proof")
    library.replace("r < 9", "true")
    user.await_codes("missing-ensures", "skipped-proof", "trivial-ensures", "trivial-ensures")
    user.replace("library.dfy", "gone.dfy")
    editor.until(lambda: "broken-include" in user.codes())
