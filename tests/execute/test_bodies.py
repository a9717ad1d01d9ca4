import pytest

from tests.execute.support import result

OUTCOME = """
datatype Result = Ok(value: int) | Err {
  predicate IsFailure() { Err? }
  function PropagateFailure(): Result { this }
  function Extract(): int requires Ok? { value }
}
method Check(n: int) returns (r: Result) { r := if n > 0 then Ok(n) else Err; }
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", "0"),
        ("var a, b := 1, 2; a, b := b, a; return 10 * a + b;", "21"),
        ("for i := 1 to 4 { r := 10 * r + i; }", "123"),
        ("for i := 4 downto 1 { r := 10 * r + i; }", "321"),
        ("for i := 0 to * { if i == 7 { return i; } }", "7"),
        ("while r < 9 { r := r + 1; if r % 2 == 1 { continue; } if r == 6 { break; } }", "6"),
        ("label outer: for i := 0 to 3 { for j := 0 to 3 { r := r + 1; continue outer; } r := 99; }", "3"),
        ("while true { while true { r := 5; break break; } r := 99; }", "5"),
        ("label done: { r := 1; break done; r := 2; }", "1"),
        ("while { case r < 3 => r := r + 2; case r == 4 => r := 7; }", "7"),
        ("if { case r > 0 => r := 1; case r <= 0 => r := 2; }", "2"),
        ("if x :| x in {8} { r := x; }", "8"),
        ("r :| 3 < r && r % 5 == 0;", "5"),
        ("var (a, b) := (1, 2); match a { case 0 => r := 7; case _ => r := b; }", "2"),
        ("var a := new int[3](i => i); var b := a; b[1] := 9; r := a[1];", "9"),
        ("var a := new int[][1, 2]; var i := 0; i, a[i] := 1, 7; r := 10 * a[0] + a[1];", "72"),
        ("var a := new int[][1, 2, 3]; forall i | 0 <= i < 3 { a[i] := a[2 - i]; } r := 10 * a[0] + a[2];", "31"),
        ("var m := new int[2, 3]((i, j) => 10 * i + j); r := m[1, 2] + m.Length1;", "15"),
        ("var k := 1; var f := (x: int) => x + k; k := 100; r := f(1);", "2"),
        ("ghost var g := Open(); assert g == 1; Lemma(); r := 4;", "4"),
        ("assume false;", "`assume false;` fails"),
        ("r := Open();", "`Open` has no body"),
        ("var a := new int[1]; r := a[1];", "an index or a key is out of range"),
        ("r := [1];", "the body is not well typed"),
    ],
)
def test_a_body_runs_as_in_dafny(body, expected):
    assert result(f"function Open(): int lemma Lemma() method M() returns (r: int) {{ {body} }}") == expected


def test_a_failure_is_propagated():
    assert result(OUTCOME + "method M() returns (r: Result) { var n :- Check(2); return Ok(n + 1); }") == "Ok(3)"
    assert result(OUTCOME + "method M() returns (r: Result) { var n :- Check(0); return Ok(n + 1); }") == "Err"


def test_a_call_goes_to_the_class_of_the_receiver():
    text = """
        trait Shape { function Sides(): int method Grow() modifies this }
        class Polygon extends Shape {
          var sides: int
          constructor (n: int) { sides := n; }
          function Sides(): int reads this { sides }
          method Grow() modifies this { sides := old(sides) + 1; }
        }
        method M() returns (before: int, after: int, made: Polygon) {
          made := new Polygon(3);
          var shape: Shape := made;
          before := shape.Sides();
          shape.Grow();
          shape.Grow();
          after := shape.Sides();
        }"""
    assert result(text) == "3, 5, Polygon(sides := 5)"


@pytest.mark.parametrize(
    ("written", "literal"),
    [
        ("real", "-0.125"),
        ("real", "1.0 / 3.0"),
        ("char", r"'\''"),
        ("string", r'"a\"\n\\\U{7}é"'),
        ("set<int>", "{-1, 2, 10}"),
        ("multiset<bool>", "multiset{true, true}"),
        ("map<int, string>", 'map[1 := "", 2 := "b"]'),
        ("(int, seq<real>)", "(1, [2.0])"),
        ("Result", "Ok(-1)"),
    ],
)
def test_a_value_is_shown_as_its_literal(written, literal):
    assert result(f"{OUTCOME} method M() returns (r: {written}) {{ r := {literal}; }}") == literal
