"""The user's files, for a command: finding them, loading standard input, and the ways to read and write them."""

import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import decode, read_decoded
from dafny_binding.sources.loader import Loaded, Loader
from dafny_binding.sources.paths import absolute, shown_path, stamp_of
from dafny_binding.sources.patterns import dafny_files
from dafny_binding.sources.rewriting import patch_bytes, patch_text, write_changes
from dafny_binding.sources.writing import write_atomically
from dafny_binding.syntax import File, parse_source
from dafny_binding.syntax.limits import MAX_FILE_BYTES

__all__ = [
    "Loaded",
    "Loader",
    "Loading",
    "absolute",
    "find_files",
    "load_standard_input",
    "patch_bytes",
    "patch_text",
    "read_decoded",
    "shown_path",
    "stamp_of",
    "write_atomically",
    "write_changes",
]


@frozen
class Loading:
    """How programs are read: the Dafny whose standard library they import, and Dafny's language options."""

    dafny: str | None = None
    options: tuple[tuple[str, object], ...] = ()

    def loader(self) -> Loader:
        """Raises `InputError` for an option that is unknown, or has a wrong value."""
        return Loader(self.standard_library, dict(self.options))

    def standard_library(self) -> Path | None:
        from dafny_binding.verifier.standard_library import find_standard_library

        return find_standard_library(self.dafny)


def find_files(loader: Loader, given: Iterable[str], *, force_exclude: bool = False) -> tuple[list[str], list[str]]:
    """Each file once, as it was first spelled, and what went wrong with the folders."""
    found: dict[str, str] = {}
    problems: list[str] = []

    def excluded(path: str) -> bool:
        full = absolute(path)
        return loader.config(str(Path(full).parent)).excludes(full)

    for path in chain.from_iterable(map(_expanded, given)):
        if Path(path).is_dir():
            files = list(
                dafny_files(path, excluded, lambda error: problems.append(f"{error.filename}: {error.strerror}"))
            )
            if not files and not any(dafny_files(path)):
                problems.append(f"{path}: there are no .dfy files in this folder")
        else:
            files = [] if force_exclude and excluded(path) else [path]
        for file in files:
            found.setdefault(absolute(file), str(Path(file)))
    return list(found.values()), problems


def load_standard_input(loader: Loader, name: str, path: str | None, spec: str | None) -> Loaded:
    """The program on standard input, as the contents of `path` if there is one. Raises `InputError`."""
    if sys.stdin is None:
        raise InputError("standard input is closed")
    text = decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), name).text
    file = loader.set_buffer(path, text) if path else File(None, parse_source(text))
    return loader.load(file, spec, absolute("."))


def _expanded(path: str) -> list[str]:
    """Windows shells leave `*.dfy` for the program to expand."""
    if sys.platform != "win32" or Path(path).exists():
        return [path]
    from glob import glob

    return sorted(glob(path, recursive=True)) or [path]  # noqa: PTH207
