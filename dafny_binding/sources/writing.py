"""The one way to write a user's file: it stays the same file, and a failure loses nothing.

Where it can be done unnoticed, a finished draft takes the file's place in one step. Otherwise the file is written over,
and a copy of what it held waits in the system's temporary folder until that has succeeded.
"""

import errno
import io
import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zlib import crc32

from dafny_binding.errors import InputError
from dafny_binding.sources.paths import shown_path


def write_atomically(path: str | Path, data: bytes) -> None:
    """Gives a file new contents, and keeps its links, owner, mode and extended attributes. Raises `InputError`."""
    try:
        target = Path(os.path.realpath(path))
        status = None
        with suppress(FileNotFoundError):
            status = target.stat()
        if status and not stat.S_ISREG(status.st_mode):
            raise OSError("it is not a regular file")
        if status and not os.access(target, os.W_OK):
            raise OSError("it is read-only")
        if _replace(target, status, data):
            return
        if status:
            _overwrite(target, data)
        else:
            _create(target, data)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {shown_path(path)}: {getattr(error, 'strerror', None) or error}") from None


def _replace(target: Path, status: os.stat_result | None, data: bytes) -> bool:
    """Puts a draft in the file's place, or returns False if the draft could not be all that the file is.

    Only Linux has drafts without a name, which vanish with their process, and lets Python copy extended attributes.
    """
    if sys.platform != "linux" or (status and status.st_nlink > 1):
        return False
    try:
        with ExitStack() as stack:
            folder = os.open(target.parent, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, folder)
            draft = stack.enter_context(io.FileIO(os.open(target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "w"))
            _fill(draft, data)
            if status:
                _copy_identity(target, status, draft.fileno())
            _rename(draft.fileno(), folder, target.name)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise
        return False
    return True


def _copy_identity(target: Path, status: os.stat_result, draft: int) -> None:
    if sys.platform == "linux":
        os.fchown(draft, status.st_uid, status.st_gid)
        names = os.listxattr(target)
        for inherited in set(os.listxattr(draft)) - set(names):
            os.removexattr(draft, inherited)
        for name in names:
            os.setxattr(draft, name, os.getxattr(target, name))
        os.fchmod(draft, stat.S_IMODE(status.st_mode))


def _rename(draft: int, folder: int, name: str) -> None:
    """Gives a nameless draft the file's name. That takes two system calls, with another name in between.

    The other name is the same each time, so what a SIGKILL in that instant leaves is cleared by the next write.
    """
    between = f".dafny-binding-{crc32(os.fsencode(name)):08x}"
    with _signals_held():
        with suppress(FileNotFoundError):
            os.unlink(between, dir_fd=folder)
        os.link(f"/proc/self/fd/{draft}", between, dst_dir_fd=folder)
        try:
            os.replace(between, name, src_dir_fd=folder, dst_dir_fd=folder)
        except OSError:
            os.unlink(between, dir_fd=folder)
            raise


def _overwrite(target: Path, data: bytes) -> None:
    import tempfile

    with io.FileIO(target, "r+") as file, _signals_held():
        before = file.readall()
        # The end of the name tells whose copy it is, and leaves room for the rest within 255 bytes.
        descriptor, copy = tempfile.mkstemp(prefix="dafny-binding-", suffix="-" + target.name[-50:])
        is_whole = True
        try:
            with io.FileIO(descriptor, "w") as stream:
                _fill(stream, before)
            try:
                is_whole = False
                _fill(file, data)
                is_whole = True
            except BaseException:
                _restore(file, before, copy)
                is_whole = True
                raise
        finally:
            if is_whole:
                Path(copy).unlink()


def _restore(file: io.FileIO, before: bytes, copy: str) -> None:
    try:
        _fill(file, before)
    except OSError as error:
        raise OSError(f"{error.strerror}. What it held is kept in {copy}") from None


def _create(target: Path, data: bytes) -> None:
    with _signals_held():
        file = io.FileIO(target, "x")
        try:
            with file:
                _fill(file, data)
        except BaseException:
            target.unlink()
            raise


def _fill(file: io.FileIO, data: bytes) -> None:
    """Makes `data` all of the file, on the disk. It does not empty the file first, which would give up its room."""
    file.seek(0)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    file.truncate()
    os.fsync(file.fileno())


@contextmanager
def _signals_held() -> Iterator[None]:
    """Makes a signal to this thread wait. On Windows only Ctrl+C can be caught, and it comes as an exception."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
