"""Findings and lenses do not blink while a line is half-typed, and do not outstay their cause."""

from tests.server.programs import INLINE, MISSING, SPEC

OTHER = "method Other(x: int) returns (y: int) { y := x; }\n"


def test_a_finding_stays_until_the_clause_that_mends_it_is_typed(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    shown = [bool(buffer.codes()) for _ in buffer.type_after("returns (r: int)", "\n  ensures IsMax(a, b, r)")]
    assert shown[0] and not shown[-1]
    assert shown == sorted(shown, reverse=True)


def test_a_finding_stays_in_its_place_while_a_precondition_is_typed(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + INLINE)
    assert buffer.codes() == ["unbound-ensures"]
    for typed in buffer.type_after("returns (r: int)", "\n  requires 0 <= a < (b + 1)"):
        unbound = [found for found in buffer.diagnostics() if found["code"] == "unbound-ensures"]
        assert [buffer.covered(found) for found in unbound] == ["ensures r >= a && r >= b && (r == a || r == b)"], typed


def test_findings_below_an_unclosed_comment_stay_until_it_is_closed(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", MISSING + "\n" + OTHER)
    assert len(buffer.codes()) == 2
    for typed in buffer.type_after("}\n", "/* a note */"):
        assert sorted(buffer.covered(found) for found in buffer.diagnostics()) == ["Max", "Other"], typed


def test_a_missing_brace_neither_hides_nor_doubles_a_finding(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", MISSING + "\n" + OTHER)
    assert len(buffer.codes()) == 2
    for typed in buffer.type_after("}\n", "class C { var x: int }"):
        assert sorted(buffer.covered(found) for found in buffer.diagnostics()) == ["Max", "Other"], typed


def test_a_repair_clears_a_finding_at_once_though_other_text_is_broken(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING + "\nmethod Broken( {")
    assert buffer.codes() == ["missing-ensures"]
    buffer.replace("returns (r: int)", "returns (r: int) ensures IsMax(a, b, r)")
    assert buffer.codes() == []


def test_a_finding_goes_with_its_declaration(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", MISSING + OTHER)
    assert len(buffer.codes()) == 2
    buffer.replace(OTHER, "lemma (")
    assert [buffer.covered(found) for found in buffer.diagnostics()] == ["Max"]


def test_a_finding_that_may_be_untrue_goes_when_the_typing_stops(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING)
    assert buffer.codes() == ["missing-ensures"]
    buffer.replace("returns (r: int)", "returns (r: int) ensures Misspelt(r)")
    buffer.await_codes()
    assert [len(found) for found in buffer.published()] == [1, 0]
    assert "binding unknown" in buffer.lenses()[0]


def test_lenses_neither_come_nor_go_while_a_header_is_half_typed(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + MISSING + "\n")
    before = buffer.lenses()
    for typed in buffer.type_after("else a;\n}\n", "method Greet(name: string) { print name; }"):
        assert buffer.lenses() == before, typed
    for typed in buffer.type_after("returns (r: int)", " requires a < b"):
        assert buffer.lenses() == before, typed
