"""The rows of a JSONL, JSON, CSV or Parquet file, one at a time, however the file was saved."""

import codecs
import gzip
import importlib.util
import io
import json
import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NamedTuple, TextIO, cast
from unicodedata import normalize

from dafny_binding.audit.inputs import parquet
from dafny_binding.audit.limits import MAX_ROW_CHARACTERS
from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import decode
from dafny_binding.sources.paths import shown_path

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_GZIP_MARK = b"\x1f\x8b"
_BLOCK = 1 << 16
_SPACE = re.compile(r"\s*")
# Comments, Markdown fences and the marks of files that were joined, around JSON.
_ASIDES = re.compile(r"(?:[\s\ufeff\x1a]|(?:#|//|```)[^\r\n]*)*+")
_STRAY_BYTES = "dafny-binding-windows-1252"
_TOO_LARGE = f"larger than the limit of {MAX_ROW_CHARACTERS >> 20} MB"
_DECODER = json.JSONDecoder(strict=False)


class Row(NamedTuple):
    """`place` is such as "line 7". The names in `fields` have been through `field_name`."""

    place: str
    fields: Mapping[str, Any]
    error: str | None = None


def read_rows(path: Path, key: str, wanted: Collection[str]) -> Iterator[Row]:
    """`key` is a field that every row should have, by which the header of a table is known. Raises `InputError`.

    A field that is not `wanted` may come without its value.
    """
    try:
        if not path.is_file():
            raise InputError(f"{shown_path(path)}: {'not a regular file' if path.exists() else 'no such file'}")
        with path.open("rb") as raw:
            mark = raw.peek(4)
            if mark.startswith(parquet.MARK) or suffix_of(path) == ".parquet":
                rows = parquet.parquet_rows(path, lambda column: field_name(column) in wanted)
                yield from (_row(f"row {number}", row) for number, row in enumerate(rows, 1))
            else:
                with _as_text(cast(IO[bytes], gzip.open(raw)) if mark.startswith(_GZIP_MARK) else raw, path) as stream:
                    yield from _text_rows(stream, path, key)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{shown_path(path)}: not a whole gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"{shown_path(path)}: {error.strerror or error}") from None
    except UnicodeError:
        raise InputError(f"{shown_path(path)}: not valid text in the encoding that it starts in") from None


def suffix_of(path: Path) -> str:
    """The suffix that tells the form of a file, such as `.jsonl` for `train.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@lru_cache(maxsize=1024)
def field_name(written: str) -> str:
    """`Hidden tests`, `hidden-tests`, `hiddenTests` and `hidden_tests` are one name."""
    return re.sub(r"[\s_\ufeff\u200b-]+", "", normalize("NFKC", written)).casefold()


def _text_rows(stream: TextIO, path: Path, key: str) -> Iterator[Row]:
    start = stream.tell()
    head = stream.read(_BLOCK)
    skipped = _end_of(_ASIDES, head, 0)
    opening = head[skipped : skipped + 1]
    stream.seek(start)
    suffix = suffix_of(path)
    if suffix in (".csv", ".tsv") or (suffix not in (".json", ".jsonl", ".ndjson") and opening not in "[{"):
        return _table(stream, path, key)
    return _array(stream, path) if opening == "[" else _objects(stream, path, key)


def _as_text(raw: IO[bytes], path: Path) -> TextIO:
    head = raw.read(4)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", _GZIP_MARK, parquet.MARK)):
        raise InputError(f"{shown_path(path)}: this is a workbook or an archive; save it as CSV, JSONL or Parquet")
    decoded = decode(head, path)
    raw.seek(len(decoded.mark))
    return io.TextIOWrapper(raw, decoded.encoding, _STRAY_BYTES if decoded.encoding == "utf-8" else None, newline="")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


def _lines(stream: TextIO, path: Path) -> Iterator[str]:
    while line := stream.readline(MAX_ROW_CHARACTERS + 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise InputError(f"{shown_path(path)}: a line is {_TOO_LARGE}")
        yield line


def _row(place: str, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(place, {}, "this is not a JSON object")
    return Row(place, {field_name(name): item for name, item in value.items()})


def _objects(stream: TextIO, path: Path, key: str) -> Iterator[Row]:
    """One object a line, or else JSON that is laid out over many."""
    stripped = (line[_end_of(_ASIDES, line, 0) :].rstrip() for line in _lines(stream, path))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    first = list(islice(lines, 2))
    is_spread = bool(first) and not first[0][1].endswith("}") and not all(t.startswith("{") for _, t in first[1:])
    if (is_spread and first[0][1].startswith("{")) or (len(first) == 1 and suffix_of(path) == ".json"):
        # Blank lines are kept, so that an error names the right one.
        whole, last = io.StringIO(), 1
        for number, line in chain(first, lines):
            whole.write("\n" * (number - last) + line)
            last = number
            if whole.tell() > MAX_ROW_CHARACTERS:
                raise InputError(f"{shown_path(path)}: this JSON is {_TOO_LARGE}; save it as JSONL")
        yield from _document(whole.getvalue(), path, key)
        return
    for number, line in chain(first, lines):
        try:
            yield _row(f"line {number}", _DECODER.decode(line.removesuffix(",")))
        except (ValueError, RecursionError) as error:
            yield Row(f"line {number}", {}, f"not valid JSON: {getattr(error, 'msg', error)}")


def _document(text: str, path: Path, key: str) -> Iterator[Row]:
    values, position = [], 0
    while (position := _end_of(_SPACE, text, position)) < len(text):
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{shown_path(path)}: not valid JSON: {error}") from None
        values.append(value)
    if len(values) == 1 and isinstance(whole := values[0], dict) and key not in map(field_name, whole):
        lists = [v for v in whole.values() if isinstance(v, list) and any(isinstance(item, dict) for item in v)]
        if len(lists) > 1:
            raise InputError(f"{shown_path(path)}: it holds several lists of objects; keep the one with the samples")
        if lists:
            values = lists[0]
        elif all(isinstance(item, dict) for item in whole.values()):
            values = [{"id": name, **item} for name, item in whole.items()]
    yield from (_row(f"item {number}", value) for number, value in enumerate(values, 1))


def _array(stream: TextIO, path: Path) -> Iterator[Row]:
    """`json.load` would need several times the file's size in memory."""
    text = stream.read(_BLOCK)
    position, number = _end_of(_ASIDES, text, 0) + 1, 0
    while True:
        try:
            start = _end_of(_SPACE, text, position)
            if text[start : start + 1] == "]":
                break
            value, end = _DECODER.raw_decode(text, start)
            end = _end_of(_SPACE, text, end)
            if text[end : end + 1] not in (",", "]"):
                raise ValueError("expected `,` or `]` after it")
        except (ValueError, RecursionError) as error:
            if len(text) - position > MAX_ROW_CHARACTERS:
                raise InputError(f"{shown_path(path)}: item {number + 1} is not valid JSON, or {_TOO_LARGE}") from None
            more = stream.read(max(_BLOCK, len(text) - position))
            if not more:
                why = getattr(error, "msg", error)
                raise InputError(f"{shown_path(path)}: item {number + 1} is not valid JSON: {why}") from None
            text, position = text[position:] + more, 0
            continue
        number += 1
        position = end + (text[end] == ",")
        yield _row(f"item {number}", value)
    if not _ASIDES.fullmatch(text[start + 1 :] + stream.read(_BLOCK)):
        raise InputError(f"{shown_path(path)}: there is more after the list ends, at item {number}")


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


