"""The program of a worker process: jobs come in on standard input, and results go out on standard output.

Both are pickled. For each job it sends `(measurement, False)` as it learns more, and at last `(measurement, True)`.
"""

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

from dafny_binding.audit.measurement import Job, Measurement, cut_short
from dafny_binding.audit.measuring import measure


def serve() -> None:
    gc.freeze()
    gc.enable()
    results = sys.stdout.buffer
    sys.stdout = sys.stderr
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    _send(results, Measurement(), True)
    while True:
        _answer(results, jobs.get())


def _answer(results: BinaryIO, job: Job) -> None:
    known = Measurement()
    try:
        for known, is_last in measure(job):
            _send(results, known, is_last)
    except Exception as error:
        why = f"dafny-binding failed on it, which is a bug: {type(error).__name__}: {error}"[:500]
        _send(results, cut_short(known, job, why, timed_out=False), True)


def _listen(jobs: SimpleQueue[Job]) -> None:
    """The pipe closes when the parent ends, however it ends, and then this process has nobody to work for."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _send(results: BinaryIO, known: Measurement, is_last: bool) -> None:
    try:
        results.write(pickle.dumps((known, is_last)))
        results.flush()
    except OSError:
        os._exit(0)
