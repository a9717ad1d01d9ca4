"""A crash of a rule, of the evaluator or of a worker is reported by every use of the engine, and nothing passes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dafny_binding import check_binding, parse
from dafny_binding.rules import registry

SPEC = "predicate Next(x: int, r: int) { r == x + 1 }\n"
SOLUTION = SPEC + "method M(x: int) returns (r: int) ensures Next(x, r) { r := x + 1; }\n"

# Python imports `sitecustomize` as it starts, so these reach the workers too.
CRASHES = {
    "rule": """
from dafny_binding.rules import registry
registry.RULES += (registry.RoutineRule((), lambda *_: 1 / 0),)
""",
    "evaluator": """
from dafny_binding.engine import behaviour
behaviour.judge = lambda *_, **__: 1 / 0
""",
    "worker": """
import os, sys
from dafny_binding.engine import behaviour
if "workers.child" in " ".join(sys.orig_argv):
    behaviour.judge = lambda *_, **__: os._exit(9)
""",
}
ASSESS = """
import sys
from dafny_binding import Policy, assess
found = assess(sys.argv[1], sys.argv[2], policy=Policy(verify=False, behaviour="unrefuted"))
print(found.passed, found.error)
"""


@pytest.fixture(params=CRASHES)
def cause(request, project, monkeypatch):
    """Makes every new process crash, and gives the words that should report it."""
    files = {"a.dfy": SOLUTION, "b.dfy": SOLUTION, "m.jsonl": '{"solution": "a.dfy"}\n'}
    folder = project(files | {"inject/sitecustomize.py": CRASHES[request.param]})
    monkeypatch.setenv("PYTHONPATH", str(folder / "inject"), prepend=os.pathsep)
    return "worker process died" if request.param == "worker" else "which is a bug: ZeroDivisionError"


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def command(*arguments):
    return run("-m", "dafny_binding", *arguments)


def test_check(cause):
    done = command("check", "a.dfy", "b.dfy", "--jobs", "2", "--format", "json", "--fail-on", "never")
    assert done.returncode == 2
    assert [cause in file["error"] for file in json.loads(done.stdout)["files"]] == [True, True]


def test_assess(cause):
    passed, error = run("-c", ASSESS, SOLUTION, SPEC).stdout.split(" ", 1)
    assert (passed, cause in error) == ("False", True)


def test_audit(cause):
    done = command("audit", "m.jsonl", "--no-verify", "--out", "out", "--format", "json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["errors"], summary["end_to_end"]["passed"]) == (2, 1, 0)
    assert cause in json.loads(Path("out/samples.jsonl").read_text())["error"]
    assert Path("out/journal/results.jsonl").read_text() == ""


@pytest.mark.parametrize("cause", ["rule", "evaluator"], indirect=True)
def test_suggest(cause):
    text = SOLUTION + "method N(x: int) returns (r: int) { r := x + 1; }\n"
    Path("a.dfy").write_text(text)
    done = command("suggest", "a.dfy", "--apply")
    assert (done.returncode, cause in done.stderr, Path("a.dfy").read_text()) == (2, True, text)


def test_the_server(cause, start, tmp_path):
    buffer = start({"verify": "never"}).open(tmp_path / "a.dfy")
    (shown,) = buffer.await_codes("")
    assert (shown["severity"], cause in shown["message"]) == (1, True)
    assert "bound to Next · tight" not in buffer.lenses()[0]


@pytest.mark.crashes
def test_the_library(monkeypatch):
    assert check_binding(parse(SOLUTION)).bound
    monkeypatch.setattr(registry, "RULES", (*registry.RULES, registry.FileRule((), lambda _: 1 / 0)))
    report = check_binding(parse(SOLUTION))
    assert (report.bound, report.any_bound, "ZeroDivisionError" in report.error) == (False, False, True)
