"""Verdicts without tests."""

import os
import subprocess
import sys

import pytest

from dafny_binding.execute.contract import CompiledContract
from dafny_binding.execute.search.inputs import Inputs
from dafny_binding.execute.search.outputs import Outputs
from dafny_binding.semantics.names.resolution import Resolution
from tests.dafny import DATA, symbol
from tests.execute.support import judged, verdict

SORTED = "predicate Sorted(s: seq<int>) { forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j] }\n"


@pytest.mark.parametrize(
    "requires",
    [
        "n == 3 * |s| + 700001",
        "|s| == n && |t| == n && n >= 9",
        "|s| == 12 && Sorted(s)",
        "|s| > 6 && forall i, j :: 0 <= i < j < |s| ==> s[i] < s[j]",
        "|s| == 8 && forall i, j :: 0 <= i < j < |s| ==> s[i] != s[j]",
        "|s| > 4 && forall x <- s :: 1000 <= x <= 1005",
        '|t| == 9 && forall i :: 0 <= i < |t| ==> t[i] in "()"',
        "|t| >= 7 && t[0] == '#' && forall c <- t[1..] :: 'A' <= c <= 'F'",
        "exists i :: 0 <= i < |s| && s[i] == n + 4242",
        "n > 5000 && n % 97 == 13",
        "|s| == 256",
        "exists x <- s :: x > n * n + 5000",
        "Lines(t) == 3 && '1' <= t[0] <= '9' && \" \" <= t[1..]",
    ],
)
def test_inputs_are_found_for_a_narrow_precondition(requires):
    lines = "function Lines(t: string): nat { if t == [] then 0 else Lines(t[1..]) + if t[0] == '\\n' then 1 else 0 }"
    method = f"method M(n: int, s: seq<int>, t: string) returns (r: int) requires {requires} ensures r == n"
    assert verdict(SORTED + lines + method) == "tight"


@pytest.mark.parametrize(
    ("contract", "expected"),
    [
        ("(s: seq<int>) returns (t: seq<int>) ensures Sorted(t) && multiset(t) == multiset(s)", "tight"),
        ("(s: seq<int>) returns (t: seq<int>) ensures Sorted(t)", "weak"),
        ("(s: seq<int>) returns (t: seq<int>) ensures Sorted(t) && |t| == |s|", "weak"),
        ("(s: seq<int>) returns (t: seq<int>) ensures multiset(t) == multiset(s)", "weak"),
        ("(n: nat) returns (r: nat) ensures r * r <= n < (r + 1) * (r + 1)", "tight"),
        ("(a: nat, b: nat) returns (q: int, r: int) requires b > 0 ensures q * b + r == a && 0 <= r < b", "tight"),
        ("(a: nat, b: nat) returns (q: int, r: int) requires b > 0 ensures q * b + r == a && r < b", "loose"),
        ("(n: int) returns (r: nat) ensures r <= 0", "tight"),
        ("(x: real) returns (r: real) ensures x + 1.0 < r < x + 1.0001", "loose"),
        ("(a: array<int>) returns (b: array<int>) ensures fresh(b) && b[..] == a[..]", "tight"),
        ("(a: array<int>) modifies a ensures forall i :: 0 <= i < a.Length ==> a[i] == old(a[i]) + 1", "tight"),
        ("(a: array<int>) modifies a ensures forall i :: 0 < i < a.Length ==> a[i] == old(a[i]) + 1", "loose"),
        ("(a: array<int>) modifies a ensures multiset(a[..]) == old(multiset(a[..]))", "weak"),
        ("(m: map<int, int>) returns (r: map<int, int>) ensures r.Keys == m.Keys + {1}", "loose"),
        ("<T>(s: seq<T>, p: T -> bool) returns (b: bool) ensures b <==> exists x <- s :: p(x)", "tight"),
        ("(s: seq<int>, x: int) returns (i: int) requires x in s ensures 0 <= i < |s| && s[i] == x", "loose"),
        ("(a: int, b: int) returns (r: bool) ensures r ==> a == 48271 && b == 3 * a", "weak"),
        ("(n: int) returns (r: int) ensures r >= 0 && (n == 987654321 ==> r == n + 1)", "loose"),
        ("(s: seq<int>) returns (r: int) ensures |s| / 10 <= r <= |s| / 10 + 1", "loose"),
        ("(n: int) returns (r: nat) ensures n / 256 / 256 <= r", "weak"),
        ("(n: nat) returns (r: nat) ensures n / 256 / 256 <= r <= n / 256 / 256 + 9999", "loose"),
        ("(n: int) returns (r: int) ensures Rare(n) <= r <= Rare(n) + 1", "loose"),
        ("(s: seq<int>) returns (r: nat) ensures forall x <- s :: x + 7 == 123456 ==> 2 * x < r < 2 * x + 9", "loose"),
        ("(s: seq<int>) returns (r: int) ensures |s| < 30 ==> r == 1 ensures |s| > 30 ==> r == 2", "loose"),
        ("(a: bv32) returns (r: bv32) ensures r << 1 == a << 1 && r != a + 2 { r := a; }", "weak"),
        ("(s: string) returns (p: string, q: string) ensures p + q == s && |p| == |s| / 2", "tight"),
        ("(x: real, y: real) returns (r: real) requires x == y * y ensures r >= 0.0 && r * r == x", "tight"),
    ],
)
def test_a_contract_is_judged_without_a_body(contract, expected):
    rare = "function Rare(n: int): int { if n * n == 1522756 then n * n + 1 else 0 }"
    assert verdict(f"{SORTED} {rare} method M{contract}") == expected


