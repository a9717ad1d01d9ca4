"""Whatever a declaration costs, it gets an answer, and by counting steps rather than by the clock."""

import threading

import pytest
from attrs import astuple

from dafny_binding.errors import InputError
from dafny_binding.execute.runtime import machine
from dafny_binding.testcases import files as examples
from tests.execute.support import judged, result, truth

DECLARATIONS = """
datatype List = Nil | Cons(head: int, tail: List)
datatype Tree = Leaf | Fork(left: Tree, right: Tree)
function Range(n: nat): List { if n == 0 then Nil else Cons(n, Range(n - 1)) }
function Again(n: nat): List { if n == 0 then Nil else Cons(n, Again(n - 1)) }
function Full(n: nat): Tree { if n == 0 then Leaf else var t := Full(n - 1); Fork(t, t) }
function Forever(n: int): int { Forever(n + 1) }
function Fib(n: nat): nat { if n < 2 then n else Fib(n - 1) + Fib(n - 2) }
function Square(n: int, k: nat): int { if k == 0 then n else Square(n * n, k - 1) }
function Shrink(x: real, k: nat): real { if k == 0 then x else Shrink(x * x, k - 1) }
function Double(s: seq<int>, k: nat): seq<int> { if k == 0 then s else Double(s + s, k - 1) }
ghost function Above(n: int): iset<int> { iset x | x in Above(n + 1) }
"""


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("Fib(300) > 0", True),
        ("Range(4000) == Again(4000)", True),
        ("Forever(0) == 0", "the recursion is too deep"),
        ("Square(3, 99) > 0", "a number is too large"),
        ("Shrink(0.3, 99) > 0.0", "a number is too large"),
        ("|Double([1], 99)| > 0", "a value is too large"),
        ("|seq(1000000000000, i => i)| > 0", "a value is too large"),
        ("Full(99) == Full(99)", "a value is too large"),
        ("var a := seq(999, _ => 0); var b := seq(999, _ => a); |{seq(999, _ => b)}| == 1", "a value is too large"),
        ("forall i | 0 <= i < 1000000000000 :: i % 7 < 7", "the budget is spent"),
        ("var n: int := 10000000000; var s: int := [1]; n * s == 0", "an expression is not well typed"),
    ],
)
def test_a_costly_expression_ends(condition, expected):
    assert truth(condition, DECLARATIONS) == expected


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("while true { }", "the budget is spent"),
        ("r := M();", "the recursion is too deep"),
        ("r := 1; while true { r := r + r; }", "the budget is spent"),
        ("var a := new int[100000, 100000];", "a value is too large"),
    ],
)
def test_a_costly_body_ends(body, reason):
    assert result(f"method M() returns (r: int) decreases * {{ {body} }}") == reason


def test_deep_recursion_needs_no_large_stack():
    answers, previous = [], threading.stack_size(512 * 1024)
    conditions = ["Range(4000) == Again(4000)", "Forever(0) == 0", "0 in Above(0)"]
    try:
        thread = threading.Thread(target=lambda: answers.extend(truth(c, DECLARATIONS) for c in conditions))
        thread.start()
    finally:
        threading.stack_size(previous)
    thread.join()
    assert answers == [True, "the recursion is too deep", "the recursion is too deep"]


def nested(template, innermost, depth):
    for level in range(depth):
        innermost = template.replace("#", str(level)).replace("@", innermost)
    return innermost


LARGE = {
    "sum": "ensures r == " + " + ".join(["n"] * 900),
    "conjuncts": "ensures r == n && " + " && ".join(f"r != n + {k}" for k in range(1, 3000)),
    "clauses": "ensures r == n " + " ".join(f"ensures r != n + {k}" for k in range(1, 2000)),
    "equivalences": "ensures r == n && " + nested("(n > # <==> (n > # <==> @))", "true", 100),
    "quantifiers": "ensures r == n && " + nested("(forall i# | 0 <= i# < 1 :: @)", "r == n", 80),
    "variables": f"ensures forall {', '.join(f'i{k}: bool' for k in range(400))} :: r == n",
    "lets": "ensures var x := n; " + "var x := x + x; " * 22 + "forall i :: x <= i <= x ==> r == n",
    "blocks": "ensures r == n { " + nested("if n == n { @ }", "r := n;", 300) + " }",
}


