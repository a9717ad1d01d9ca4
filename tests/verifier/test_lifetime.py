"""However a run ends, it leaves no process, and the `scratch` fixture checks that it leaves no file."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from attrs import evolve

from dafny_binding.verifier import Cancelled, Request, RunVerdict, SourceFile, processes, stop_all, verify, verify_async
from dafny_binding.verifier.supervisor import _Tree
from tests.verifier.support import survivors, wait_until

pytestmark = pytest.mark.usefixtures("scratch")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.json"


@pytest.fixture(params=[True, False] if os.name == "posix" else [False], ids=lambda on: "groups" if on else "psutil")
def either_way(request, monkeypatch):
    """Runs a test with process groups, and with what Windows uses in their place."""
    monkeypatch.setattr(processes, "_HAS_PROCESS_GROUPS", request.param)


def hang(report, **settings):
    return Request(SourceFile(None, f"hang {report}"), **settings)


@pytest.mark.usefixtures("either_way")
def test_cancelling(fake, report):
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(verify, fake, hang(report), cancel=cancel)
        wait_until(report.exists)
        cancel.set()
        assert isinstance(call.exception(), Cancelled)
    assert survivors(report) == []


@pytest.mark.usefixtures("either_way")
def test_the_time_limit(fake, report):
    result = verify(fake, hang(report, time_limit=0.5))
    assert (result.verdict, result.finished) == (RunVerdict.TIMEOUT, False)
    # On a busy machine the limit can come before the solver has started.
    assert not report.exists() or survivors(report) == []


async def test_cancelling_a_task(fake, report):
    task = asyncio.create_task(verify_async(fake, hang(report)))
    await asyncio.to_thread(wait_until, report.exists)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert survivors(report) == []


@posix_only
async def test_dafny_gives_way_to_an_event_loop(fake, report):
    task = asyncio.create_task(verify_async(fake, hang(report)))
    await asyncio.to_thread(wait_until, report.exists)
    solver = json.loads(report.read_text())[1]
    niceness, session = psutil.Process(solver).nice(), os.getsid(solver)
    task.cancel()
    await asyncio.wait([task])
    assert (niceness, session) == (min(psutil.Process().nice() + 5, 19), os.getsid(0))


async def test_cancelling_while_a_large_program_is_being_sent(fake):
    before = set(psutil.Process().children(recursive=True))
    request = Request(SourceFile(None, "hang"), (SourceFile(None, "x" * 2**22),))
    for delay in (0, 0.005, 0.02, 0.05, 0.1):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(verify_async(fake, request), delay)
        assert set(psutil.Process().children(recursive=True)) <= before


async def test_runs_at_once_do_not_mix(fake):
    calls = [verify_async(fake, Request(SourceFile(None, text))) for text in ["pass", "crash"] * 4]
    assert [result.verdict for result in await asyncio.gather(*calls)] == ["accepted", "error"] * 4


def test_stop_all_ends_every_run_and_allows_new_ones(fake, tmp_path):
    reports = [tmp_path / name for name in "abc"]
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(verify, fake, hang(report)) for report in reports]
        wait_until(lambda: all(report.exists() for report in reports))
        stop_all()
        assert [survivors(report) for report in reports] == [[], [], []]
        assert all(isinstance(call.exception(), Cancelled) for call in calls)
    assert verify(fake, Request(SourceFile(None, "pass"))).verdict is RunVerdict.ACCEPTED


@posix_only
@pytest.mark.parametrize(("action", "verdict"), [("pass", RunVerdict.ACCEPTED), ("crash", RunVerdict.ERROR)])
def test_a_solver_that_dafny_abandons_is_ended(fake, report, action, verdict):
    assert verify(fake, Request(SourceFile(None, f"{action} {report}"))).verdict is verdict
    assert survivors(report) == []


@pytest.mark.parametrize(("action", "words"), [("silent", "nothing"), ("garbage", "no verdict"), ("babble", "64 MB")])
def test_nonsense_is_an_error(fake, action, words):
    result = verify(fake, Request(SourceFile(None, action)))
    assert result.verdict is RunVerdict.ERROR
    assert words in result.reason


def test_a_dafny_that_was_removed_is_an_error(fake, tmp_path):
    result = verify(evolve(fake, command=(str(tmp_path / "gone"),)), Request(SourceFile(None, "")))
    assert (result.verdict, result.reason[:22]) == (RunVerdict.ERROR, "Dafny could not be run")


def test_a_missing_temporary_folder_is_an_error(fake, scratch):
    scratch.rmdir()
    result = verify(fake, Request(SourceFile(None, "pass")))
    scratch.mkdir()
    assert (result.verdict, result.reason[:22]) == (RunVerdict.ERROR, "Dafny could not be run")


@posix_only
def test_the_caller_cleans_up_after_a_killed_supervisor(fake, report):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(verify, fake, hang(report))
        wait_until(report.exists)
        psutil.Process(json.loads(report.read_text())[0]).parent().kill()
        assert call.result().verdict is RunVerdict.ERROR
    wait_until(lambda: not survivors(report))


def start_caller(fake, report, code):
    prelude = f"""
