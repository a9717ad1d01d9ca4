"""Measures each sample in another process, which can be ended at a time limit and whose death costs only that sample.

They are plain subprocesses. Unlike those of `multiprocessing`, they can be started from a thread, a notebook, a script
without a main guard or a Dask worker, and one can be killed without breaking the others.
"""

import atexit
import json
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

from dafny_binding.assessment.measurement import Job, Measurement, cut_short
from dafny_binding.cores import usable_cores
from dafny_binding.errors import InputError

_PROGRAM = (
    "import gc, json, sys; gc.disable(); sys.path[:] = json.loads(sys.argv[1]); "
    "from dafny_binding.assessment.worker import serve; serve()"
)
_START_SECONDS = 120
_POLL_SECONDS = 0.05


class Stopped(Exception):
    """The job was cancelled, or its pool was closed."""


class Workers:
    """Up to `size` processes, started as they are needed and kept for the next job. Any thread may use it."""

    def __init__(self, size: int) -> None:
        self._slots = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._closed = threading.Event()

    def measure(self, job: Job, cancel: threading.Event | None = None) -> Measurement:
        """Blocks. The time limit starts when a worker takes the job. Raises `Stopped`."""
        stops = (self._closed, cancel) if cancel else (self._closed,)
        while not self._slots.acquire(timeout=_POLL_SECONDS):
            _stop_if_set(stops)
        worker = None
        try:
            _stop_if_set(stops)
            worker = self._take()
            result = worker.measure(job, stops)
            with self._lock:
                if not self._closed.is_set():
                    self._idle.append(worker)
                    worker = None
            return result
        finally:
            if worker:
                worker.end()
            self._slots.release()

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
        return _Worker()


def shared_workers() -> Workers:
    """The pool of the calls that come one at a time. A forked child gets its own."""
    return _shared.get(os.getpid()) or _shared.setdefault(os.getpid(), Workers(usable_cores()))


class _Worker:
    def __init__(self) -> None:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, json.dumps([str(entry) for entry in sys.path])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Ctrl-C is the parent's to handle.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise InputError(f"cannot start a worker process: {error}") from None
        self._is_ready = False
        self._replies: SimpleQueue[tuple[Measurement, bool] | None] = SimpleQueue()
        threading.Thread(target=self._listen, name="dafny-binding worker", daemon=True).start()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def measure(self, job: Job, stops: tuple[threading.Event, ...]) -> Measurement:
        assert self._process.stdin is not None
        known, limit = Measurement(), job.settings.time_limit
        try:
            if not self._is_ready:
                self._next(time.monotonic() + _START_SECONDS, stops)
                self._is_ready = True
            deadline, is_last = time.monotonic() + limit, False
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
            while not is_last:
                known, is_last = self._next(deadline, stops)
        except (EOFError, OSError) as error:
            self.end()
            status = self._process.returncode
            # Any other status is that of a signal, or on Windows of a kill from outside, which may not happen again.
            if not self._is_ready and status == 1 and os.name != "nt":
                raise InputError("a worker process could not start; its own error is above") from None
            if isinstance(error, TimeoutError) and self._is_ready:
                return cut_short(known, job, f"it was not done within the time limit of {limit:g} s", timed_out=True)
            why = f"its worker process died with status {status}, perhaps for lack of memory"
            return cut_short(known, job, why, timed_out=False)
        return known

    def end(self) -> None:
        """Its Dafny, if it has one, is ended by that run's supervisor."""
        assert self._process.stdin is not None
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _next(self, deadline: float, stops: tuple[threading.Event, ...]) -> tuple[Measurement, bool]:
        while True:
            try:
                reply = self._replies.get(timeout=max(0, min(_POLL_SECONDS, deadline - time.monotonic())))
            except Empty:
                _stop_if_set(stops)
                if time.monotonic() >= deadline:
                    raise TimeoutError from None
                continue
            if reply is None:
                raise EOFError
            return reply

    def _listen(self) -> None:
        assert self._process.stdout is not None
        try:
            with self._process.stdout as stream, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(stream))
        finally:
            self._replies.put(None)


def _stop_if_set(stops: tuple[threading.Event, ...]) -> None:
    if any(stop.is_set() for stop in stops):
        raise Stopped


_shared: dict[int, Workers] = {}
atexit.register(lambda: shared_workers().close())
