"""Runs a program in a temporary folder, under a supervisor, so that nothing outlives the call."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

from attrs import Factory, define, frozen

_HAS_PROCESS_GROUPS = os.name == "posix"
_POLL_SECONDS = 0.01
_PATIENCE_SECONDS = 10.0
# Dafny's limits are on the clock, so a run that gave way altogether would time out on a busy machine.
_BACKGROUND_NICENESS = 5


class Cancelled(Exception):
    """The run was stopped on request. Its processes and files are gone."""


class CouldNotRun(Exception):
    """The program did not start, or did not end by itself or by the time limit."""


@frozen
class Completed:
    status: int | None
    """None if the time limit ended the program."""
    output: str
    log: str | None = None


def run(
    command: Sequence[str],
    files: Mapping[str, str],
    *,
    seconds: float,
    log: str | None = None,
    cancel: threading.Event | None = None,
    background: bool = False,
) -> Completed:
    """Runs `command` in a new folder that holds `files`, and collects its output and the file named `log`.

    In the `background` it has a lower priority than the caller.
    """
    if _exiting.is_set() or (cancel is not None and cancel.is_set()):
        raise Cancelled
    try:
        folder = Path(tempfile.gettempdir()).absolute() / f"dafny-binding-{os.urandom(8).hex()}"
        supervisor = _Supervisor(_start_supervisor(background), folder)
    except OSError as error:
        raise CouldNotRun(str(error)) from error

    job = {"folder": str(folder), "files": dict(files), "command": list(command), "seconds": seconds, "log": log}
    job["groups"] = _HAS_PROCESS_GROUPS
    talk = threading.Thread(target=supervisor.exchange, args=(job,), name="dafny", daemon=True)
    _running.add(supervisor)
    try:
        talk.start()
        while not supervisor.done:
            if supervisor.stopped or _exiting.is_set() or (cancel is not None and cancel.is_set()):
                raise Cancelled
            time.sleep(_POLL_SECONDS)
        if supervisor.stopped:
            raise Cancelled
    finally:
        supervisor.stop()
        supervisor.wait()
        _running.discard(supervisor)

    answer = supervisor.answer
    if "failure" in answer:
        raise CouldNotRun(answer["failure"])
    return Completed(answer["status"], answer["output"] or "", answer["log"])


def stop_all() -> None:
    """Ends every run in progress, and returns when they are gone. Their calls raise `Cancelled`."""
    supervisors = _running.copy()
    for supervisor in supervisors:
        supervisor.stop()
    for supervisor in supervisors:
        supervisor.wait()


def stop_on_signals() -> None:
    """Makes SIGTERM and its like end every run before they do what they did before. Call it from the main thread.

    Without this, runs end a moment after the program that started them, and not before it.
    """
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            previous = signal.getsignal(getattr(signal, name))
            if previous not in (signal.SIG_IGN, None):
                signal.signal(getattr(signal, name), partial(_on_signal, previous))


def _on_signal(previous: object, number: int, frame: FrameType | None) -> None:
    if callable(previous):
        stop_all()
        previous(number, frame)
        return
    _on_exit()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    # The first process of a container is immune to a signal's default action.
    os._exit(128 + number)


def _on_exit() -> None:
    _exiting.set()
    stop_all()


def _start_supervisor(background: bool) -> "subprocess.Popen[bytes]":
    if not sys.executable:
        raise OSError("the path of the Python interpreter is unknown")
    # Skipping `site` saves time, but then psutil cannot be imported.
    flags = ["-I", "-S"] if _HAS_PROCESS_GROUPS else ["-P"]
    priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if background else 0
    process = subprocess.Popen(
        [sys.executable, *flags, str(Path(__file__).with_name("supervisor.py"))],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # The supervisor must survive whatever is sent to our process group or console. It stays in our session, since
        # Linux can share time between sessions equally, whatever their priorities.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | priority,
    )
    if background and sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _BACKGROUND_NICENESS)
    return process


@define(eq=False)
class _Supervisor:
    """Our end of `supervisor.py`. A signal handler may call `stop` and `wait` in the middle of either."""

    process: "subprocess.Popen[bytes]"
    folder: Path
    stopped: bool = False
    answer: dict[str, Any] = Factory(lambda: {"failure": "the process that supervises it ended early"})
    done: bool = False
    """It is polled. A signal in the middle of `Event.wait` can find its lock held, or turn Ctrl-C into an error."""

    def exchange(self, job: Mapping[str, object]) -> None:
        assert self.process.stdout is not None
        try:
            with self.process:
                self._send(json.dumps(job).encode() + b"\n")
                # The last line is empty, or was cut short.
                replies = [json.loads(line) for line in self.process.stdout.read().split(b"\n")[:-1]]
            if replies and isinstance(replies[-1], dict):
                self.answer = replies[-1]
                return
            if replies:
                _kill_family(replies[0])
            shutil.rmtree(self.folder, ignore_errors=True)
        finally:
            self.done = True

    def stop(self) -> None:
        self.stopped = True
        self._send(b"\n")

    def wait(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._is_gone() and time.monotonic() < deadline:
            time.sleep(0.002)

    def _is_gone(self) -> bool:
        # A supervisor that exits normally has cleaned up after itself.
        return self.done or self.process.poll() == 0

    def _send(self, data: bytes) -> None:
        assert self.process.stdin is not None
        rest = memoryview(data)
        with suppress(OSError, ValueError):  # The supervisor has already gone.
            while rest:
                rest = rest[self.process.stdin.write(rest) :]


def _kill_family(pid: int) -> None:
    """Does the work of a supervisor that was itself killed."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    else:
        import psutil

        with suppress(psutil.Error):
            program = psutil.Process(pid)
            for member in (program, *program.children(recursive=True)):
                with suppress(psutil.Error):
                    member.kill()


_running: set[_Supervisor] = set()
_exiting = threading.Event()
atexit.register(_on_exit)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_running.clear)
