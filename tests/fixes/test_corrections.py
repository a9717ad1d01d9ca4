"""The fixes for a claim that says something else than it seems to."""

import json

import pytest

from dafny_binding.fixes.actions import fixes_for
from tests.dafny import DATA, all_findings
from tests.fixes.support import analyse, codes, offered

SEARCH = "predicate Has(s: seq<int>, x: int) {{ exists i :: {} }}"
TYPE = "type WithZero = s: seq<int> | exists i :: {} witness [0]"
SET = """
class Cell {{ var v: int  function Value(): int reads this {{ v }} }}
method M(a: array<int>, c: Cell, d: Cell) requires a.Length > 1 modifies a, c
  ensures a[0] == c.v == 0
  ensures {}
"""


def mended(text):
    """The text after each fix on offer, but for those that add a postcondition."""
    return [fix.changes[0].apply(text) for fix in offered(text, "ensures") if not fix.title.startswith("Add `ensures")]


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        (SEARCH, "0 <= i < |s| ==> s[i] == x", "0 <= i < |s| && s[i] == x"),
        (SEARCH, "(0 <= i < |s|) /* ==> */ ==> s[i] == x || x < 0", "(0 <= i < |s|) /* ==> */ && (s[i] == x || x < 0)"),
        (SEARCH, "i == 0 || i == 1 ==> (i < x ==> x in s)", "(i == 0 || i == 1) && (i < x ==> x in s)"),
        (SEARCH, "s[i] == x <== 0 <= i < |s|", "0 <= i < |s| && s[i] == x"),
        (TYPE, "0 <= i < |s| ==> s[i] == 0", "0 <= i < |s| && s[i] == 0"),
        (SET, "a[1] == old(a)[1]", "a[1] == old(a[1])"),
        (SET, "a[1..] == old(a)[1..]", "a[1..] == old(a[1..])"),
        (SET, "c.v <= old(c).v", "c.v <= old(c.v)"),
        (SET, "c.v <= old(c).Value()", "c.v <= old(c.Value())"),
        (SET, "a == old(a)", "a[..] == old(a[..])"),
    ],
)
def test_the_claim_becomes_what_was_meant(template, before, after):
    assert mended(template.format(before)) == [template.format(after)]
    assert "vacuous-clause" not in codes(template.format(after))


STATES = "datatype S = S(a: int, b: seq<int>)\npredicate Step(s: S, s': S) { s' == S(s.a + 1, s.b) }\n"


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        ("predicate Next(s: S, s': S) {{ s'.a > s.a && {} }}", "s.b == s.b", "s'.b == s.b"),
        ("lemma L(s: S, s': S) requires Step(s, s') {} {{ }}", "ensures s == s", "ensures s' == s"),
        (
            "lemma L(s: S, s': S, i: nat) requires Step(s, s') {} {{ }}",
            "ensures s.a == s.a ensures |s.b| + s.a + i == |s.b| + s.a + i",
            "ensures s'.a == s.a ensures |s'.b| + s'.a + i == |s.b| + s.a + i",
        ),
        ("method M(s: S) returns (s': S) ensures {} {{ s' := s; }}", "s.b == s.b", "s'.b == s.b"),
    ],
)
def test_a_lost_prime_is_put_back(template, before, after):
    assert mended(STATES + template.format(before)) == [STATES + template.format(after)]


@pytest.mark.parametrize(
    "text",
    [
        "lemma L(s: S, s': S) ensures s.a <= s.a { }",
        "lemma L(s: S, s': int) ensures s.a == s.a { }",
        "lemma L(s: S, s': S) ensures s.a + s'.a == s.a + s'.a { }",
        "lemma L(s: S, s': S) ensures forall s: S :: s.a == s.a { }",
        "lemma L(s: S, s': S, t: S, t': S) ensures s.a + t.a == s.a + t.a { }",
    ],
)
def test_no_prime_is_guessed_at(text):
    assert "trivial-ensures" in codes(STATES + text)
    assert mended(STATES + text) == []


def test_old_is_not_moved_round_an_index_that_reads_the_new_state():
    text = SET.format("a[1] == old(a)[c.v]")
    assert "vacuous-clause" in codes(text)
    assert mended(text) == []


@pytest.mark.parametrize(
    ("name", "code", "written"),
    [
        ("precedence_slip", "vacuous-clause", "&& (fuel < 10 ==> held)\n"),
        ("exists_implication", "vacuous-clause", "(Listed(menu, i) && menu[i] == p)"),
        ("old_of_reference", "vacuous-clause", "marks[k] == old(marks[k])"),
        ("missing_reads", "impossible-ensures", "Shut()\n    reads this\n"),
    ],
)
def test_reported_faults_are_mended(name, code, written):
    text = (DATA / "cases" / "reported" / f"{name}.dfy").read_text(encoding="utf-8")
    (after,) = mended(text)
    assert written in after
    assert code not in codes(after)


def test_the_input_on_which_a_body_breaks_its_contract_is_saved_as_a_test(project, command):
    text = "method Last(s: seq<int>) returns (r: int) requires |s| > 0 ensures r == s[|s| - 1] { r := s[0]; }"
    analysis = analyse(text)
    (finding,) = [found for found in all_findings(analysis) if found.code == "body-breaks-ensures"]
    (fix,) = [fix for fix in fixes_for(analysis.world, finding, read=lambda _: None) if fix.kind == "test"]
    line = fix.changes[0].apply(None)
    assert len(set(json.loads(line)["input"]["s"])) > 1
    project({"a.dfy": text, "a.tests.jsonl": line})
    status, output, errors = command("check", "a.dfy")
    assert (status, errors, "body-breaks-ensures" in output) == (1, "", True)
