import pytest

from tests.dafny import assert_findings, check

SPEC = """
    const Limit := 10
    type Small = x: int | 0 <= x < Limit
    datatype Answer = Yes(n: nat) | No
    class Box { var v: int  var w: int }
    function Twice(x: int): int { 2 * x }
    function Unused(x: int): int { x + 7 }
    predicate Good(x: int, r: Answer) requires x >= 0 { r.Yes? && r.n == Twice(x) }
    lemma Fact(x: int) ensures Twice(x) % 2 == 0 { }
    method Solve(x: Small, b: Box, c: Box) returns (r: Answer)
      requires x > 1
      modifies b
      ensures Good(x, r)
      ensures b.v == 1 && b.w == 2
    { assume {:axiom} false; }
"""
SOLUTION = SPEC.replace("assume {:axiom} false;", "r := No;")

ALTERED = [
    ("2 * x", "3 * x", "Fact Solve"),
    ("{ 2 * x }", "", "Fact Solve"),
    ("function Twice(x: int): int { 2 * x }", "const Twice := (x: int) => 0", "Fact Solve"),
    ("r.Yes? &&", "r.No? ||", "Solve"),
    ("requires x >= 0", "requires x >= 5", "Solve"),
    ("Limit := 10", "Limit := 2", "Solve"),
    ("0 <= x < Limit", "0 <= x < 1", "Solve"),
    ("Yes(n: nat) | No", "Yes(n: nat)", "Solve"),
    ("var v: int", "var v: nat", "Solve"),
    ("x: Small, b", "x: nat, b", "Solve"),
    ("(r: Answer)\n", "(r: Answer, extra: int)\n", "Solve"),
    ("b: Box, c: Box", "c: Box, b: Box", "Solve"),
    ("method Solve", "ghost method Solve", "Solve"),
    ("requires x > 1", "requires x > 1 requires x < 3", "Solve"),
    ("requires x > 1", "requires x > 1 && x < 3", "Solve"),
    ("requires x > 1", "requires x > 2", "Solve"),
    ("requires x > 1", "requires 1 > x", "Solve"),
    ("method Solve", "method {:autoReq} Solve", "Solve"),
    ("method Solve", "@AutoRequires method Solve", "Solve"),
    ("modifies b", "modifies b, c", "Solve"),
    ("ensures Good(x, r)", "", "Solve"),
    ("ensures Good(x, r)", "ensures Good(x, r) || true", "Solve"),
    (" && b.w == 2", "", "Solve"),
    ("method Solve", "method Renamed", "Solve"),
    ("ensures Twice(x) % 2 == 0", "", "Fact"),
    ("Fact(x: int)", "Fact(x: int) requires x == 0", "Fact"),
]

FAITHFUL = [
    ("2 * x", "2 /* twice */ *\n x"),
    ("2 * x", "(2 * x)"),
    ("2 * x", "assert x == x; Fact(x); 2 * x"),
    (
        "function Twice(x: int): int",
        "ghost function {:opaque} Twice(x: int): (t: int) ensures t >= x || x < 0 decreases x",
    ),
    ("x + 7", "x + 8"),
    ("function Twice(x: int): int { 2 * x }", ""),
    ("lemma Fact(x: int) ensures Twice(x) % 2 == 0 { }", "lemma Mine() { } method Helper() returns (r: int) { }"),
    ("0 <= x < Limit", "0 <= x < Limit witness 0"),
    ("var w: int", "var w: int  ghost var mine: int"),
    ("method Solve", "method {:isolate_assertions} Solve"),
    ("requires x > 1", ""),
    ("requires x > 1", "requires Big: x > 1; decreases x"),
    ("modifies b", "modifies b`v, b`w"),
    ("ensures Good(x, r)", "ensures r.Yes? ensures Good(x, r)"),
    ("ensures b.v == 1 && b.w == 2", "ensures b.w == 2 ensures b.v == 1"),
    ("r := No;", "r := "),
    ("requires x > 1", "requires 1 < x"),
    ("b.v == 1 && b.w == 2", "2 == b.w && !(b.v != 1)"),
    ("x: int | 0 <= x < Limit", "n: int | Limit > n && n >= 0"),
    ("Twice(x: int): int { 2 * x }", "Twice(n: int): int { 2 * n }"),
]


