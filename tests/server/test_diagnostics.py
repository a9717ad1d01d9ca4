from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from tests.server.editor import CAPABILITIES, SERVE, STATIC
from tests.server.programs import BOUND, INLINE, MISSING, SPEC


def test_a_diagnostic_has_a_code_a_place_and_a_page(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    (found,) = buffer.diagnostics()
    assert (found["code"], found["severity"], found["source"]) == ("missing-ensures", 2, "dafny-binding")
    assert buffer.covered(found) == "Max"
    assert Path(to_fs_path(found["codeDescription"]["href"])).read_text().startswith("# missing-ensures")


def test_every_version_is_answered(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    for _ in buffer.type_after("}", " // note\n"):
        assert [buffer.covered(found) for found in buffer.diagnostics()] == ["Max"]


def test_a_burst_of_changes_ends_with_the_answer_for_the_last(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    list(buffer.type_after("returns (r: int)", " ensures IsMax(a, b, r)"))
    assert buffer.codes() == []
    versions = [params["version"] for params in editor.received("textDocument/publishDiagnostics")]
    assert versions == sorted(versions)


def test_a_change_may_give_the_whole_text(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    buffer.version += 1
    editor.notify("textDocument/didChange", textDocument=buffer.identifier, contentChanges=[{"text": SPEC + BOUND}])
    assert buffer.codes() == []


def test_closing_clears_the_diagnostics(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    buffer.close()
    editor.catch_up()
    assert editor.received("textDocument/publishDiagnostics")[-1] == {"uri": buffer.uri, "diagnostics": []}


def test_an_untitled_buffer_includes_from_the_workspace_folder(editor):
    (editor.log.parent / "library.dfy").write_text(SPEC)
    buffer = editor.open("untitled:Untitled-1", 'include "library.dfy"\n' + INLINE)
    assert buffer.codes() == ["unbound-ensures"]
    buffer.replace("r >= a && r >= b && (r == a || r == b)", "IsMax(a, b, r)")
    assert buffer.codes() == []
    assert "bound to IsMax" in buffer.lenses()[0]


def test_a_related_location_can_be_in_another_file(editor, tmp_path):
    (tmp_path / "a b#é.spec.dfy").write_text("\npredicate IsMax(")
    found = editor.open(tmp_path / "a b#é.dfy", BOUND).diagnostics()
    (related,) = next(d for d in found if d["code"] == "broken-spec")["relatedInformation"]
    assert Path(to_fs_path(related["location"]["uri"])) == tmp_path / "a b#é.spec.dfy"
    assert related["location"]["range"]["start"]["line"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_are_in_the_clients_units(start, tmp_path, encoding):
    editor = start(capabilities=CAPABILITIES | {"general": {"positionEncodings": [encoding]}})
    assert editor.capabilities["positionEncoding"] == encoding
    buffer = editor.open(tmp_path / "max.dfy", "// \f\u2028\x85\r\n" + SPEC + "/* é😀 */ " + MISSING)
    assert [buffer.covered(found) for found in buffer.diagnostics()] == ["Max"]
    buffer.replace(" Max", " /* 😀 */ Larger")
    assert [buffer.covered(found) for found in buffer.diagnostics()] == ["Larger"]
    assert "Bound?" in buffer.hover("Larger")


def test_syntax_errors_are_left_to_the_official_server_until_a_setting_asks(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", MISSING + "method Broken( {")
    assert buffer.codes() == ["missing-ensures"]
    editor.configure(showSyntaxErrors=True)
    assert buffer.codes() == ["missing-ensures", "syntax-error"]
    editor.configure()
    assert buffer.codes() == ["missing-ensures"]


def test_an_ignore_comment_and_a_severity_are_obeyed(editor, tmp_path):
    (tmp_path / "dafny-binding.toml").write_text('[severity]\nmissing-ensures = "error"')
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    assert [found["severity"] for found in buffer.diagnostics()] == [1]
    buffer.replace("method", "// dafny-binding: ignore[missing-ensures] any will do\nmethod")
    assert buffer.codes() == []


def test_an_excluded_file_is_left_alone(editor, tmp_path):
    (tmp_path / "dafny-binding.toml").write_text('exclude = ["generated.dfy"]')
    buffer = editor.open(tmp_path / "generated.dfy", MISSING)
    assert (buffer.codes(), buffer.lenses(), buffer.hover("Max")) == ([], [], None)


CRASHING = """
import sys
from dafny_binding.rules import registry
from dafny_binding_server import serve

def crash(component, options):
    print("a stray line")
    raise ZeroDivisionError

registry.RULES += (registry.RoutineRule((), crash),)
sys.exit(serve())
"""


def test_a_crash_in_a_rule_is_logged_once_and_costs_that_rule_only(start, tmp_path):
    editor = start(STATIC, command=(SERVE[0], "-c", CRASHING))
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    for _ in buffer.type_after("else a", " + 0"):
        assert buffer.codes() == ["", "missing-ensures"]
    assert editor.quit() == 0
    assert editor.log.read_text().splitlines().count("ZeroDivisionError") == 1
    assert editor.warnings() == []
