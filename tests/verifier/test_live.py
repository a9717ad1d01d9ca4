"""Runs whichever Dafny is installed, on programs that 2.3 and 4.11 both read."""

import asyncio
import threading
from contextlib import suppress

import psutil
import pytest
from attrs import evolve

from dafny_binding.verifier import (
    Cancelled,
    Outcome,
    Project,
    Request,
    RunVerdict,
    SourceFile,
    Verifier,
    verify,
    verify_async,
)
from tests.verifier.support import declared, is_running, source, wait_until
from tests.verifier.test_recorded import DATA

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("scratch")]

SPEC = "predicate Doubled(x: int, r: int) { r == 2 * x }\n"
UNTRUE = "lemma Untrue(x: int) ensures x > 0 { }\n"
DOUBLE = "method Double(x: int) returns (r: int) ensures Doubled(x, r) { r := x + x; }\n"
SLOW = """\
method Quick(x: int) returns (r: int) ensures r == x { r := x; }
lemma Hard(a: int, b: int, c: int) requires a > 0 && b > 0 && c > 0
  ensures a * a * a * a * a + b * b * b * b * b != c * c * c * c * c { }
"""


def test_each_declaration_has_its_outcome(dafny):
    text = """\
module Outer_1 { module Inner {
  method Good(x: int) returns (r: int) ensures r > x { r := x + 1; }
  method Bad(x: int) returns (r: int) ensures r > x /* é😀 */ { r := x; }
  class Box { var v: int
    constructor () ensures v == 0 { v := 0; }
    method set_it'(x: int) modifies this ensures v == x { v := x; }
  }
} }
method Top(s: seq<int>) returns (r: int) requires |s| > 0 { r := s[0]; }
method Empty() { }
"""
    result = verify(dafny, Request(SourceFile(None, text)))
    assert (result.verdict, result.finished) == (RunVerdict.REJECTED, True), result.output
    for name in ("Good", "Box._ctor", "Box.set_it'"):
        assert result.outcome(f"Outer_1.Inner.{name}") is Outcome.PROVED
    assert result.outcome("Outer_1.Inner.Bad") is Outcome.FAILED
    assert (result.outcome("Top"), result.outcome("Empty")) == (Outcome.PROVED, Outcome.NOTHING_TO_PROVE)
    (error,) = [message for message in result.messages if message.severity == "error"]
    assert (error.place.line, error.place.offset) == (3, text.index("{ r := x; }"))


def test_warnings_do_not_reject(dafny):
    result = verify(
        dafny, Request(SourceFile(None, "\ufeffmethod M() returns (r: int) ensures r > 0 { assume false; }"))
    )
    assert (result.verdict, result.outcome("M")) == (RunVerdict.ACCEPTED, Outcome.PROVED), result.output


@pytest.mark.parametrize("fault", ["method N( {", "method N() ensures Missing() { }"])
def test_nothing_is_checked_in_a_program_that_does_not_resolve(dafny, fault):
    result = verify(dafny, Request(SourceFile(None, f"method M() {{ }}\n{fault}")))
    assert (result.verdict, result.outcome("M")) == (RunVerdict.REJECTED, Outcome.NOT_CHECKED), result.output
    assert result.messages[0].place.line == 2


def test_unsaved_includes_are_used_and_the_disk_is_left_alone(dafny, tmp_path):
    home = tmp_path / "odd name (1), é"
    home.mkdir()
    (home / "spec.dfy").write_text("stale")
    wrong = DOUBLE.replace("x + x", "x")
    root = source(home / "new" / "m.dfy", f'include "../spec.dfy" include @"{home / "spec.dfy"}" {wrong}')
    result = verify(dafny, Request(root, (source(home / "spec.dfy", SPEC),)))
    (message,) = result.messages
    assert (message.place.path, message.place.column) == (root.path, root.text.index("{") + 1)
    assert message.related[-1].place.path == home / "spec.dfy"
    assert [(path.name, path.read_text()) for path in home.iterdir()] == [("spec.dfy", "stale")]


def test_a_missing_include_is_reported_where_it_is_written(dafny, tmp_path):
    result = verify(dafny, Request(source(tmp_path / "m.dfy", '\ninclude "absent.dfy"')))
    assert result.verdict is RunVerdict.REJECTED, result.output
    assert (result.messages[0].place.line, result.messages[0].place.column) == (2, 9)


