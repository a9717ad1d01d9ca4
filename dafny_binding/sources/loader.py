"""From a path to a program and its spec. Unsaved buffers stand in for their files."""

from collections.abc import Callable, Mapping, Set
from pathlib import Path
from typing import TypeVar, cast

from attrs import evolve, frozen
from cachetools import LRUCache, TTLCache

from dafny_binding.errors import InputError
from dafny_binding.sources import patterns, standard_modules
from dafny_binding.sources.config import CONFIG_NAME, Config, configured_libraries, read_config
from dafny_binding.sources.dafny_options import STANDARD_LIBRARIES, checked_options, language_options
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.gathering import Gathering, included_path
from dafny_binding.sources.libraries import Library, LibraryModules, read_library
from dafny_binding.sources.limits import MAX_PROGRAM_CHARACTERS
from dafny_binding.sources.outline import Catalogue, Outline, catalogue, outline
from dafny_binding.sources.paths import absolute, folder_of, shown_path, stamp_of
from dafny_binding.sources.project import PROJECT_NAME, Available, DafnyProject, available_to, is_compiled, read_project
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
    """A program with all that goes with it. `watched` has every Dafny file whose change or creation could alter it.

    `libraries` has the `.doo` files that are available, and Dafny's own if it is used. The program's options are
    the caller's, else the project's, else the configuration's.
    """

    program: Program
    spec: Program | None
    config: Config
    project: DafnyProject | None
    watched: Set[str]
    folder: str | None = None
    libraries: tuple[Library, ...] = ()

    def library_of(self, path: str | None) -> Library | None:
        """The library that a file of the program or the spec was taken from, if it is not a file on disk."""
        folder = folder_of(path or "")
        return next((library for library in self.libraries if library.path == folder), None)

    def proved_files(self) -> frozenset[str]:
        """The paths of the files that come from a library which says that it was proved."""
        proved = {library.path for library in self.libraries if library.is_proved}
        if not proved:
            return frozenset()
        files = (*self.program.others, *(self.spec.others if self.spec else ()))
        return frozenset(file.path for file in files if file.path and folder_of(file.path) in proved)


