"""Moving inline postconditions into a predicate."""

from textwrap import dedent

import pytest

from tests.fixes.support import bindings, codes, fixed, offered


def header(text, **options):
    """The new predicate's lines before its body."""
    after = fixed(dedent(text), "extract", **options)
    assert "inline" not in bindings(after).values()
    lines = [line.strip() for line in after.splitlines()]
    start = next(i for i, line in enumerate(lines) if "predicate" in line and ("Spec" in line or "_spec" in line))
    return lines[start : lines.index("{", start)]


def test_the_clauses_move_with_their_layout_and_the_comments_stay():
    before = dedent("""\
        // The largest.
        method Max(s: seq<int>, unused: int) returns (m: int)
            requires unused > 0
            ensures m in s // attained
            ensures forall i :: 0 <= i < |s| ==> // each
                s[i] <= m
            ensures m > 0 || m <= 0
        { m := s[0]; }
        """)
    assert fixed(before, "extract") == dedent("""\
        predicate MaxSpec(s: seq<int>, m: int)
        {
            && m in s
            && (forall i :: 0 <= i < |s| ==> // each
                s[i] <= m)
            && (m > 0 || m <= 0)
        }

        // The largest.
        method Max(s: seq<int>, unused: int) returns (m: int)
            requires unused > 0
            ensures MaxSpec(s, m) // attained
        { m := s[0]; }
        """)


def test_it_requires_what_its_body_needs_and_no_more():
    text = "method At(s: seq<int>, n: int, k: int) returns (r: int) requires |s| == n requires n > 0 requires k > 0"
    assert header(text + " ensures r == s[0] + k") == [
        "predicate AtSpec(s: seq<int>, n: int, k: int, r: int)",
        "requires |s| == n",
        "requires n > 0",
    ]


HEADERS = {
    "method M(a: array<int>) returns (r: bool) ensures r == (0 in a[..])": [
        "predicate MSpec(a: array<int>, r: bool)",
        "reads a",
    ],
    "method M(a: array<int>) returns (r: int) ensures r == a.Length": ["predicate MSpec(a: array<int>, r: int)"],
    "method M(n: int) returns (r: bool) ensures r <==> exists k :: k * k == n": [
        "ghost predicate MSpec(n: int, r: bool)"
    ],
    "method M(a: array<int>) returns (b: array<int>) modifies a ensures b[..] == old(a[..])": [
        "twostate predicate MSpec(a: array<int>, new b: array<int>)",
        "reads b",
    ],
    "method M(a: array<int>, s: seq<int>) requires a.Length > 0 requires 0 <= a[0] < |s| modifies a"
    " ensures a[0] == s[old(a[0])]": [
        "twostate predicate MSpec(a: array<int>, s: seq<int>)",
        "requires a.Length > 0",
        "requires old(0 <= a[0] < |s|)",
        "reads a",
    ],
    "method M<T(==), U>(s: seq<T>, u: U) returns (r: seq<T>) ensures r == s + s": [
        "ghost predicate MSpec<T(==)>(s: seq<T>, r: seq<T>)"
    ],
    "class C { var n: int\n method Set(k: int) modifies this ensures n == k }": [
        "predicate SetSpec(k: int)",
        "reads this",
    ],
    "class C { method get_it(k: int) returns (r: int) ensures r > k }": [
        "static predicate get_it_spec(k: int, r: int)"
    ],
    "class C { var n: int }\nmethod M(s: seq<C>) returns (r: int) ensures forall c <- s :: c.n < r": [
        "ghost predicate MSpec(s: seq<C>, r: int)",
        "reads *",
    ],
    "function F(x: int): int ensures F(x) > x": ["ghost predicate FSpec(x: int, result: int)"],
    "const MSpec := 1\nmethod M() returns (r: int) ensures r > MSpec": ["predicate MSpec2(r: int)"],
}


@pytest.mark.parametrize("text", HEADERS)
def test_the_header_declares_what_the_body_uses(text):
    assert header(text) == HEADERS[text]


def test_older_dafny_has_no_ghost_predicate():
    text = "method M(n: int) returns (r: bool) ensures r <==> exists k :: k * k == n"
    assert header(text, legacy=True) == ["predicate MSpec(n: int, r: bool)"]
    assert header("function method Unused(): int { 1 }\n" + text) == ["predicate MSpec(n: int, r: bool)"]


def test_framing_stays_with_the_method():
    after = fixed("method M(n: nat) returns (a: array<int>) ensures fresh(a) ensures a.Length == n", "extract")
    assert after.endswith("ensures fresh(a) ensures MSpec(n, a)")


@pytest.mark.parametrize(
    "text",
    [
        "class C {}\nmethod M() returns (r: C) ensures forall c: C :: c == r",
        "function F(x: nat): int ensures x > 0 ==> F(x) > F(x - 1)",
        "method M() returns (a: array<int>) ensures fresh(a)",
        "iterator I(n: nat) yields (x: int) ensures |xs| == n",
        "module A { export provides M  method M() returns (r: int) ensures r > 0 }",
    ],
)
def test_nothing_is_offered_where_no_predicate_would_do(text):
    assert "unbound-ensures" in codes(text)
    assert offered(text, "extract") == []


TASK = "method Next(x: int) returns (r: int)\n  ensures r > x\n"
MOVED = "predicate NextSpec(x: int, r: int)\n{\n  r > x\n}\n\n" + TASK.replace("r > x", "NextSpec(x, r)")
BODY = "{ r := x + 1; }\n"


def test_a_copied_spec_and_its_solution_change_together():
    assert offered(TASK + BODY, "extract", TASK)[0].title.endswith("`NextSpec` in the spec, task.spec.dfy")
    solution, spec = fixed(TASK + BODY, "extract", TASK)
    assert (solution, spec) == (MOVED + BODY, MOVED)
    assert codes(solution, spec) == set()


def test_a_solution_that_only_uses_the_spec_gets_no_copy():
    spec = "module Spec {\n  predicate Small(x: int) { x < 9 }\n}\n"
    solution, spec = fixed("module Impl {\nimport S = Spec\n" + TASK + BODY + "}", "extract", spec)
    assert "ensures S.NextSpec(x, r)" in solution and "predicate" not in solution
    assert spec.startswith("module Spec {\n  predicate NextSpec(x: int, r: int)\n  {\n    r > x\n  }\n")
    assert bindings(solution, spec)["Impl.Next"] == "bound"


def test_the_spec_is_not_given_names_that_it_lacks():
    solution = "function Own(x: int): int { x }\nmethod M(x: int) returns (r: int) ensures r == Own(x)"
    assert offered(solution, "extract", "predicate P(x: int) { x > 0 }") == []
