"""A script that owns one run of a program: its temporary folder, the process and all its children.

It is a process of its own because only another process can clean up after a caller that was killed outright. It reads
a job as a line of JSON, and gives up as soon as anything more happens on standard input, its end included. It
answers with the program's process id on one line, and then, once nothing is left behind, with a line of JSON.

It starts for every run, so it imports little, and nothing from this package.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from _thread import start_new_thread
from contextlib import suppress
from pathlib import Path

_POLL_SECONDS = 0.01
_PATIENCE_SECONDS = 3.0
_MOST_OUTPUT_BYTES = 64 * 2**20
_PR_SET_CHILD_SUBREAPER = 36

_stopping = False


def main() -> None:
    parent = os.getppid()
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), _stop)
    line, newline, rest = _read_job().partition(b"\n")
    try:
        job = json.loads(line)
    except ValueError:
        return  # The caller cancelled, or died, before it had sent the whole job.
    if rest or not newline:
        return
    start_new_thread(_stop_on_input, ())

    folder = Path(job["folder"])
    try:
        folder.mkdir(mode=0o700)
        try:
            _stage(folder, job["files"])
            answer = _run(folder, job["command"], job["seconds"], job["groups"], parent)
            answer["output"] = _read(folder / "output.txt")
            answer["log"] = _read(folder / job["log"]) if job["log"] else None
        finally:
            _remove(folder)
    except (OSError, ValueError) as error:
        answer = {"failure": str(error)}
    _say(answer)


def _stop(*_: object) -> None:
    global _stopping
    _stopping = True


def _read_job() -> bytes:
    chunks = []
    while chunk := os.read(0, 2**16):
        chunks.append(chunk)
        if b"\n" in chunk:
            break
    return b"".join(chunks)


def _stop_on_input() -> None:
    with suppress(OSError):
        os.read(0, 1)
    _stop()


def _say(value: object) -> None:
    data = memoryview(json.dumps(value).encode() + b"\n")
    with suppress(OSError):  # Nobody may be listening any more.
        while data:
            data = data[os.write(1, data) :]


def _stage(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())


def _run(folder: Path, command: list[str], seconds: float, groups: bool, parent: int) -> dict[str, object]:
    # .NET and Mono leave pipes and shared memory behind when they are killed, unless told otherwise.
    environment = os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(folder))
    environment |= {"DOTNET_EnableDiagnostics": "0", "MONO_DISABLE_SHARED_AREA": "1"}
    deadline = time.monotonic() + seconds
    family = _Group() if groups else _Tree()
    with (folder / "output.txt").open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0 if groups else None,
        )
        try:
            _say(process.pid)
            family.watch(process.pid)
            while (status := process.poll()) is None:
                # A fork of the caller can hold our input open after the caller has died.
                if _stopping or os.getppid() != parent:
                    return {"failure": "the run was stopped"}
                if time.monotonic() > deadline:
                    break
                if os.fstat(output.fileno()).st_size > _MOST_OUTPUT_BYTES:
                    return {"failure": f"it printed more than {_MOST_OUTPUT_BYTES // 2**20} MB"}
                family.watch(process.pid)
                time.sleep(_POLL_SECONDS)
            return {"status": status}
        finally:
            family.end(process)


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

    def __init__(self) -> None:
        import psutil

        self._members: set[psutil.Process] = set()
        self._next_look = 0.0

    def watch(self, pid: int) -> None:
        import psutil

        if not self._members:
            with suppress(psutil.Error):
                self._members.add(psutil.Process(pid))
        if time.monotonic() >= self._next_look:
            self._look()
            self._next_look = time.monotonic() + 0.1

    def end(self, process: "subprocess.Popen[bytes]") -> None:
        import psutil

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
