"""The files of one program, as they are found through includes and imports."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.sources.libraries import Library, LibraryModules
from dafny_binding.sources.limits import MAX_LIBRARIES, MAX_PROGRAM_CHARACTERS, MAX_PROGRAM_FILES
from dafny_binding.sources.outline import Catalogue, Outline
from dafny_binding.sources.paths import absolute, folder_of, shown_path
from dafny_binding.sources.watched import WatchedPaths
from dafny_binding.syntax import File, Problem, Program


@frozen
class LoadProblem(Problem):
    """A problem that other programs may share. `cause` is the same in each, and `is_here` where it can be mended."""

    cause: str
    is_here: bool


class Gathering:
    """A program under construction. Its methods raise `InputError` when it grows past the limits."""

    def __init__(self, root: File, folder: str | None, read: Callable[[str], File], watched: WatchedPaths) -> None:
        self._root, self._read, self.watched = root, read, watched
        self._files: list[File] = []
        self._paths: set[str | None] = set()
        self._problems: dict[str, LoadProblem] = {}
        self._characters = 0
        self._catalogues: list[Catalogue] = []
        self._libraries: dict[str, LibraryModules] = {}
        self._add_with_includes(root, folder)

    def program(self) -> Program:
        return Program(self._root, tuple(self._files[1:]), tuple(self._problems.values()))

    def report(self, message: str, span: tuple[int, int] = (0, 0)) -> None:
        self._add_problem(LoadProblem(*span, message, message, is_here=span != (0, 0)))

    def libraries(self) -> list[Library]:
        return [modules.library for modules in self._libraries.values()]

    def offer_sources(self, available: Catalogue) -> None:
        self.watched.share(available.paths)
        self._catalogues.append(available)

    def offer_library(self, modules: LibraryModules) -> None:
        self._libraries[modules.library.path] = modules
        self._catalogues.append(modules.catalogue)
        if len(self._libraries) > MAX_LIBRARIES:
            raise self._past(f"{MAX_LIBRARIES} libraries")
        if sum(other.characters for other in self._libraries.values()) > MAX_PROGRAM_CHARACTERS:
            raise self._past(f"{MAX_PROGRAM_CHARACTERS >> 20} MB of libraries")

    def add_needed(self, outline_of: Callable[[File], Outline]) -> None:
        """Adds the offered files that have what the program wants, and then what those want."""
        pending, met = list(self._files), set[str]()
        while pending and self._catalogues:
            file = pending.pop()
            library = self._libraries.get(folder_of(file.path or ""))
            found = library.outline(file.path) if library and file.path else outline_of(file)
            wants = found.wants - met
            met |= wants
            for path in sorted({path for c in self._catalogues for path in c.serving(wants, found.mentions)}):
                if path not in self._paths:
                    count, library = len(self._files), self._libraries.get(folder_of(path))
                    if library:
                        self._add(library.file(path))
                    else:
                        self._add_with_includes(self._read(path), folder_of(path))
                    pending += self._files[count:]

    def _add_with_includes(self, start: File, folder: str | None) -> None:
        """Adds a file and what it includes, depth first and without recursion.

        A problem is placed on the root's `include` that leads to it. One that the root does not lead to is left out.
        """
        self._add(start)
        chain: dict[str | None, Iterator[tuple[int, int, str]]] = {start.path: start.includes()}
        span = (0, 0)
        while chain:
            includer = next(reversed(chain))
            include = next(chain[includer], None)
            if include is None:
                chain.popitem()
                continue
            span = include[:2] if len(chain) == 1 else span
            path = included_path(include[2], folder_of(includer) if includer else folder)
            problem, cause, is_here = None, path or include[2], len(chain) == 1
            if path is None:
                problem = f"Cannot look for `{include[2]}`: this text has no folder."
            elif path in chain:
                circle = [*list(chain)[list(chain).index(path) :], path]
                names = " -> ".join(Path(step or "").name for step in circle[-8:])
                problem = f"These files include each other in a circle: {names}."
                cause, is_here = "circle of " + min(step or "" for step in circle), path == start.path
            elif path not in self._paths:
                self.watched.add(path)
                try:
                    file = self._read(path)
                except InputError as error:
                    problem = f"Cannot include {error}."
                    problem += "" if is_here else f" The `include` is in {shown_path(includer or '')}."
                else:
                    self._add(file)
                    chain[path] = file.includes()
            if problem and start is self._root:
                self._add_problem(LoadProblem(*span, problem, cause, is_here))

    def _add_problem(self, problem: LoadProblem) -> None:
        """One for each cause: the first, or the first that is the root's own."""
        known = self._problems.get(problem.cause)
        if known is None or (problem.is_here and not known.is_here):
            self._problems[problem.cause] = problem
            self._check_limits()

    def _add(self, file: File) -> None:
        self._files.append(file)
        self._paths.add(file.path)
        self._characters += len(file.source.text)
        if file.path:
            self.watched.add(file.path)
        self._check_limits()

    def _check_limits(self) -> None:
        if len(self._files) + len(self._problems) > MAX_PROGRAM_FILES:
            raise self._past(f"{MAX_PROGRAM_FILES:,} files")
        if self._characters > MAX_PROGRAM_CHARACTERS:
            raise self._past(f"{MAX_PROGRAM_CHARACTERS >> 20} MB")

    def _past(self, limit: str) -> InputError:
        name = shown_path(self._root.path or "the text")
        return InputError(f"{name}: with what it includes and imports, it has more than the limit of {limit}")


def included_path(written: str, folder: str | None) -> str | None:
    """The file that an `include` names, from the folder of the text that holds it."""
    written = written.replace("\\", "/")
    if folder is None and not Path(written).is_absolute():
        return None
    return absolute(os.path.join(folder or "", written))  # noqa: PTH118
