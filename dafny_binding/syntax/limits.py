"""How large and how deep a program may be. The deepest tree in Dafny's own tests and libraries has about 40 levels."""

import sys

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_DECLARATION_TOKENS = 200_000
MAX_TREE_DEPTH = 1_000
MAX_CONTAINER_DEPTH = 100
MAX_NUMBER_DIGITS = 4_000

_FRAMES = 30 * MAX_TREE_DEPTH


def reserve_stack() -> None:
    """Lets a recursive walker reach `MAX_TREE_DEPTH`.

    From Python 3.11 a call between Python functions takes no C stack, so this is safe for walkers that recurse
    through plain calls. The limit is never lowered again, since another thread may be deep in a walk.
    """
    if sys.getrecursionlimit() < _FRAMES:
        sys.setrecursionlimit(_FRAMES)
