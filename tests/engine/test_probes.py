"""Dafny's proofs behind `tight` and `weak`, with whichever Dafny is installed."""

import json

import pytest

pytestmark = pytest.mark.live

DEFINITIONS = """\
predicate IsMax(s: seq<int>, m: int) { m in s && forall i :: 0 <= i < |s| ==> s[i] <= m }
function Sum(s: seq<int>): int { if s == [] then 0 else s[0] + Sum(s[1..]) }
datatype Option<T> = None | Some(value: T)
"""

ONE_ANSWER = {
    "Abs": "(x: int) returns (r: int) ensures r >= 0 && (r == x || r == -x)",
    "Max": "(s: seq<int>) returns (m: int) requires |s| > 0 ensures IsMax(s, m)",
    "Min": "(a: int, b: int) returns (m: int) ensures m <= a && m <= b && (m == a || m == b)",
    "Total": "(s: seq<int>) returns (t: int) ensures t == Sum(s)",
    "Halves": "(n: nat) returns (q: nat, r: nat) ensures n == 2 * q + r && r < 2",
    "Swap": "<T>(x: T, y: T) returns (a: T, b: T) ensures a == y && b == x",
    "Reverse": "(s: seq<int>) returns (t: seq<int>) ensures |t| == |s| "
    "ensures forall i :: 0 <= i < |s| ==> t[i] == s[|s| - 1 - i]",
    "Has": "(s: seq<int>, x: int) returns (b: bool) ensures b <==> x in s",
    "Find": "(s: seq<int>, x: int) returns (i: nat) requires x in s ensures i < |s| && s[i] == x "
    "ensures forall j :: 0 <= j < i ==> s[j] != x",
    "Head": "(s: seq<int>) returns (h: Option<int>) ensures s == [] ==> h.None? ensures s != [] ==> h == Some(s[0])",
    "Clamp": "(x: int, low: int, high: int) returns (r: int) requires low <= high "
    "ensures x < low ==> r == low ensures x > high ==> r == high ensures low <= x <= high ==> r == x",
    "Union": "(a: set<int>, b: set<int>) returns (u: set<int>) ensures forall x :: x in u <==> x in a || x in b",
    "Fill": "(a: array<int>, v: int) modifies a ensures forall i :: 0 <= i < a.Length ==> a[i] == v",
    "Bump": "(a: array<int>) requires a.Length > 0 && a[0] > 0 modifies a "
    "ensures a[..] == old(a[..])[0 := old(a[0]) + 1]",
    "Copy": "(a: array<int>) returns (b: array<int>) ensures fresh(b) && b[..] == a[..]",
    "Sign": "(x: real) returns (s: int) ensures s == (if x < 0.0 then -1 else if x > 0.0 then 1 else 0)",
    "Last": "(s: string) returns (c: char) requires s != [] ensures c == s[|s| - 1]",
    "Root": "(n: nat) returns (r: nat) ensures r * r <= n < (r + 1) * (r + 1)",
    "Even": "(n: int) returns (e: int) ensures e % 2 == 0 && n <= e <= n + 1 decreases *",
    "Sort": "(s: seq<int>) returns (t: seq<int>) ensures multiset(t) == multiset(s) "
    "ensures forall i, j :: 0 <= i < j < |t| ==> t[i] <= t[j]",
}
# A solver does no induction, and its arithmetic is not complete.
MAY_STAY_UNPROVED = {"Sort", "Root"}

NOT_ONE_ANSWER = {
    "Member": "(s: seq<int>) returns (m: int) requires |s| > 0 ensures m in s",
    # No generated input is this large, so it is called tight.
    "FarAway": "(x: int) returns (r: int) ensures x * x * x != 1879080904 ==> r == x + 1",
    "Impossible": "(x: int) returns (r: int) ensures r > x && r < x",
    "Uncallable": "(x: nat) returns (r: int) requires x * x < 0 ensures r == x",
    "Aliased": "(a: array<int>, b: array<int>) modifies a ensures a != b ==> a[..] == old(a[..])",
}


def checked(project, command, text):
    project({"a.dfy": DEFINITIONS + text})
    (file,) = json.loads(command("check", "a.dfy", "--verify", "--format", "json")[1])["files"]
    return file


def test_one_answer_is_proved_of_just_those_that_have_one(project, command, dafny):
    holes = "".join(f"method {name}{contract}\n" for name, contract in (ONE_ANSWER | NOT_ONE_ANSWER).items())
    project({"b.spec.dfy": DEFINITIONS + holes})
    (file,) = json.loads(command("check", "b.spec.dfy", "--verify", "--format", "json")[1])["files"]
    proved = {component["name"] for component in file["components"] if component.get("proved_tight")}
    assert file["verifier"] == "accepted"
    assert ONE_ANSWER.keys() - MAY_STAY_UNPROVED <= proved <= ONE_ANSWER.keys()


def test_a_probe_stands_beside_its_routine(project, command, dafny):
    method = "method Next(x: int) returns (r: int) ensures r == x + 1 { r := x + 1; }"
    file = checked(project, command, f"module A {{ {method} class C {{ {method} }} }}")
    assert [c["name"] for c in file["components"] if c.get("proved_tight")] == ["A.Next", "A.C.Next"]


def test_nothing_is_proved_from_a_lemma_that_fails(project, command, dafny):
    file = checked(
        project,
        command,
        "function F(x: int): int ensures F(x) != F(x) || x * x * x != 1879080904 { x }\n"
        "method M(x: int) returns (r: int) ensures F(x) * x * x != 1879080904 ==> r == x { r := x; }\n",
    )
    assert [c for c in file["components"] if c.get("proved_tight")] == []


def test_weak_ensures_says_that_dafny_verifies_the_trivial_body(project, command, dafny):
    file = checked(
        project,
        command,
        "method Abs(x: int) returns (r: int) ensures r >= 0 { r := if x < 0 then -x else x; }\n"
        "method Keep(a: array<int>) modifies a ensures multiset(a[..]) == multiset(old(a[..])) { }\n"
        "method Sort(a: array<int>) modifies a ensures forall i, j :: 0 <= i < j < a.Length ==> a[i] <= a[j] "
        "{ forall i | 0 <= i < a.Length { a[i] := i; } }\n"
        "method Rare(x: int) returns (r: int) ensures r >= 0 && (x * x * x == 1879080904 ==> r > x + 1) "
        "{ r := if x < 0 then 0 else x + 2; }\n",
    )
    said = {d["component"]: d["message"] for d in file["diagnostics"] if d["code"] == "weak-ensures"}
    assert said["Abs"].endswith(" Dafny also verifies this with the body `r := 0`.")
    assert said["Keep"].endswith(" Dafny also verifies this with an empty body.")
    assert " Dafny also verifies this with the body `forall i | " in said["Sort"]
    assert "Dafny also" not in said.get("Rare", "")


def test_the_lens_says_that_it_is_proved(start, tmp_path, dafny):
    editor = start({})
    buffer = editor.open(tmp_path / "a.dfy", "method Next(x: int) returns (r: int) ensures r == x + 1 { r := x + 1; }")
    refreshes = 0
    while buffer.lenses() != ["verified · unbound · proved tight"]:
        editor.until(lambda seen=refreshes: len(editor.received("workspace/codeLens/refresh")) > seen)
        refreshes += 1
