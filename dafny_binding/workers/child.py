"""The program of a worker process. Jobs come in on standard input and replies go out on standard output, pickled."""

import gc
import os
import pickle
import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import BinaryIO, Literal, NamedTuple

from dafny_binding.errors import crash_report
from dafny_binding.host import collector_paused, freeze_heap, own_process
from dafny_binding.workers.streams import log_to_stderr, take_standard_streams, write_all


class Reply(NamedTuple):
    """A job is `started` once its code is loaded, gives any number of `item`s, and ends as `done` or `crashed`."""

    kind: Literal["started", "item", "done", "crashed"]
    value: object = None


def serve() -> None:
    own_process()
    log_to_stderr()
    incoming, outgoing = take_standard_streams()
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, jobs), daemon=True).start()
    while True:
        _answer(jobs.get(), outgoing)


def _answer(pickled: bytes, outgoing: BinaryIO) -> None:
    try:
        with collector_paused():
            job: Callable[[], Iterable[object]] = pickle.loads(pickled)
            if not gc.get_freeze_count():
                # The first job has imported its code, which will last.
                freeze_heap()
        _send(outgoing, Reply("started"))
        for item in job():
            _send(outgoing, Reply("item", item))
    except Exception as error:
        _send(outgoing, Reply("crashed", crash_report(error)))
    else:
        _send(outgoing, Reply("done"))


def _listen(incoming: BinaryIO, jobs: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends, and then this process has nobody to work for."""
    try:
        while True:
            jobs.put(pickle.load(incoming))
    finally:
        os._exit(0)


def _send(outgoing: BinaryIO, reply: Reply) -> None:
    try:
        write_all(outgoing, pickle.dumps(reply))
    except OSError:
        os._exit(0)
