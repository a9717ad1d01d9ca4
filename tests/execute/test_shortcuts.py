"""Contracts that can be met without work, those that only look so, and what is said of each."""

import pytest

from dafny_binding.rules.witnesses import abridged
from tests.execute.support import judged, verdict

TYPES = """
datatype Fault = Fault(code: int, text: string)
datatype Result<T> = Ok(value: T) | Err(fault: Fault)
datatype Shown = Shown(n: int)
datatype Cached = Cached(n: int, hint: int)
function Abstract(c: Cached): Shown { Shown(c.n) }
newtype uint32 = n | 0 <= n < 0x1_0000_0000
"""


def said(text, name="M"):
    return [(finding.code, finding.severity) for finding in judged(TYPES + text, name=name).findings]


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("method M(n: int) returns (r: Result<int>) ensures r.Ok? ==> r.value == n", ['Err(Fault(0, ""))']),
        ("method M(n: int) returns (r: (bool, int)) ensures r.0 ==> r.1 == n", ["(false, 0)"]),
        ("method M(a: array<int>) returns (r: seq<int>) ensures |r| == a.Length", ["seq(a.Length, _ => 0)"]),
        (
            "method M(n: int) returns (r: Result<bool>) ensures r.Err? ==> r.fault.code == n ensures r.Ok? ==> n > 0",
            ['Err(Fault(n, ""))'],
        ),
        ("lemma M(n: nat) returns (r: nat) ensures r % 2 == 0 && r <= n { r := n / 2 * 2; }", ["0"]),
        ("ghost method M(n: nat) returns (r: nat) ensures r <= n", ["0"]),
    ],
)
def test_a_trivial_body_is_given_as_source(text, body):
    [finding] = judged(TYPES + text).findings
    assert (finding.code, finding.severity, finding.witness["trivial_body"]) == ("weak-ensures", "warning", body)


@pytest.mark.parametrize(
    ("text", "name", "statement"),
    [
        (
            "method M(a: array<int>) modifies a ensures forall i | 0 <= i < a.Length :: 0 <= a[i] <= 255",
            "M",
            "forall i | 0 <= i < a.Length { a[i] := 0; }",
        ),
        (
            "class C { var s: seq<int> method M() modifies this ensures forall i | 0 < i < |s| :: s[i - 1] < s[i] }",
            "C.M",
            "s := [];",
        ),
        (
            "class C { const a: array<int> method M() modifies a ensures forall i | 0 <= i < a.Length :: a[i] > 0 }",
            "C.M",
            "forall i | 0 <= i < a.Length { a[i] := 1; }",
        ),
        (
            "method M(a: array<bool>, b: array<bool>) modifies a, b ensures true !in a[..] + b[..] || a.Length > 2",
            "M",
            "forall i | 0 <= i < a.Length { a[i] := false; } forall i | 0 <= i < b.Length { b[i] := false; }",
        ),
    ],
)
def test_overwriting_with_a_constant_does_no_work(text, name, statement):
    [finding] = judged(text, name=name).findings
    assert finding.witness["overwrites"] == statement


def test_a_constant_that_the_contract_demands_is_no_shortcut():
    assert (
        verdict("class C { var n: int var spare: int method M() modifies this ensures n == 0 }", name="C.M") == "loose"
    )


@pytest.mark.parametrize(
    ("contract", "words"),
    [
        ("(a: int, b: int) returns (r: int) ensures r >= a && r >= b", "any larger `r`"),
        ("(s: seq<int>) returns (r: int) ensures forall x <- s :: r < x", "any smaller `r`"),
        ("(x: real) returns (r: real) requires x >= 0.0 ensures r >= 0.0 && r * r > x", "any larger `r`"),
        ("(n: nat) returns (q: nat, room: nat) ensures q == n / 2 && 3 * room > n", "any larger `room`"),
        ("(a: uint32) returns (r: uint32) requires a < 5000 ensures r > 2 * a", "any larger `r`"),
    ],
)
def test_a_bound_that_is_open_on_one_side_is_weak(contract, words):
    [finding] = judged(f"{TYPES} method M{contract}").findings
    assert finding.code == "weak-ensures"
    assert words in finding.message


@pytest.mark.parametrize("ensures", ["n < r < n + 5000", "r > n && r % 2 == 0", "r > n && (n == 4242 ==> r == 4243)"])
def test_a_bound_that_is_not_open_is_only_loose(ensures):
    assert verdict(f"method M(n: int) returns (r: int) ensures {ensures}") == "loose"


