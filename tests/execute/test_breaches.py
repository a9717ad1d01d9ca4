"""A body against its own contract."""

import pytest

from tests.execute.support import judged


def breaches(text, name="M"):
    return [finding for finding in judged(text, name=name).findings if finding.code == "body-breaks-ensures"]


def test_the_failing_input_is_small_and_the_verdict_is_about_the_contract():
    text = "method M(s: seq<int>) returns (r: int) ensures r == |s| { r := if |s| > 1 then 1 else |s|; }"
    [finding] = breaches(text)
    assert finding.message == (
        "The body of `M` gives `r = 1` for the input `s = [0, 0]`, which breaks its postcondition: `r == |s|` is "
        "false. Correct the body or the contract."
    )
    assert finding.witness == {"input": {"s": "[0, 0]"}, "rejected": [{"r": "1"}]}
    assert judged(text).verdict == "tight"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("function M(n: nat): nat ensures M(n) > 0 { n }", "M"),
        ("predicate M(n: int) ensures M(n) ==> n > 0 { n >= 0 }", "M"),
        ("lemma M(a: int, b: int) requires a < b ensures a * a < b * b {}", "M"),
        ("lemma M(n: nat) returns (half: nat) ensures 2 * half == n { half := n / 2; }", "M"),
        ("method M(a: array<int>) requires a.Length > 1 modifies a ensures a[0] == a[1] { a[0] := 7; }", "M"),
        ("class C { var n: int constructor(k: int) ensures n == k { n := 0; } }", "C._ctor"),
        ("trait T { method M(n: int) returns (r: int) ensures r == n { r := -n; } }", "T.M"),
        ("method M(n: int) returns (r: int) ensures r == n { r :| r == n + 1; }", "M"),
        ("method M(n: int) returns (r: int) ensures r == n { if case n < 0 => r := 0; case n >= 0 => r := n; }", "M"),
        (
            """abstract module A { method M(n: int) returns (r: int) ensures r == n }
               module B refines A { method M... { r := 0; } }""",
            "B.M",
        ),
    ],
)
def test_a_breach_is_found_in_every_kind_of_routine(text, name):
    assert len(breaches(text, name)) == 1


@pytest.mark.parametrize(
    "body",
    [
        "r := n;",
        "",
        "r := *;",
        "r :| r >= n - 1;",
        "if * { r := n; } else { r := 0; }",
        "if case true => r := 0; case true => r := n;",
        "var x: int; r := x;",
        "r := Open(n);",
        "r := Native(n);",
        "r := Modelled(n);",
        "r := Assuming(n);",
        "r := 0; assume r == n;",
        "r := 0; assume Open(n) == 0;",
        "r := 0; while r != n",
    ],
)
def test_a_choice_or_a_guess_accuses_no_body(body):
    text = f"""
        function Open(n: int): int
        function Assuming(n: int): int {{ assume n == 0; 0 }}
        method Native(n: int) returns (r: int)
        method {{:extern}} Modelled(n: int) returns (r: int) {{ r := 0; }}
        method M(n: int) returns (r: int) ensures r == n {{ {body} }}"""
    assert breaches(text) == []


def test_an_exempt_routine_gets_no_verdict():
    assert judged("function M(n: nat): nat ensures M(n) > 0 { n }").verdict == "not-run"
