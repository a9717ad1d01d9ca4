"""The standard streams of the server and of its worker: two for messages, and one for the log."""

import logging
import os
import sys
import traceback
from typing import BinaryIO

from cachetools import LRUCache


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Input, and unbuffered output, for the caller alone.

    A stray `print` then goes to the log, and no child inherits the pipes. On Windows, a child that inherits a pipe
    which another thread is reading does not start until that read ends.
    """
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return incoming, outgoing


def write_all(stream: BinaryIO, data: bytes) -> None:
    """An unbuffered stream may take a part only."""
    rest = memoryview(data)
    while rest:
        rest = rest[stream.write(rest) :]


def log_to_stderr() -> None:
    """Editors keep what a server writes there. A failure is logged once, and not at every keystroke."""
    seen: LRUCache[object, bool] = LRUCache(256)

    def is_new(record: logging.LogRecord) -> bool:
        trace = record.exc_info and record.exc_info[2]
        key = tuple((frame.f_code, line) for frame, line in traceback.walk_tb(trace)) if trace else record.getMessage()
        new, seen[key] = key not in seen, True
        return new

    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(is_new)
    logging.basicConfig(
        level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s", handlers=[handler], force=True
    )
    # It warns of every cancellation that comes after its answer.
    logging.getLogger("pygls").setLevel(logging.ERROR)
