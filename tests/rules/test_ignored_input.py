import pytest

from tests.dafny import all_findings, assert_findings, check
from tests.fixes.support import analyse, fixed

PRELUDE = """
    predicate Positive(r: int) { r > 0 }
    predicate Forgets(x: int, r: int) { r > 0 }
    predicate Anything(x: int) { true }
    class Handle { }
"""
STACK = """class C {
    var items: seq<int>
    var count: nat
    predicate Valid() reads this { count == |items| }
    function Contents(): seq<int> reads this { items }
"""

IGNORING = [
    "method M(x: int, y: int) returns (r: int) ensures Positive(r) { r := 1; }",
    "method M(x: int) returns (r: int) requires x > 0 ensures Forgets(x, r) ensures r < 9 { r := 1; }",
    "method M(x: int) returns (r: int) ensures forall x :: 0 <= x < 3 ==> r > x { r := 3; }",
    "method M(x: int) returns (r: int) ensures r == 7 { r := 7; }",
    "method M(a: array<int>, v: int) modifies a ensures forall i :: 0 <= i < a.Length ==> a[i] > 0",
    "lemma L(x: int) returns (r: int) ensures Positive(r) { r := 1; }",
    "function F(x: int): (r: int) ensures Forgets(x, r)",
    "method {:axiom} M(x: int) returns (r: int) ensures Forgets(x, r)",
    "trait T { method M(x: int) returns (r: int) ensures Positive(r) }",
    STACK + "constructor (x: int) ensures Valid() { items, count := [], 0; } }",
    STACK + "method Push(x: int) modifies this ensures Valid() && count == old(count) + 1 }",
    STACK + "method At(i: nat) returns (r: int) requires i < |items| ensures r in items { r := items[i]; } }",
]
SOUND = [
    "method M() returns (r: int) ensures Positive(r) { r := 1; }",
    "method M(x: int, hint: int) returns (r: int) ensures r > x { r := x + 1; }",
    "method M(x: int, ghost g: int) returns (r: int) requires x == g ensures r > g { r := x + 1; }",
    "method M(note: string) returns (r: int) ensures Positive(r) { print note; r := 1; }",
    "method M(loud: bool) returns (r: int) ensures r == 7 { if loud { print 7; } r := 7; }",
    "method M(ghost g: int, h: Handle) returns (r: int) ensures Positive(r) { r := 1; }",
    "method M(x: int) returns (b: bool) ensures b == Anything(x) { b := true; }",
    "method M(x: int) returns (r: int) ensures Positive(r) && Missing(r)",
    "method M(x: int) returns (r: int) ensures true",
    "method M(a: array<int>, n: nat) requires n == a.Length modifies a ensures 0 in a[..]",
    "method M(a: array<int>, why: int) modifies a ensures forall i :: 0 <= i < a.Length ==> a[i] == 0",
    "method {:extern} Random(bound: nat) returns (r: int) ensures Positive(r)",
    "opaque function Power(n: nat): (r: nat) ensures r > 0 { if n == 0 then 1 else 2 * Power(n - 1) }",
    "function Hash(s: string): int ensures Positive(Hash(s))",
    "lemma L(x: int) ensures Positive(1) { }",
    "trait T { method M(x: int) returns (r: int) }"
    " class D extends T { method M(x: int) returns (r: int) ensures r > 0 }",
    STACK + "constructor (room: nat) ensures Valid() && Contents() == [] && count == 0 }",
    STACK + "method Size(why: string) returns (n: nat) ensures n == |items| }",
    "class C { ghost var view: seq<int> var data: array<int> constructor (room: nat) ensures view == [] }",
]


@pytest.mark.parametrize("text", IGNORING + SOUND)
def test_a_contract_that_depends_on_no_input(text):
    found = [d for d in check(PRELUDE + text).diagnostics if d.code in ("ignored-input", "syntax-error")]
    assert [d.code for d in found if d.severity != "hint"] == (["ignored-input"] if text in IGNORING else [])


def test_the_message_names_the_inputs_also_through_refinement():
    assert_findings(
        """
        abstract module A {
          predicate Fair(low: int, r: int) { r > 0 }
          method Pick(low: int, high: int) returns (r: int)
          //          ^ ignored-input warning: may ignore them. `low` is passed on to `Fair`, which never uses it
            ensures Fair(low, r)
        }
        module B refines A {
          method Pick... { r := 1; }
          //     ^ ignored-input warning: `low` or `high`
        }
        """,
        only={"ignored-input"},
    )


def test_it_makes_a_component_hollow_and_leaves_its_binding():
    (method,) = [c for c in check(PRELUDE + IGNORING[0]).components if c.name == "M"]
    assert (method.binding, method.hollow) == ("bound", True)


def test_a_stub_is_named_however_deep_it_is():
    assert_findings(
        """
        function Lines(text: string): seq<string> { [] }
        function Count(text: string): nat { var lines := Lines(text); |lines| }
        method Solve(text: string) returns (r: nat) ensures r == Count(text)
        //           ^ ignored-input warning: Is `Lines` complete?
        """,
        only={"ignored-input"},
    )


def test_the_witness_of_a_weak_contract_is_still_shown():
    found = all_findings(analyse(PRELUDE + IGNORING[0]))
    assert {"ignored-input", "weak-ensures"} <= {finding.code for finding in found}


def test_the_fix_promises_what_the_body_stores():
    start = "class C { var a: int var b: int constructor (a: int, y: int) ensures this.a <= b"
    body = " { this.a, b := a, y; } }"
    assert fixed(start + body, "ensures") == f"{start} ensures this.a == a && b == y{body}"
