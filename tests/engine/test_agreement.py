"""Every use of the engine says the same about the same program, spec and tests."""

import json
from pathlib import Path

import pytest

from dafny_binding import Policy, assess, audit_dataset
from dafny_binding.engine.results import to_json

SPEC = """\
function Double(x: int): int { 2 * x }
predicate Large(x: int, r: int) { r >= x }
"""
HEADER = "method M(x: int) returns (r: int)"
TESTS = [{"input": {"x": 2}, "output": 4}, {"input": {"x": -1}, "output": -2}]
OTHER_TESTS = [{"input": {"x": 2}, "output": 5}]

# The text of the method, its tests, and the codes that it gets.
PROGRAMS = {
    "tight": ("ensures r == Double(x) { r := x + x; }", TESTS, []),
    "wrong": ("ensures r == Double(x) { r := x + x; }", OTHER_TESTS, ["wrong-ensures"]),
    "narrow": ("requires x > 0 ensures r == Double(x) { r := x + x; }", TESTS, ["narrow-requires"]),
    "weak": ("ensures Large(x, r) { r := x * x; }", None, ["weak-ensures"]),
    "inline": ("ensures r == x + x { r := x + x; }", TESTS, ["unbound-ensures"]),
    "missing": ("{ r := x + x; }", TESTS, ["missing-ensures"]),
    "damaged": ("ensures Large(x, r) { r := x * ; }", None, ["syntax-error", "weak-ensures"]),
}


def lines(tests):
    return "".join(json.dumps(test) + "\n" for test in tests)


def fixture(tests):
    calls = [f"r := M({test['input']['x']}); expect r == {test['output']};" for test in tests]
    return f"method Main() {{ var r; {' '.join(calls)} }}\n"


def told(diagnostics):
    """The uses name a file of tests each from its own folder."""
    return sorted((d["code"], d["severity"], d["line"], d["message"]) for d in diagnostics)


@pytest.fixture
def files(project):
    for name, (text, tests, _) in PROGRAMS.items():
        project({f"{name}.dfy": f"{SPEC}{HEADER} {text}\n", f"{name}.spec.dfy": SPEC})
        project({f"{name}.tests.jsonl": lines(tests)} if tests else {})
    rows = [{"id": name, "solution": f"{name}.dfy", "spec": f"{name}.spec.dfy"} for name in PROGRAMS]
    return project({"manifest.jsonl": lines(rows)})


def test_check_assess_audit_and_the_server_agree(files, command, start):
    audit_dataset("manifest.jsonl", out="out", verify=False, jobs=1)
    records = {r["id"]: r for r in map(json.loads, Path("out/samples.jsonl").read_text().splitlines())}
    editor = start({"verify": "never", "showSyntaxErrors": True})
    for name, (_, tests, codes) in PROGRAMS.items():
        (checked,) = json.loads(command("check", f"{name}.dfy", "--format", "json")[1])["files"]
        assert sorted(d["code"] for d in checked["diagnostics"]) == codes, name

        assert records[name]["components"] == checked["components"], name
        assert told(records[name]["diagnostics"]) == told(checked["diagnostics"]), name

        assessed = assess(files / f"{name}.dfy", files / f"{name}.spec.dfy", policy=Policy(verify=False))
        found = [(d["code"], d["severity"], d["line"], d.get("witness")) for d in map(to_json, assessed.diagnostics)]
        assert found == [(d["code"], d["severity"], d["line"], d.get("witness")) for d in checked["diagnostics"]], name
        assert (assessed.binding, assessed.behaviour) == (records[name]["binding"], records[name]["behaviour"]), name
        assert assessed.passed == (name == "tight"), name

        shown = editor.open(files / f"{name}.dfy").await_codes(*codes)
        assert sorted(d["message"] for d in shown) == sorted(d["message"] for d in checked["diagnostics"]), name

        suggested = json.loads(command("suggest", f"{name}.dfy", "--format", "json")[1])["suggestions"]
        for suggestion in suggested[:1] if tests else ():
            assert f"ensures {suggestion['ensures']}" in assessed.feedback, name


@pytest.mark.parametrize(("name", "written"), [("t.jsonl", lines), ("t.dfy", fixture)])
@pytest.mark.parametrize(("tests", "is_added"), [(TESTS, True), (OTHER_TESTS, False)])
def test_suggest_writes_no_clause_that_check_calls_wrong(project, command, name, written, tests, is_added):
    project({"m.dfy": f"{SPEC}{HEADER} {{ r := x + x; }}\n", name: written(tests)})
    command("suggest", "m.dfy", "--tests", name, "--apply")
    assert ("r == Double(x)" in Path("m.dfy").read_text()) == is_added
    assert "wrong-ensures" not in command("check", "m.dfy", "--tests", name)[1]


def test_a_fixture_in_the_program_holds_suggestions_too(project, command):
    project({"m.dfy": f"{SPEC}{HEADER} {{ r := x + x; }}\n{fixture(OTHER_TESTS)}"})
    command("suggest", "m.dfy", "--apply")
    assert "r == Double(x)" not in Path("m.dfy").read_text()


def test_a_malformed_test_stops_check_and_suggest_alike(project, command):
    project({"m.dfy": f"{SPEC}{HEADER} {{ r := x + x; }}\n", "m.tests.jsonl": '{"method": "N", "input": {}}\n'})
    complaint = "dafny-binding: m.tests.jsonl:1: the program has no method `N`\n"
    assert [command(use, "m.dfy")[::2] for use in ("check", "suggest")] == [(2, complaint)] * 2
