"""The lock that keeps an output folder for one run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dafny_binding.errors import InputError
from dafny_binding.sources.paths import shown_path


@contextmanager
def locked(out: Path, lock_file: Path, holder: str, prepare: Callable[[Path], None] | None = None) -> Iterator[None]:
    """Makes the folder and keeps it, without waiting. Raises `InputError`, which calls a rival "another `holder`".

    `prepare` is given the folder before the lock's file is put in it.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=0)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        if prepare:
            prepare(out)
        lock.acquire()
    except Timeout:
        raise InputError(f"another {holder} is writing to {shown_path(out)}") from None
    except OSError as error:
        raise InputError(f"cannot write to {shown_path(out)}: {error.strerror or error}") from None
    try:
        yield
    finally:
        lock.release()
