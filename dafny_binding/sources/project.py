"""Dafny's own project file, `dfyconfig.toml`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.limits import MAX_BASES
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.sources.toml import read_toml

PROJECT_NAME = "dfyconfig.toml"


@frozen(eq=False)
class DafnyProject:
    """A project as it was read. `includes` and `excludes` are absolute patterns, and `files` what they matched."""

    path: str
    options: Mapping[str, Any]
    includes: tuple[str, ...]
    excludes: tuple[str, ...]
    files: tuple[str, ...]

    def covers(self, path: str) -> bool:
        return _covered(path, self.includes, self.excludes)

    def library_sources(self) -> list[str]:
        """The Dafny source that the `library` option names. A compiled `.doo` cannot be read."""
        names = self.options.get("library", [])
        written = [str(name) for name in (names if isinstance(names, list) else [names])]
        patterns.check(written, "library", self.path)
        paths = [absolute(Path(self.path).parent / name) for name in written]
        return patterns.search(paths, self.path)


def read_project(path: str) -> DafnyProject:
    options, includes, excludes = _settings(path, ())
    found = patterns.search(map(_start, includes), path)
    files = tuple(sorted(file for file in found if _covered(file, includes, excludes)))
    return DafnyProject(path, options, includes, excludes, files)


def _settings(path: str, derived: tuple[str, ...]) -> tuple[dict[str, Any], tuple[str, ...], tuple[str, ...]]:
    if path in derived:
        raise InputError(f"{shown_path(path)}: it is its own `base`")
    if len(derived) > MAX_BASES:
        raise InputError(f"{shown_path(derived[0])}: its chain of `base` files is longer than the limit of {MAX_BASES}")
    table, folder = read_toml(path), Path(path).parent
    options = table.get("options", {})
    if not isinstance(options, dict) or not isinstance(table.get("base", ""), str):
        raise InputError(f"{shown_path(path)}: `options` must be a table, and `base` a path")
    lists = []
    for key, default in (("includes", [] if "base" in table else ["**/*.dfy"]), ("excludes", [])):
        value = table.get(key, default)
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InputError(f"{shown_path(path)}: `{key}` must be a list of strings")
        patterns.check(value, key, path)
        lists.append(tuple(Path(absolute(folder / item.replace("\\", "/"))).as_posix() for item in value))
    includes, excludes = lists
    if "base" not in table:
        return options, includes, excludes
    patterns.check([table["base"]], "base", path)
    base_options, base_includes, base_excludes = _settings(absolute(folder / table["base"]), (*derived, path))
    return (
        base_options | options,
        base_includes + includes,
        (*[e for e in base_excludes if e not in includes], *excludes),
    )


def _covered(path: str, includes: tuple[str, ...], excludes: tuple[str, ...]) -> bool:
    posix = Path(path).as_posix()
    return _matches(posix, includes) and not _matches(posix, excludes)


def _matches(posix: str, listed: tuple[str, ...]) -> bool:
    plain, wild = _sorted_out(listed)
    if posix in plain or any(parent.as_posix() in plain for parent in Path(posix).parents):
        return True
    return any(patterns.match(pattern, posix) is not None for pattern in wild)


@lru_cache(maxsize=64)
def _sorted_out(listed: tuple[str, ...]) -> tuple[frozenset[str], list[str]]:
    """The plain paths, which can be looked up, and the patterns, which must each be tried."""
    wild = [pattern for pattern in listed if re.search(r"[*?{]", pattern)]
    return frozenset(listed), wild


def _start(pattern: str) -> str:
    """The file or folder at which the search for a pattern starts."""
    fixed = re.split(r"[*?]", pattern)[0]
    return absolute(fixed if fixed == pattern else fixed.rpartition("/")[0] + "/")
