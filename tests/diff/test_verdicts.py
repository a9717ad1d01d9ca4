"""What `diff` says of two versions of a contract."""

import pytest

from dafny_binding import diff_contracts

MAX = """\
predicate IsBound(s: seq<int>, m: int) { forall i :: 0 <= i < |s| ==> s[i] <= m }
method Max(s: seq<int>) returns (m: int)
  requires |s| > 0
  ensures m in s
  ensures IsBound(s, m)
{ m := s[0]; }
"""


@pytest.fixture
def compared(project):
    def compare(old, new, **options):
        project({"old.dfy": old, "new.dfy": new})
        found = diff_contracts("old.dfy", "new.dfy", **options)
        assert found.problems == ()
        return found

    return compare


def verdicts(found):
    return {change.component: change.change for change in found.changes}


def method(contract):
    return f"method M(x: int, s: seq<int>) returns (r: int) {contract} {{ }}"


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("ensures r > x", "ensures r >= x", "weaker"),
        ("ensures r >= x", "ensures r > x", "stronger"),
        ("ensures r > x", "ensures r < x", "different"),
        ("ensures r > x", "ensures r >= x + 1", "equivalent"),
        ("ensures r > x", "", "weaker"),
        ("", "ensures r > x", "stronger"),
        ("ensures r == x", "requires x > 0 ensures r == x", "weaker"),
        ("requires x > 0 ensures r == x", "ensures r == x", "stronger"),
        ("requires x > 0 ensures r == x", "requires x < 0 ensures r == x", "different"),
        ("ensures r == x", "ensures x != 1234 ==> r == x", "weaker"),
        ("ensures r == x", "requires x != 1234 ensures r == x", "weaker"),
        ("ensures r == x", "requires false ensures r == x", "weaker"),
        ("requires x > 0 ensures r == x", "requires x > 0 ensures r == x && r > 0", "equivalent"),
        ("ensures r == |s|", "ensures r == |s| || s == []", "weaker"),
        ("ensures r == x", "ensures r == x decreases *", "no-stronger"),
    ],
)
def test_the_verdict_on_an_edited_contract(compared, old, new, change):
    found = compared(method(old), method(new))
    assert verdicts(found) == {"M": change}
    assert found.passed == (change in ("stronger", "equivalent"))


@pytest.mark.parametrize(
    "new",
    [
        "// A comment.\n\n" + MAX.replace("\n  ", "\n        "),
        MAX.replace("\n", "\r\n"),
        MAX.replace("forall i :: 0 <= i < |s| ==> s[i]", "forall k :: 0 <= k < |s| ==> s[k]"),
        MAX.replace("{ m := s[0]; }", "{ assert |s| > 0; m := s[|s| - 1]; }"),
        MAX.replace("ensures m in s\n  ensures", "ensures m in s &&"),
        MAX.replace("|s| > 0", "0 < |s|"),
        MAX[: MAX.index("method")] + "method Max(t: seq<int>) returns (top: int) requires |t| > 0 "
        "ensures IsBound(t, top) ensures top in t { top := t[0]; }",
    ],
    ids=["layout", "line ends", "bound variable", "body", "joined clauses", "mirrored", "renamed and reordered"],
)
def test_what_is_no_change(compared, new):
    found = compared(MAX, new)
    assert (found.changes, found.passed) == ((), True)


def test_parameters_that_swap_their_names_are_a_change(compared):
    old = "method Less(a: int, b: int) returns (r: bool) ensures r == (a < b) { }"
    assert verdicts(compared(old, old.replace("a: int, b: int", "b: int, a: int"))) == {"Less": "different"}


def test_naming_a_result_is_no_change(compared):
    function = "function Up(x: int): {} ensures forall k :: k < x ==> {} > k {{ x }}"
    assert compared(function.format("int", "Up(x)"), function.format("(r: int)", "r")).changes == ()
    assert compared(function.format("int", "Up(k)"), function.format("(r: int)", "r")).changes


