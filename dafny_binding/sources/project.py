"""Dafny's own project file, `dfyconfig.toml`, read as Dafny 4.11 reads it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.limits import MAX_BASES, MAX_LIBRARIES
from dafny_binding.sources.paths import absolute, shown_path, stamp_of
from dafny_binding.sources.search import search
from dafny_binding.sources.toml import check_one_of, read_toml

PROJECT_NAME = "dfyconfig.toml"

_KEYS = ("base", "includes", "excludes", "options")
_SOURCES = (".dfy", ".dfyi")


@frozen(eq=False)
class DafnyProject:
    """A project as it was read. `includes` and `excludes` are absolute patterns.

    `files` has the sources that they matched, and `compiled` the `.doo` files.
    """

    path: str
    options: Mapping[str, Any]
    includes: tuple[str, ...]
    excludes: tuple[str, ...]
    files: tuple[str, ...]
    compiled: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        return _covered(path, self.includes, self.excludes)


@frozen
class Available:
    """What a project or a configuration lets a program import: source files and `.doo` files."""

    sources: tuple[str, ...]
    compiled: tuple[str, ...]
    problems: tuple[str, ...] = ()


def read_project(path: str) -> DafnyProject:
    """Raises `InputError`."""
    options, written, excludes = _settings(path, ())
    includes = (_pattern(Path(path).parent, "**/*.dfy"),) if written is None else written
    starts: dict[str, int | None] = {}
    for start, depth in map(_start, includes):
        known = starts.get(start, 0)
        starts[start] = None if depth is None or known is None else max(depth, known)
    found = search(starts, path, (*_SOURCES, ".doo"), lambda folder: _matches(folder, excludes))
    covered = sorted(file for file in found if _covered(file, includes, excludes))
    files = tuple(file for file in covered if not is_compiled(file))
    return DafnyProject(path, options, includes, excludes, files, tuple(filter(is_compiled, covered)))


def available_to(project: DafnyProject) -> Available:
    """A project's own files, and those of its `library` option. Raises `InputError`.

    A library that is a project is read as its sources. Dafny would build it, and write the result beside them.
    """
    sources: list[str] = []
    compiled: list[str] = []
    problems: list[str] = []
    pending, seen, projects = [project], {project.path}, 0
    while pending:
        current = pending.pop()
        folders = []
        for path in _libraries(current):
            if path in seen:
                continue
            seen.add(path)
            if is_compiled(path):
                compiled.append(path)
            elif stamp_of(path) is None:
                problems.append(f"{shown_path(current.path)}: the library `{shown_path(path)}` does not exist")
            elif path.lower().endswith(".toml"):
                pending.append(read_project(path))
                projects += 1
                _check_count(projects, project)
            elif path.lower().endswith(_SOURCES):
                sources.append(path)
            else:
                folders.append(path)
        sources += [*current.files, *search(dict.fromkeys(folders), current.path, (".dfy",))]
        compiled += current.compiled
    return Available(tuple(dict.fromkeys(sources)), tuple(dict.fromkeys(compiled)), tuple(problems))


def is_compiled(path: str) -> bool:
    return path.lower().endswith(".doo")


def _check_count(projects: int, project: DafnyProject) -> None:
    if projects > MAX_LIBRARIES:
        raise InputError(f"{shown_path(project.path)}: it has more libraries than the limit of {MAX_LIBRARIES}")


def _libraries(project: DafnyProject) -> list[str]:
    """The paths of the `library` option. Even those that a base names start from the project's own folder."""
    value = project.options.get("library", [])
    items = value if isinstance(value, list) else [value]
    names = [name.strip() for item in items for name in str(item).split(",") if name.strip()]
    patterns.check(names, "library", project.path)
    return [absolute(Path(project.path).parent / name.replace("\\", "/")) for name in names]


def _settings(path: str, derived: tuple[str, ...]) -> tuple[dict[str, Any], tuple[str, ...] | None, tuple[str, ...]]:
    """The options, includes and excludes, with those of the bases. The includes are None if the default applies."""
    if path in derived:
        raise InputError(f"{shown_path(path)}: it is its own `base`")
    if len(derived) > MAX_BASES:
        raise InputError(f"{shown_path(derived[0])}: its chain of `base` files is longer than the limit of {MAX_BASES}")
    table = read_toml(path)
    for key in table:
        check_one_of(key, _KEYS, "key", path)
    options = table.get("options", {})
    if not isinstance(options, dict) or not isinstance(table.get("base", ""), str):
        raise InputError(f"{shown_path(path)}: `options` must be a table, and `base` a path")
    includes, excludes = _patterns(table, "includes", path), _patterns(table, "excludes", path)
    if "base" in table:
        patterns.check([table["base"]], "base", path)
        base = absolute(Path(path).parent / table["base"].replace("\\", "/"))
        base_options, base_includes, base_excludes = _settings(base, (*derived, path))
        options = base_options | options
        includes += _without(base_includes or (), excludes)
        excludes += _without(base_excludes, includes)
    return options, includes if includes or "includes" in table else None, excludes


def _without(listed: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    unwanted = set(others)
    return tuple(pattern for pattern in listed if pattern not in unwanted)


def _patterns(table: dict[str, Any], key: str, path: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(f"{shown_path(path)}: `{key}` must be a list of strings")
    patterns.check(value, key, path)
    return tuple(_pattern(Path(path).parent, item) for item in value)


def _pattern(folder: Path, written: str) -> str:
    """An absolute pattern, with the shorthands of .NET's globbing spelled out."""
    written = written.replace("\\", "/")
    names = []
    for name in Path(absolute(folder / written)).as_posix().split("/"):
        if name.startswith("**."):
            names.append("**")
        names.append(name if name == "**" else re.sub(r"\*+", "*", "*" if name == "*.*" else name))
    return "/".join([*names, "**"] if written.endswith("/") else names)


def _start(pattern: str) -> tuple[str, int | None]:
    """The file or folder at which the search for a pattern starts, and how many levels it has to go down, if known."""
    fixed, star, rest = pattern.partition("*")
    if not star:
        return absolute(pattern), 0
    return absolute(fixed.rpartition("/")[0] + "/"), None if "**" in pattern else rest.count("/") + 1


def _covered(path: str, includes: tuple[str, ...], excludes: tuple[str, ...]) -> bool:
    """An exclude that matches a folder leaves out all that is in it. An include must match the file itself."""
    if not _matches(path, includes):
        return False
    return not (excludes and any(_matches(str(part), excludes) for part in (path, *Path(path).parents)))


def _matches(path: str, listed: tuple[str, ...]) -> bool:
    """Dafny ignores case here, on every system."""
    posix = Path(path).as_posix().lower()
    plain, wild = _sorted_out(listed)
    return posix in plain or any(patterns.match(pattern, posix, stars_only=True) is not None for pattern in wild)


@lru_cache(maxsize=64)
def _sorted_out(listed: tuple[str, ...]) -> tuple[frozenset[str], list[str]]:
    """The plain paths, which can be looked up, and the patterns, which must each be tried."""
    lowered = [pattern.lower() for pattern in listed]
    return frozenset(lowered), [pattern for pattern in lowered if "*" in pattern]
