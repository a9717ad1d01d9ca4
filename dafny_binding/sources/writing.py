"""Writing a file so that a crash leaves either the old contents or the new."""

import os
from contextlib import suppress
from pathlib import Path

from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import shown_path


def write_atomically(path: str | Path, data: bytes) -> None:
    """Keeps the permissions of the file that it replaces, and writes through a link. Raises `InputError`."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {shown_path(path)}: it is not a regular file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {shown_path(path)}: it is read-only")
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {shown_path(path)}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