@pytest.mark.parametrize(
    "contract",
    [
        "(s: string) returns (r: string) ensures r <= s && |r| <= 140 && (s != [] ==> r != [])",
        "(s: string) returns (r: string) ensures r <= s && |r| <= 65535 && (s != [] ==> r != [])",
        "(s: string) returns (r: string) ensures |r| == |s| && forall i | 0 <= i < |r| :: 32 < r[i] as int < 128",
        "(s: string) returns (r: string) ensures |r| == |s| && forall c <- r :: c <= '~' && (c in s || s[0] > '~')",
        "(s: set<int>) returns (r: set<int>) ensures r <= s && |r| <= 64 && (s != {} ==> r != {})",
        "(s: seq<int>, ghost k: int) returns (r: int) requires k in s ensures r in s",
        "() returns (pi: real) ensures 3.14159 <= pi <= 3.1416",
    ],
)
def test_a_trivial_body_that_would_not_do_is_not_blamed(contract):
    assert verdict(f"method M{contract}") == "loose"


def test_a_filter_that_little_passes_is_not_taken_for_tight():
    text = """
        function Digits(n: int): nat { if n <= 0 then 0 else n % 10 + Digits(n / 10) }
        method M(s: seq<int>) returns (r: set<int>) ensures forall x <- r :: x in s && Digits(x) > 3 * 3 * 3
        { r := set x <- s | Digits(x) > 3 * 3 * 3; }"""
    assert verdict(text) == "weak"


def test_an_option_is_found_without_a_body():
    text = """
        datatype Option = None | Some(at: nat)
        method M(s: seq<int>, x: int) returns (r: Option)
          ensures match r case None => x !in s case Some(i) => i < |s| && s[i] == x && x !in s[..i]"""
    assert verdict(text) == "tight"


def test_elements_are_changed_in_step():
    total = "function Sum(s: seq<int>): int { if s == [] then 0 else s[0] + Sum(s[1..]) }"
    contract = "ensures Sorted(a[..]) && Sum(a[..]) == old(Sum(a[..]))"
    assert verdict(f"{SORTED} {total} method M(a: array<int>) modifies a {contract}") == "loose"