@pytest.mark.parametrize(
    "text",
    [
        "lemma M(n: nat) returns (r: nat) ensures r > n { r := n + 1; }",
        "lemma M(n: nat) returns (r: nat) ensures r == 0 { r := 0; }",
        "opaque function M(n: nat): (r: nat) ensures r > 0 { n + 1 }",
    ],
)
def test_a_witness_or_a_definition_may_say_little(text):
    assert said(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "method M(n: int) returns (ok: bool, r: int) ensures ok == (n > 0) && (ok ==> r == n)",
        "method M(n: int) returns (r: Result<int>) ensures if n > 0 then r == Ok(n) else r.Err?",
        "method M(n: int) returns (r: int, ghost k: int) ensures r == n + 1 && r < k < r + 9",
        "method M(n: int, scratch: array<int>) returns (r: int) modifies scratch ensures r == n + 1",
        "method M(n: int) returns (c: Cached) ensures Abstract(c) == Shown(n)",
        """class Net { predicate IsUp() reads this }
           method M(net: Net, n: int) returns (r: int) modifies net ensures r == if net.IsUp() then n + 1 else n - 1""",
        "method {:extern} M(n: int) returns (r: int) ensures n < r < n + 3",
    ],
)
def test_a_freedom_that_is_commonly_meant_is_a_hint(text):
    assert said(text) == [("loose-ensures", "hint")]


@pytest.mark.parametrize(
    ("text", "name", "severity"),
    [
        ("abstract module A { function Base(): nat ensures Base() > 1 }", "A.Base", "hint"),
        ("trait T { function Base(): nat ensures Base() > 1 }", "T.Base", "hint"),
        ("method {:verify false} M(n: nat) returns (r: nat) ensures r <= n { r := n; }", "M", "hint"),
        ("function Base(): nat ensures Base() > 1", "Base", "warning"),
        ("trait T { method M(n: nat) returns (r: nat) ensures r <= n }", "T.M", "warning"),
    ],
)
def test_a_weak_contract_is_a_hint_where_no_body_is_proved_against_it(text, name, severity):
    assert said(text, name) == [("weak-ensures", severity)]


def test_a_freedom_beside_such_a_one_is_still_shown():
    text = "method M(n: int) returns (ok: bool, r: int) ensures ok == (n > 0) && (ok ==> n <= r <= n + 1)"
    assert said(text) == [("loose-ensures", "information")]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "contract",
    [
        """(s: seq<int>) returns (k: int) ensures if exists i | 0 <= i < |s| - 3 :: s[i..i + 4] == seq(4, _ => s[i])
           then 0 <= k < |s| - 3 && s[k..k + 4] == seq(4, _ => s[k]) else k == -1""",
        """(a: int, b: int, c: int, d: int) returns (r: int)
           ensures if a == b == c == d then r == 1 || r == 4 else r == 0""",
    ],
)
def test_a_tie_is_found_on_every_seed(contract, seed):
    assert judged(f"method M{contract}", seed=seed).verdict != "tight"


def test_a_long_value_loses_whole_parts():
    inner = ", ".join(["Packet(EndPoint([1, 2, 3]), Message(7))"] * 9)
    assert abridged(f'State("a, (b", [{inner}], 5)') == 'State("a, (b", [...], 5)'
    assert abridged(str(list(range(100)))) == "[0, 1, 2, 3, 4, 5, 6, 7, ...]"


