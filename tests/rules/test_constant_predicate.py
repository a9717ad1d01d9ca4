import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    datatype State = State(held: bool, epoch: nat, log: seq<int>, seen: set<int>, owner: map<int, int>)
    const Debug := false
    predicate P(x: int)
    predicate Yes(s: State) { true }
    predicate Held(s: State) { s.held }
    function Abs(x: int): int { if x < 0 then -x else x }
"""

BODIES = """
    never s.epoch < 0
    never s.held && !t.held && t == s
    never Held(s) && P(1) && !s.held
    never s.log == [] && |s.log| > 0
    never s.held && false
    never var next := s.epoch + 1; t.epoch == next && t.epoch <= s.epoch
    never t == s.(epoch := s.epoch + 1) && t.epoch == s.epoch
    never t == s.(held := true) && t.epoch > s.epoch
    never t.log == s.log + [1] && |t.log| == |s.log|
    never t.log == s.log + [1] && t == s
    never forall i :: 0 <= i < |s.log| && s.log[i] > 0
    never exists i :: 0 <= i < |s.log| && s.log[i] > 0 && s.log[i] < 0
    never if s.held then t.epoch < 0 else t.held && !t.held
    never |s.log| > 0 && t.log == s.log[1..] && |t.log| >= |s.log|
    never 1 !in s.seen && t == s.(seen := s.seen + {1}) && t.seen == s.seen
    never t.seen == s.seen - {1} && 1 in t.seen
    never t.owner == s.owner[1 := 2] && 1 !in t.owner
    never t.owner == s.owner[1 := 2] && t.owner[1] == 3
    varies t.owner == s.owner[1 := 2] && t.owner[0] == 3 && 5 !in t.owner
    always s.epoch >= 0
    always s.epoch > 3 || s.epoch < 5
    always s.held || true
    always forall i :: 0 <= i < |s.log| ==> s.log[i] <= s.log[i]
    varies s.held && !t.held && t.epoch == s.epoch
    varies true
    varies false
    varies assert P(1); true
    varies Yes(s) && Yes(t)
    varies Debug && s.held
    varies Abs(s.epoch - t.epoch) >= 0
    varies s.State?
    varies Missing(s) && !Missing(s)
"""


@pytest.mark.parametrize("row", [row.strip() for row in BODIES.strip().split("\n")])
def test_a_predicate_with_one_value(row):
    verdict, body = row.split(" ", 1)
    found = check(f"{PRELUDE} predicate Q(s: State, t: State) {{ {body} }}").diagnostics
    said = [d.message for d in found if d.code in ("constant-predicate", "syntax-error")]
    assert len(said) == (verdict != "varies")
    assert all(("is never true" if verdict == "never" else "is true for all") in message for message in said)


def test_it_stands_at_the_predicate_that_is_at_fault():
    assert_findings(
        """
        predicate Init(n: int, m: int) { n > 0 && m > 0 && n < 0 }
        //        ^ constant-predicate warning: `n > 0` and `n < 0` contradict each other
        predicate Behaviour(b: seq<int>) { |b| > 0 && Init(b[0], 1) }
        predicate Fact() { 1 < 2 }
        class Counter {
          var n: nat
          predicate Valid() reads this { n >= 0 }
        //          ^ constant-predicate: is true for all values of the declared types
        }
        abstract module A { predicate Start(n: int) requires n > 0 }
        module B refines A {
          predicate Start... { n < 0 }
        //          ^ constant-predicate: `n > 0` and `n < 0` contradict each other
        }
        """,
        only={"constant-predicate"},
    )


def test_predicates_that_call_each_other_are_each_judged():
    text = "predicate A(x: nat) { x > 0 && x < 0 && B(x - 1) } predicate B(x: nat) { x > 1 && x < 1 && A(x - 1) }"
    assert [d.component for d in check(text).diagnostics if d.code == "constant-predicate"] == ["A", "B"]


def test_large_conjuncts_do_not_hide_a_conflict_between_small_ones():
    large = " ".join(f"predicate P{i}(x: int) {{ P{i + 1}(2 * x) || P{i + 1}(2 * x + 1) }}" for i in range(30))
    text = f"""{large} predicate P30(x: int) predicate Low(x: int) {{ x < 0 }}
        predicate Q(x: int, y: int) {{ P0(x) && P1(y) && Low(y) && P2(x) && y > 0 }}
        lemma L(x: int, y: int) requires P0(x) && P1(y) requires Low(y) requires y > 0 ensures P3(x) {{ }}"""
    assert {"constant-predicate", "impossible-requires"} <= {d.code for d in check(text).diagnostics}