def test_long_outputs_are_shown_where_they_differ():
    [finding] = judged("method M() returns (s: seq<int>) ensures |s| == 50 && s[..49] == seq(49, i => i)").findings
    assert finding.message.startswith("The postcondition of `M` accepts both `s[49] = 0` and `s[49] = -1`.")


def test_a_guard_that_no_input_reaches_prevents_a_warning():
    text = """
        function Scramble(n: int): int { n * 1103515245 % 2147483647 }
        method M(n: int) returns (r: nat) ensures Scramble(n) + Scramble(n + 1) == 77777 ==> r == n * n + 5"""
    assert verdict(text) == "loose"


@pytest.mark.parametrize(
    ("contract", "reason"),
    [
        (
            "(n: int) returns (r: int) requires n > 0 requires Root(n) ensures r == n",
            "no input met the precondition: `requires Root(n)` was false, at `m * m == 2`",
        ),
        ("(n: int) returns (r: int) ensures r > n && r < n", "no output was found that meets the postcondition, in `"),
        ("(n: int) returns (r: int) ensures r == 1 / (n - n)", "a division by zero, in `ensures r == 1 / (n - n)`"),
        ("(n: Missing) returns (r: int) ensures r == 1", "the type of `n` could not be resolved"),
        ("(n: int) returns (f: int -> int) ensures f(0) == n { f := x => n; }", "a function as a result"),
        ("(n: int) returns (r: ()) ensures r == ()", "no other output"),
    ],
)
def test_an_unknown_verdict_gives_its_reason_and_accuses_nobody(contract, reason):
    found = judged(f"predicate Root(m: int) {{ m < 9 && m * m == 2 }} method M{contract}")
    assert (found.verdict, found.findings) == ("unknown", ())
    assert found.reason.startswith(reason)


def test_a_weak_witness_is_small_and_sets_the_trivial_body_against_the_real_one():
    [finding] = judged(
        "method M(s: seq<int>) returns (t: seq<int>) ensures forall x <- t :: x in s { t := s; }"
    ).findings
    assert finding.message == (
        "The postcondition of `M` accepts both `t = [0]` and `t = []` for the input `s = [0]`; a body that just "
        "returns `[]` meets it on all 200 inputs tried. Add an `ensures` that such a body would fail."
    )
    assert finding.witness == {
        "input": {"s": "[0]"},
        "accepted": [{"t": "[0]"}, {"t": "[]"}],
        "trivial_body": ["[]"],
        "negative_test": {"input": {"s": [0]}, "output": [], "valid": False},
    }


def test_a_function_stands_for_its_result_in_its_own_postcondition():
    assert verdict("opaque function M(n: nat): int ensures M(n) == n + 1 { n + 1 }") == "tight"
    assert verdict("opaque function M(n: nat): (r: int) ensures n < r < n + 3 { n + 1 }") == "loose"
    assert verdict("opaque function M(n: nat): int ensures M(n) < M(n + 1) { n }") == "unknown"


COUNTER = """
class Counter {
  ghost var Count: nat
  var ups: nat
  var downs: nat
  ghost predicate Valid() reads this { Count == ups - downs }
  constructor () ensures Valid() && Count == 0 { Count, ups, downs := 0, 0, 0; }
  method Up() requires Valid() modifies this ensures %s { Count, ups := Count + 1, ups + 1; }
}"""


@pytest.mark.parametrize(
    ("ensures", "expected"),
    [
        ("Valid() && Count == old(Count) + 1", "tight"),
        ("Count == old(Count) + 1", "weak"),
        ("Count == old(Count) + 1 && unchanged(`downs) && ups == old(ups) + 1", "tight"),
        ("Valid()", "weak"),
    ],
)
def test_a_representation_is_free_by_design(ensures, expected):
    assert verdict(COUNTER % ensures, name="Counter.Up") == expected


