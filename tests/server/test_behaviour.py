import sys
from contextlib import contextmanager

import psutil
import pytest

from tests.server.programs import BOUND, INLINE, SPEC
from tests.verifier.support import is_running, wait_until

WEAK = """\
predicate SameSize(x: int, r: int) { r == x || r == -x }

method Abs(x: int) returns (r: int)
  ensures SameSize(x, r)
{
  r := if x < 0 then -x else x;
}
"""


@pytest.fixture
def editor(editor):
    editor.configure(runContracts=True)
    return editor


@contextmanager
def no_results(editor):
    """On a busy machine the gap between two keys can pass for a pause, and bring a new result."""
    for worker in (workers := editor.workers()):
        worker.suspend()
    try:
        yield
    finally:
        for worker in workers:
            worker.resume()


def await_lenses(buffer, *titles):
    while buffer.lenses() != list(titles):
        seen = len(buffer.editor.received("workspace/codeLens/refresh"))
        buffer.editor.until(lambda seen=seen: len(buffer.editor.received("workspace/codeLens/refresh")) > seen)


def test_a_weak_contract_is_shown_after_the_static_findings(editor, tmp_path):
    buffer = editor.open(tmp_path / "abs.dfy", WEAK)
    (found,) = buffer.await_codes("weak-ensures")
    assert buffer.published()[0] == []
    assert "SameSize(x, r)" in buffer.covered(found)
    assert buffer.lenses() == ["not verified · bound to SameSize · weak"]
    assert "the contract is weak" in buffer.hover("Abs").lower()


def test_a_witness_stays_current_while_other_code_is_typed(editor, tmp_path):
    buffer = editor.open(tmp_path / "abs.dfy", "lemma First() { }\n" + WEAK)
    (before,) = buffer.await_codes("weak-ensures")
    covered = buffer.covered(before)
    for typed in buffer.type_after("First() { ", "assert 1 < 2;\n"):
        (found,) = buffer.diagnostics()
        assert (found["message"], buffer.covered(found)) == (before["message"], covered), typed


def test_a_witness_is_marked_outdated_while_its_component_is_edited(editor, tmp_path):
    buffer = editor.open(tmp_path / "abs.dfy", WEAK)
    (before,) = buffer.await_codes("weak-ensures")
    with no_results(editor):
        for typed in buffer.type_after("returns (r: int)", "\n  requires x < 99"):
            assert [found["message"].startswith("Outdated: ") for found in buffer.diagnostics()] == [True], typed
    assert buffer.await_codes("weak-ensures")[0]["range"]["start"]["line"] == before["range"]["start"]["line"] + 1
    buffer.replace("r == x || r == -x", "r >= 0 && (r == x || r == -x)")
    buffer.await_codes()


def test_a_tight_inline_contract_drops_to_a_hint_and_stays_one_while_it_is_edited(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", INLINE)
    await_lenses(buffer, "not verified · unbound · tight")
    for typed in buffer.type_after("else a", " + 0"):
        assert [(found["code"], found["severity"]) for found in buffer.diagnostics()] == [("unbound-ensures", 4)], typed


def test_an_unsaved_spec_is_what_the_contract_means(editor, tmp_path):
    spec = editor.open(tmp_path / "max.spec.dfy", SPEC)
    buffer = editor.open(tmp_path / "max.dfy", BOUND)
    await_lenses(buffer, "not verified · bound to IsMax · tight")
    spec.replace("r >= a && r >= b && ", "")
    buffer.await_codes("weak-ensures")


def test_a_file_of_tests_is_followed_on_disk(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + BOUND)
    await_lenses(buffer, "not verified · bound to IsMax · tight")
    (tmp_path / "max.tests.jsonl").write_text('{"input": {"a": 1, "b": 2}, "output": 1}\n')
    buffer.await_codes("wrong-ensures")
    (tmp_path / "max.tests.jsonl").write_text("{\n")
    assert "max.tests.jsonl" in editor.until(editor.warnings)[0]
    buffer.await_codes()


def test_a_test_in_main_changes_the_verdict_of_a_component_that_was_not_edited(editor, tmp_path):
    buffer = editor.open(tmp_path / "max.dfy", SPEC + BOUND + "method Main() { var m := Max(1, 2); expect m == 2; }")
    await_lenses(buffer, "not verified · bound to IsMax · tight")
    buffer.replace("m == 2", "m == 1")
    buffer.await_codes("wrong-ensures")


def test_the_setting_turns_it_off_and_on(editor, tmp_path):
    buffer = editor.open(tmp_path / "abs.dfy", WEAK)
    buffer.await_codes("weak-ensures")
    editor.configure(runContracts=False)
    assert buffer.codes() == []
    editor.configure(runContracts=True)
    buffer.await_codes("weak-ensures")


def test_an_ignore_comment_is_not_stale_while_the_witness_is_awaited(editor, tmp_path):
    ignoring = WEAK.replace("method", "// dafny-binding: ignore[weak-ensures] on purpose\nmethod")
    buffer = editor.open(tmp_path / "abs.dfy", ignoring)
    await_lenses(buffer, "not verified · bound to SameSize · weak")
    assert buffer.published() == [[]]
    buffer.replace("r == x || r == -x", "r >= 0 && (r == x || r == -x)")
    buffer.await_codes("stale-ignore")


def test_a_worker_has_a_low_priority_and_is_replaced_if_it_dies(start, tmp_path):
    editor = start({"verify": "never"})
    buffer = editor.open(tmp_path / "max.dfy", SPEC + BOUND)
    await_lenses(buffer, "not verified · bound to IsMax · tight")
    (worker,) = editor.workers()
    if sys.platform != "win32":
        assert worker.nice() == min(psutil.Process().nice() + 10, 19)
    worker.kill()
    wait_until(lambda: not is_running(worker.pid))
    buffer.replace("r >= a && r >= b && ", "")
    buffer.await_codes("weak-ensures")


def test_a_module_in_the_working_folder_is_not_imported_by_a_worker(start, tmp_path, monkeypatch):
    (tmp_path / "attrs.py").write_text("raise SystemExit('the workspace was imported')")
    monkeypatch.chdir(tmp_path)
    editor = start({"verify": "never"}, command=(sys.executable, "-P", "-m", "dafny_binding", "serve"))
    editor.open(tmp_path / "abs.dfy", WEAK).await_codes("weak-ensures")
    assert editor.log.read_text() == ""


DIES_ONCE = """
import os, pathlib, sys
from dafny_binding.engine import behaviour
mark = pathlib.Path(__file__).with_name("died")
if "workers.child" in " ".join(sys.orig_argv) and not mark.exists():
    behaviour.judge = lambda *_, **__: (mark.touch(), os._exit(9))
"""


def test_a_job_whose_worker_dies_is_tried_again(start, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(DIES_ONCE)
    editor = start({"verify": "never"}, env={"PYTHONPATH": str(tmp_path)})
    editor.open(tmp_path / "abs.dfy", WEAK).await_codes("weak-ensures")
    assert (tmp_path / "died").exists()
