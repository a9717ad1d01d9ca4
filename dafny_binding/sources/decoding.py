"""Bytes to text, however the file was saved, and back again without loss.

The standard library's codecs do the work. Detectors of character sets do not suit: they guess, so they can change the
text of a literal, and none reads a file that is UTF-8 but for a few bytes, or can write it back as it was.
"""

import codecs
import re
import stat
from pathlib import Path

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources.paths import shown_path
from dafny_binding.syntax.limits import MAX_FILE_BYTES

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0x100)}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


@frozen
class Decoded:
    """A file's text, with all that is needed to write it back.

    `exact` is as long as `text`, and differs only where a byte was not UTF-8: `text` reads it as Windows-1252.
    """

    text: str
    exact: str
    encoding: str
    mark: bytes

    def encode(self, exact: str) -> bytes:
        """An edited `exact`, in the file's own encoding."""
        return self.mark + exact.encode(self.encoding, "surrogateescape" if self.encoding == "utf-8" else "strict")


def read_text(path: str | Path) -> str:
    return read_decoded(path).text


def read_decoded(path: str | Path) -> Decoded:
    return decode(read_bytes(path), path)


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The contents of a regular file of at most `limit` bytes. Raises `InputError`."""
    try:
        status = Path(path).stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{shown_path(path)}: this is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{shown_path(path)}: this is a pipe or a device, not a file")
        with Path(path).open("rb") as stream:
            data = stream.read() if status.st_size <= limit else stream.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{shown_path(path)}: no such file") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{shown_path(path)}: {getattr(error, 'strerror', None) or error}") from None
    _check_size(data, path, limit)
    return data


def decode(data: bytes, origin: str | Path) -> Decoded:
    _check_size(data, origin, MAX_FILE_BYTES)
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", _unmarked_encoding(data)))
    try:
        text = exact = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise InputError(f"{shown_path(origin)}: not valid {encoding.upper()} at byte {error.start}") from None
        exact = data[len(mark) :].decode(encoding, "surrogateescape")
        text = exact.translate(_STRAY_BYTES)
    if "\0" in text or len(_CONTROLS.findall(text, 0, 1024)) > 16:
        raise InputError(f"{shown_path(origin)}: this is a binary file, not text")
    return Decoded(text, exact, encoding, mark)


def _check_size(data: bytes, origin: str | Path, limit: int) -> None:
    if len(data) > limit:
        raise InputError(f"{shown_path(origin)}: larger than the limit of {limit >> 20} MB")


def _unmarked_encoding(data: bytes) -> str:
    """UTF-16 without a mark shows as mostly-ASCII text with a zero in every other byte."""
    even, odd = data[0:512:2], data[1:512:2]
    if len(data) % 2 == 0 and len(data) > 3:
        if 0 not in even and odd.count(0) > 0.8 * len(odd):
            return "utf-16-le"
        if 0 not in odd and even.count(0) > 0.8 * len(even):
            return "utf-16-be"
    return "utf-8"