@pytest.mark.parametrize(("everything", "verdict"), [(False, RunVerdict.ACCEPTED), (True, RunVerdict.REJECTED)])
def test_includes_are_verified_on_request(dafny, tmp_path, everything, verdict):
    root = source(tmp_path / "m.dfy", f'include "lib.dfy"\n{DOUBLE}')
    result = verify(dafny, Request(root, (source(tmp_path / "lib.dfy", SPEC + UNTRUE),), verify_includes=everything))
    assert (result.verdict, result.outcome("Double")) == (verdict, Outcome.PROVED), result.output


def test_an_extra_root_is_visible(dafny):
    result = verify(dafny, Request(SourceFile(None, DOUBLE), extra_roots=(SourceFile(None, SPEC),)))
    assert (result.verdict, result.outcome("Double")) == (RunVerdict.ACCEPTED, Outcome.PROVED), result.output


def test_a_project_lends_its_files_but_cannot_turn_proofs_off(dafny, tmp_path):
    root = source(tmp_path / "impl.dfy", "module Impl { import opened Spec\n" + DOUBLE.replace("x + x", "x") + "}")
    files = (
        root,
        source(tmp_path / "spec.dfy", f"module Spec {{ {SPEC} }}"),
        source(tmp_path / "user.dfy", f'include "impl.dfy" module User {{ import Impl {UNTRUE} }}'),
    )
    project = Project(tmp_path / "dfyconfig.toml", {"no-verify": True, "function-syntax": "3"}, files)
    result = verify(dafny, Request(root, project=project))
    assert [proof.name for proof in result.proofs if proof.outcome is Outcome.FAILED] == ["Impl.Double"], result.output
    assert [(message.place.line, message.place.in_root) for message in result.messages] == [(2, True)]
    assert len(result.ignored_options) == 1


def test_a_proof_that_runs_out_of_time(dafny):
    result = verify(dafny, Request(SourceFile(None, SLOW), options={"verification-time-limit": 2}))
    assert (result.verdict, result.outcome("Hard")) == (RunVerdict.TIMEOUT, Outcome.TIMEOUT), result.output
    assert result.outcome("Quick") is Outcome.PROVED


def test_a_missing_solver_is_not_a_rejection(dafny, tmp_path):
    hangs = (3, 13) <= dafny.version < (4, 4)
    request = Request(SourceFile(None, UNTRUE), options={"solver-path": tmp_path / "z3"}, time_limit=5 if hangs else 60)
    result = verify(dafny, request)
    assert result.verdict in (RunVerdict.ERROR, RunVerdict.TIMEOUT), result.output
    assert "Z3" in result.reason


async def test_cancelling_ends_the_solver(dafny):
    family = set()

    def solver_is_running():
        children = psutil.Process().children(recursive=True)
        with suppress(psutil.Error):
            family.update(child.pid for child in children if child not in before)
            return any(child.name().startswith("z3") for child in children)

    before = psutil.Process().children(recursive=True)
    task = asyncio.create_task(verify_async(dafny, Request(SourceFile(None, SLOW))))
    await asyncio.to_thread(wait_until, solver_is_running)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert [pid for pid in family if is_running(pid)] == []


def test_what_was_decided_is_reported_during_a_slow_proof(dafny):
    if not dafny.legacy and dafny.version < (4, 10):
        pytest.skip("this Dafny does not name what it has decided")
    text = (DATA / "inputs/decided_then_slow.dfy").read_text(encoding="utf-8")
    request = Request(SourceFile(None, text, declarations=declared(text)), options={"verification-time-limit": 0})
    cancel, seen = threading.Event(), []

    def watch(result):
        seen.append([result.outcome(name) for name in ("M", "W", "Slow")])
        if seen[-1] == ["proved", "failed", "not-checked"]:
            cancel.set()

    with Verifier(dafny) as verifier, pytest.raises(Cancelled):
        verifier.verify(evolve(request, time_limit=60), cancel=cancel, on_progress=watch)


def test_a_warm_dafny_gives_the_commands_results(dafny):
    if dafny.version != (4, 11, 0):
        pytest.skip("only Dafny 4.11.0 is kept warm")
    names = ["accepted", "mixed", "warnings", "parse_error", "type_error", "ill_formed", "failed_type", "includes/bad"]

    def read(name):
        path = DATA / "inputs" / f"{name}.dfy"
        text = path.read_text(encoding="utf-8")
        return evolve(source(path, text), declarations=declared(text))

    with Verifier(dafny) as verifier:
        for name in names:
            request = Request(read(name), (read("includes/lib/spec"),))
            result = verifier.verify(request)
            assert (result, result.why_not_warm) == (verify(dafny, request), "")
