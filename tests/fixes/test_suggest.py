"""The `suggest` command."""

import codecs
import json
import re
from pathlib import Path

import pytest

from dafny_binding.cli import suggest

TEXT = """\
// Café
predicate IsAbs(x: int, r: int) { r >= 0 && (r == x || r == -x) }
method Abs(x: int) returns (r: int)
{
  r := if x < 0 then -x else x;
}
method Later(x: int) returns (r: int)
"""
FIXED = TEXT.replace("int)\n{", "int)\n  ensures IsAbs(x, r)\n{")


def test_json_lists_each_components_clauses_best_first(project, command):
    project({"a.dfy": TEXT})
    status, output, errors = command("suggest", "a.dfy", "--format", "json")
    document = json.loads(output)
    best = {s["component"]: (s["ensures"], s["evidence"], s["line"]) for s in reversed(document["suggestions"])}
    assert (status, errors, document["schema"]) == (0, "", 1)
    assert best == {"Abs": ("IsAbs(x, r)", "tested", 3), "Later": ("IsAbs(x, r)", "types-only", 7)}


def test_text_gives_each_clause_with_its_evidence(project, command):
    project({"a.dfy": TEXT + "method Name() returns (c: char)\n"})
    output = command("suggest", "a.dfy")[1]
    assert output.startswith("a.dfy:3: Abs\n  ensures IsAbs(x, r)\n      held on ")
    assert "a.dfy:8: Name\n  No function of the spec describes it." in output