@pytest.mark.parametrize(
    ("text", "body"),
    [
        (
            "method M(m: map<int, int>, k: int) returns (r: Result<int>)"
            " ensures match r case Ok(v) => k in m && v == m[k] case Err(_) => true",
            'Err(Fault(0, ""))',
        ),
        (
            "newtype Status = n | 400 <= n < 600 witness 404 datatype Why = Why(status: Status, fault: Fault)"
            " datatype Reply = Page(n: int) | Problem(why: Why)"
            " method M(n: int) returns (r: Reply) ensures r.Page? ==> r.n == n",
            'Problem(Why(404, Fault(0, "")))',
        ),
        ("lemma M(k: nat) returns (r: Cached) ensures 0 <= r.n == r.hint <= k { r := Cached(k, k); }", "Cached(0, 0)"),
        (
            "method M(s: string) returns (r: string) ensures |r| == |s| && forall c <- r :: c as int < 128",
            "seq(|s|, _ => ' ')",
        ),
    ],
)
def test_a_constant_is_found_at_any_depth_and_behind_a_match(text, body):
    [finding] = judged(TYPES + text).findings
    assert (finding.severity, finding.witness["trivial_body"]) == ("warning", [body])


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        (
            "method M(a: array<int>, lo: int, hi: int) requires lo <= hi modifies a"
            " ensures forall i | 0 <= i < a.Length :: lo <= a[i] <= hi",
            "forall i | 0 <= i < a.Length { a[i] := lo; }",
        ),
        (
            "method M(a: array<Cached>) modifies a ensures forall i | 0 <= i < a.Length :: a[i].n == a[i].hint",
            "forall i | 0 <= i < a.Length { a[i] := Cached(0, 0); }",
        ),
        (
            "method M(a: array<int>, i: nat, j: nat) requires i <= j <= a.Length modifies a"
            " ensures forall k | i < k < j :: a[k - 1] <= a[k] ensures a[..i] == old(a[..i]) && a[j..] == old(a[j..])",
            "forall k | 0 <= k < a.Length && i <= k < j { a[k] := 0; }",
        ),
        ("var x: nat var y: nat method M() modifies this ensures x <= 2 && y <= 2", "x := 0; y := 0;"),
        (
            "var s: seq<int> var n: nat predicate Valid() reads this { n == |s| }"
            " method M() requires Valid() modifies this ensures Valid() && forall i | 0 < i < |s| :: s[i - 1] < s[i]",
            "s := []; n := 0;",
        ),
    ],
)
def test_an_overwrite_may_use_parameters_and_reset_a_representation(text, statement):
    [finding] = judged(f"{TYPES} class C {{ {text} }}", name="C.M").findings
    assert finding.witness["overwrites"] == statement


@pytest.mark.parametrize(
    ("contract", "fault"),
    [
        (
            "(r: Result<int>) ensures r.Ok? <==> s != [] ensures r.Ok? ==> forall x <- s :: r.value <= x",
            "smaller `r.value`",
        ),
        ("(r: (int, int)) ensures r.0 == |s| && forall x <- s :: x <= r.1", "larger `r.1`"),
        ("(r: int) ensures s == [] ==> r == 0 ensures forall x <- s :: x <= r", "larger `r`"),
        ("(r: bv32) ensures r as int >= |s|", "larger `r`"),
        ("(r: Result<int>) ensures r.Ok? <==> s != [] ensures if r.Ok? then r.value > 0 else r.fault.code > |s|", None),
        ("(ok: bool, r: int) ensures (ok <==> 0 in s) && if ok then r > 0 else r == 0", None),
        ("(r: int) ensures if r < 0 then 0 !in s else r < |s| && s[r] == 0", None),
    ],
)
def test_a_bound_within_a_result_or_beside_a_default_is_open_if_it_follows_the_input(contract, fault):
    found = judged(f"{TYPES} method M(s: seq<int>) returns {contract}")
    assert found.verdict == ("weak" if fault else "loose")
    assert fault is None or f"any {fault}" in found.findings[0].message


STACK = """
class Stack {
  var items: seq<int>
  var size: nat
  var isOpen: bool
  predicate Inv() reads this { isOpen && size == |items| }
  predicate Counted() reads this { size >= |items| }
  constructor() ensures Inv() { items, size, isOpen := [], 0, true; }
  method Clear() requires Inv() modifies this ensures Inv() && items == [] { items, size := [], 0; }
  method M(x: int) %s { items := items + [x]; }
}"""


@pytest.mark.parametrize(
    ("contract", "broken"),
    [
        ("requires x > 0 && Inv() modifies this ensures items == old(items) + [x]", "Inv()"),
        ("requires Inv() modifies this ensures items == old(items) + [x] && !isOpen", None),
        ("requires Inv() modifies this ensures items == old(items) + [x] && Counted()", None),
        ("requires Counted() modifies this ensures items == old(items) + [x]", None),
    ],
)
def test_an_invariant_is_lost_unless_the_method_ends_it_or_promises_another(contract, broken):
    found = judged(STACK % contract, name="Stack.M")
    assert found.verdict == ("weak" if broken else "loose")
    assert found.findings[-1].witness.get("broken_invariant") == broken
