"""What running the body adds."""

import json
import pickle

import pytest

import dafny_binding
from dafny_binding.engine.behaviour import behaviours
from dafny_binding.fixes.actions import fixes_for, subject
from dafny_binding.suggestions.rank import QUICK
from dafny_binding.testcases.files import parse_examples
from tests.dafny import all_findings
from tests.fixes.support import advice, analyse, clauses

MAX = """
predicate NonNegative(m: int) { m >= 0 }
predicate Occurs(s: seq<int>, m: int) { m in s }
predicate Bounds(s: seq<int>, m: int) { forall i :: 0 <= i < |s| ==> s[i] <= m }
method Max(s: seq<int>) returns (m: int)
  requires |s| > 0
  ENSURES
{
  m := s[0];
  for i := 1 to |s| { if s[i] > m { m := s[i]; } }
}
"""
BARE_MAX = MAX.replace("ENSURES", "")


def test_what_the_body_violates_is_dropped():
    text = "function Gap(p: int, q: int): int { p - q }  method M(x: int, y: int) returns (r: int) { r := y - x; }"
    assert clauses(text, effort=QUICK)[0] == "r == Gap(x, y)"
    found = advice(text)
    assert found.suggestions[0].ensures == "r == Gap(y, x)"
    assert "r == Gap(x, y)" not in clauses(text)
    assert (found.refuted, found.suggestions[0].instead_of, found.safe) == (None, "r == Gap(x, y)", ())


ABS = "predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }  predicate Natural(r: int) { r >= 0 }"
WRONG_BODIES = {
    "a constant": (ABS + "method Abs(x: int) returns (r: int) { r := 0; }", "IsAbs(x, r)"),
    "a weak contract": (ABS + "method Abs(x: int) returns (r: int) ensures Natural(r) { r := 0; }", "IsAbs(x, r)"),
    "a free choice": (ABS + "method Abs(x: int) returns (r: int) { r :| 0 <= r < 1; }", "IsAbs(x, r)"),
    "the opposite": (
        "predicate Even(n: int) { n % 2 == 0 }  method M(n: int) returns (b: bool) { b := n % 2 == 1; }",
        "b <==> Even(n)",
    ),
    "half of the job": (BARE_MAX.replace("m := s[i]", "m := s[i] + 1"), "Occurs(s, m)"),
    "a broken invariant": (
        "class C { var n: int  predicate Valid() reads this { n >= 0 }  predicate Owes() reads this { n < 0 }"
        "  method Reset() requires Valid() modifies this { n := -1; } }",
        "Valid()",
    ),
}


@pytest.mark.parametrize("case", WRONG_BODIES)
def test_where_the_likeliest_clause_fails_no_other_is_added_unseen(case):
    text, meant = WRONG_BODIES[case]
    found, analysis = advice(text), analyse(text)
    assert found.safe == ()
    assert all(s.instead_of == meant and f"`{meant}`, which does not hold" in s.support for s in found.suggestions)
    assert not any("IsAbs" in s.ensures for s in found.suggestions)
    finding = (analysis.findings or all_findings(analysis))[0]
    menu = fixes_for(analysis.world, finding, found)
    assert not any(fix.preferred for fix in menu)
    if meant == "IsAbs(x, r)":
        assert found.refuted.ensures == meant
        assert menu[0].title.startswith(f"Add `ensures {meant}` (the body breaks it: it gives")
    else:
        assert found.refuted is None
        assert not any("breaks" in fix.title for fix in menu)


GAP = "function Gap(p: int, q: int): int { p - q }"
SUM = "(x: int, y: int) returns (r: int) { r := x + y; }"


@pytest.mark.parametrize(
    ("text", "spec", "is_accused"),
    [
        (f"{GAP} method M{SUM}", None, False),
        (f"{GAP} method ComputeGap{SUM}", None, True),
        (f"{GAP} method ComputeGap(x: int, y: int, z: int) returns (r: int) {{ r := x + y; }}", None, False),
        (f"{GAP} method M{SUM}", GAP, True),
        (f"{GAP} method M{SUM}", f"{GAP} method Task(x: int) returns (r: int) ensures r == Gap(x, 1)", False),
    ],
)
def test_a_body_is_accused_only_where_the_function_is_there_for_it(text, spec, is_accused):
    assert (advice(text, spec).refuted is not None) == is_accused


def test_a_guess_that_fails_does_not_hold_back_what_the_proof_states():
    found = advice("""
        function Total(n: nat): nat { if n == 0 then 0 else n + Total(n - 1) }
        function Twice(n: nat): nat { 2 * n }
        method DoubledTotal(n: nat) returns (r: nat) {
          r := 0;
          for i := 0 to n invariant r == Twice(Total(i)) { r := r + 2 * (i + 1); }
        }
    """)
    assert (found.refuted, [s.ensures for s in found.safe]) == (None, ["r == Twice(Total(n))"])


def test_a_rival_that_is_no_likelier_casts_no_doubt():
    text = "function Twice(x: int): int { 2 * x }  function Thrice(x: int): int { 3 * x }"
    found = advice(text + "method M(x: int) returns (r: int) { r := x + x + x; }")
    assert (found.refuted, [s.ensures for s in found.safe]) == (None, ["r == Thrice(x)"])


