"""A warm Dafny leaves no process, and the `scratch` fixture checks that it leaves no file."""

import asyncio
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from dafny_binding.verifier import Cancelled, Verifier, processes, stop_all
from dafny_binding.verifier.warm import keeper
from tests.verifier.support import is_running, wait_until
from tests.verifier.test_warm import GOOD, HARD, request

pytestmark = pytest.mark.usefixtures("scratch")


def below(word, pid=None):
    """The living descendants whose command line has this word."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if word in " ".join(child.cmdline()):
                found.append(child.pid)
    return found


def solvers():
    return below("stand-in solver")


async def test_edits_during_a_slow_proof_leave_no_solver_and_keep_the_server(stand_in, calls):
    with Verifier(stand_in) as verifier:
        for _ in range(5):
            task = asyncio.create_task(verifier.verify_async(request(HARD)))
            await asyncio.to_thread(wait_until, solvers)
            task.cancel()
            await asyncio.wait([task])
            assert solvers() == []
    assert (calls(), below("stand_in.py")) == (["server"], [])


def test_cancelling_during_the_start_keeps_the_server(stand_in, calls):
    cancel = threading.Event()
    with Verifier(stand_in) as verifier, ThreadPoolExecutor() as pool:
        call = pool.submit(verifier.verify, request(HARD), cancel=cancel)
        wait_until(lambda: below("supervisor.py"))
        cancel.set()
        assert isinstance(call.exception(), Cancelled)
        assert verifier.verify(request(GOOD)).warm
    assert calls() == ["server"]


def test_a_solver_that_starts_after_the_close_is_ended(stand_in, calls):
    with Verifier(stand_in) as verifier:
        verifier.verify(request(GOOD + "// server: late-solver"))
        wait_until(lambda: "late" in calls())
        wait_until(lambda: not solvers())
        assert below("stand_in.py")


@pytest.mark.parametrize("groups", [True, False] if os.name == "posix" else [False])
def test_closing_ends_the_calls_in_progress(stand_in, monkeypatch, groups):
    monkeypatch.setattr(processes, "_HAS_PROCESS_GROUPS", groups)
    # Earlier tests may have left the workers that `assess` keeps between calls.
    others = set(below(""))
    verifier = Verifier(stand_in)
    with ThreadPoolExecutor() as pool:
        # The second finds the server busy, and uses the command.
        running = [pool.submit(verifier.verify, request(HARD)) for _ in range(2)]
        wait_until(lambda: len(solvers()) == 2)
        family = set(below("")) - others
        verifier.close()
        assert not any(map(is_running, family))
        assert all(isinstance(call.exception(), Cancelled) for call in running)
    with pytest.raises(Cancelled):
        verifier.verify(request(GOOD))


def test_after_stop_all_another_server_is_started(stand_in, calls):
    with Verifier(stand_in) as verifier, ThreadPoolExecutor() as pool:
        call = pool.submit(verifier.verify, request(HARD))
        wait_until(solvers)
        stop_all()
        assert isinstance(call.exception(), Cancelled)
        assert verifier.verify(request(GOOD)).warm
    assert calls() == ["server", "server"]


@pytest.mark.parametrize("limit", ["_MOST_BYTES", "_MOST_TEXTS"])
def test_a_server_that_has_grown_is_ended(stand_in, monkeypatch, limit):
    monkeypatch.setattr(keeper, limit, 1)
    with Verifier(stand_in) as verifier:
        assert verifier.verify(request(GOOD)).warm
        assert below("stand_in.py") == []


def test_a_server_that_met_the_time_limit_is_ended(stand_in):
    with Verifier(stand_in) as verifier:
        assert verifier.verify(request(HARD, time_limit=0.5)).verdict == "timeout"
        assert below("stand_in.py") == solvers() == []


def test_no_text_stays_on_disk(stand_in, scratch):
    with Verifier(stand_in) as verifier:
        verifier.verify(request(GOOD))
        assert [path.name for path in scratch.rglob("*.*")] == ["dfyconfig.toml"]


def test_killing_the_caller_ends_the_server_and_its_solver(stand_in, scratch):
    code = f"""
from dafny_binding.verifier import *
root = SourceFile(None, {HARD!r}, declarations=(DeclarationName("Hard", 6),))
Verifier(find_dafny({str(stand_in.path)!r})).verify(Request(root))
"""
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2]) as caller:
        wait_until(lambda: below("stand-in solver", caller.pid))
        family = below("", caller.pid)
        assert below("server --verify-on", caller.pid)
        caller.kill()
    wait_until(lambda: not any(map(is_running, family)))
    assert list(scratch.iterdir()) == []
