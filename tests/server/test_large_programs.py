"""In a large program a key is answered with a glance, and the whole analysis follows."""

import json

import pytest
from hypothesis import given, settings
from lsprotocol import types

from dafny_binding.engine import analysis
from dafny_binding.engine.editor import glance
from dafny_binding.sources.loader import Loader
from dafny_binding_server.features.diagnostics import diagnostics
from dafny_binding_server.settings import Settings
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


def test_an_error_whose_offset_stays_moves_to_its_new_line():
    typist = Typist("untitled:a", BULK)
    typist.workspace.settings = Settings(show_syntax_errors=True)
    assert places(typist.write(BULK + "method M() { } }")) == [(1, "syntax-error")]
    assert places(typist.write(BULK + "method M() { }\n}")) == [(2, "syntax-error")]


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


def send_together(editor, *messages):
    """In one write, so that the server has them all before it has caught up with the first."""
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    editor.process.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
    editor.process.stdin.flush()


def new_first_line(buffer, version):
    top = {"line": 0, "character": 0}
    change = {"range": {"start": top, "end": top}, "text": "\n"}
    params = {"textDocument": {"uri": buffer.uri, "version": version}, "contentChanges": [change]}
    return {"method": "textDocument/didChange", "params": params}


def asking(buffer, identifier, method, **params):
    return {
        "id": identifier,
        "method": f"textDocument/{method}",
        "params": {"textDocument": {"uri": buffer.uri}, **params},
    }


def answer(editor, identifier):
    return editor.wait(lambda message: message.get("id") == identifier)


def test_a_request_waits_for_the_pause_and_holds_up_no_key(editor, tmp_path):
    (tmp_path / "library.dfy").write_text(LIBRARY)
    user = editor.open(tmp_path / "user.dfy", USER)
    first_line = editor.request("textDocument/codeLens", textDocument={"uri": user.uri})[0]["range"]["start"]["line"]
    send_together(
        editor,
        new_first_line(user, 10),
        asking(user, "lenses", "codeLens"),
        asking(user, "unwanted", "codeLens"),
        asking(user, "overtaken", "hover", position={"line": 3, "character": 8}),
        {"method": "$/cancelRequest", "params": {"id": "unwanted"}},
        new_first_line(user, 11),
        asking(user, "hover", "hover", position={"line": 4, "character": 8}),
    )
    assert answer(editor, "lenses")["result"][0]["range"]["start"]["line"] == first_line + 2
    assert "To `Big`" in answer(editor, "hover")["result"]["contents"]["value"]
    assert answer(editor, "unwanted")["error"]["code"] == types.LSPErrorCodes.RequestCancelled
    assert answer(editor, "overtaken")["error"]["code"] == types.LSPErrorCodes.ContentModified
    key = editor.wait(lambda message: (message.get("params") or {}).get("version") == 11)
    assert editor.history.index(key) < editor.history.index(answer(editor, "lenses"))


def test_a_request_that_waits_is_answered_when_its_document_is_closed(editor, tmp_path):
    library = editor.open(tmp_path / "library.dfy", LIBRARY)
    closing = {"method": "textDocument/didClose", "params": {"textDocument": {"uri": library.uri}}}
    send_together(editor, new_first_line(library, 10), asking(library, "closed", "codeLens"), closing)
    assert answer(editor, "closed")["result"] == []


@pytest.mark.parametrize(("slip", "code"), [("x < 0", "impossible-requires"), ("x < 0 ==> Big(x)", "vacuous-clause")])
def test_a_finding_goes_with_the_key_that_mends_it_and_is_never_shown_twice(typist, slip, code):
    text = USER + "lemma L(x: nat) requires %s ensures Big(x) { }\n"
    typist.write(text % slip)
    assert places(typist.pause()).count((6, code)) == 1
    assert places(typist.write(text % slip + " ")).count((6, code)) == 1
    assert places(typist.write((text % slip).replace("{ }", "{  }") + " ")).count((6, code)) == 1
    assert (6, code) not in places(typist.write((text % slip.replace("<", ">")).replace("{ }", "{  }") + " "))
