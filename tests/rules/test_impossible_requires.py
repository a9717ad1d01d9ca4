import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    type Small = x: int | 0 <= x < 10
    type Empty = x: int | false witness *
    datatype Option<T> = None | Some(value: T)
    predicate Never(x: int) { false }
    predicate Abstract(x: int)
    predicate Even(x: int) { x % 2 == 0 }
    function Lines(s: string): seq<string> { if |s| == 0 then [] else [s] }
"""

IMPOSSIBLE = """
    () requires false
    () requires 1 > 2
    (x: Empty)
    (x: int, e: Empty) requires x > 0
    (x: int) requires Never(x)
    (x: int) requires x != x
    (x: int) requires 0 < x < 1
    (x: int) requires Abstract(x) requires !Abstract(x)
    (x: int, y: int) requires x == y && Abstract(x) && !Abstract(y)
    (x: int, y: int, z: int) requires x < y requires y < z requires z < x
    (x: int, y: int) requires x + y == 3 && x - y == 0
    (x: int) requires Even(x) && Even(x + 1)
    (x: int) requires x % 3 == 5
    (x: int) requires x * x < 0
    (x: int) requires x in {1, 2} && x > 2
    (x: int) requires x * x == 50
    (x: int) requires 0 <= x <= 500 && x * (x + 1) == 57
    (x: int, y: int) requires 2 <= x && 2 <= y && x * y == 1511
    (x: int) requires 0 <= x < 9 && x * x * x == 30
    (x: nat) requires x < 0
    (x: Small) requires x > 20
    (x: real) requires 1.0 < x < 1.0
    (x: bv8) requires x as int > 255
    (c: char) requires 'z' < c < 'a'
    (b: bool) requires b <==> !b
    (s: seq<int>) requires s == [] && |s| > 0
    (s: seq<int>, x: int) requires x in s && |s| == 0
    (s: string) requires s == "a" && s == "b"
    (s: string) requires |Lines(s)| >= 2
    (s: seq<int>, t: seq<int>) requires s < t && |s| == |t|
    (s: seq<int>, t: seq<int>) requires s == t && |s| != |t|
    (s: set<int>, t: set<int>) requires s < t && t < s
    (s: seq<nat>) requires |s| > 0 && s[0] < 0
    (s: seq<int>) requires |s| > 0 && s[0] < 0 requires forall i :: 0 <= i < |s| ==> s[i] > 0
    (s: seq<int>) requires |s| > 0 requires forall i :: 0 <= i < |s| ==> s[i] > s[i]
    (s: seq<int>) requires |s| > 0 requires forall i, j :: 0 <= i <= j < |s| ==> s[i] < s[j]
    (s: set<int>, t: set<int>, x: int) requires s !! t && x in s && x in t
    () requires forall x: int :: x > 0
    () requires exists i :: 0 <= i < 0
    (a: array<int>) requires a.Length < 0
    (a: array<int>) requires a == null
    (o: Option<int>) requires o.Some? && o == None
"""

POSSIBLE = """
    (x: int) requires x == 48271
    (s: seq<int>) requires |s| > 0 requires forall i, j :: 0 <= i < j < |s| ==> s[i] < s[j]
    (s: seq<int>) requires forall i, j :: 0 <= i <= j < |s| ==> s[i] < s[j]
    (s: set<int>, t: set<int>, x: int) requires s !! t && x in s && x + 1 in t
    (s: set<int>, t: set<int>, x: int) requires !(s !! t) && x in s && x in t
    (x: int) requires x < 0 && x * x == 49
    (x: int, y: int) requires 2 <= x && 2 <= y && x * y == 1517
    (x: int, y: int) requires 2 <= y && x * y == -7
    (x: real) requires 0.0 < x < 1.0
    (x: real, y: real) requires x + y == 3.0 && x - y == 0.0
    (x: bv8) requires x + 1 < x
    (x: bv8) requires x != 0 && x + x == 0
    (x: int) requires x < 0 && x % 3 == 2
    (s: set<int>, t: set<int>) requires !(s <= t) && !(t <= s)
    (s: seq<int>, t: seq<int>) requires !(s < t) && !(t < s) && s != t
    (s: seq<int>) requires forall i :: 0 <= i < |s| ==> false
    (s: seq<int>) requires forall i :: 0 <= i < |s| ==> s[i] > 0 requires forall i :: 0 <= i < |s| ==> s[i] < 0
    () requires forall x: nat :: x >= 0
    () requires forall x: Small :: x < 10
    () requires forall x: Empty :: false
    (s: seq<Empty>) requires |s| > 0 ==> s[0] == 1
    (o: Option<Empty>) requires o.None? || o.value == 1
    (a: array?<int>) requires a == null
    (x: int) requires Missing(x) && !Missing(x)
"""


def codes(header):
    found = check(f"{PRELUDE} method M{header} modifies {{}} {{ }}").diagnostics
    return [d.code for d in found if d.code in ("impossible-requires", "syntax-error")]


@pytest.mark.parametrize("header", [row.strip() for row in IMPOSSIBLE.strip().split("\n")])
def test_a_precondition_that_no_call_meets_is_impossible(header):
    assert codes(header) == ["impossible-requires"]


@pytest.mark.parametrize("header", [row.strip() for row in POSSIBLE.strip().split("\n")])
def test_one_that_some_call_meets_is_not(header):
    assert codes(header) == []


def test_only_the_clauses_in_conflict_are_named():
    assert_findings(
        """
        method M(n: int, m: int) returns (r: int)
          requires n < 10
          requires m > 0
          requires n > 20
        //^ impossible-requires warning: `n < 10` and `n > 20` contradict each other
          requires m < 5
        """,
        only={"impossible-requires"},
    )


def test_a_lemma_is_reported_unless_it_proves_false():
    assert_findings(
        """
        lemma Contradiction(n: nat) requires n < 0 ensures false { }
        lemma Vacuous(n: nat)
          requires n < 0 ensures n * n == 2 { }
        //^ impossible-requires
        function Unreachable(): int requires false { 0 }
        """,
        only={"impossible-requires"},
    )


def test_one_clause_is_blamed_where_one_is_enough():
    others = " ".join(f"requires n != {i}" for i in range(12))
    found = check(f"datatype D = D lemma L(n: int, d: D) {others} requires !d.D? ensures n > 0 {{ }}").diagnostics
    assert [(d.code, "meet `!d.D?`" in d.message, d.related) for d in found] == [("impossible-requires", True, ())]


def test_a_function_is_reported_unless_it_is_ruled_out_on_purpose():
    assert_findings(
        """
        function Night(hour: nat): int
          requires hour >= 22 && hour < 6 { 0 }
        //^ impossible-requires
        class Native { var handle: int constructor {:axiom} () requires false }
        trait Store { predicate Full() lemma Drain() requires Full() ensures !Full() }
        class Endless extends Store {
          predicate Full() { false }
          lemma Drain() requires Full() ensures !Full() { }
        }
        """,
        only={"impossible-requires"},
    )


def test_a_two_state_lemma_has_two_heaps():
    text = "class C { var x: int } twostate lemma L(c: C) requires old(c.x) < c.x ensures true { }"
    assert_findings(text, only={"impossible-requires"})
