"""A sample's way to a worker process and back. Only the worker imports what measures it."""

import threading
from collections.abc import Iterator
from functools import partial

from dafny_binding.assessment.measurement import Job, Measurement, cut_short
from dafny_binding.workers.pool import JobFailed, Pool


def measure_in(pool: Pool, job: Job, cancel: threading.Event | None = None) -> Measurement:
    """A job that crashes, dies or runs out of time keeps what was known of it. Raises `Stopped`."""
    known = Measurement()
    try:
        for known in pool.stream(partial(_measure, job), seconds=job.options.time_limit, cancel=cancel):  # noqa: B007
            pass
    except JobFailed as failure:
        return cut_short(known, job, str(failure), timed_out=failure.timed_out)
    return known


def _measure(job: Job) -> Iterator[Measurement]:
    from dafny_binding.assessment.sample_verdicts import measure

    return measure(job)