@cache
def _own_csv() -> ModuleType:
    """An instance of the `csv` reader for us alone. Its limit on a cell belongs to the module, and so to the host."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)  # The most that Windows takes. A row has a limit of its own.
    return module


def _table(stream: TextIO, path: Path, key: str) -> Iterator[Row]:
    csv, lines = _own_csv(), _lines(stream, path)
    above, delimiter, header = _header(lines, path, key)
    size = 0

    def measured() -> Iterator[str]:
        nonlocal size
        for text in lines:
            size += len(text)
            if size > MAX_ROW_CHARACTERS:
                raise InputError(f"{shown_path(path)}, line {line}: this row is {_TOO_LARGE}; is a quote missing?")
            yield text

    # Without `strict`, a quote that is never closed would swallow the rows after it without a word.
    reader = csv.reader(measured(), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            place, line = f"line {line}", above + reader.line_num + 1
            size = 0
            if not "".join(cells).strip().strip("\x1a") or cells == ["```"] or _repeats(cells, header):
                continue
            if "".join(cells[len(header) :]).strip():
                yield Row(place, {}, f"it has {len(cells)} cells, and the header {len(header)}; is a quote missing?")
            else:
                yield Row(place, {name: cell for name, cell in zip(header, cells, strict=False) if name})
    except csv.Error as error:
        raise InputError(f"{shown_path(path)}, line {line}: its quotes do not pair up ({error})") from None


def _header(lines: Iterator[str], path: Path, key: str) -> tuple[int, str, list[str]]:
    """The number of the header's line, which may be below a title, its delimiter and its names."""
    first = ""
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), 1):
        first = first or line.strip()
        for delimiter in _DELIMITERS:
            cells: list[str] = next(_own_csv().reader([line[:_BLOCK]], delimiter=delimiter, skipinitialspace=True), [])
            names = [field_name(cell) for cell in cells]
            if key in names:
                if twice := next((name for name in names if name and names.count(name) > 1), None):
                    raise InputError(f"{shown_path(path)}, line {number}: two columns are named `{twice}`")
                return number, delimiter, names
    found = f"It starts with `{first[:120]}`" if first else "It is empty"
    raise InputError(f"{shown_path(path)}: no column is named `{key}`. {found}. --field solution=NAME names another")


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Tables that were pasted together have their header again."""
    return len(cells) == len(header) and all(field_name(c[:200]) == name for c, name in zip(cells, header, strict=True))


codecs.register_error(_STRAY_BYTES, _as_windows_1252)