@pytest.mark.parametrize("kind", LARGE)
def test_a_large_declaration_is_judged_within_its_steps(kind, monkeypatch):
    # The steps are to end it, and on a busy machine the clock would come first.
    monkeypatch.setattr(machine, "_SECONDS", 60.0)
    found = judged(f"method M(n: int) returns (r: int) {LARGE[kind]}")
    assert found.verdict == "tight" or found.reason.partition(", in `")[0] == "the budget is spent"


@pytest.mark.parametrize(
    "text",
    [
        "datatype T = T(a: T, b: T) method M(t: T) returns (r: T) ensures r == t",
        "datatype T<X> = E | T(a: X, b: T<(X, X)>) method M(t: T<int>) returns (r: T<int>) ensures r == t",
        "class C { var a: C var b: set<C> var c: array9<C> } method M(c: C) returns (r: C) ensures r == c",
        "type T = seq<T> method M(t: T) returns (r: T) ensures r == t",
        "const A: int := B const B: int := A method M() returns (r: int) ensures r == A",
        'method M(n: int) returns (r: char) requires n == "a" ensures r == {n} { r := map[]; }',
    ],
)
def test_a_circular_or_ill_typed_program_is_not_accused(text):
    assert judged(text).verdict in ("tight", "unknown")


def test_the_clock_is_a_last_guard_that_gives_unknown(monkeypatch):
    monkeypatch.setattr(machine, "_SECONDS", -1.0)
    found = judged("method M(n: int) returns (r: int) ensures r >= 0")
    assert (found.verdict, found.reason, found.findings) == ("unknown", "the time is up", ())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "method M(n: int) returns (r: int) " + "ensures r != 123456789012345678901234567890 " * 4000,
            "the contract is longer than 150,000 characters",
        ),
        (
            f"method M({', '.join(f'x{k}: int' for k in range(200))}) returns (r: int) ensures r == x0",
            "there are more than 200 parameters and results",
        ),
        (
            f'function F(): int {{ |"{"a" * 150_000}"| }} method M() returns (r: int) ensures r == F() {{ r := 0; }}',
            "there is too much code to run",
        ),
    ],
    ids=["clauses", "parameters", "function"],
)
def test_what_is_too_large_to_compile_is_refused(text, reason):
    found = judged(text)
    assert (found.verdict, found.reason.partition(", in `")[0]) == ("unknown", reason)


def test_a_body_that_is_too_large_is_left_out():
    text = f'method M(n: int) returns (r: int) ensures r == n {{ var s := "{"a" * 150_000}"; r := n; }}'
    assert result(text.replace("(n: int)", "()")) == "there is too much code to run"
    assert judged(text).verdict == "tight"


def test_a_test_that_is_too_large_is_counted_apart():
    tests = [{"input": {"s": text}, "output": len(text)} for text in ("ab", "a" * 400_001)]
    found = judged("method M(s: string) returns (r: int) ensures r == |s|", tests)
    assert (found.verdict, astuple(found.correctness)) == ("tight", (1, 1, 1))


def test_a_fixture_pays_for_the_size_of_its_values():
    text = """
        method M(s: seq<int>) returns (r: int) ensures r == |s|
        method Main() { var s := [1] + seq(99999, _ => 0); while true { var r := M(s); expect r == 100000; } }"""
    assert 0 < judged(text).correctness.of < 30


def test_too_many_tests_are_refused(monkeypatch):
    monkeypatch.setattr(examples, "_MAX_CASES", 2)
    with pytest.raises(InputError, match="tests:3: a file may have at most 2 tests"):
        judged("method M() returns (r: int) ensures r == 0", [{"input": {}}] * 3)


def test_a_large_number_that_is_held_many_times_is_not_written_out_each_time():
    shown = result(
        f"method M() returns (r: seq<int>) {{ r := seq(5000, i => if i % 2 == 0 then 0 else {'9' * 2900}); }}"
    )
    assert shown.endswith(", ...]")