def test_a_lesser_clause_is_not_added_because_the_best_cannot_be_run():
    text = "predicate Right(x: int, r: int) { forall y: real :: y * y >= (x - r) as real }"
    found = advice(text + "predicate Other(r: int) { r != 1 }  method Right'(x: int) returns (r: int) { r := 2 * x; }")
    assert ([s.evidence for s in found.suggestions if s.ensures == "Other(r)"], found.safe) == (["tested"], ())


def test_a_guard_that_hardly_ever_holds_is_no_evidence():
    text = "function F(x: int): int requires x == 0 { 0 }  method M(x: int) returns (r: int) { r := x; }"
    found = advice(text)
    assert (found.suggestions[0].ensures, found.safe) == ("x == 0 ==> r == F(x)", ())


def test_a_precondition_on_inputs_is_not_claimed_of_a_result():
    text = (
        "predicate ValidInput(n: int) { n > 0 }  method M(n: int) returns (r: int) requires ValidInput(n) { r := n; }"
    )
    assert clauses(text) == []


STACK = """
class Stack {
  var items: seq<int>
  var capacity: nat
  predicate Valid() reads this { |items| <= capacity }
  predicate Has(x: int) reads this { x in items }
  predicate Empty() reads this { items == [] }
  predicate Full() reads this { |items| == capacity }
"""
EVEN = "predicate Even(n: int) { n % 2 == 0 }"
WRITTEN = {
    "Valid() ; Empty()": STACK + "constructor (n: nat) { items := []; capacity := n; } }",
    "Valid() ; Has(x)": STACK
    + "method Push(x: int) requires Valid() && !Full() modifies this { items := items + [x]; } }",
    "b <==> Empty() ; Valid()": STACK
    + "method Pop() returns (b: bool) requires Valid() && |items| > 0 modifies this"
    + "{ items := items[1..]; b := items == []; } }",
    "b <==> forall i :: 0 <= i < |s| ==> Even(s[i])": EVEN
    + "method M(s: seq<int>) returns (b: bool) { b := forall x :: x in s ==> x % 2 == 0; }",
    "b <==> exists i :: 0 <= i < a.Length && Even(a[i])": EVEN
    + "method M(a: array<int>) returns (b: bool) { b := exists x :: x in a[..] && x % 2 == 0; }",
    "0 <= k < |s| && Even(s[k])": EVEN
    + "method M(s: seq<int>) returns (k: int) requires exists x :: x in s && x % 2 == 0"
    + "{ k := 0; while s[k] % 2 == 1 { k := k + 1; } }",
    "b <==> x in Items(s)": "function Items(s: seq<int>): set<int> { set y | y in s }"
    "method M(s: seq<int>, x: int) returns (b: bool) { b := x in s; }",
    "m == Max(x, Max(y, z))": "function Max(a: int, b: int): int { if a < b then b else a }"
    "method M(x: int, y: int, z: int) returns (m: int) { m := x; if y > m { m := y; } if z > m { m := z; } }",
    "n == Count(s, ' ')": "function Count(s: string, c: char): nat { multiset(s)[c] }"
    "method M(s: string) returns (n: nat) { n := multiset(s)[' ']; }",
    "g == Gcd(m, n)": "function Gcd(a: nat, b: nat): nat decreases b { if b == 0 then a else Gcd(b, a % b) }"
    "method M(m: nat, n: nat) returns (g: nat)"
    "{ var x, y := m, n; while y != 0 invariant Gcd(x, y) == Gcd(m, n) { x, y := y, x % y; } g := x; }",
}


@pytest.mark.parametrize("wanted", WRITTEN)
def test_what_is_added_is_what_an_author_would_write(wanted):
    added = {s.ensures for s in advice(WRITTEN[wanted]).safe}
    assert added - {"!Empty()", "!Full()"} == set(wanted.split(" ; "))


def test_the_clause_that_rejects_most_comes_first():
    text = """
        predicate A(x: int, r: int) { r >= x }
        predicate B(x: int, r: int) { r >= 0 && (r == x || r == -x) }
        method M(x: int) returns (r: int) { r := if x < 0 then -x else x; }"""
    found = advice(text)
    best, other = found.suggestions[:2]
    assert (best.ensures, best.evidence, other.ensures) == ("B(x, r)", "tested", "A(x, r)")
    assert best.rejected == best.wrong > other.rejected > 0
    assert best.support == f"held on {best.inputs} inputs, rejects {best.wrong} of {best.wrong} wrong outputs"
    assert found.together == ()


def test_a_set_is_offered_where_no_one_clause_is_enough():
    analysis = analyse(BARE_MAX)
    found = advice(BARE_MAX)
    assert {s.ensures for s in found.together} == {"Occurs(s, m)", "Bounds(s, m)"}
    assert found.safe == found.together
    first = fixes_for(analysis.world, analysis.findings[0], found)[0]
    assert first.preferred and "(no one clause is enough; held on" in first.title
    assert first.changes[0].apply(BARE_MAX).count("ensures") == 2


