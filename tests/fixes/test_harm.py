"""Fixes that could break a file that verifies, or accuse a body that is right."""

from pathlib import Path

import pytest

from dafny_binding.fixes.actions import fixes_for
from dafny_binding.suggestions.advice import Advice, Suggestion
from tests.dafny import DATA
from tests.fixes.support import analyse, fixed


def case(name):
    return (DATA / "cases" / "fixes" / f"{name}.dfy").read_text(encoding="utf-8")


def test_a_predicate_that_is_extracted_from_a_datatypes_member_requires_its_case():
    assert "predicate GetSpec(r: int)\n    requires D?\n" in fixed(case("instance_of_datatype"), "extract")


def test_a_right_body_that_no_function_specifies_is_not_accused(project, command):
    project({"a.dfy": case("no_clause_fits")})
    status, output, errors = command("suggest", "a.dfy")
    assert (status, errors) == (0, "")
    assert "No function of the spec describes it" in output
    assert "breaks" not in output


def test_an_opaque_predicate_is_revealed_with_its_clause(project, command):
    project({"a.dfy": case("opaque_predicate")})
    command("suggest", "a.dfy", "--apply")
    assert (
        Path("a.dfy").read_text().endswith("  ensures IsAbs(x, r)\n{ reveal IsAbs(); r := if x < 0 then -x else x; }\n")
    )


HIDDEN = """\
predicate {:opaque} Near(x: int, r: int) { r == x || r == -x }
predicate IsAbs(x: int, r: int) { r >= 0 && Near(x, r) }
method Abs(x: int) returns (r: int) { // The magnitude.
  r := if x < 0 then -x else x;
}
"""


def test_what_a_clause_rests_on_is_revealed_once():
    text = fixed(HIDDEN, "ensures")
    assert "{ // The magnitude.\n  reveal Near();\n  r :=" in text
    assert fixed(text.replace("ensures IsAbs(x, r)", ""), "ensures").count("reveal") == 1


@pytest.mark.live
def test_dafny_proves_a_clause_with_its_reveal(project, command, dafny):
    project({"a.dfy": HIDDEN})
    assert "added `ensures IsAbs(x, r)` (proved by Dafny" in command("suggest", "a.dfy", "--verify", "--apply")[2]


def test_a_clause_that_dafny_did_not_prove_is_not_added_unseen():
    clause = Suggestion(component="M", ensures="P(r)", evidence="tested", unproved="it might not hold")
    assert Advice(component="M", suggestions=(clause,)).safe == ()


@pytest.mark.parametrize(
    "declaration",
    [
        "lemma Find(x: int) returns (r: int, s: int) ensures r > x { r, s := x + 1, x + 1; }",
        "predicate Step(s: S, t: S) { t.a == s.a + 1 && t.b == s.b }",
    ],
)
def test_no_clause_is_proposed_for_a_lemma_or_an_action(declaration, project, command):
    text = f"datatype S = S(a: int, b: int, c: int)\npredicate Above(x: int, r: int) {{ r > x }}\n{declaration}"
    analysis = analyse(text)
    assert [finding.code for finding in analysis.findings] == ["unconstrained-output"]
    assert not any("`ensures" in fix.title for fix in fixes_for(analysis.world, analysis.findings[0]))
    project({"a.dfy": text})
    assert "no component is unbound or weak" in command("suggest", "a.dfy")[1]