ENCODINGS = {
    "utf-8": lambda text: text.encode(),
    "marked, CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_apply_writes_only_tested_clauses_in_the_files_own_encoding_and_only_once(project, command, encoding):
    project({"a.dfy": ENCODINGS[encoding](TEXT)})
    for added in ("1 clause added", "0 clauses added"):
        status, _, errors = command("suggest", "a.dfy", "--apply")
        assert (status, Path("a.dfy").read_bytes()) == (0, ENCODINGS[encoding](FIXED))
        assert added in errors and "Later is left as it is" in errors
    assert [path.name for path in Path().iterdir()] == ["a.dfy"]


def test_a_literal_is_copied_with_the_bytes_that_it_had(project, command):
    text = "function F(s: string, t: string): real { |s + t| as real }\nmethod M(s: string) returns (r: real)\n"
    text += '{ r := |s| as real + 2.0; assert r == F(s, "éé"); }'
    project({"a.dfy": text.encode("cp1252")})
    command("suggest", "a.dfy", "--apply")
    assert 'ensures r == F(s, "éé")'.encode("cp1252") in Path("a.dfy").read_bytes()


def test_diff_shows_the_change_and_writes_nothing(project, command):
    project({"a.dfy": TEXT})
    output = command("suggest", "a.dfy", "--diff")[1]
    assert [line for line in output.splitlines() if line[0] in "+-"] == [
        "--- a.dfy",
        "+++ a.dfy",
        "+  ensures IsAbs(x, r)",
    ]
    assert Path("a.dfy").read_bytes() == TEXT.encode()


def test_a_weak_contract_is_strengthened_and_a_loose_one_is_not(project, command):
    spec = "predicate Above(x: int, r: int) { 0 < r - x * x <= 2 }\npredicate Big(r: int) { r >= 0 }\n"
    spec += "predicate Near(x: int, r: int) { r <= x * x + 1 && r > x * x }\n"
    body = " { r := x * x + 1; }\n"
    weak, loose = (
        "method W(x: int) returns (r: int) ensures Big(r)",
        "method L(x: int) returns (r: int) ensures Above(x, r)",
    )
    project({"a.dfy": spec + weak + body + loose + body})
    assert "L is left as it is: its contract allows" in command("suggest", "a.dfy", "--apply")[2]
    assert Path("a.dfy").read_text() == f"{spec}{weak} ensures Near(x, r){body}{loose}{body}"


def test_a_bug_against_the_spec_fails_and_nothing_is_written(project, command):
    solution = "method Abs(x: int) returns (r: int) { r := x; }"
    project({"a.dfy": solution, "a.spec.dfy": FIXED[: FIXED.index("\n{")]})
    status, _, errors = command("suggest", "a.dfy", "--apply")
    assert (status, Path("a.dfy").read_text()) == (1, solution)
    assert "the body breaks the spec's `ensures IsAbs(x, r)`: it gives `r = -" in errors


def test_a_wrong_body_is_reported_and_no_clause_is_written_to_fit_it(project, command):
    text = TEXT.replace("if x < 0 then -x else x", "0")
    project({"a.dfy": text})
    assert "The body breaks the likeliest clause, `IsAbs(x, r)`\n      it gives" in command("suggest", "a.dfy")[1]
    status, output, errors = command("suggest", "a.dfy", "--apply", "--format", "json")
    assert (status, Path("a.dfy").read_text()) == (0, text)
    assert "Abs is left as it is: the body breaks `ensures IsAbs(x, r)`" in errors
    document = json.loads(output)
    assert [(s["component"], s["ensures"]) for s in document["refuted"]] == [("Abs", "IsAbs(x, r)")]
    assert {s["component"] for s in document["suggestions"]} == {"Later"}


def test_a_routine_that_is_too_wide_is_refused(project, command):
    parameters = ", ".join(f"p{number}: int" for number in range(101))
    project({"a.dfy": f"predicate W({parameters}) {{ p0 > p1 }}  method M({parameters}) returns (r: int)"})
    assert "No clause was looked for, since it has more than 100 parameters" in command("suggest", "a.dfy")[1]
    project({"a.dfy": f"predicate W({parameters}) {{ p0 > p1 }}  method M(x: int) returns (r: int)"})
    assert "No function of the spec describes it" in command("suggest", "a.dfy")[1]


def test_a_routine_with_too_many_clauses_is_refused(project, command):
    project({"a.dfy": TEXT + "".join(f"  ensures r != {number}\n" for number in range(301))})
    assert "No clause was looked for, since it has more than 300 clauses" in command("suggest", "a.dfy")[1]


RARE = """\
function Small(s: string): int { if s == "open" + " " + "sesame" then 0 else |s| }
function Length(s: string): int { |s| }
method Small'(s: string) returns (r: int) { r := |s|; }
"""


@pytest.mark.parametrize(
    "test", [{"input": {"s": "open sesame"}}, {"input": {"s": "open sesame"}, "output": 0, "valid": False}]
)
def test_the_users_tests_supply_inputs(project, command, test):
    project({"a.dfy": RARE})
    assert "r == Small(s)" in command("suggest", "a.dfy")[1].splitlines()[1]
    project({"a.tests.jsonl": json.dumps(test)})
    assert re.findall("ensures (.*)", command("suggest", "a.dfy")[1])[0] == "r == Length(s)"


def test_no_clause_is_offered_that_rejects_a_positive_test(project, command):
    project({"a.dfy": RARE, "a.tests.jsonl": json.dumps({"input": {"s": "ab"}, "output": 7})})
    assert "ensures r ==" not in command("suggest", "a.dfy")[1]


def test_an_ignored_component_is_left_alone(project, command):
    project({"a.dfy": "// dafny-binding: ignore-file[missing-ensures]\n" + TEXT})
    assert command("suggest", "a.dfy") == (0, "a.dfy: no component is unbound or weak.\n", "")


def test_a_file_that_changes_meanwhile_is_not_overwritten(project, command, monkeypatch):
    project({"a.dfy": TEXT})
    application = suggest.application

    def interrupted(*arguments):
        project({"a.dfy": "// newer"})
        return application(*arguments)

    monkeypatch.setattr(suggest, "application", interrupted)
    status, _, errors = command("suggest", "a.dfy", "--apply")
    assert (status, Path("a.dfy").read_text()) == (2, "// newer")
    assert "nothing was written" in errors


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["none.dfy"], "none.dfy: no such file"),
        (["."], "this is a folder"),
        (["binary.dfy"], "binary file"),
        (["a.dfy", "--spec", "none.dfy"], "none.dfy: no such file"),
        (["a.dfy", "--tests", "bad.jsonl"], "bad.jsonl:1: "),
        (["a.dfy", "--verify", "--dafny", "no-such-dafny"], "Without --verify"),
    ],
)
def test_bad_input_is_one_line_and_status_2(project, command, arguments, complaint):
    project({"a.dfy": TEXT, "binary.dfy": b"\0\1\2", "bad.jsonl": "{"})
    status, output, errors = command("suggest", *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert complaint in errors


def test_a_syntax_error_elsewhere_is_mentioned_and_costs_nothing(project, command):
    project({"a.dfy": TEXT + "method Broken(x: \n"})
    _, output, errors = command("suggest", "a.dfy")
    assert "ensures IsAbs(x, r)" in output and "not all of the program could be read" in errors