def test_a_bound_contract_gets_only_what_it_lacks():
    assert clauses(MAX.replace("ENSURES", "ensures Bounds(s, m)"))[0] == "Occurs(s, m)"
    assert clauses(MAX.replace("ENSURES", "ensures Bounds(s, m) ensures Occurs(s, m)")) == []


def test_an_array_is_judged_by_its_final_contents():
    text = """
        function Negated(s: seq<int>): seq<int> { seq(|s|, i requires 0 <= i < |s| => -s[i]) }
        function Same(s: seq<int>): seq<int> { s + [] }
        method M(a: array<int>) modifies a { for i := 0 to a.Length { a[i] := -a[i]; } }"""
    best = advice(text).suggestions[0]
    assert (best.ensures, best.evidence) == ("a[..] == Negated(old(a[..]))", "tested")


def test_a_clause_that_only_restates_the_body_comes_second():
    text = """
        function Halve(n: nat): nat { if n < 2 then 0 else 1 + Halve(n - 2) }
        function Floor(n: nat): nat { n / 2 }
        method M(n: nat) returns (r: nat) { r := Halve(n); }"""
    assert clauses(text)[:2] == ["r == Floor(n)", "r == Halve(n)"]


@pytest.mark.parametrize(
    "body", ["", "{ }", "{ assume {:axiom} false; }", "{ while true decreases * { r := r + 1; } }", "{ r := ; }"]
)
def test_without_a_body_that_runs_the_types_decide(body):
    program = dafny_binding.parse(f"function F(x: int): int {{ x + 1 }}  method M(x: int) returns (r: int) {body}")
    best = dafny_binding.suggest(program)[0]
    assert (best.ensures, best.evidence, best.support) == ("r == F(x)", "types-only", "fits the types, untested")


def test_a_clause_that_cannot_be_evaluated_is_neither_dropped_nor_called_tested():
    text = "predicate P(x: int, r: int) { forall y: real :: y * y >= (x - r) as real }"
    found = advice(text + "method M(x: int) returns (r: int) { r := x; }")
    assert (found.suggestions[0].ensures, found.suggestions[0].evidence, found.safe) == ("P(x, r)", "types-only", ())


def test_a_body_that_breaks_the_specs_clause_is_a_bug_found():
    spec = "predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }"
    spec += "method Abs(x: int) returns (r: int) ensures IsAbs(x, r)"
    found = advice(
        "method Abs(x: int) returns (r: int) { r := if x == -1 then -1 else if x < 0 then -x else x; }", spec
    )
    support = found.suggestions[0].support
    assert support.startswith("the spec's own clause; the body breaks it: it gives `r = -1`") and support.endswith(
        "`x = -1`"
    )
    assert (len(found.suggestions), found.safe) == (1, ())


def test_all_of_the_specs_clauses_are_offered_together():
    spec = "predicate P(x: int, r: int) { r > x }  method M(x: int) returns (r: int) ensures P(x, r) ensures r < x + 2"
    found = advice("method M(x: int) returns (r: int) { r := x + 1; }", spec)
    assert [s.ensures for s in found.safe] == ["P(x, r)", "r < x + 2"]


def test_advice_is_the_same_every_time_and_survives_pickling():
    assert pickle.loads(pickle.dumps(advice(BARE_MAX))) == advice(BARE_MAX)


def test_a_witness_is_saved_as_a_test_that_the_contract_then_fails():
    analysis = analyse(MAX.replace("ENSURES", "ensures Bounds(s, m)"))
    (finding,) = all_findings(analysis)
    assert subject(analysis.world, finding).name == "Max"

    def saved(existing):
        found = [fix for fix in fixes_for(analysis.world, finding, read=lambda _: existing) if fix.kind == "test"]
        return found[0].changes[0].apply(existing) if found else None

    line = saved(None)
    assert json.loads(line)["valid"] is False
    assert behaviours(analysis, parse_examples(line, "max.tests.jsonl"))["Max"].verdict == "weak"
    assert saved("// mine\r\n// too") == "// mine\r\n// too\r\n" + line.replace("\n", "\r\n")
    assert saved(line) is None


def test_the_library_call_covers_unbound_and_weak_components():
    program = dafny_binding.parse(
        MAX.replace("ENSURES", "ensures Bounds(s, m)")
        + "// dafny-binding: ignore[missing-ensures]\nmethod One() returns (m: int) { m := 1; }"
    )
    best = {s.component: s.ensures for s in reversed(dafny_binding.suggest(program))}
    assert best == {"Max": "Occurs(s, m)", "One": "NonNegative(m)"}
    assert {s.ensures for s in dafny_binding.suggest(program, ["Bounds"]) if s.component == "Max"} == set()


@pytest.mark.parametrize("arguments", [("method M()",), (dafny_binding.parse(""), "predicate P()")])
def test_the_library_call_refuses_text(arguments):
    with pytest.raises(TypeError, match="parse"):
        dafny_binding.suggest(*arguments)