def test_a_type_parameter_that_asks_more(compared):
    old = "method Same<T>(x: T) returns (r: T) ensures r == x { }"
    assert verdicts(compared(old, old.replace("<T>", "<T(!new)>"))) == {"Same": "no-stronger"}
    assert verdicts(compared(old.replace("<T>", "<T(!new)>"), old)) == {"Same": "no-weaker"}


def test_a_witness_is_one(compared):
    (change,) = compared(MAX, MAX.replace("  ensures m in s\n", "")).changes
    given, (accepted,) = change.witness.input, change.witness.accepted
    numbers = [int(number) for number in given["s"].strip("[]").split(",")]
    assert int(accepted["m"]) > max(numbers)
    assert f"`Max` now accepts `m = {accepted['m']}`" in change.reason


def test_an_array_that_may_now_be_left_alone(compared):
    fill = "method Fill(a: array<int>) modifies a ensures forall i :: {} <= i < a.Length ==> a[i] == 7 {{ }}"
    (change,) = compared(fill.format(0), fill.format(1)).changes
    assert change.change == "weaker"
    assert change.witness.accepted


def test_a_changed_predicate_is_one_entry_with_its_dependants(compared):
    users = "".join(f"method Top{i}(s: seq<int>) returns (m: int) ensures IsBound(s, m) {{ }}\n" for i in range(3))
    (change,) = compared(MAX + users, MAX.replace("0 <= i", "1 <= i") + users).changes
    assert (change.component, change.change) == ("IsBound", "weaker")
    assert {one.component: one.change for one in change.dependants} == dict.fromkeys(
        ["Max", "Top0", "Top1", "Top2"], "weaker"
    )


def test_a_stronger_predicate_in_a_precondition_is_a_weaker_contract(compared):
    old = "predicate Ok(x: int) { x >= 0 }\nmethod M(x: int) returns (r: int) requires Ok(x) ensures r == x { }"
    assert verdicts(compared(old, old.replace(">= 0", "> 0"))) == {"Ok": "weaker"}


@pytest.mark.parametrize(
    ("definition", "before", "after", "name"),
    [
        ("const LIMIT := {}\npredicate Small(x: int) {{ x < LIMIT }}", "10", "20", "LIMIT"),
        ("function Top(): int {{ {} }}\npredicate Small(x: int) {{ x < Top() }}", "10", "20", "Top"),
    ],
)
def test_a_change_is_followed_through_definitions(compared, definition, before, after, name):
    text = definition + "\nmethod M() returns (r: int) ensures Small(r) {{ }}"
    assert verdicts(compared(text.format(before), text.format(after))) == {name: "weaker"}


def test_a_wider_type_does_not_pass(compared):
    text = "type Digit = d: int | 0 <= d < {}\nmethod M() returns (r: Digit) ensures r > 0 {{ }}"
    found = compared(text.format(10), text.format(100))
    assert [change.component for change in found.changes] == ["Digit"]
    assert not found.passed


def test_a_predicate_that_is_only_reworded_passes(compared):
    text = "predicate Ok(x: int) {{ {} }}\nmethod M() returns (r: int) ensures Ok(r) {{ }}"
    found = compared(text.format("x > 0"), text.format("x >= 1"))
    assert (verdicts(found), found.passed) == ({"Ok": "equivalent"}, True)


def test_a_name_that_comes_to_mean_another_predicate(compared):
    text = """\
module Strict {{ predicate Ok(x: int) {{ x > 0 }} }}
module Lax {{ predicate Ok(x: int) {{ true }} }}
module Impl {{ import opened {} method M() returns (r: int) ensures Ok(r) {{ }} }}
"""
    assert verdicts(compared(text.format("Strict"), text.format("Lax"))) == {"Impl.M": "weaker"}


