"""Results on disk as they come, so that a run which is stopped in any way can go on."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from attrs import asdict

from dafny_binding.assessment.measurement import Measurement
from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import shown_path

SCHEMA = 1
JOURNAL = "journal/results.jsonl"

_SYNC_SECONDS = 2


class Journal:
    """Lines are only ever added. Each is the result of the job with its digest, and the last for a digest wins.

    A line that was torn, or is of another version, is passed over, and its job is done again.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._offsets: dict[str, int] = {}
        self._synced = time.monotonic()
        stream.seek(0)
        self._end, line = 0, b"\n"
        for line in stream:
            if (entry := _parsed(line)) and not entry[1].transient:
                self._offsets[entry[0]] = self._end
            self._end += len(line)
        if not line.endswith(b"\n"):
            self._append(b"\n")

    def __contains__(self, digest: str) -> bool:
        return digest in self._offsets

    def __getitem__(self, digest: str) -> Measurement:
        self._stream.seek(self._offsets[digest])
        entry = _parsed(self._stream.readline())
        if entry is None or entry[0] != digest:
            raise InputError("the audit's journal was changed while the audit ran; run the command again")
        return entry[1]

    def add(self, digest: str, name: str, result: Measurement) -> None:
        """`name` is the id of the first sample with this digest, for those who watch the file."""
        self._offsets[digest] = self._end
        fields = {"schema": SCHEMA, "digest": digest, "id": name, "result": asdict(result, recurse=False)}
        self._append(json.dumps(fields).encode() + b"\n")
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._stream.fileno())
            self._synced = time.monotonic()

    def _append(self, data: bytes) -> None:
        self._stream.seek(self._end)
        self._stream.write(data)
        self._stream.flush()
        self._end += len(data)


@contextmanager
def open_journal(out: Path | None) -> Iterator[Journal]:
    """The journal of an output folder, which no other audit can use meanwhile. Without a folder, a temporary one."""
    if out is None:
        with TemporaryFile() as stream:
            yield Journal(stream)
        return
    from filelock import FileLock, Timeout

    folder = (out / JOURNAL).parent
    lock = FileLock(folder / "lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another audit is writing to {shown_path(out)}") from None
    except OSError as error:
        raise InputError(f"cannot write to {shown_path(out)}: {error.strerror or error}") from None
    try:
        with (out / JOURNAL).open("a+b") as results:
            yield Journal(results)
    finally:
        lock.release()


def _parsed(line: bytes) -> tuple[str, Measurement] | None:
    try:
        fields = json.loads(line)
        return (str(fields["digest"]), Measurement(**fields["result"])) if fields["schema"] == SCHEMA else None
    except (ValueError, LookupError, TypeError):
        return None
