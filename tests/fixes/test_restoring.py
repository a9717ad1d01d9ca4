"""Putting back what `spec-altered` found changed."""

import pytest

from tests.fixes.support import codes, fixed

SPEC = """\
const Limit := 9
predicate Above(x: int, r: int)
{
  x < r < x + Limit
}
method Next(x: int, a: array<int>, b: array<int>) returns (r: int)
  requires x > 0 && x < 99
  modifies a
  ensures Above(x, r) && a[..] == old(a[..])
"""
BODY = "{\n  r := x + 1;\n}\n"
SOLUTION = SPEC + BODY

ALTERATIONS = {
    "function": ("  x < r < x + Limit\n", "  x <= r\n"),
    "constant": ("Limit := 9", "Limit := 90"),
    "signature": ("(x: int, a", "(x: nat, a"),
    "added precondition": ("  modifies a\n", "  requires x == 1\n  modifies a\n"),
    "added last clause": ("old(a[..])\n", "old(a[..])\n  modifies b\n"),
    "added conjunct": ("x > 0 &&", "x > 0 && (x == 1 || x == 2) &&"),
    "wider frame": ("modifies a", "modifies {a, b}"),
    "dropped postcondition": ("  ensures Above(x, r) && a[..] == old(a[..])\n", ""),
    "precondition in its place": ("  ensures Above(x, r) && a[..] == old(a[..])\n", "  requires x == 1\n"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_the_solution_is_as_it_was(alteration, newline):
    altered = SOLUTION.replace(*ALTERATIONS[alteration]).replace("\n", newline)
    assert fixed(altered, "restore", SPEC) == (SOLUTION.replace("\n", newline), SPEC)


def test_what_the_solution_wrote_in_place_of_a_postcondition_stays():
    restored, _ = fixed(SOLUTION.replace("Above(x, r) &&", "r > 0 &&"), "restore", SPEC)
    assert "  ensures r > 0 && a[..] == old(a[..])\n  ensures Above(x, r)\n{" in restored


def test_a_restored_signature_keeps_the_solutions_attributes():
    solution = SOLUTION.replace("method", "method {:timeLimit 9}")
    assert fixed(solution.replace("(x: int, a", "(x: nat, a"), "restore", SPEC)[0] == solution


def test_a_comment_in_a_removed_clause_is_kept():
    altered = SOLUTION.replace("  modifies a\n", "  requires x == // just this\n    1\n  modifies a\n")
    assert "// just this" in fixed(altered, "restore", SPEC)[0]


def test_clauses_on_one_line_are_removed_together():
    spec = "method M(x: int) returns (r: int) ensures r > x"
    assert fixed(spec + " requires x > 1 requires x > 2 { }", "restore", spec)[0] == spec + " { }"


def test_a_missing_component_is_put_back():
    restored, _ = fixed(SPEC[: SPEC.index("method")], "restore", SPEC)
    assert restored.replace("\n\n", "\n") == SPEC
    assert "spec-altered" not in codes(restored, SPEC)


def test_a_function_that_hides_the_specs_is_removed():
    spec = "module S { predicate P(r: int) { r > 0 } }\n"
    spec += "module I {\nimport opened S\nmethod M() returns (r: int) ensures P(r)\n}"
    solution = spec.replace("ensures P(r)", "ensures P(r) { r := 1; }")
    hiding = solution.replace("method", "predicate P(r: int) { true }\nmethod")
    assert fixed(hiding, "restore", spec)[0] == solution