STACK = """
class Stack {
  ghost var Items: seq<int>
  var cells: seq<int>
  ghost predicate Valid() reads this { multiset(Items) - multiset(cells) == multiset{} }
  constructor () { Items, cells := [], []; }
  method Push(x: int) requires Valid() modifies this ensures Valid() && %s { Items, cells := Items + [x], cells + [x]; }
}"""


def test_an_element_is_changed_in_an_object_and_in_its_representation_at_once():
    assert verdict(STACK % "Items == old(Items) + [x]", name="Stack.Push") == "tight"
    assert verdict(STACK % "|Items| == |old(Items)| + 1 && old(Items) < Items", name="Stack.Push") == "loose"


def test_objects_are_also_built_by_methods_that_return_another():
    text = """
        class List {
          var next: List?
          ghost var Items: seq<int>
          ghost var Repr: set<object>
          ghost predicate Valid() reads this, Repr {
            this in Repr && if next == null then Items == [0] else
              next in Repr && Repr == next.Repr + {this} && this !in next.Repr &&
              Items == [7] + next.Items && next.Valid()
          }
          constructor () { next, Items, Repr := null, [0], {this}; }
          method Longer() returns (r: List) {
            r := new List();
            r.next, r.Items, r.Repr := this, [7] + Items, Repr + {r};
          }
          method Length() returns (n: nat) requires Valid() ensures 1 <= n <= |Items|
        }"""
    assert verdict(text, name="List.Length") == "weak"


def test_a_constant_of_a_new_object_is_an_output():
    text = "class C { const n: int function Get(): int { n } constructor (k: int) ensures Get() %s k { n := k; } }"
    assert verdict(text % "==", name="C._ctor") == "tight"
    assert verdict(text % ">=", name="C._ctor") == "loose"


def test_inherited_declarations_mean_what_the_refinement_makes_them():
    text = """
        abstract module A {
          type Unit
          type Units = seq<Unit>
          function Base(): nat
          function Scaled(s: Units): nat { Base() * |s| }
        }
        module B refines A {
          type Unit = bv2
          function Base(): nat { 4 }
          method M(s: Units) returns (r: nat) ensures r == Scaled(s) || exists u <- s :: u as int > 3
        }"""
    assert verdict(text, name="B.M") == "tight"


def test_a_body_that_breaks_its_contract_does_not_change_the_verdict():
    assert verdict("method M(n: int) returns (r: int) ensures r == n + 1 { r := n; }") == "tight"


def test_the_output_does_not_depend_on_the_process():
    def run(hash_seed):
        command = [sys.executable, "-m", "dafny_binding", "check", DATA / "cases" / "behaviour", "--format", "json"]
        return subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True).stdout

    first = run("1")
    assert b'"witness"' in first
    assert first == run("2")


def test_the_seed_and_the_budget_change_the_search():
    text = "method M(s: seq<int>) returns (t: seq<int>) ensures |t| == |s| && t <= s"
    tried = [judged(text, **options).completeness.mutants.of for options in ({}, {}, {"seed": 1}, {"budget": 3})]
    assert tried[0] == tried[1] != tried[2] < tried[3]


def test_clauses_can_be_tried_on_a_routine_that_has_none():
    header = "method M(a: nat, b: int) returns (r: int) requires a < b"
    routine = symbol(f"{header} {{ r := b; }}", "M")
    contract, steps = CompiledContract(routine), 10_000
    inputs = Inputs(contract, 0, steps)
    runs = [(given, contract.run(given)) for given in inputs.take(20, 20 * steps)]
    outputs = Outputs(contract, inputs.generator, steps)
    mutants = [(given, wrong) for given, output in runs for wrong in outputs.mutants(given, output, 5)]

    def answers(text):
        clause, found = symbol(f"{header} ensures {text}", "M").routine.clauses[-1], Resolution(routine)
        found.part(clause)
        holds = contract.predicate(clause.expressions[0], found)
        return {holds(*run, steps) for run in runs}, {holds(*mutant, steps) for mutant in mutants}

    assert answers("r == b") == ({True}, {False})
    assert answers("r > a") == ({True}, {True, False})
    assert answers("r == a")[0] == {False}


