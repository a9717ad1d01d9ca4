import asyncio
from unittest.mock import MagicMock

import pytest

from dafny_binding_server.schedulers.verifier import MOST_RUNS, VerifierScheduler
from dafny_binding_server.settings import Settings
from dafny_binding_server.workspace import Workspace
from tests.server.programs import BOUND, INLINE, MISSING, SPEC
from tests.verifier.support import is_running, wait_until

FAILING = "method Fails()\n{\n  assert false;\n}\n"


def progress(editor):
    """A run of an earlier test may still report its end."""
    tokens = [params["token"] for params in editor.received("window/workDoneProgress/create")]
    return [params["value"]["kind"] for params in editor.received("$/progress") if params["token"] in tokens]


def test_verified_but_unbound_is_said_of_the_verified_text_only(editor, fake, tmp_path):
    editor.configure(verify="onChange", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", INLINE)
    (found,) = buffer.await_codes("verified-but-unbound")
    assert found["message"].startswith("verified but unbound: postcondition references no spec predicate")
    assert buffer.lenses() == ["verified · unbound"]
    buffer.replace("a < b", "a <= b")
    buffer.await_codes("verified-but-unbound")
    assert [[d["code"] for d in each] for each in buffer.published()] == [["unbound-ensures"], ["verified-but-unbound"]]
    assert len(fake.runs()) == 2


def test_a_text_that_was_verified_before_is_not_verified_again_unless_asked(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    buffer.await_codes("verified-but-unbound")
    buffer.replace("a < b", "a <= b")
    assert buffer.codes() == ["missing-ensures"]
    buffer.replace("a <= b", "a < b")
    buffer.await_codes("verified-but-unbound")
    assert len(fake.runs()) == 1
    buffer.verify()
    wait_until(lambda: len(fake.runs()) == 2)


def test_on_save_dafny_sees_saved_texts_only(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    buffer.await_verifier("accepted")
    buffer.replace("a < b", "a <= b")
    buffer.await_verifier("not-run")
    buffer.save()
    buffer.await_verifier("accepted")
    assert sorted("a <= b" in given for given in fake.runs().values()) == [False, True]


def test_a_large_file_that_is_saved_in_mid_typing_is_verified_once_it_has_caught_up(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", f"//{'x' * 9_000}\n{MISSING}")
    buffer.await_verifier("accepted")
    buffer.replace("a < b", "a <= b")
    buffer.save()
    wait_until(lambda: len(fake.runs()) == 2)
    assert sorted("a <= b" in given for given in fake.runs().values()) == [False, True]


def test_with_never_only_the_command_runs_dafny(editor, fake, tmp_path):
    editor.configure(dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    buffer.save()
    buffer.replace("a < b", "a <= b")
    buffer.verify()
    buffer.await_codes("verified-but-unbound")
    assert ["a <= b" in given for given in fake.runs().values()] == [True]


def test_an_edit_ends_the_run_and_its_progress(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", MISSING + "// slow")
    editor.until(lambda: progress(editor) == ["begin"])
    wait_until(fake.runs)
    assert buffer.lenses() == ["verifying · no ensures"]
    buffer.replace("a < b", "a <= b")
    editor.until(lambda: progress(editor) == ["begin", "end"])
    assert not any(map(is_running, fake.runs()))
    assert (buffer.codes(), buffer.status()["verifier"]) == (["missing-ensures"], "not-run")


@pytest.mark.parametrize("how", ["progress", "close", "setting"])
def test_a_run_can_be_ended(editor, fake, tmp_path, how):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", MISSING + "// slow")
    editor.until(lambda: progress(editor))
    wait_until(fake.runs)
    if how == "progress":
        editor.notify("window/workDoneProgress/cancel", token=editor.received("$/progress")[-1]["token"])
    elif how == "close":
        buffer.close()
    else:
        editor.configure(verify="never", dafnyPath=fake.path)
    editor.until(lambda: progress(editor) == ["begin", "end"])
    assert not any(map(is_running, fake.runs()))
    if how != "close":
        buffer.await_verifier("not-run")


def test_runs_beyond_the_bound_wait_their_turn(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffers = [editor.open(tmp_path / f"max{i}.dfy", MISSING + "// slow") for i in range(MOST_RUNS + 1)]
    for buffer in buffers:
        buffer.await_verifier("running")
    wait_until(lambda: len(fake.runs()) >= MOST_RUNS)
    editor.catch_up()
    assert len(editor.received("window/workDoneProgress/create")) == len(fake.runs()) == MOST_RUNS
    fake.release()
    for buffer in buffers:
        buffer.await_codes("verified-but-unbound")


def test_dafnys_errors_are_shown_on_request_and_marked_once_outdated(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", SPEC + BOUND + FAILING)
    buffer.await_verifier("rejected")
    assert buffer.codes() == []
    editor.configure(verify="onSave", dafnyPath=fake.path, showVerificationErrors=True)
    (found,) = buffer.diagnostics()
    assert (found["message"], buffer.covered(found)) == ("assertion might not hold", "assert")
    for _ in buffer.type_after("Fails()\n{", "\n  var x := 1;"):
        (found,) = buffer.diagnostics()
        assert (found["message"], buffer.covered(found)) == ("Outdated: assertion might not hold", "assert")
    buffer.replace("assert false;", "")
    assert buffer.codes() == []


def test_a_change_to_an_included_buffer_withdraws_the_verdict_and_is_verified_unsaved(editor, fake, tmp_path):
    editor.configure(verify="onChange", dafnyPath=fake.path)
    library = editor.open(tmp_path / "library.dfy", SPEC)
    solution = editor.open(tmp_path / "max.dfy", 'include "library.dfy"\n' + INLINE)
    solution.await_codes("verified-but-unbound")
    library.replace("IsMax", "Largest")
    solution.await_codes("unbound-ensures")
    solution.await_codes("verified-but-unbound")
    assert any("Largest" in given and "method Max" in given for given in fake.runs().values())


def test_a_project_names_a_solver_only_in_a_trusted_workspace(editor, fake, tmp_path):
    (tmp_path / "dfyconfig.toml").write_text('[options]\nsolver-path = "my-solver"')
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffer = editor.open(tmp_path / "max.dfy", MISSING)
    buffer.await_verifier("accepted")
    assert "solver-path" in editor.until(editor.warnings)[0]
    assert ["my-solver" in given for given in fake.runs().values()] == [False]
    editor.configure(verify="onSave", dafnyPath=fake.path, trusted=True)
    buffer.await_verifier("accepted")
    assert sorted("my-solver" in given for given in fake.runs().values()) == [False, True]


def test_a_crash_of_dafny_verifies_nothing_and_is_not_cached(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=fake.path, showVerificationErrors=True)
    buffer = editor.open(tmp_path / "max.dfy", MISSING + "// crash")
    buffer.await_verifier("error")
    assert buffer.codes() == ["missing-ensures"]
    buffer.save()
    wait_until(lambda: len(fake.runs()) == 2)
    buffer.await_verifier("error")
    assert ["crashed" in warning for warning in editor.warnings()] == [True]


def test_a_missing_dafny_is_said_once_and_costs_surface_a_only(editor, fake, tmp_path):
    editor.configure(verify="onSave", dafnyPath=str(tmp_path / "nowhere"))
    buffers = [editor.open(tmp_path / name, MISSING) for name in ("one.dfy", "two.dfy")]
    for buffer in buffers:
        buffer.await_verifier("unavailable")
        assert (buffer.codes(), buffer.lenses()) == (["missing-ensures"], ["no Dafny · no ensures"])
    assert ["There is no Dafny at" in warning for warning in editor.warnings()] == [True]
    editor.configure(verify="onSave", dafnyPath=fake.path)
    buffers[0].await_codes("verified-but-unbound")


def test_a_dafny_that_does_not_answer_holds_up_neither_contracts_nor_the_exit(start, fake, tmp_path):
    (fake.folder / "mute").touch()
    editor = start({"verify": "onSave", "dafnyPath": fake.path})
    buffers = [editor.open(f"untitled:{number}", "") for number in range(40)]
    editor.catch_up()
    editor.open(tmp_path / "max.dfy", SPEC + BOUND.replace("IsMax(a, b, r)", "IsMax(r, r, r) && r >= a"))
    editor.until(lambda: "weak-ensures" in str(editor.received("textDocument/publishDiagnostics")))
    assert ([buffer.status()["verifier"] for buffer in buffers], editor.warnings()) == (["not-run"] * 40, [])
    assert (editor.quit(), editor.log.read_text()) == (0, "")


async def test_a_run_ends_quietly_if_to_announce_it_shows_that_its_text_has_changed(fake):
    workspace = Workspace()
    workspace.update(document := workspace.open("untitled:Untitled-1", 1, MISSING))
    verifying = VerifierScheduler(MagicMock(), is_current=lambda *_: True, show=lambda shown: verifying.cancel(shown))
    verifying.configure(Settings(dafny_path=fake.path))
    verifying.asked(document)
    (run,), _ = await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
    assert run.cancelled()


def test_the_command_refuses_what_is_not_an_open_document(start):
    answer = start().ask("workspace/executeCommand", command="dafnyBinding.verifyDocument", arguments=["untitled:x"])
    assert answer["error"]["code"] == -32602


@pytest.mark.live
def test_the_installed_dafny_tells_a_right_body_from_a_wrong_one(editor, dafny):
    editor.configure(verify="onSave", dafnyPath=str(dafny.path), showVerificationErrors=True)
    wrong = INLINE.replace("Max", "Wrong").replace("a < b", "a > b")
    buffer = editor.open("untitled:Untitled-1", INLINE + wrong)
    buffer.await_verifier("rejected")
    assert set(buffer.codes()) == {"verified-but-unbound", "unbound-ensures", "verification-error"}
    assert buffer.lenses() == ["verified · unbound", "rejected · unbound"]
