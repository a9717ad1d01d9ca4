"""`trivial-ensures` on lemmas, and on functions whose body is their definition."""

import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    predicate Inv(s: seq<int>) { |s| > 0 && s[0] > 0 }
    datatype Option = None | Some(value: int)
    datatype Account = Account(balance: nat, debt: int)
    function Find(s: seq<int>): Option
    function Digest(s: seq<int>): bv8
    function Sizes(s: seq<int>): seq<nat>
    function Twice(x: int): int { 2 * x }
    predicate Trigger(x: int) { true }
    opaque function Sum(s: seq<int>): int { if s == [] then 0 else s[0] + Sum(s[1..]) }
    function Count(s: seq<int>): nat { if s == [] then 0 else 1 + Count(s[1..]) }
"""

TRIVIAL = """
    requires Inv(s) ensures true
    requires Inv(s) ensures Inv(s)
    requires x > 0 && (Inv(s)) ensures Inv(s) && 0 < x
    requires Inv(s) ensures Sum(t) > 0 ensures Inv(s)
    requires Missing(s) ensures Missing(s)
    requires 0 <= x < Sum(s) ensures Sum(s) > x
    requires Sum(s) == x ensures x == Sum(s)
    requires Sum(s) > 5 ensures Sum(s) >= 3
    requires forall i :: 0 <= i < |s| ==> s[i] > 0 ensures forall j :: 0 <= j < |s| ==> s[j] > 0
    requires Inv(s) ensures Inv(t) ==> Inv(s)
    requires Inv(s) ensures Inv(s) || Inv(t)
    ensures Inv(s) && Inv(t) ==> Inv(s)
    ensures Inv(s) || !Inv(s)
    ensures Sum(s) == Sum(s)
    ensures Sum(s) > x && Sum(t) <= Sum(t)
    ensures forall i :: 0 <= i < |s| ==> s[i] == s[i]
    ensures var total := Sum(s); total == total
    ensures Count(s + t) >= 0
    ensures Count(s) + Count(t) >= Count(s)
    ensures !(Count(s) < 0)
    ensures var size := Count(s); size >= 0
    ensures Sum(s) > x ensures forall u: seq<int> :: 0 <= Count(u)
    ensures var a := Sum(s); var b := Sum(s); a == b
    ensures Sum(s) == old(Sum(s))
    ensures Sum(s) <= x || Sum(s) > x
    ensures Find(s).Some? || Find(s).None?
    ensures Digest(s) as int < 256
    ensures forall i :: 0 <= i < |Sizes(s)| ==> Sizes(s)[i] >= 0
    ensures Account(Count(s), x).balance >= 0
    requires Twice(x) == 1 ensures 1 == Twice(x)
    requires Inv(s)
"""

MEANINGFUL = """
    requires Inv(s) ensures Inv(t)
    requires Inv(s) ensures |s| > 0
    requires x > 5 ensures x > 3
    requires s == t ensures Sum(s) == Sum(t)
    requires Inv(s) ensures forall s: seq<int> :: Inv(s)
    requires Inv(s) ensures var s := t; Inv(s)
    requires forall i :: Sum([i]) > 0 ensures Sum([x]) > 0
    requires 0 <= x < |s| ensures 0 <= x < |s| ensures s[x] > 0
    requires Sum(s) < x < Sum(t) ensures Sum(s) < Sum(t)
    requires forall i {:trigger Trigger(i)} :: Sum([i]) > 0 ensures forall i {:trigger Sum([i])} :: Sum([i]) > 0
    ensures x + 1 == 1 + x
    ensures x * x >= 0
    ensures Sum(s + []) == Sum(s)
    ensures Sum(s) >= 0
    ensures Count(s) * Count(t) >= 0
    ensures Count([]) == 0
    ensures Trigger(x)
    ensures var a := Sum(s); var b := Sum(t); a == b
    ensures var a := Sum(s); var s := t; var b := Sum(s); a == b
    ensures Sum(s) < x || Sum(s) > x
    ensures Sum(s) <= Sum(t) || Inv(s)
    ensures x <= 0 || x > 0
    ensures Digest(s) as int < 255
    ensures Account(1, x).debt >= 0
    requires x < 10 ensures x > 20 ==> Sum(s) == 3
    requires false ensures false
    ensures true ensures Inv(s)
    requires x > 0 && x < 0 ensures false
"""


def codes(contract):
    found = check(f"{PRELUDE} lemma L(s: seq<int>, t: seq<int>, x: int) {contract} {{ }}").diagnostics
    return [d.code for d in found if d.code in ("trivial-ensures", "syntax-error")]


@pytest.mark.parametrize("contract", [row.strip() for row in TRIVIAL.strip().split("\n")])
def test_a_conclusion_that_says_nothing(contract):
    assert codes(contract) == ["trivial-ensures"]


@pytest.mark.parametrize("contract", [row.strip() for row in MEANINGFUL.strip().split("\n")])
def test_an_easy_lemma_is_no_fault(contract):
    assert codes(contract) == []


def test_a_circle_is_found_at_any_size():
    claim = " || ".join(f"Sum(s + [{i}]) > x" for i in range(900))
    assert codes(f"requires {claim} ensures {claim}") == ["trivial-ensures"]


def test_functions_refinements_and_overrides():
    assert_findings(
        """
        predicate Inv(n: int)
        function Next(n: int): (r: nat) requires Inv(n) ensures r >= 0
          ensures Inv(n)
        //^ trivial-ensures warning: A postcondition of `Next` says nothing: `Inv(n)` repeats a precondition.
        { 0 }
        abstract module A { predicate Good(n: int) lemma Step(n: int) requires Good(n) }
        module B refines A {
          lemma Step...
            ensures Good(n) { }
        //  ^ trivial-ensures: The conclusion of `Step` says nothing
        }
        trait T {
          lemma Keeps(n: int) requires Inv(n)
            ensures Inv(n)
        //  ^ trivial-ensures
        }
        class C extends T { lemma Keeps(n: int) requires Inv(n) ensures Inv(n) { } }
        """,
        only={"trivial-ensures"},
    )


def test_a_lemma_stays_exempt():
    assert [component.binding for component in check("lemma L() ensures true { }").components] == ["exempt"]
