"""Declarations without a body, and states that are large."""

import pytest

from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.behaviour import behaviours
from dafny_binding.syntax import File, Program, parse_source
from tests.execute.support import judged, verdict

NATIVE = """
class Socket {
  function {:axiom} Sent(): seq<int> reads this
  function {:axiom} Count(): nat reads this ensures Count() == |Sent()|
  predicate {:axiom} IsOpen() reads this
  method {:axiom} Send(x: int) requires IsOpen() modifies this ensures IsOpen() && Sent() == old(Sent()) + [x]
}
"""
HUGE = """
datatype Reply = Done(n: int) | Busy | Full
class Disk {
  var blocks: map<nat, int>
  predicate Valid() reads this { blocks.Keys == set b: nat | b < 9_000_000 }
  twostate predicate Same() reads this { blocks == old(blocks) }
  method M(b: nat) returns (r: %s) requires Valid() && b < 100 %s
}
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("predicate P(n: int) method M(n: int) returns (r: int) requires P(n) ensures r == n", "tight"),
        ("function F(n: int): int method M(n: int) returns (r: int) ensures r <= F(n) <= r", "tight"),
        ("function F(n: int): int ensures F(n) > n method M(n: int) returns (r: bool) ensures r || F(n) <= n", "tight"),
        ("const N: nat method M() returns (r: int) ensures N <= r <= N + 1", "loose"),
        ("predicate P(n: int) method M(n: int) returns (r: int) ensures r == n || P(r)", "weak"),
        (NATIVE + "method M(s: Socket) returns (r: int) requires s.IsOpen() ensures r <= s.Count() <= r", "tight"),
        (
            NATIVE
            + """method M(s: Socket, x: int) requires s.IsOpen() modifies s
                   ensures s.Count() == old(s.Count()) + 2 { s.Send(x); s.Send(x); }""",
            "loose",
        ),
    ],
)
def test_what_has_no_body_is_unknown_but_consistent(text, expected):
    assert verdict(text) == expected


def test_a_witness_says_what_it_takes_a_function_to_be():
    text = "predicate P(n: int) method M(n: int) returns (r: int) requires P(0) ensures P(r)"
    [finding] = judged(text).findings
    assert (finding.witness["trivial_body"], finding.witness["assumed"]["P(0)"]) == (["0"], "true")
    assert "`P` has no body, so it may be that `P(0) == true`" in finding.message


@pytest.mark.parametrize(
    "axiom",
    [
        "lemma {:axiom} Injective(a: int, b: int) ensures Code(a) == Code(b) ==> a == b",
        "predicate Injective() { forall a, b :: Code(a) == Code(b) ==> a == b } lemma Is() ensures Injective()",
        "function Decode(c: int): (n: int) ensures forall m :: Code(m) == c ==> m == n",
    ],
)
def test_no_witness_rests_on_a_guess_that_an_axiom_may_forbid(axiom):
    text = "function Code(n: int): int method M(n: int) returns (r: int) ensures Code(r) == Code(n) { r := n; }"
    assert verdict(text) == "weak"
    found = judged(f"{text} {axiom}")
    assert (found.verdict, found.findings) == ("unknown", ())
    assert "`Code`" in found.reason


def test_a_witness_that_needs_no_such_guess_stands():
    text = """
        function Code(n: int): int
        lemma {:axiom} Grows(n: int) ensures Code(n) > n
        method M(n: int) returns (r: int) ensures n <= r <= n + 1 && (n == 77 ==> Code(r) > r)"""
    assert verdict(text) in ("loose", "weak")


def test_a_state_of_megabytes_is_built_by_its_constructor():
    text = """
        class Memory {
          var pages: seq<seq<bv8>>
          predicate Valid() reads this { |pages| == 512 && forall i | 0 <= i < 512 :: |pages[i]| == 8192 }
          constructor() ensures Valid() { pages := seq(512, _ => seq(8192, _ => 0)); }
          method M(i: nat) returns (page: seq<bv8>) requires Valid() && i < 512
            ensures |page| == 8192 { page := pages[i]; }
        }"""
    [finding] = judged(text, name="Memory.M").findings
    assert finding.witness["trivial_body"] == ["seq(8192, _ => 0)"]
    assert len(finding.message) < 400


@pytest.mark.parametrize(
    ("result", "contract", "expected"),
    [
        ("int", "ensures r == blocks[b]", "tight"),
        ("int", "ensures r >= blocks[b]", "unknown"),
        ("int", "modifies this ensures r == blocks[b]", "unknown"),
        ("Reply", "modifies this ensures Valid() && Same() ensures r.Done? ==> r.n == blocks[b]", "weak"),
        ("Reply", "ensures r.Done? <==> blocks[b] > 0", "unknown"),
        ("bool", "modifies this ensures r ==> blocks[b] == 0 ensures blocks[b + 1] == old(blocks[b])", "unknown"),
        ("int", "ensures forall i | 0 <= i < 3 :: i < 2 ==> r > blocks[i]", "unknown"),
        ("bool", "modifies this ensures !r && Valid()", "unknown"),
    ],
)
def test_a_state_that_cannot_be_built_is_judged_for_all_inputs_or_not_at_all(result, contract, expected):
    found = judged(HUGE % (result, contract), name="Disk.M")
    assert found.verdict == expected
    assert [finding.severity for finding in found.findings] == (["hint"] if expected == "weak" else [])


def test_a_constant_that_is_no_failure_is_a_warning_without_any_input():
    [finding] = judged(HUGE % ("int", "ensures r >= 0 && Valid()"), name="Disk.M").findings
    assert (finding.severity, finding.witness) == ("warning", {"input": {}, "trivial_body": ["0"]})


@pytest.mark.parametrize(
    ("contract", "expected"),
    [("|r| <= b", "weak"), ("|r| <= |blocks|", "weak"), ("|r| <= blocks[b]", "unknown"), ("|r| < b", "unknown")],
)
def test_no_size_or_natural_number_is_below_zero(contract, expected):
    assert verdict(HUGE % ("seq<int>", f"ensures {contract}"), name="Disk.M") == expected


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("function At(i: int): T method M(i: int) returns (r: T) ensures r == At(i)", "tight"),
        ("twostate predicate Step() reads this method M() modifies this`n ensures Step() && n == old(n) + 1", "tight"),
        (
            "twostate predicate Step() reads this ensures Step() ==> n == old(n) + 1"
            " method M() modifies this`n ensures Step() && n == old(n) + 2",
            "unknown",
        ),
        (
            "predicate Valid() reads this, Repr ensures Valid() ==> this in Repr"
            " method M() requires Valid() modifies Repr ensures Valid() && fresh(Repr - old(Repr))",
            "weak",
        ),
    ],
)
def test_what_a_trait_leaves_open_gets_a_meaning(members, expected):
    assert verdict(f"trait S<T> {{ var n: int ghost var Repr: set<object> {members} }}", name="S.M") == expected


def test_a_type_from_an_abstract_import_gets_values():
    text = """
        abstract module Base { type State function Clock(s: State): int }
        abstract module User { import B: Base method M(s: B.State) returns (r: int) ensures r == B.Clock(s) }"""
    assert verdict(text, name="User.M") == "tight"


def test_an_axiom_that_is_added_or_removed_changes_a_cached_verdict():
    text = "function Code(n: int): int\nmethod M(n: int) returns (r: int) ensures Code(r) == Code(n) { r := n; }\n"
    axiom = "lemma {:axiom} Unique(a: int, b: int) ensures Code(a) == Code(b) ==> a == b\n"
    checker = Checker()
    source, verdicts = None, []
    for more in ("", axiom, ""):
        source = parse_source(text + "lemma Other() {}\n" + more, source)
        verdicts.append(behaviours(checker.update(Program(File(None, source))))["M"].verdict)
    assert verdicts == ["weak", "unknown", "weak"]
