"""Runs a program in a temporary folder, under a supervisor, so that nothing outlives the call."""

import atexit
import io
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any

from attrs import Factory, define, frozen

_HAS_PROCESS_GROUPS = os.name == "posix"
_POLL_SECONDS = 0.01
_PATIENCE_SECONDS = 10.0
# Dafny's limits are on the clock, so a run that gave way altogether would time out on a busy machine.
_BACKGROUND_NICENESS = 5
# A watcher reads the whole output each time, so it is given no more than this share of the time.
_MOST_WATCHING = 0.1

IsCancelled = Callable[[], bool]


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
    is_cancelled: IsCancelled | None = None,
    background: bool = False,
    watch: Callable[[str], None] | None = None,
) -> Completed:
    """Runs `command` in a new folder that holds `files`, and collects its output and the file named `log`.

    In the `background` it has a lower priority than the caller. `watch` is given the output so far, as it grows.
    """
    raise_if_cancelled(is_cancelled)
    supervisor = start(command, files, seconds=seconds, log=log, background=background)
    output, watched, next_watch = bytearray(), 0, 0.0
    try:
        while not supervisor.done:
            supervisor.raise_if_cancelled(is_cancelled)
            output += supervisor.read()
            if watch and len(output) > watched and (began := time.monotonic()) > next_watch:
                watch(_text(output))
                watched, next_watch = len(output), began + (time.monotonic() - began) / _MOST_WATCHING
        supervisor.raise_if_cancelled(None)
    finally:
        supervisor.end()

    answer = supervisor.answer
    if "failure" in answer:
        raise CouldNotRun(answer["failure"])
    return Completed(answer["status"], _text(output + supervisor.read()), answer["log"])


def start(
    command: Sequence[str],
    files: Mapping[str, str],
    *,
    seconds: float = math.inf,
    log: str | None = None,
    background: bool = False,
    greeting: str | None = None,
) -> "Supervisor":
    """Starts what `run` runs. With a `greeting` the program is a server, and that is the first thing that it reads."""
    raise_if_cancelled(None)
    try:
        folder = Path(tempfile.gettempdir()).absolute() / f"dafny-binding-{os.urandom(8).hex()}"
        supervisor = Supervisor(_start_supervisor(background), folder)
    except OSError as error:
        raise CouldNotRun(str(error)) from error
    job = {"folder": str(folder), "files": dict(files), "command": list(command), "seconds": seconds, "log": log}
    job |= {"groups": _HAS_PROCESS_GROUPS, "input": greeting}
    _running.add(supervisor)
    threading.Thread(target=supervisor.exchange, args=(job,), name="dafny", daemon=True).start()
    return supervisor


def raise_if_cancelled(is_cancelled: IsCancelled | None) -> None:
    if _exiting.is_set() or (is_cancelled is not None and is_cancelled()):
        raise Cancelled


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


def _text(output: bytearray) -> str:
    return output.decode("utf-8-sig", "replace")


@define(eq=False)
class Supervisor:
    """Our end of `supervisor.py`. A signal handler may call `stop` and `wait` in the middle of any method."""

    process: "subprocess.Popen[bytes]"
    folder: Path
    pid: int | None = None
    """That of the program, once it has started."""
    stopped: bool = False
    answer: dict[str, Any] = Factory(lambda: {"failure": "the process that supervises it ended early"})
    done: bool = False
    """It is polled. A signal in the middle of `Event.wait` can find its lock held, or turn Ctrl-C into an error."""
    _output: SimpleQueue[bytes] = Factory(SimpleQueue)

    def exchange(self, job: Mapping[str, object]) -> None:
        assert isinstance(self.process.stdout, io.RawIOBase)
        reply = None
        try:
            with self.process, io.BufferedReader(self.process.stdout) as replies:
                self._send(json.dumps(job).encode() + b"\n")
                # The last line is empty, or was cut short.
                while not isinstance(reply, dict) and (line := replies.readline()).endswith(b"\n"):
                    reply = json.loads(line)
                    if isinstance(reply, str):
                        self._output.put(reply.encode("latin-1"))
                    elif isinstance(reply, int):
                        self.pid = reply
            if isinstance(reply, dict):
                self.answer = reply
                return
            if self.pid is not None:
                _kill_family(self.pid)
            shutil.rmtree(self.folder, ignore_errors=True)
        finally:
            self.done = True
            _running.discard(self)

    def read(self) -> bytes:
        """What the program has printed since the last call. If there is nothing, it waits a moment."""
        pieces = []
        with suppress(Empty):
            pieces.append(self._output.get(block=not self.done, timeout=_POLL_SECONDS))
            pieces += [self._output.get_nowait() for _ in range(self._output.qsize())]
        return b"".join(pieces)

    def write(self, text: str) -> None:
        """Sends more input to a server that has answered its greeting."""
        self._send(json.dumps(text).encode() + b"\n")

    def raise_if_cancelled(self, is_cancelled: IsCancelled | None) -> None:
        if self.stopped:
            raise Cancelled
        raise_if_cancelled(is_cancelled)

    def end(self) -> None:
        self.stop()
        self.wait()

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


_running: set[Supervisor] = set()
_exiting = threading.Event()
atexit.register(_on_exit)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_running.clear)
