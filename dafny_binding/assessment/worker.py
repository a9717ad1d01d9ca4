"""The program of a worker process: jobs come in on standard input, and results go out on standard output.

Both are pickled. For each job it sends `(measurement, False)` as it learns more, and at last `(measurement, True)`.
"""

import gc
import os
import pickle
import threading
from contextlib import nullcontext
from queue import SimpleQueue
from typing import IO

from dafny_binding.assessment.measurement import Job, Measurement, bug_report, cut_short
from dafny_binding.assessment.measuring import measure
from dafny_binding.host import collector_paused, own_process


def serve() -> None:
    own_process()
    gc.freeze()
    gc.enable()
    requests, results = _private(0, "rb"), _private(1, "wb")
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    _send(results, Measurement(), True)
    while True:
        job = jobs.get()
        # What a static job builds is all garbage at its end, when one collection can free it.
        with collector_paused() if job.settings.static else nullcontext():
            _answer(results, job)


def _private(descriptor: int, mode: str) -> IO[bytes]:
    """A stray `print` must not reach the pipe. On Windows, a pending read of standard input can also block imports."""
    stream = os.fdopen(os.dup(descriptor), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return stream


def _answer(results: IO[bytes], job: Job) -> None:
    known = Measurement()
    try:
        for known, is_last in measure(job):
            _send(results, known, is_last)
    except Exception as error:
        _send(results, cut_short(known, job, bug_report(error), timed_out=False), True)


def _listen(requests: IO[bytes], jobs: SimpleQueue[Job]) -> None:
    """The pipe closes when the parent ends, however it ends, and then this process has nobody to work for."""
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        os._exit(0)


def _send(results: IO[bytes], known: Measurement, is_last: bool) -> None:
    try:
        results.write(pickle.dumps((known, is_last)))
        results.flush()
    except OSError:
        os._exit(0)
