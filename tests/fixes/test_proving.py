"""Clauses and predicates before the Dafny that is installed. Every fixture is valid from 2.3 to 4."""

import json
from pathlib import Path

import pytest

from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.options import Options
from dafny_binding.engine.proofs import trials, with_proofs
from dafny_binding.fixes.actions import addition, fixes_for
from dafny_binding.sources.loader import Loader
from dafny_binding.suggestions.rank import advise
from dafny_binding.verifier import Request, Result, RunVerdict, SourceFile, verify, verify_async
from tests.fixes import test_extracting, test_proposing
from tests.fixes.support import advice, analyse, fixed

TEXT = """\
function Sum(n: nat): nat { if n == 0 then 0 else n + Sum(n - 1) }
predicate AtLeast(n: nat, r: int) { r >= n }
method Triangle(n: nat) returns (r: int)
{
  r := 0;
  var i := 0;
  while i < n
    invariant 0 <= i <= n && r == Sum(i)
  {
    i := i + 1;
    r := r + i;
  }
}
"""
UNPROVABLE = TEXT.replace("r == Sum(i)", "r >= i")

CONTRACTS = """
module Arrays {
  method Fill(a: array<int>, v: int) modifies a
    ensures forall i :: 0 <= i < a.Length ==> a[i] == v
  { var i := 0; while i < a.Length invariant 0 <= i <= a.Length && forall k :: 0 <= k < i ==> a[k] == v
    { a[i] := v; i := i + 1; } }
  method Look(a: array<int>, s: seq<int>) requires a.Length > 0 requires 0 <= a[0] < |s| modifies a
    ensures a[0] == s[old(a[0])]
  { a[0] := s[a[0]]; }
  method Make(n: nat, a: array<int>) returns (b: array<int>) requires n == a.Length > 0 modifies a
    ensures fresh(b) ensures b.Length == n && b[0] == old(a[0])
  { b := new int[n]; b[0] := a[0]; }
}
module Objects {
  class Counter {
    var n: int
    ghost var history: seq<int>
    constructor (k: int) ensures n == k && history == [] { n := k; history := []; }
    method Step() modifies this ensures n == old(n) + 1 { n := n + 1; }
    method Half(k: int) returns (r: int) ensures 2 * r <= k { r := k / 2; }
  }
  method Total(s: seq<Counter>) returns (r: nat) ensures forall c :: c in s ==> c.n < r || r == 0 { r := 0; }
}
module Values {
  datatype Option<T> = None | Some(value: T)
  method First<T>(s: seq<T>) returns (r: Option<T>) ensures |s| > 0 <==> r.Some? ensures r.Some? ==> r.value == s[0]
  { r := if |s| > 0 then Some(s[0]) else None; }
  method Divide(x: int, y: int) returns (q: int) requires y > 0 ensures q == x / y { q := x / y; }
  method Pick(s: seq<int>) returns (r: int) requires |s| > 0 ensures exists k :: 0 <= k < |s| && s[k] == r
  { r := s[0]; }
}
"""


def opened(project, text):
    project({"a.dfy": text})
    loaded = Loader().load("a.dfy")
    analysis = Checker().update(loaded.program)
    return loaded, analysis, advise(analysis.components[-1].symbol)


def assert_accepted(dafny, text):
    result = verify(dafny, Request(SourceFile(None, text)))
    lines = text.splitlines()
    errors = [(m.text, m.place and lines[m.place.line - 1]) for m in result.messages if m.severity == "error"]
    assert result.verdict == "accepted", errors


@pytest.mark.live
def test_a_verified_clause_verifies_once_it_is_applied(project, command, dafny):
    project({"a.dfy": TEXT})
    status, output, _ = command("suggest", "a.dfy", "--verify", "--apply", "--format", "json")
    assert status == 0
    assert [(s["ensures"], s["evidence"]) for s in json.loads(output)["applied"]] == [("r == Sum(n)", "verified")]
    assert_accepted(dafny, Path("a.dfy").read_text())


@pytest.mark.live
async def test_the_titles_say_which_clauses_are_proved(project, dafny):
    loaded, analysis, found = opened(project, UNPROVABLE)
    runs = trials(loaded, analysis, found, Options(), most=2)
    found = with_proofs(found, [(trial, await verify_async(dafny, trial.request)) for trial in runs])
    stronger, weaker = [fix.title for fix in fixes_for(analysis.world, analysis.findings[0], found)[:2]]
    assert stronger.startswith("Add `ensures r == Sum(n)` (held on") and stronger.endswith("Dafny did not prove it)")
    assert weaker.startswith("Add `ensures AtLeast(n, r)` (proved by Dafny")
    assert [s.ensures for s in found.safe] == ["AtLeast(n, r)"]


@pytest.mark.live
def test_every_proposed_clause_resolves_and_is_well_formed(dafny):
    """Each clause goes on a routine of its own, without a body, so that nothing else is asked of it."""
    newer = ("named and default arguments", "a function's result", "where a recursion starts", "a result's member")
    texts = [text for case, (text, _) in test_proposing.FIRST.items() if case not in newer]
    texts += [test_proposing.guarded_text(precondition) for precondition in test_proposing.GUARDED]
    texts.append(test_proposing.NULLABLE)
    modules = []
    for text in texts:
        symbol = analyse(text).components[-1].symbol
        modules += [addition(symbol, (suggestion,)).apply(text) for suggestion in advice(text).suggestions[:1]]
    assert len(modules) == len(texts)
    assert_accepted(dafny, "".join(f"module M{number} {{ {text} }}\n" for number, text in enumerate(modules)))


@pytest.mark.live
def test_extracted_predicates_are_well_formed_and_the_proofs_still_pass(dafny):
    newer = ("<-", "function F", "const MSpec")
    headers = [text for text in test_extracting.HEADERS if not any(part in text for part in newer)]
    text = CONTRACTS + "".join(f"module M{number} {{ {text} }}\n" for number, text in enumerate(headers))
    after = fixed(text, "extract", rounds=30, legacy=dafny.legacy)
    assert after.count("predicate") == 10 + len(headers)
    assert_accepted(dafny, after)


@pytest.mark.parametrize("change", [("r := 0;", "assume false;"), ("int)\n{", "int) requires false\n{")])
def test_dafny_is_not_asked_where_it_would_prove_anything(project, change):
    loaded, analysis, found = opened(project, TEXT.replace(*change))
    assert found.suggestions and trials(loaded, analysis, found, Options()) == []


@pytest.mark.parametrize("verdict", [RunVerdict.TIMEOUT, RunVerdict.ERROR, RunVerdict.REJECTED])
def test_a_run_that_did_not_finish_proves_nothing(project, verdict):
    loaded, analysis, found = opened(project, TEXT)
    outcomes = [(trial, Result(verdict, "It stopped.")) for trial in trials(loaded, analysis, found, Options())]
    best = with_proofs(found, outcomes).suggestions[0]
    assert (best.ensures, best.evidence, best.unproved) == ("r == Sum(n)", "tested", "It stopped.")
