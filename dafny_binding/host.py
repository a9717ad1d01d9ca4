"""The process that the code runs in.

The recursion limit and the collector belong to the whole interpreter, so the library leaves them alone in a program
that imports it. A process that this project starts for itself calls `own_process`, and is tuned.
"""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# From Python 3.11 a call between Python functions takes no C stack, so this is safe for walkers that use plain calls.
_OWNED_RECURSION_LIMIT = 30_000

_is_owned = False


def own_process() -> None:
    """For the command, the server and the workers, once, as they start."""
    global _is_owned
    _is_owned = True
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _OWNED_RECURSION_LIMIT))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building many long-lived objects sets off full collections, which would double the time and find nothing.

    It does nothing in a process that is not our own.
    """
    pauses = _is_owned and gc.isenabled()
    if pauses:
        gc.disable()
    try:
        yield
    finally:
        if pauses:
            gc.enable()


def freeze_heap() -> None:
    """Hides all that exists now from the collector, in a process of our own. It is for what will last."""
    if _is_owned:
        gc.freeze()


def on_fresh_stack(work: Callable[[], T]) -> T:
    """Runs `work` in a new thread and waits for it. Python counts depth for each thread, so it starts again at zero."""
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="dafny-binding stack", daemon=True)
    thread.start()
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()
