"""Dafny's own project file, `dfyconfig.toml`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.config import read_toml
from dafny_binding.sources.decoding import absolute, shown_path

PROJECT_NAME = "dfyconfig.toml"


@frozen(eq=False)
class DafnyProject:
    """`includes` and `excludes` are absolute patterns. `files` has what they matched when the project was read."""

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
        paths = [Path(self.path).parent / str(name) for name in (names if isinstance(names, list) else [names])]
        found = [file for path in paths for file in (patterns.dafny_files(path) if path.is_dir() else [str(path)])]
        return [absolute(file) for file in found if patterns.is_dafny(file)]


def read_project(path: str) -> DafnyProject:
    options, includes, excludes = _settings(path, ())
    found = {file for pattern in includes for file in _candidates(pattern)}
    return DafnyProject(
        path, options, includes, excludes, tuple(sorted(f for f in found if _covered(f, includes, excludes)))
    )


def _settings(path: str, derived: tuple[str, ...]) -> tuple[dict[str, Any], tuple[str, ...], tuple[str, ...]]:
    if path in derived:
        raise InputError(f"{shown_path(path)}: it is its own `base`")
    table, folder = read_toml(path), Path(path).parent
    options = table.get("options", {})
    if not isinstance(options, dict) or not isinstance(table.get("base", ""), str):
        raise InputError(f"{shown_path(path)}: `options` must be a table, and `base` a path")
    lists = []
    for key, default in (("includes", [] if "base" in table else ["**/*.dfy"]), ("excludes", [])):
        value = table.get(key, default)
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InputError(f"{shown_path(path)}: `{key}` must be a list of strings")
        lists.append(tuple(Path(absolute(folder / item.replace("\\", "/"))).as_posix() for item in value))
    includes, excludes = lists
    if "base" not in table:
        return options, includes, excludes
    base_options, base_includes, base_excludes = _settings(absolute(folder / table["base"]), (*derived, path))
    return (
        base_options | options,
        base_includes + includes,
        (*[e for e in base_excludes if e not in includes], *excludes),
    )


def _covered(path: str, includes: tuple[str, ...], excludes: tuple[str, ...]) -> bool:
    posix = Path(path).as_posix()

    def matches(pattern: str) -> bool:
        return patterns.match(pattern, posix) is not None or posix.startswith(pattern + "/")

    return any(map(matches, includes)) and not any(map(matches, excludes))


def _candidates(pattern: str) -> list[str]:
    fixed = re.split(r"[*?]", pattern)[0]
    if fixed == pattern and Path(pattern).is_file():
        return [absolute(pattern)] if patterns.is_dafny(pattern) else []
    return list(patterns.dafny_files(absolute(fixed if fixed == pattern else fixed.rpartition("/")[0] + "/")))
