"""From a path to a program and its spec. Unsaved buffers stand in for their files."""

from collections.abc import Callable, Iterable, Set
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from attrs import frozen
from cachetools import LRUCache, TTLCache

from dafny_binding.errors import InputError
from dafny_binding.sources import patterns
from dafny_binding.sources.config import CONFIG_NAME, Config, read_config
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.gathering import Gathering, included_path
from dafny_binding.sources.outline import Catalogue, Outline, catalogue, outline
from dafny_binding.sources.paths import absolute, folder_of, shown_path, stamp_of
from dafny_binding.sources.project import PROJECT_NAME, DafnyProject, read_project
from dafny_binding.sources.watched import WatchedPaths
from dafny_binding.syntax import File, Program, parse_source

__all__ = ["SPEC_SUFFIX", "Loaded", "Loader", "included_path"]

T = TypeVar("T")

SPEC_SUFFIX = ".spec.dfy"

# A parsed character takes about 100 bytes, so this is a few hundred MB.
_CACHED_CHARACTERS = 3_000_000
# How late an editor that reports no file events learns of a new file.
_FOLDER_SECONDS = 5


@frozen(eq=False)
class Loaded:
    """A program with all that goes with it. `watched` has every Dafny file whose change or creation could alter it."""

    program: Program
    spec: Program | None
    config: Config
    project: DafnyProject | None
    watched: Set[str]
    folder: str | None = None


class Loader:
    """The reader of programs, for one thread at a time. It parses each file once, and again, in part, when it changes.

    What it learns of folders (configuration, a project's files) it keeps for a few seconds, or until `refresh`.
    """

    def __init__(self) -> None:
        self._buffers: dict[str, File] = {}
        self._files: LRUCache[str, tuple[object, File]] = LRUCache(_CACHED_CHARACTERS, _size)
        self._outlines: LRUCache[str, tuple[object, Outline]] = LRUCache(50_000)
        self._folders: TTLCache[tuple[str, str], object] = TTLCache(4_096, _FOLDER_SECONDS)
        self._is_editing = False

    def set_buffer(self, path: str | Path, text: str) -> File:
        key, self._is_editing = absolute(path), True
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
        self._is_editing |= file.path is None
        folder = folder_of(file.path) if file.path else folder
        config = self.config(folder) if folder else Config()
        watched = WatchedPaths()
        program, project = self._program(file, folder, config, watched)
        spec_path = absolute(spec) if spec is not None else self._paired(file.path, config, watched)
        if spec_path is None or (spec is None and spec_path == file.path):
            return Loaded(program, None, config, project, watched, folder)
        try:
            spec_file = self.file(spec_path)
        except InputError as error:
            raise InputError(f"the spec of {shown_path(file.path or 'the text')}: {error}") from None
        paired, _ = self._program(spec_file, folder_of(spec_path), config, watched, in_project=False)
        return Loaded(program, paired, config, project, watched, folder)

    def program(self, root: str | Path) -> Program:
        """A file with its includes, its project and its libraries, but no spec."""
        folder = folder_of(absolute(root))
        return self._program(self.file(root), folder, self.config(folder), WatchedPaths())[0]

    def file(self, path: str | Path) -> File:
        key = absolute(path)
        if key in self._buffers:
            return self._buffers[key]
        stamp, cached = stamp_of(key), self._files.get(key)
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
        self, root: File, folder: str | None, config: Config, watched: WatchedPaths, *, in_project: bool = True
    ) -> tuple[Program, DafnyProject | None]:
        gathering = Gathering(root, folder, self.file, watched)
        project, catalogues = None, []
        try:
            project = self._project(root.path) if in_project and root.path else None
            if project is not None:
                catalogues.append(self._catalogue(project.path, lambda: [*project.files, *project.library_sources()]))
        except InputError as error:
            gathering.report(f"{error}. The project's other files are not read.")
        if config.path and config.libraries:
            catalogues.append(self._catalogue(config.path, partial(patterns.search, config.libraries, config.path)))
        if catalogues:
            gathering.add_needed(
                catalogues, lambda file: self._outline(file.path) if file.path else outline(file.source)
            )
        return gathering.program(), project

    def _catalogue(self, origin: str, list_files: Callable[[], Iterable[str]]) -> Catalogue:
        """The index of the files that a TOML file makes available.

        A run over many files shares one. Where text is being edited, each load looks for files that have changed.
        """

        def index(paths: Iterable[str]) -> Catalogue:
            return catalogue({path: self._outline(path) for path in paths})

        known = self._remembered("catalogue", origin, lambda _: index(list_files()))
        if self._is_editing and any(self._outline(path) != old for path, old in known.outlines.items()):
            known = self._folders["catalogue", origin] = index(known.outlines)
        return known

    def _outline(self, path: str) -> Outline:
        stamp = self._buffers.get(path) or stamp_of(path)
        cached = self._outlines.get(path)
        if cached is None or cached[0] != stamp:
            try:
                found = outline(self.file(path).source)
            except InputError:
                found = Outline(frozenset(), frozenset())
            cached = self._outlines[path] = (stamp, found)
        return cached[1]

    def _paired(self, path: str | None, config: Config, watched: WatchedPaths) -> str | None:
        if path is None:
            return None
        if named := config.spec_of(path):
            return named
        if path.lower().endswith(SPEC_SUFFIX) or not patterns.is_dafny(path):
            return None
        siblings = [path[:-4] + suffix for suffix in (SPEC_SUFFIX, ".spec.DFY", ".SPEC.DFY")]
        watched.add(siblings[0])
        return next((sibling for sibling in siblings if sibling in self._buffers or stamp_of(sibling)), None)

    def _project(self, path: str) -> DafnyProject | None:
        project_path = self._nearest(folder_of(path), PROJECT_NAME)
        project = self._remembered("project", project_path, read_project) if project_path else None
        return project if project and project.covers(path) else None

    def _nearest(self, folder: str, name: str) -> str | None:
        def search(start: str) -> str | None:
            candidates = (str(parent / name) for parent in (Path(start), *Path(start).parents))
            return next((candidate for candidate in candidates if stamp_of(candidate)), None)

        return self._remembered(name, folder, search)

    def _remembered(self, what: str, path: str, read: Callable[[str], T]) -> T:
        """The result of `read`, or its refusal, which may have been as slow to reach."""
        try:
            value = self._folders[what, path]
        except KeyError:
            try:
                value = read(path)
            except InputError as error:
                value = error
            self._folders[what, path] = value
        if isinstance(value, InputError):
            raise InputError(str(value))
        return cast("T", value)


def _size(entry: tuple[object, File]) -> int:
    return len(entry[1].source.text) + 500