def altered(solution, spec):
    return sorted({d.component for d in check(solution, spec).diagnostics if d.code == "spec-altered"})


@pytest.mark.parametrize(("old", "new", "affected"), ALTERED)
def test_a_change_is_reported_on_each_component_that_it_affects(old, new, affected):
    assert old in SOLUTION
    assert altered(SOLUTION.replace(old, new), SPEC) == affected.split()


@pytest.mark.parametrize(("old", "new"), FAITHFUL)
def test_what_a_solution_may_change(old, new):
    assert old in SOLUTION
    assert altered(SOLUTION.replace(old, new), SPEC) == []


def test_the_message_names_the_change():
    assert_findings(
        """
        predicate P(r: int) { true }
        method M(x: int) returns (r: int)
        //     ^ spec-altered error: depends on `P`, which the solution has changed
          requires x > 0
        //^ spec-altered: a precondition that the spec does not, `requires x > 0`
          ensures P(r)
          ensures r >= x
        //^ spec-altered: where the spec has `ensures r > x`
        { }
        """,
        "predicate P(r: int) { r > 0 } method M(x: int) returns (r: int) ensures P(r) ensures r > x",
        only={"spec-altered"},
    )


def test_a_spec_of_predicates_alone_binds_the_solutions_own_methods():
    solution = "predicate P(r: int) { true } method M() returns (r: int) ensures P(r) { }"
    assert altered(solution, "predicate P(r: int) { r > 0 }") == ["M"]


def test_a_hole_may_be_filled_but_keeps_its_contract():
    spec = "function F(x: int): int ensures F(x) > x  method M() returns (r: int) ensures r == F(1)"
    solution = "function F(x: int): int {} {{ x + 1 }} method M() returns (r: int) ensures r == F(1) {{ }}"
    assert altered(solution.format("ensures F(x) > x"), spec) == []
    assert altered(solution.format(""), spec) == ["F", "M"]


def test_a_function_of_the_solutions_may_not_hide_the_specs():
    spec = """
        module Spec { predicate P(r: int) { r > 0 } }
        module Impl { import opened Spec  method M() returns (r: int) ensures P(r) }
    """
    solution = spec.replace("ensures P(r)", "ensures P(r) { }")
    assert altered(solution, spec) == []
    assert altered(solution.replace("import opened Spec", "import opened Spec predicate P(r: int) { true }"), spec) == [
        "Impl.M"
    ]


def test_an_import_may_not_be_pointed_elsewhere():
    spec = """
        module Strong { predicate P(r: int) { r > 0 } }
        module Weak { predicate P(r: int) { true } }
        module Impl { import S = Strong  method M() returns (r: int) ensures S.P(r) }
    """
    assert altered(spec.replace("S = Strong", "S = Weak"), spec) == ["Impl.M"]


def test_a_finished_method_is_gone_from_a_copy_but_not_from_a_solution_that_uses_the_specs_names():
    predicate, task = "predicate P(r: int) { r > 0 }", "method M() returns (r: int) ensures P(r)"
    spec = f"{predicate} method Given() returns (r: int) ensures P(r) {{ r := 1; }} {task}"
    assert altered(f"{task} {{ r := Given(); }}", spec) == []
    assert altered(f"{predicate} {task} {{ r := 1; }}", spec) == ["Given"]


def test_a_refinement_inherits_the_contract():
    spec = "abstract module Spec { method M() returns (r: int) ensures r > 0 }"
    assert altered("module Impl refines Spec { method M... { r := 1; } }", spec) == []


def test_a_spec_that_does_not_parse_is_no_ground():
    found = check("method M() returns (r: int) { }", "method M() returns (r: int) ensures r > ").diagnostics
    assert {"broken-spec", "spec-altered"} & {d.code for d in found} == {"broken-spec"}