ABSTRACT = "abstract module A { function K(): int  predicate P(x: int)  method M() returns (r: int) ensures %s }\n"


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("method M() returns (r: nat) { r := 1; }", "nat", "int"),
        ("type P = x: int | x > 0 witness 1  method M() returns (r: P) { r := 1; }", "x > 0", "x >= 0"),
        ("class C { var n: int  var m: int  method M() modifies this`n { } }", "`n", ""),
        ("class C { function F(): int reads this { 0 } }", "reads this", "reads *"),
        ("class C { }  method M(c: C) returns (r: C) { r := c; }", "r: C", "r: C?"),
        ("predicate Big(x: int, k: int := 5) { x > k }  method M() returns (r: int) ensures Big(r) { }", "5", "0"),
        ("iterator G() yields (x: int) yield ensures x > 0 { }", "x > 0", "true"),
        (ABSTRACT % "r > 0" + "module B refines A { method M() returns (r: int) { r := 1; } }", "refines A", ""),
        (ABSTRACT % "r > K()" + "module B refines A { function K(): int { 5 } }", "5", "0"),
        (
            ABSTRACT % "P(r)" + "module B refines A { function L(): int { 5 } predicate P(x: int) { x > L() } }",
            "5",
            "0",
        ),
        (
            "predicate Lt(a: int, b: int) { a < b }  method M() returns (r: int) ensures Lt(a := 0, b := r) { }",
            "(a: int, b: int) { a < b }",
            "(b: int, a: int) { b < a }",
        ),
        ("class {:autocontracts} C { predicate Valid() { true } method M() { } }", "{:autocontracts}", ""),
        ("trait T { }  class C extends T { }", "extends T", ""),
        ("function G(x: int): int requires x > 0 { x }  function F(x: int): int { G(x) }", "F(", "{:autoReq} F("),
    ],
)
def test_a_contract_is_more_than_its_own_clauses(compared, text, before, after):
    found = compared(text, text.replace(before, after))
    assert any(change.may_be_weaker for change in found.changes)


def test_code_without_a_contract_is_no_change(compared):
    text = "function Twice(x: int): int { x + x }  method M(x: int) returns (r: int) { r := Twice(x); }"
    assert compared(text, text.replace("x + x", "x").replace("M(x: int)", "M(x: int, y: int)")).changes == ()


def test_a_lemma_that_loses_a_clause(compared):
    lemma = "lemma Square(x: int) ensures x * x >= 0 {} {{ }}"
    (change,) = compared(lemma.format("ensures x + 1 > x"), lemma.format("")).changes
    assert change.change == "no-stronger"
    assert "no longer ensures `x + 1 > x`" in change.reason


def test_contracts_that_come_and_go(compared):
    found = compared(method("ensures r > x"), method("ensures r > x").replace("M(", "N("))
    assert (verdicts(found), found.passed) == ({"M": "removed", "N": "added"}, False)
    assert "`M` is gone. The new `N` has the same clauses." in [change.reason for change in found.changes]


def test_assumptions_that_come_and_go(compared):
    honest = "lemma L(x: int) ensures x * x >= 0 { }"
    cheating = "lemma L(x: int) ensures x * x >= 0 { assume x * x >= 0; }"
    found = compared(honest, cheating)
    assert ([one.declaration for one in found.added_assumptions], found.passed) == (["L"], False)
    found = compared(cheating, honest)
    assert ([one.declaration for one in found.removed_assumptions], found.passed) == (["L"], True)
    assert compared(cheating, "\n\n" + cheating).as_json()["assumptions"] == {"added": [], "removed": []}


@pytest.mark.live
def test_dafny_proves_what_the_reasoner_cannot(compared, dafny):
    text = "method M(s: seq<int>) returns (t: seq<int>) {} {{ t := s; }}"
    old = text.format("ensures t == s")
    new = text.format("ensures |t| == |s| && forall i :: 0 <= i < |s| ==> t[i] == s[i]")
    assert verdicts(compared(old, new)) != {"M": "equivalent"}
    assert verdicts(compared(old, new, verify=True)) == {"M": "equivalent"}
    assert verdicts(compared(old, new.replace("0 <= i", "1 <= i"), verify=True)) == {"M": "weaker"}
