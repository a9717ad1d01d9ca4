"""A pool of processes, in which a job can be ended at a time limit and a death costs only that job.

They are plain subprocesses. Unlike those of `multiprocessing`, they can be started from a thread, a notebook, a script
without a main guard or a Dask worker, and one can be killed without breaking the others.
"""

import atexit
import json
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar, cast

from dafny_binding.cores import usable_cores
from dafny_binding.errors import InputError
from dafny_binding.workers.child import Reply, serve

T = TypeVar("T")

_PROGRAM = f"import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {serve.__module__} import serve; serve()"
_START_SECONDS = 120
_POLL_SECONDS = 0.05
_BACKGROUND_NICENESS = 10


class Stopped(Exception):
    """The job was cancelled, or its pool was closed."""


class JobFailed(Exception):
    """The job crashed, or its process died or ran out of time. The message says which."""

    def __init__(self, message: str, *, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out


class Pool:
    """Up to `size` processes, started as they are needed and kept for the next job. Any thread may use it.

    The processes of a `background` pool have a low priority.
    """

    def __init__(self, size: int, *, background: bool = False) -> None:
        self._background = background
        self._slots = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._closed = threading.Event()

    def stream(
        self, job: Callable[[], Iterable[T]], *, seconds: float = math.inf, cancel: threading.Event | None = None
    ) -> Iterator[T]:
        """What a job yields, as it comes. The time limit starts with the job. Raises `JobFailed` and `Stopped`."""
        stops = (self._closed, cancel) if cancel else (self._closed,)
        while not self._slots.acquire(timeout=_POLL_SECONDS):
            _stop_if_set(stops)
        worker = None
        try:
            _stop_if_set(stops)
            worker = self._take()
            yield from cast("Iterator[T]", worker.stream(job, seconds, stops))
        finally:
            if worker:
                self._put_back(worker)
            self._slots.release()

    def run(self, job: Callable[[], T], *, seconds: float = math.inf, cancel: threading.Event | None = None) -> T:
        """What a job returns."""
        (result,) = self.stream(partial(_once, job), seconds=seconds, cancel=cancel)
        return result

    async def run_async(self, job: Callable[[], T], *, seconds: float = math.inf) -> T:
        """Like `run`, with no work on the event loop. To cancel it is to end the process, with its caches."""
        import asyncio

        cancel = threading.Event()
        try:
            return await asyncio.to_thread(partial(self.run, job, seconds=seconds, cancel=cancel))
        finally:
            cancel.set()

    def close(self) -> None:
        """Ends the idle workers. A busy one is ended by its own call, within a moment."""
        with self._lock:
            self._closed.set()
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.end()

    def _take(self) -> "_Worker":
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).is_alive():
                    return worker
                worker.end()
        return _Worker(self._background)

    def _put_back(self, worker: "_Worker") -> None:
        with self._lock:
            if not worker.is_busy and not self._closed.is_set():
                self._idle.append(worker)
                return
        worker.end()


def shared_pool() -> Pool:
    """The pool of the calls that come one at a time. A forked child gets its own."""
    return _shared.get(os.getpid()) or _shared.setdefault(os.getpid(), Pool(usable_cores()))


class _Worker:
    def __init__(self, background: bool) -> None:
        flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        if background:
            flags |= getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
        try:
            self._process = subprocess.Popen(
                # With -P the working folder, which nobody may trust, supplies no module.
                [sys.executable, "-P", "-c", _PROGRAM, json.dumps([str(entry) for entry in sys.path])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Ctrl-C is the parent's to handle.
                start_new_session=True,
                creationflags=flags,
            )
        except OSError as error:
            raise InputError(f"cannot start a worker process: {error}") from None
        if background and sys.platform != "win32":
            with suppress(OSError):
                niceness = os.getpriority(os.PRIO_PROCESS, 0) + _BACKGROUND_NICENESS
                os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)
        self.is_busy = False
        self._has_started = False
        self._replies: SimpleQueue[Reply | None] = SimpleQueue()
        threading.Thread(target=self._listen, name="dafny-binding worker", daemon=True).start()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def stream(self, job: object, seconds: float, stops: tuple[threading.Event, ...]) -> Iterator[object]:
        assert self._process.stdin is not None
        # It is pickled twice, so that the worker can read all of a job that it then fails to load.
        message = pickle.dumps(pickle.dumps(job))
        self.is_busy = True
        with suppress(OSError):  # Its death shows in the replies.
            self._process.stdin.write(message)
            self._process.stdin.flush()
        reply = self._next(time.monotonic() + _START_SECONDS, stops)
        if reply is None:
            raise JobFailed(f"its worker process did not start within {_START_SECONDS} s")
        self._has_started = True
        deadline = time.monotonic() + seconds
        while reply.kind in ("started", "item"):
            if reply.kind == "item":
                yield reply.value
            if (reply := self._next(deadline, stops)) is None:
                raise JobFailed(f"it was not done within the time limit of {seconds:g} s", timed_out=True)
        self.is_busy = False
        if reply.kind == "crashed":
            raise JobFailed(str(reply.value))

    def end(self) -> None:
        """Its Dafny, if it has one, is ended by that run's supervisor."""
        assert self._process.stdin is not None
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _next(self, deadline: float, stops: tuple[threading.Event, ...]) -> Reply | None:
        """None at the deadline."""
        while True:
            try:
                reply = self._replies.get(timeout=max(0, min(_POLL_SECONDS, deadline - time.monotonic())))
            except Empty:
                _stop_if_set(stops)
                if time.monotonic() >= deadline:
                    return None
                continue
            if reply is None:
                raise self._death()
            return reply

    def _death(self) -> Exception:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.end()
        status = self._process.returncode
        # Any other status is that of a signal, or on Windows of a kill from outside, which may not happen again.
        if not self._has_started and status == 1 and os.name != "nt":
            return InputError("a worker process could not start; its own error is above")
        return JobFailed(f"its worker process died with status {status}, perhaps for lack of memory")

    def _listen(self) -> None:
        assert self._process.stdout is not None
        try:
            with self._process.stdout as stream, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(stream))
        finally:
            self._replies.put(None)


def _once(job: Callable[[], T]) -> Iterator[T]:
    yield job()


def _stop_if_set(stops: tuple[threading.Event, ...]) -> None:
    if any(stop.is_set() for stop in stops):
        raise Stopped


_shared: dict[int, Pool] = {}
atexit.register(lambda: shared_pool().close())
