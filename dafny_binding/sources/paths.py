"""How a file's path is spelled: inside the program, and for the user."""

import os
from pathlib import Path

Stamp = tuple[int, int, int]


def absolute(path: str | Path) -> str:
    """The spelling by which a file is known. Links are kept, since Dafny looks for includes beside the link."""
    return os.path.abspath(path)  # noqa: PTH100


def shown_path(path: str | Path) -> str:
    """The spelling for messages: relative to the working folder, if the file is below it."""
    try:
        return str(Path(path).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def folder_of(path: str) -> str:
    return os.path.dirname(path)  # noqa: PTH120


def stamp_of(path: str) -> Stamp | None:
    """A value that changes when the file does, or None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