@pytest.mark.parametrize(
    "contract",
    [
        "(t: string, p: string) returns (i: int) requires |p| >= 3"
        " ensures if i == -1 then forall k | 0 <= k <= |t| :: !(p <= t[k..]) else 0 <= i <= |t| && p <= t[i..]",
        "(s: seq<int>) returns (x: int) ensures if exists y <- s :: multiset(s)[y] >= 3"
        " then multiset(s)[x] >= 3 else x == 0",
        "(s: seq<int>, t: int) returns (r: (int, int)) ensures if r == (0, 0)"
        " then forall i, j | 0 <= i < j < |s| :: s[i] + s[j] != t else 0 <= r.0 < r.1 < |s| && s[r.0] + s[r.1] == t",
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_tie_that_takes_repetition_is_found(contract, seed):
    assert judged(f"method M{contract}", seed=seed).verdict == "loose"


def test_a_representation_is_found_through_a_trait():
    text = """
        trait Checked {
          predicate Valid() reads this
          twostate predicate Kept() reads this { Valid() }
        }
        class Counter extends Checked {
          var count: nat
          var spare: nat
          predicate Valid() reads this { count <= spare }
          method Up() requires Valid() modifies this ensures Kept() && count == old(count) + 1
          { count, spare := count + 1, spare + 1; }
        }"""
    assert verdict(text, name="Counter.Up") == "tight"


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        ("constructor M(g: (T, T) -> bool) ensures f == g && next == null { f, next := g, null; }", "tight"),
        ("constructor M(g: (T, T) -> bool) ensures next == null { f, next := g, null; }", "loose"),
        ("method M() returns (r: C<T>) ensures r == this { r := this; }", "tight"),
        ("method M(other: C<T>) returns (r: C<T>) ensures r != this || r == other { r := other; }", "weak"),
    ],
)
def test_functions_and_objects_are_outputs_too(member, expected):
    assert verdict(f"class C<T> {{ const f: (T, T) -> bool var next: C?<T> {member} }}", name="C.M") == expected


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        ("forall x, y :: le(x, y) || le(y, x)", "tight"),
        ("forall x, y, z :: le(x, y) && le(y, z) ==> le(x, z)", "loose"),
        ("forall x, y :: le(x, y) != le(y, x)", "unknown"),
        ("(forall x :: le(x, a)) && exists x :: !le(a, x)", "unknown"),
    ],
)
def test_the_laws_of_an_order_are_decided(law, expected):
    text = f"""
        method M<T(!new)>(le: (T, T) -> bool, a: T) returns (r: int) requires {law}
          ensures if le(a, a) then r == 1 else 2 <= r <= 3"""
    assert verdict(text) == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_failure_that_is_tied_to_the_state_is_found_in_a_large_contract(seed):
    padding = " && ".join([f"n != {number}" for number in range(1_000, 1_700)])
    text = f"""
        predicate Usual(n: int) {{ {padding} }}
        class Link {{
          var isUp: bool
          method M(n: int) returns (ok: bool) requires Usual(n) modifies this ensures ok == isUp
          {{ ok, isUp := true, true; }}
        }}"""
    assert judged(text, name="Link.M", seed=seed).verdict in ("loose", "weak")


@pytest.mark.parametrize(("more", "expected"), [("", "loose"), ("&& (le(x, y) && le(y, x) ==> x == y)", "tight")])
def test_a_least_element_is_unique_only_if_the_order_has_no_ties(more, expected):
    text = f"""
        method M<T(!new)>(s: seq<T>, le: (T, T) -> bool) returns (m: T)
          requires s != [] && forall x, y :: (le(x, y) || le(y, x)) {more}
          ensures m in s && forall x <- s :: le(m, x)"""
    assert verdict(text) == expected
