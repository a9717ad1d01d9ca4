"""The server's end of a worker process."""

import asyncio
import logging
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from dafny_binding_server.jobs import LENGTH_BYTES, framed

_NICENESS = 10
_WINDOWS_FLAGS = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)

log = logging.getLogger(__name__)


class WorkerFailed(Exception):
    """The worker did not start, died or took too long. The next job starts another."""


class Worker:
    """Takes one job at a time, and is started by the first.

    It does without asyncio's subprocesses, which hang the exit if the loop ends while one is starting.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    async def ask(self, job: object, seconds: float) -> Any:
        """To cancel this is to end the process, with all that it has cached."""
        try:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = _start()
            async with asyncio.timeout(seconds):
                return await asyncio.to_thread(_exchange, self._process, job)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            log.warning("a worker failed: %r", error)
            self.stop()
            raise WorkerFailed("it took too long" if isinstance(error, TimeoutError) else "its process died") from error
        except asyncio.CancelledError:
            self.stop()
            raise

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            threading.Thread(target=_reap, args=(process,), name="reap", daemon=True).start()


def _start() -> "subprocess.Popen[bytes]":
    # With -P the working folder, which may be a workspace that nobody trusts, supplies no module.
    command = (sys.executable, "-P", "-m", "dafny_binding_server.worker")
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=_WINDOWS_FLAGS)
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
    return process


def _exchange(process: "subprocess.Popen[bytes]", job: object) -> Any:
    assert process.stdin is not None and process.stdout is not None
    process.stdin.write(framed(job))
    process.stdin.flush()
    return pickle.loads(process.stdout.read(int.from_bytes(process.stdout.read(LENGTH_BYTES))))


def _reap(process: "subprocess.Popen[bytes]") -> None:
    """Leaving the block closes the pipes and waits."""
    with suppress(OSError), process:
        pass
