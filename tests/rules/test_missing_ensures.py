import pytest

from tests.dafny import check

PRELUDE = """
    class Cell { var v: int  method Set(x: int) modifies this ensures v == x { v := x; } }
    method {:extern} Clock() returns (t: nat)
    method Seconds() returns (s: nat) { s := Clock(); s := s / 1000; }
    method Plain() returns (s: nat) { s := 1; }
"""

EXCUSED = {
    "method M() modifies {} { }": "returns and modifies nothing",
    "method {:extern} M() returns (r: int)": "would assume",
    "class {:extern} C { method M() returns (r: int) }": "would assume",
    "method {:verify false} M() returns (r: int) { r := 1; }": "would assume",
    "class C { var a: int constructor () requires false { a := 0; } }": "cannot be called",
    "class C { var a: int var b: int constructor () { } }": "set later",
    "method TestSet(c: Cell) modifies c { c.Set(1); }": "only runs other code",
    "method M(c: Cell) modifies c { var a := new int[1]; a[0] := 1; c.Set(1); expect c.v == 1; }": "only runs",
    "method M(c: Cell) modifies c decreases * { while true decreases * { c.Set(1); } }": "only runs",
    "method M() returns (r: nat) { r := Seconds(); }": "external `Clock`",
}
WARNED = [
    "method M() returns (r: int)",
    "method M() returns (r: int) modifies {} { r := 1; }",
    "method M() returns (r: nat) { r := Plain(); }",
    "method M(c: Cell) modifies c { c.Set(1); }",
    "method M(c: Cell) modifies c { print c.v; c.v := 0; }",
    "method TestBit(x: int) returns (b: bool) { b := x % 2 == 1; }",
    "class C { var a: int var b: int constructor () { a, this.b := 0, 0; } }",
    "class C { var a: int method M() modifies this { print a; a := 0; } }",
]


def last(text, spec=None):
    report = check(PRELUDE + "    " + text, spec)
    assert report.components[-1].binding == "missing"
    (found,) = [d for d in report.diagnostics if (d.code, d.line) == ("missing-ensures", PRELUDE.count("\n") + 1)]
    return found


@pytest.mark.parametrize("text", EXCUSED)
def test_a_reason_for_silence_makes_it_a_hint_unless_a_spec_is_paired(text):
    assert last(text).severity == "hint"
    assert EXCUSED[text] in last(text).message
    assert last(text, ["Spec"]).severity == "warning"


@pytest.mark.parametrize("text", WARNED)
def test_without_one_it_is_a_warning(text):
    assert last(text).severity == "warning"


@pytest.mark.parametrize(
    ("module", "severity"),
    [
        ("ParserTests", "hint"),
        ("parser_test", "hint"),
        ("Json.Tests.Support", "hint"),
        ("PrimalityTest", "warning"),
        ("TestAndSet", "warning"),
        ("Test", "warning"),
        ("Contests", "warning"),
    ],
)
def test_the_helpers_of_tests_may_be_silent(module, severity):
    assert last(f"module {module} {{ method Sample() returns (r: int) {{ r := 1; }} }}").severity == severity
