"""A script that owns one run of a program: its temporary folder, the process and all its children.

It is a process of its own because only another process can clean up after a caller that was killed outright. It speaks
in lines of JSON. The first that it reads is the job. Each later one is a string for the program's standard input, and
it gives up at anything else, the end of its input included. It answers with the program's process id, then with a
string for each piece of the program's output, and last, once nothing is left behind, with an object.

It starts for every run, so it imports little, and nothing from this package.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import IO, Any

_POLL_SECONDS = 0.01
# A server can be idle for hours, and should not keep a laptop awake.
_SERVER_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 3.0
_MOST_OUTPUT_BYTES = 64 * 2**20
_PR_SET_CHILD_SUBREAPER = 36

_stopping = False
_inputs: SimpleQueue[str] = SimpleQueue()
_was_asked = Event()
_said_too_much = Event()
_speaking = Lock()


def main() -> None:
    parent = os.getppid()
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), _stop)
    try:
        job = json.loads(sys.stdin.buffer.readline())
    except ValueError:
        return  # The caller cancelled, or died, before it had sent the whole job.
    _inputs.put(job["input"] or "")
    Thread(target=_listen, daemon=True).start()

    folder = Path(job["folder"])
    try:
        folder.mkdir(mode=0o700)
        try:
            _stage(folder, job["files"])
            answer = _run(folder, job, parent)
            answer["log"] = _read(folder / job["log"]) if job["log"] else None
        finally:
            _remove(folder)
    except (OSError, ValueError) as error:
        answer = {"failure": str(error)}
    if os.getppid() == parent:
        _say(answer)


def _stop(*_: object) -> None:
    global _stopping
    _stopping = True


def _listen() -> None:
    """It only queues the input, so that a program that has stopped reading cannot hide the order to stop."""
    with suppress(OSError, ValueError):
        while True:
            _inputs.put(json.loads(sys.stdin.buffer.readline()))
            _was_asked.set()
    _stop()


def _feed(pipe: IO[bytes]) -> None:
    with suppress(OSError):
        while True:
            _write(pipe.fileno(), _inputs.get().encode())


def _relay(pipe: IO[bytes]) -> None:
    since_input = 0
    while chunk := os.read(pipe.fileno(), 2**16):
        if _was_asked.is_set():
            _was_asked.clear()
            since_input = 0
        since_input += len(chunk)
        if since_input > _MOST_OUTPUT_BYTES:
            _said_too_much.set()
            return
        # A piece can end in the middle of a character, and Latin-1 carries any bytes.
        _say(chunk.decode("latin-1"))


def _say(value: object) -> None:
    with _speaking, suppress(OSError):  # Nobody may be listening any more.
        _write(1, json.dumps(value).encode() + b"\n")


def _write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _stage(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())


def _run(folder: Path, job: dict[str, Any], parent: int) -> dict[str, object]:
    # .NET and Mono leave pipes and shared memory behind when they are killed, unless told otherwise.
    environment = os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(folder))
    environment |= {"DOTNET_EnableDiagnostics": "0", "MONO_DISABLE_SHARED_AREA": "1"}
    deadline = time.monotonic() + job["seconds"]
    is_server = job["input"] is not None
    pause = _SERVER_POLL_SECONDS if is_server else _POLL_SECONDS
    family = _Group() if job["groups"] else _Tree(look_seconds=10 * pause)
    process = subprocess.Popen(
        job["command"],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE if is_server else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if is_server else subprocess.STDOUT,
        process_group=0 if job["groups"] else None,
    )
    relay = Thread(target=_relay, args=(process.stdout,), daemon=True)
    try:
        _say(process.pid)
        relay.start()
        if is_server:
            Thread(target=_feed, args=(process.stdin,), daemon=True).start()
        family.watch(process.pid)
        while (status := process.poll()) is None and time.monotonic() < deadline and not _said_too_much.is_set():
            # A fork of the caller can hold our input open after the caller has died.
            if _stopping or os.getppid() != parent:
                return {"failure": "the run was stopped"}
            family.watch(process.pid)
            time.sleep(pause)
    finally:
        family.end(process)
    relay.join(_PATIENCE_SECONDS)
    if _said_too_much.is_set():
        return {"failure": f"it printed more than {_MOST_OUTPUT_BYTES // 2**20} MB"}
    return {"status": status}


class _Group:
    """The program's descendants as a POSIX process group, which holds them even after the program has crashed."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            # Adopt orphaned solvers, since the first process of a container often does not reap them.
            with suppress(ImportError, OSError, AttributeError):
                import ctypes

                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def watch(self, pid: int) -> None:
        """The kernel keeps track of a group's members."""

    def end(self, process: "subprocess.Popen[bytes]") -> None:
        if sys.platform != "win32":
            deadline = time.monotonic() + _PATIENCE_SECONDS
            with suppress(ProcessLookupError, PermissionError):  # Either means that no live member is left.
                while time.monotonic() < deadline:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
                    with suppress(ChildProcessError):
                        while os.waitpid(-1, os.WNOHANG)[0]:
                            pass
                    time.sleep(0.001)


class _Tree:
    """The program's descendants where there are no process groups. They are noted while their parents live."""

    def __init__(self, look_seconds: float) -> None:
        import psutil

        self._look_seconds = look_seconds
        self._members: set[psutil.Process] = set()
        self._next_look = 0.0

    def watch(self, pid: int) -> None:
        import psutil

        if not self._members:
            with suppress(psutil.Error):
                self._members.add(psutil.Process(pid))
        if time.monotonic() >= self._next_look:
            self._look()
            self._next_look = time.monotonic() + self._look_seconds

    def end(self, process: "subprocess.Popen[bytes]") -> None:
        import psutil

        # A process can die of being suspended, as in an orphaned group, and then its children cannot be found.
        self._look()
        # A suspended process cannot start a solver between the last look and its end.
        suspended: set[psutil.Process] = set()
        while fresh := self._members - suspended:
            for member in fresh:
                with suppress(psutil.Error):
                    member.suspend()
            suspended |= fresh
            self._look()
        for member in self._members:
            with suppress(psutil.Error):
                member.kill()
        process.kill()
        process.wait()
        psutil.wait_procs(self._members, timeout=_PATIENCE_SECONDS)

    def _look(self) -> None:
        import psutil

        self._members = {member for member in self._members if member.is_running()}
        for member in tuple(self._members):
            with suppress(psutil.Error):
                self._members.update(member.children(recursive=True))


def _read(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return file.read(_MOST_OUTPUT_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        return None


def _remove(folder: Path) -> None:
    # Windows keeps a file locked for a moment after the process that had it open has ended.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    shutil.rmtree(folder, ignore_errors=True)
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
    # An ordinary exit would wait for the lock of standard input, which `_listen` may hold.
    os._exit(0)
