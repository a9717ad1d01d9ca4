"""From a path to a program and its spec. Unsaved buffers stand in for their files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar, cast

from attrs import frozen
from cachetools import LRUCache, TTLCache

from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.config import CONFIG_NAME, Config, read_config
from dafny_binding.sources.decoding import absolute, read_text, shown_path
from dafny_binding.sources.outline import Outline, outline
from dafny_binding.sources.project import PROJECT_NAME, DafnyProject, read_project
from dafny_binding.syntax import File, Problem, Program, parse_source

T = TypeVar("T")

SPEC_SUFFIX = ".spec.dfy"

_CACHED_CHARACTERS = 3_000_000
_FOLDER_SECONDS = 5


@frozen(eq=False)
class Loaded:
    """`watched` has every Dafny file whose change or creation could alter the result."""

    program: Program
    spec: Program | None
    config: Config
    project: DafnyProject | None
    watched: frozenset[str]
    folder: str | None = None


class Loader:
    """Parses each file once, and again, in part, when it changes. Use it from one thread at a time.

    What it learns of folders (configuration, a project's files) it keeps for a few seconds, or until `refresh`.
    """

    def __init__(self) -> None:
        self._buffers: dict[str, File] = {}
        self._files: LRUCache[str, tuple[object, File]] = LRUCache(_CACHED_CHARACTERS, _size)
        self._outlines: LRUCache[str, tuple[object, Outline]] = LRUCache(50_000)
        self._folders: TTLCache[tuple[str, str], object] = TTLCache(4_096, _FOLDER_SECONDS)

    def set_buffer(self, path: str | Path, text: str) -> File:
        key = absolute(path)
        previous = self._buffers.get(key) or self._files.get(key, (None, None))[1]
        file = self._buffers[key] = File(key, parse_source(text, previous.source if previous else None))
        return file

    def drop_buffer(self, path: str | Path) -> None:
        self._buffers.pop(absolute(path), None)

    def refresh(self) -> None:
        self._folders.clear()

    def load(self, root: str | Path | File, spec: str | Path | None = None, folder: str | None = None) -> Loaded:
        """A file with its includes, its project and its paired spec. Raises `InputError`.

        Text without a path finds its includes and its configuration from `folder`, if there is one.
        """
        file = root if isinstance(root, File) else self.file(root)
        folder = _folder_of(file.path) if file.path else folder
        config = self.config(folder) if folder else Config()
        watched: set[str] = set()
        program, project = self._program(file, folder, config, watched)
        spec_path = absolute(spec) if spec is not None else self._paired(file.path, config, watched)
        if spec_path is None or (spec is None and spec_path == file.path):
            return Loaded(program, None, config, project, frozenset(watched), folder)
        try:
            spec_file = self.file(spec_path)
        except InputError as error:
            raise InputError(f"the spec of {shown_path(file.path or 'the text')}: {error}") from None
        paired, _ = self._program(spec_file, _folder_of(spec_path), config, watched, in_project=False)
        return Loaded(program, paired, config, project, frozenset(watched), folder)

    def program(self, root: str | Path) -> Program:
        """A file with its includes, its project and its libraries, but no spec."""
        folder = _folder_of(absolute(root))
        return self._program(self.file(root), folder, self.config(folder), set())[0]

    def file(self, path: str | Path) -> File:
        key = absolute(path)
        if key in self._buffers:
            return self._buffers[key]
        stamp, cached = _stamp(key), self._files.get(key)
        if cached is not None and stamp is not None and cached[0] == stamp:
            return cached[1]
        file = File(key, parse_source(read_text(key), cached and cached[1].source))
        if len(file.source.text) < _CACHED_CHARACTERS // 2:
            self._files[key] = (stamp, file)
        return file

    def config(self, folder: str) -> Config:
        path = self._nearest(folder, CONFIG_NAME)
        return self._remembered("config", path, read_config) if path else Config()

    def _program(
        self, root: File, folder: str | None, config: Config, watched: set[str], *, in_project: bool = True
    ) -> tuple[Program, DafnyProject | None]:
        files: dict[str | None, File] = {root.path: root}
        problems: list[Problem] = []
        self._follow_includes(root, folder, files, problems, watched)
        project, available = None, []
        try:
            project = self._project(root.path) if in_project and root.path else None
        except InputError as error:
            problems.append(Problem(0, 0, f"{error}. The project's other files are not read."))
        if project is not None:
            available += [*project.files, *self._remembered("library option", project.path, _library_sources)]
        for library in config.libraries:
            available += self._remembered("library", library, lambda found: list(patterns.dafny_files(found)))
        if available:
            watched.update(available)
            self._add_needed(available, files, watched)
        watched.update(path for path in files if path)
        return Program(root, tuple(files.values())[1:], tuple(problems)), project

    def _follow_includes(
        self, root: File, folder: str | None, files: dict[str | None, File], problems: list[Problem], watched: set[str]
    ) -> None:
        """Depth first and without recursion. A problem is placed on the root's `include` that leads to it."""
        chain: dict[str | None, Iterator[tuple[int, int, str]]] = {root.path: root.includes()}
        span = (0, 0)
        while chain:
            includer = next(reversed(chain))
            include = next(chain[includer], None)
            if include is None:
                chain.popitem()
                continue
            span = include[:2] if len(chain) == 1 else span
            path = included_path(include[2], _folder_of(includer) if includer else folder)
            if path is None:
                problems.append(Problem(*span, f"Cannot look for `{include[2]}`: this text has no folder."))
            elif path in chain:
                circle = [*list(chain)[list(chain).index(path) :], path]
                names = " -> ".join(Path(step or "").name for step in circle[-8:])
                problems.append(Problem(*span, f"These files include each other in a circle: {names}."))
            elif path not in files:
                watched.add(path)
                try:
                    files[path] = self.file(path)
                    chain[path] = files[path].includes()
                except InputError as error:
                    problems.append(Problem(*span, f"Cannot include {error}."))

    def _add_needed(self, available: list[str], files: dict[str | None, File], watched: set[str]) -> None:
        offered: dict[str, list[str]] = {}
        for path in available:
            for name in self._outline(path).offers if path not in files else ():
                offered.setdefault(name, []).append(path)
        pending = list(files.values())
        while pending and offered:
            file = pending.pop()
            wants = (self._outline(file.path) if file.path else outline(file.source)).wants
            for path in sorted({path for name in wants & offered.keys() for path in offered.pop(name)}):
                if path not in files:
                    count, files[path] = len(files), self.file(path)
                    self._follow_includes(files[path], _folder_of(path), files, [], watched)
                    pending += list(files.values())[count:]

    def _outline(self, path: str) -> Outline:
        stamp = self._buffers.get(path) or _stamp(path)
        cached = self._outlines.get(path)
        if cached is None or cached[0] != stamp:
            try:
                found = outline(self.file(path).source)
            except InputError:
                found = Outline(frozenset(), frozenset())
            cached = self._outlines[path] = (stamp, found)
        return cached[1]

    def _paired(self, path: str | None, config: Config, watched: set[str]) -> str | None:
        if path is None:
            return None
        if named := config.spec_of(path):
            return named
        if path.lower().endswith(SPEC_SUFFIX) or not patterns.is_dafny(path):
            return None
        siblings = [path[:-4] + suffix for suffix in (SPEC_SUFFIX, ".spec.DFY", ".SPEC.DFY")]
        watched.add(siblings[0])
        return next((sibling for sibling in siblings if sibling in self._buffers or _stamp(sibling)), None)

    def _project(self, path: str) -> DafnyProject | None:
        project_path = self._nearest(_folder_of(path), PROJECT_NAME)
        project = self._remembered("project", project_path, read_project) if project_path else None
        return project if project and project.covers(path) else None

    def _nearest(self, folder: str, name: str) -> str | None:
        def search(start: str) -> str | None:
            candidates = (str(parent / name) for parent in (Path(start), *Path(start).parents))
            return next((candidate for candidate in candidates if _stamp(candidate)), None)

        return self._remembered(name, folder, search)

    def _remembered(self, what: str, path: str, read: Callable[[str], T]) -> T:
        try:
            return cast("T", self._folders[what, path])
        except KeyError:
            value = self._folders[what, path] = read(path)
            return value


def included_path(written: str, folder: str | None) -> str | None:
    """The file that an `include` names, from the folder of the text that holds it."""
    written = written.replace("\\", "/")
    if folder is None and not Path(written).is_absolute():
        return None
    return absolute(Path(folder or "") / written)


def _folder_of(path: str) -> str:
    return os.path.dirname(path)  # noqa: PTH120


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _size(entry: tuple[object, File]) -> int:
    return len(entry[1].source.text) + 500


def _library_sources(project_path: str) -> list[str]:
    return read_project(project_path).library_sources()