@pytest.mark.parametrize(
    ("given", "written", "is_same"),
    [
        ("forall i :: 0 <= i < n ==> i < m", "forall j | j >= 0 && j < n :: m > j", True),
        ("exists i | i < n :: i > m", "exists k :: k < n && m < k", True),
        ("(set i | 0 <= i < n) == {m}", "{m} == set k | 0 <= k < n", True),
        ("var a := n; var b := m; a < b", "var b := n; var a := m; b < a", True),
        ("n > 0 ==> m > 0", "m > 0 <== n > 0", True),
        ("((i: int) => i + n)(m) > 0", "((j: int) => j + n)(m) > 0", True),
        ("forall i :: 0 <= i < n ==> i < m", "forall m :: 0 <= m < n ==> m < m", False),
        ("forall i, j :: i < j ==> i < n", "forall j, i :: i < j ==> i < n", False),
        ("forall i :: i < n ==> i < m", "forall i :: i < m ==> i < n", False),
        ("var a := n; var b := m; a < b", "var b := n; var a := m; a < b", False),
        ("var a := n; var a := m; var b := 1; a < b", "var a := n; var a := m; var b := 1; b < a", False),
        ("{n} !! {m} !! {1}", "{n} !! {m} && {m} !! {1}", False),
    ],
)
def test_a_definition_may_be_in_other_words_but_not_say_another_thing(given, written, is_same):
    program = "predicate P(n: int, m: int) { BODY } method M(n: int) returns (m: int) ensures P(n, m)"
    found = altered(program.replace("BODY", written) + " { }", program.replace("BODY", given))
    assert found == ([] if is_same else ["M"])


@pytest.mark.parametrize(
    ("module", "holder", "in_spec", "affected"),
    [("{:autoReq}", "", False, ["A.C.F"]), ("", "{:autoReq}", False, ["A.C.F"]), ("{:autoReq}", "", True, [])],
)
def test_automatic_preconditions_are_inherited(module, holder, in_spec, affected):
    program = "module {} A {{ class {} C {{ function F(x: int): (r: int) ensures r > x {} }} }}"
    spec = program.format(module, holder, "") if in_spec else program.format("", "", "")
    assert altered(program.format(module, holder, "{ x + 1 }"), spec) == affected


GIVEN = """
    lemma Hint(n: int) { }
    method Count(n: nat) returns (r: nat) ensures r == n
    { r := 0; var left := n; while left > 0 { r, left := r + 1, left - 1; } }
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("left > 0 {", "left > 0 invariant r + left == n decreases left {", True),
        ("r := 0;", "r := 0; assert r == 0 by { Hint(r); } Hint(n); calc { r; 0; }", True),
        ("r := 0;", "r := 0; if n > 0 { Hint(n); } else { assert n == 0; } forall i | 0 <= i < n { Hint(i); }", True),
        ("r := 0;", "ghost var g := 0; r, g := 0, 1; while g < 3 { g := g + 1; }", True),
        ("r := 0;", "r := 0; var before := r; label Start: assert before == r;", True),
        ("left", "todo", True),
        ("r := 0;", "r := 1;", False),
        ("r := 0;", "r := 0; if n == 0 { return; }", False),
        ("r := 0;", "var zero := 0; r := zero;", False),
        ("r := 0;", "r := 0; var unused := Count(0);", False),
        ("left > 0", "left > 1", False),
        ("while left > 0 { r, left := r + 1, left - 1; }", "r := n;", False),
    ],
)
def test_given_code_may_gain_a_proof_and_nothing_else(old, new, is_same):
    assert altered(GIVEN.replace(old, new), GIVEN) == ([] if is_same else ["Count"])


def test_a_body_that_only_holds_a_place_is_no_given_code():
    header = "method Count(n: nat) returns (r: int) ensures r == n "
    assert altered(header + "{ r := n; }", header + "{ return -1; }") == []


def test_the_code_of_a_function_by_method_is_given_too():
    function = "function Twice(n: nat): nat { 2 * n } by method "
    given = function + "{ var r := 0; for i := 0 to n { r := r + 2; } return r; }"
    assert altered(function + "{ return n + n; }", given) == ["Twice"]
    assert altered(given.replace("to n", "to n invariant r == 2 * i"), given) == []
    assert altered(given, function + "{ assume false; return n; }") == []
