"""The rows of a Parquet file, a few at a time."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from dafny_binding.audit.limits import MAX_ROW_CHARACTERS
from dafny_binding.errors import InputError
from dafny_binding.sources.paths import shown_path

MARK = b"PAR1"

# With these two, a file that is one large row group is still read in pieces.
_ROWS_AT_ONCE = 64
_BUFFER_BYTES = 1 << 20


def parquet_rows(path: Path, is_wanted: Callable[[str], bool]) -> Iterator[dict[str, Any]]:
    """A column that is not wanted, such as a model's reasoning, is never read, and is None in each row."""
    try:
        arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")
    except ImportError:
        raise InputError(f"{shown_path(path)}: Parquet needs pyarrow: in a clone, pip install '.[parquet]'") from None
    try:
        with parquet.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            unread = dict.fromkeys(file.schema_arrow.names)
            wanted = list(filter(is_wanted, unread)) or list(unread)[:1]
            for batch in file.iter_batches(_ROWS_AT_ONCE, columns=wanted, use_threads=False):
                if batch.nbytes > MAX_ROW_CHARACTERS and _largest_row(batch) > MAX_ROW_CHARACTERS:
                    raise InputError(
                        f"{shown_path(path)}: a row is larger than the limit of {MAX_ROW_CHARACTERS >> 20} MB"
                    )
                for row in batch.to_pylist():
                    yield unread | {name: _plain(value) for name, value in row.items()}
    except (arrow.ArrowException, UnicodeError) as error:
        raise InputError(f"{shown_path(path)}: not a whole Parquet file: {error}") from None


def _largest_row(batch: Any) -> int:
    return int(max(batch.slice(index, 1).nbytes for index in range(batch.num_rows)))


def _plain(value: object) -> object:
    """The value as JSON would have had it. A list's structs all have the same keys, and None for what is absent."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list):
        return [_without_gaps(item) if isinstance(item, dict) else item for item in value]
    return value


def _without_gaps(struct: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in struct.items() if value is not None}
