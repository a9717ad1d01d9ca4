"""Results on disk as they come, so that a run which is stopped in any way can go on."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zlib import crc32

import cattrs

from dafny_binding.assessment.measurement import Measurement
from dafny_binding.engine.results import to_json
from dafny_binding.errors import InputError
from dafny_binding.sources.locks import locked

SCHEMA = 1
JOURNAL = "journal/results.jsonl"

_SYNC_SECONDS = 2


class Journal:
    """The results of an audit's jobs. Lines are only ever added, each the result of the job with its digest.

    A line that was torn or changed, or is of another version, is passed over, and its job is done again.
    The result of an accident, such as a crash, is never written.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._offsets: dict[str, int] = {}
        self._accidents: dict[str, Measurement] = {}
        self._synced = time.monotonic()
        stream.seek(0)
        self._end, line = 0, b"\n"
        for line in stream:
            if entry := _parsed(line):
                self._offsets[entry[0]] = self._end
            self._end += len(line)
        if not line.endswith(b"\n"):
            self._append(b"\n")

    def __contains__(self, digest: str) -> bool:
        return digest in self._offsets or digest in self._accidents

    def __getitem__(self, digest: str) -> Measurement:
        if digest in self._accidents:
            return self._accidents[digest]
        self._stream.seek(self._offsets[digest])
        entry = _parsed(self._stream.readline())
        if entry is None or entry[0] != digest:
            raise InputError("the audit's journal was changed while the audit ran; run the command again")
        return entry[1]

    def add(self, digest: str, name: str, result: Measurement) -> None:
        """`name` is the id of the first sample with this digest, for those who watch the file."""
        if result.transient:
            self._accidents[digest] = result
            return
        self._offsets[digest] = self._end
        written = to_json(result)
        fields = {
            "schema": SCHEMA,
            "digest": digest,
            "id": name,
            "result": written,
            "checksum": _checksum(digest, written),
        }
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
    path = out / JOURNAL
    with locked(out, path.with_name("lock"), "audit"), path.open("a+b") as results:
        yield Journal(results)


def _parsed(line: bytes) -> tuple[str, Measurement] | None:
    try:
        fields = json.loads(line)
        if fields["schema"] != SCHEMA or fields["checksum"] != _checksum(fields["digest"], fields["result"]):
            return None
        return fields["digest"], cattrs.structure(fields["result"], Measurement)
    except (ValueError, LookupError, TypeError, RecursionError, cattrs.BaseValidationError):
        return None


def _checksum(digest: object, result: object) -> int:
    return crc32(json.dumps([digest, result]).encode())
