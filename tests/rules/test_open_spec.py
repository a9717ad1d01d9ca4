import pytest

from tests.dafny import assert_findings, check

TASK = "method M(x: int) returns (r: int) ensures r == F(x)"
MINE = "function F(x: int): int { 0 }"


def opened(solution, spec):
    return [(d.code, d.component) for d in check(solution, spec).diagnostics if d.code in ("open-spec", "spec-altered")]


@pytest.mark.parametrize(
    ("preamble", "supplied"),
    [
        ("", MINE),
        ("function F(x: int): int", MINE),
        ("function F(x: int): int { assume {:axiom} false; 0 }", MINE),
        ("function F(x: int): int { G(x) + G(x) }", "function G(x: int): int { H(x) } function H(x: int): int { 0 }"),
        ("function F(x: int): int { K }", "const K := 0"),
        ("const K: int function F(x: int): int { K }", "const K: int := 0"),
    ],
)
def test_the_solution_supplies_what_the_contract_depends_on(preamble, supplied):
    assert opened(f"{supplied} {TASK} {{ }}", f"{preamble} {TASK}") == [("open-spec", "M")]


@pytest.mark.parametrize(
    ("preamble", "solution"),
    [
        (MINE, f"{MINE} {TASK} {{ }}"),
        (
            "function F(x: int): int ensures F(x) > x",
            f"function F(x: int): int ensures F(x) > x {{ x + 1 }} {TASK} {{ }}",
        ),
        ("function F(x: int): int", f"{TASK} {{ }}"),
        ("", f"{TASK} {{ }}"),
        (MINE, f"predicate Extra(r: int) {{ true }} {TASK} ensures Extra(r) {{ }}"),
        (f"{MINE} function Unused(): int {{ G() }}", f"function G(): int {{ 0 }} {TASK} {{ }}"),
        ("function F(x: int): int { assert G(); 0 }", f"predicate G() {{ true }} {TASK} {{ }}"),
        ("function F(x: int): int { 0 + }", f"{MINE} {TASK} {{ }}"),
    ],
)
def test_look_alikes(preamble, solution):
    assert opened(solution, f"{preamble} {TASK}") == []


def test_a_precondition_is_part_of_the_contract():
    assert_findings(
        """
        predicate Allowed(x: int) { x == 0 }
        method M(x: int) returns (r: int) requires Allowed(x) ensures r > x { r := 1; }
        //     ^ open-spec warning: depends on `Allowed`, which the spec uses and does not declare
        """,
        "method M(x: int) returns (r: int) requires Allowed(x) ensures r > x",
        only={"open-spec"},
    )


@pytest.mark.parametrize("is_copied", [False, True])
def test_a_refinement_may_supply_it(is_copied):
    spec = f"abstract module Spec {{ function F(x: int): int {TASK} }}"
    solution = f"module Impl refines Spec {{ {MINE} method M... {{ }} }}"
    assert opened(spec * is_copied + solution, spec) == [("open-spec", "Impl.M")]


def test_it_needs_a_paired_spec():
    assert opened(f"{MINE} {TASK} {{ }}", None) == []
