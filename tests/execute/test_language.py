"""Dafny 4's options and newer forms."""

import pytest
from attrs import evolve

import dafny_binding
from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.behaviour import behaviours
from tests.execute.support import analysed, result, truth, verdict

TRAIT = """
trait T { function F(): int  function Twice(): int { 2 * F() } }
datatype A extends T = A(n: int) { function F(): int { n } }
datatype B extends T = B(n: int) { function F(): int { -n } }
function Up(t: T): T { t }
"""


@pytest.mark.parametrize(
    "condition",
    [
        "Up(A(1)).F() == 1 && Up(B(1)).F() == -1 && B(2).Twice() == -4",
        "Up(A(1)) != Up(B(1)) && Up(A(1)) == Up(A(1)) && |{Up(A(1)), Up(B(1))}| == 2",
        "Up(A(1)) is A && !(Up(A(1)) is B) && (Up(B(3)) as B).n == 3",
    ],
)
def test_a_datatype_keeps_its_type_behind_a_trait(condition):
    assert truth(condition, TRAIT) is True


def test_a_datatype_behind_a_trait_is_shown():
    assert result(TRAIT + "method M() returns (t: T) { t := B(2); }") == "B(2)"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("(3 decreases to 2) && !(2 decreases to 2) && (2 nonincreases to 2) && !(1 decreases to 2)", True),
        ("(1, 5 decreases to 1, 4) && (1 decreases to 1, 9) && !(1, 9 decreases to 1)", True),
        ("(true decreases to false) && ({1, 2} decreases to {1}) && !({1} decreases to {2})", True),
        ("(-1 decreases to -2)", "it is not known whether this `int` decreases"),
        ("var o := 3 as ORDINAL; o.IsNat && o.IsSucc && !o.IsLimit && o.Offset == 3", True),
        ('|@"a\r\nb"| == 4', True),
    ],
)
def test_newer_expressions(condition, expected):
    assert truth(condition) == expected


def test_not_every_ordinal_is_taken_for_a_number():
    assert truth("forall o: ORDINAL :: o.IsNat") is not True


@pytest.mark.parametrize("written", ["array", "array2"])
def test_a_bare_array_is_run(written):
    length = "Length" if written == "array" else "Length1"
    assert verdict(f"method M(a: {written}) returns (r: int) ensures r == a.{length}") == "tight"


def test_an_infinite_set_under_old_is_read_in_the_old_heap():
    text = """class C { var n: int
        method M() modifies this
          ensures n > old(n) && n in old(iset k | k > n) && n + 1 !in old(iset k | k > n + 2) }"""
    assert verdict(text, name="C.M") == "tight"


@pytest.mark.parametrize(("unicode", "expected"), [(True, ("unknown", "wrong")), (False, ("tight", "tight"))])
def test_a_character_may_be_a_utf16_unit(unicode, expected):
    program = dafny_binding.parse("""
        method High(c: char) returns (r: int) requires c as int == 0xD800 ensures r == c as int
        method Length() returns (n: int) ensures n == |"😀"| { n := 2; }
        method {:test} Works() { var n := Length(); expect n == 2; }""")
    found = behaviours(Checker().update(evolve(program, options={"unicode-char": unicode})))
    assert (found["High"].verdict, found["Length"].verdict) == expected


def test_locations_are_expressions():
    text = """class C { var x: int  var next: C
        function F(a: array<int>, b: bool): int reads {this`x, a`[0]}, if b then this else next`x
        method M(a: array<int>) ensures `x != a`[0] && next`x.0 == next && locals`a != `next }"""
    [reads] = analysed(text).component("C.F").symbol.routine.clauses
    assert type(reads.expressions[1].target).__name__ == "IfExpr"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Above(1) == Above(1)", True),
        ("Above(1) == Above(2)", "infinite collections cannot be compared"),
        ("Above(2) <= Above(1)", "infinite collections cannot be compared"),
        ("iset{3} <= Above(1)", "infinite collections cannot be compared"),
        ("Above(1) + Above(2) == Above(1)", "an infinite collection cannot be listed"),
    ],
)
def test_what_infinite_sets_cannot_answer_is_not_put_down_to_the_program(claim, expected):
    assert truth(claim, "ghost function Above(n: int): iset<int> { iset k | k > n }") == expected