import os, signal, sys, threading
from dafny_binding.verifier import *
signal.signal(signal.SIGINT, signal.default_int_handler)
assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
dafny = find_dafny({str(fake.path)!r})
def work(): verify(dafny, Request(SourceFile(None, {f"hang {report}"!r})))
"""
    caller = subprocess.Popen(
        [sys.executable, "-c", prelude + code], stdin=subprocess.PIPE, cwd=Path(__file__).parents[2]
    )
    wait_until(report.exists)
    return caller


@posix_only
@pytest.mark.parametrize(
    ("code", "number", "status"),
    [
        ("stop_on_signals(); work()", "SIGTERM", -15),
        ("stop_on_signals(); threading.Thread(target=work).start(); input()", "SIGTERM", -15),
        ("signal.signal(signal.SIGTERM, lambda *_: os._exit(7)); stop_on_signals(); work()", "SIGTERM", 7),
        ("work()", "SIGINT", -2),
    ],
)
def test_a_signal_ends_the_run_before_the_caller(fake, report, scratch, code, number, status):
    with start_caller(fake, report, code) as caller:
        caller.send_signal(getattr(signal, number))
        assert caller.wait(30) == status
    assert (survivors(report), list(scratch.iterdir())) == ([], [])


def test_exiting_ends_the_run_before_the_caller(fake, report, scratch):
    with start_caller(fake, report, "threading.Thread(target=work, daemon=True).start(); input()") as caller:
        caller.communicate(b"\n", timeout=30)
    assert (caller.returncode, survivors(report), list(scratch.iterdir())) == (0, [], [])


@pytest.mark.parametrize("code", ["work()", "processes._HAS_PROCESS_GROUPS = False; work()"])
def test_killing_the_caller_ends_the_run(fake, report, scratch, code):
    with start_caller(fake, report, f"from dafny_binding.verifier import processes; {code}") as caller:
        caller.kill()
    wait_until(lambda: not list(scratch.iterdir()))
    assert survivors(report) == []


@posix_only
def test_a_new_solver_is_ended_though_dafny_dies_of_being_suspended(fake, report, tmp_path, monkeypatch):
    source = tmp_path / "hang.dfy"
    source.write_text(f"hang {report}", encoding="utf-8")
    family = _Tree(look_seconds=3600)
    # The shell holds Dafny back, so that the one look that `watch` takes comes before there is a solver.
    command = ["sh", "-c", 'read go; exec "$@"', "sh", *fake.command, "verify", str(source)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}) as dafny:
        family.watch(dafny.pid)
        dafny.stdin.close()
        wait_until(report.exists)
        monkeypatch.setattr(psutil.Process, "suspend", lambda _: (dafny.kill(), dafny.wait()))
        family.end(dafny)
    assert survivors(report) == []
