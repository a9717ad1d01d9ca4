"""Room on Python's stack. The host's recursion limit is not ours to raise, so deep work moves to a new thread."""

import sys
from collections.abc import Callable
from typing import TypeVar

from dafny_binding.host import on_fresh_stack

T = TypeVar("T")

LEVELS_BETWEEN_CHECKS = 24
"""How often a walk over a value or a tree asks for room."""

_FRAMES_PER_LEVEL = 12


def has_room(frames: int) -> bool:
    """Whether this thread can go so many Python calls deeper."""
    try:
        sys._getframe(max(sys.getrecursionlimit() - frames, 0))
    except ValueError:
        return True
    return False


def with_room(walk: Callable[[], T], elsewhere: Callable[[Callable[[], T]], T] = on_fresh_stack) -> T:
    """Runs the next `LEVELS_BETWEEN_CHECKS` levels of a walk over a value or a tree where they have room."""
    return walk() if has_room(LEVELS_BETWEEN_CHECKS * _FRAMES_PER_LEVEL) else elsewhere(walk)
