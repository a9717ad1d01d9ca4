"""The search for the files of a project or of a library, within the limits."""

import os
from collections.abc import Callable, Mapping
from os.path import isfile, realpath
from pathlib import Path

from dafny_binding.errors import InputError
from dafny_binding.sources import limits
from dafny_binding.sources.paths import shown_path


def search(
    starts: Mapping[str, int | None],
    origin: str,
    suffixes: tuple[str, ...],
    skip: Callable[[str], bool] = lambda _: False,
) -> list[str]:
    """The files with these suffixes, at or below the paths that the TOML file `origin` names.

    Each start comes with the most levels to go down, or None. Like Dafny, this looks in hidden folders and follows
    links, though not one to a folder that is searched anyway. Raises `InputError` if there is too much to search.
    """
    files = dict.fromkeys(path for path in starts if path.lower().endswith(suffixes) and isfile(path))  # noqa: PTH113
    tops = [Path(realpath(start)) for start, levels in starts.items() if levels is None]
    pending = [(start, levels) for start, levels in starts.items() if levels != 0]
    folders = 0
    while pending:
        folder, levels = pending.pop()
        folders += 1
        for entry in _entries(folder):
            if not _is_folder(entry):
                if entry.name.lower().endswith(suffixes):
                    files[entry.path] = None
            elif levels == 1 or skip(entry.path) or starts.get(entry.path, 0) is None:
                continue
            elif levels or not entry.is_symlink() or _leads_elsewhere(entry.path, tops):
                pending.append((entry.path, levels and levels - 1))
        if len(files) > limits.MAX_PROJECT_FILES:
            raise _too_many(origin, f"{limits.MAX_PROJECT_FILES:,} Dafny files")
        if folders > limits.MAX_PROJECT_FOLDERS:
            raise _too_many(origin, f"{limits.MAX_PROJECT_FOLDERS:,} folders")
    return sorted(files)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """What a folder holds, or nothing if it cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself, or into a folder that we may not read.
        return False


def _leads_elsewhere(link: str, tops: list[Path]) -> bool:
    """Whether a link's folder is apart from all of `tops`. If so, it becomes one of them."""
    target = Path(realpath(link))
    if any(target.is_relative_to(top) or top.is_relative_to(target) for top in tops):
        return False
    tops.append(target)
    return True


def _too_many(origin: str, limit: str) -> InputError:
    return InputError(f"{shown_path(origin)}: the folders that it names hold more than the limit of {limit}")