class Loader:
    """The reader of programs, for one thread at a time. It parses each file once, and again, in part, when it changes.

    What it learns of folders (configuration, a project's files) it keeps for a few seconds, or until `refresh`.
    `standard_library` gives the path of Dafny's own, or None if it is not found. It is called only for a program that
    uses `Std`. Without it, `Std` is not looked for. `options` are Dafny's language options, for every program.
    """

    def __init__(
        self,
        standard_library: Callable[[], str | Path | None] | None = None,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self._standard_library = standard_library
        self._options = checked_options(options or {})
        self._libraries: LRUCache[tuple[str, bool], tuple[object, LibraryModules | str]] = LRUCache(
            2 * MAX_PROGRAM_CHARACTERS, _library_size
        )
        self._buffers: dict[str, File] = {}
        self._files: LRUCache[str, tuple[object, File]] = LRUCache(_CACHED_CHARACTERS, _size)
        self._outlines: LRUCache[str, tuple[object, Outline]] = LRUCache(50_000)
        self._folders: TTLCache[tuple[str, str], object] = TTLCache(4_096, _FOLDER_SECONDS)
        self._catalogues: LRUCache[str, tuple[tuple[str, ...], Catalogue]] = LRUCache(64)
        self._is_editing = False
        self.parsed_characters = 0
        """How much it has read from disk so far."""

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
        return self._load(file, spec, folder, is_paired=True)

    def program(self, root: str | Path) -> Program:
        """A file with its includes, its project and its libraries, but no spec."""
        return self._load(self.file(root), None, None, is_paired=False).program

    def file(self, path: str | Path) -> File:
        key = absolute(path)
        if key in self._buffers:
            return self._buffers[key]
        if is_compiled(key):
            raise InputError(
                f"{shown_path(key)}: this is a compiled library, which only a project or `libraries` can name"
            )
        stamp, cached = stamp_of(key), self._files.get(key)
        if cached is not None and stamp is not None and cached[0] == stamp:
            return cached[1]
        file = File(key, parse_source(read_text(key), cached and cached[1].source))
        self.parsed_characters += len(file.source.text)
        if len(file.source.text) < _CACHED_CHARACTERS // 2:
            self._files[key] = (stamp, file)
        return file

    def is_in_project(self, path: str | Path) -> bool:
        """Whether a `dfyconfig.toml` covers the file. Raises `InputError` if one cannot be read."""
        return self._project(absolute(path)) is not None

    def config(self, folder: str) -> Config:
        path = self._nearest(folder, CONFIG_NAME)
        return self._remembered("config", path, read_config) if path else Config()

    def _load(self, root: File, spec: str | Path | None, folder: str | None, *, is_paired: bool) -> Loaded:
        self._is_editing |= root.path is None
        folder = folder_of(root.path) if root.path else folder
        config = self.config(folder) if folder else Config()
        watched = WatchedPaths()
        own = Gathering(root, folder, self.file, watched)
        project = self._offer_project(own, root.path) if root.path else None
        options = {**config.dafny, **language_options(project.options if project else {}), **self._options}
        spec_file = self._spec(root.path, spec, config, watched) if is_paired else None
        paired = spec_file and Gathering(spec_file, folder_of(spec_file.path or ""), self.file, watched)
        gatherings = [own, paired] if paired else [own]
        for gathering in gatherings:
            if config.path and config.libraries:
                available = self._remembered("libraries", config.path, lambda _: configured_libraries(config))
                self._offer(gathering, config.path, available)
            gathering.add_needed(self._outline_of)
        if options.get(STANDARD_LIBRARIES) is not False:
            self._add_standard_library(gatherings)
        libraries = tuple(dict.fromkeys(library for gathering in gatherings for library in gathering.libraries()))
        if any(library.is_standard or library.needs_standard for library in libraries):
            options.setdefault(STANDARD_LIBRARIES, True)
        spec_program = paired.program() if paired else None
        return Loaded(evolve(own.program(), options=options), spec_program, config, project, watched, folder, libraries)

    def _offer_project(self, gathering: Gathering, path: str) -> DafnyProject | None:
        project = available = None
        try:
            if project := self._project(path):
                available = self._remembered("available", project.path, lambda _: available_to(project))
        except InputError as error:
            gathering.report(f"{error}. The project's other files are not read.")
        if project and available:
            self._offer(gathering, project.path, available)
        return project

    def _offer(self, gathering: Gathering, origin: str, available: Available) -> None:
        gathering.offer_sources(self._catalogue(origin, available.sources))
        for problem in available.problems:
            gathering.report(f"{problem}.")
        for path in available.compiled:
            self._offer_library(gathering, path, is_standard=False)

    def _offer_library(self, gathering: Gathering, path: str, *, is_standard: bool) -> None:
        gathering.watched.add(path)
        stamp, cached = stamp_of(path), self._libraries.get((path, is_standard))
        if cached is None or cached[0] != stamp:
            try:
                cached = stamp, read_library(path, is_standard=is_standard)
            except InputError as error:
                cached = stamp, f"Cannot read the library {error}."
            self._libraries[path, is_standard] = cached
        if isinstance(cached[1], str):
            gathering.report(cached[1])
        else:
            gathering.offer_library(cached[1])

    def _add_standard_library(self, gatherings: list[Gathering]) -> None:
        """Adds what the program and its spec use of `Std`. That it is missing is said once, by the program."""
        find, own = self._standard_library, gatherings[0]
        if find is None:
            return
        for gathering in gatherings:
            use = standard_modules.first_use(gathering.program().files)
            if use is None:
                continue
            main = self._remembered("standard library", "", lambda _: find())
            if main is None:
                own.report(standard_modules.NOT_FOUND, use if gathering is own else (0, 0))
                return
            for path in standard_modules.standard_files(main):
                self._offer_library(gathering, path, is_standard=True)
            gathering.add_needed(self._outline_of)

    def _catalogue(self, origin: str, sources: tuple[str, ...]) -> Catalogue:
        """The index of the files that a TOML file makes available.

        A run over many files shares one. Where text is being edited, each load looks for files that have changed.
        """
        indexed, known = self._catalogues.get(origin, (None, None))
        if known is None or indexed is not sources or self._is_editing:
            outlines = {path: self._outline(path) for path in sources}
            if known is None or known.outlines != outlines:
                known = catalogue(outlines)
            self._catalogues[origin] = sources, known
        return known

    def _outline_of(self, file: File) -> Outline:
        """A root can be text that was handed to us, which need not be what its path holds."""
        known = self._buffers.get(file.path or "") or self._files.get(file.path or "", (None, None))[1]
        return self._outline(file.path) if file.path and known is file else outline(file.source)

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

    def _spec(self, path: str | None, given: str | Path | None, config: Config, watched: WatchedPaths) -> File | None:
        spec_path = absolute(given) if given is not None else self._paired(path, config, watched)
        if spec_path is None or (given is None and spec_path == path):
            return None
        try:
            return self.file(spec_path)
        except InputError as error:
            raise InputError(f"the spec of {shown_path(path or 'the text')}: {error}") from None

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
        """The nearest project that covers a file. One that cannot be read ends the search, as it does Dafny's."""
        folder = folder_of(path)
        while found := self._nearest(folder, PROJECT_NAME):
            project = self._remembered("project", found, read_project)
            if project.covers(path):
                return project
            folder = folder_of(folder_of(found))
            if folder == folder_of(found):
                break
        return None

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


def _library_size(entry: tuple[object, LibraryModules | str]) -> int:
    return 500 + (0 if isinstance(entry[1], str) else entry[1].characters)
