"""The process that the code runs in.

The recursion limit and the collector belong to the whole interpreter, so the library leaves them alone in a program
that imports it. A process that this project starts for itself calls `own_process`, and is tuned.

Deep input needs more frames than a host allows. So each cycle of calls whose depth the input decides passes through
`with_stack_room`, or through a function marked `@recursive`, and goes on in a new thread when the stack is filling up.
"""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# From Python 3.11 a call between Python functions takes no C stack, so this is safe for walkers that use plain calls.
_OWNED_RECURSION_LIMIT = 30_000

# A walker moves on when it has filled a third of the limit. Calls through C count towards the limit and leave no frame,
# and the rest is for the work between two looks at the stack.
_STACK_SHARE = 3
# A call with `*arguments` does take C stack, of which a thread may have only 1 MB, however high the limit is.
_MOST_FRAMES_ON_A_STACK = 2_000
# Over all the threads of one walk. The deepest tree that is read takes under half of this, so more is a runaway.
_MOST_FRAMES = 60_000

_is_owned = False


class _Walk(threading.local):
    waiting_frames = 0
    """The frames of the threads that wait for this one."""


_walk = _Walk()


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
    try:
        thread.start()
    except RuntimeError as error:
        raise RecursionError("no thread could be started to go deeper") from error
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()


def with_stack_room(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls a function, on a fresh stack if this one is filling up. Looking costs about a microsecond."""
    frames = min(sys.getrecursionlimit() // _STACK_SHARE, _MOST_FRAMES_ON_A_STACK)
    if not _has_frames(frames):
        return function(*args, **kwargs)
    return on_fresh_stack(partial(_continue, partial(function, *args, **kwargs), _walk.waiting_frames + frames))


def recursive(function: Callable[P, T]) -> Callable[P, T]:
    """Makes every call of a function `with_stack_room`. It does nothing for a generator, whose body runs later."""

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        return with_stack_room(function, *args, **kwargs)

    return guarded


def _has_frames(count: int) -> bool:
    try:
        sys._getframe(count)
    except ValueError:
        return False
    return True


def _continue(work: Callable[[], T], waiting_frames: int) -> T:
    if waiting_frames > _MOST_FRAMES:
        raise RecursionError(f"more than {_MOST_FRAMES:,} calls are nested")
    _walk.waiting_frames = waiting_frames
    return work()
