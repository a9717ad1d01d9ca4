"""The two sides of a diff: their files, by names that correspond."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dafny_binding.diff import git
from dafny_binding.engine.files import Loading, find_files
from dafny_binding.errors import InputError
from dafny_binding.semantics.world import World
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.loader import Loaded, Loader
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.sources.patterns import is_dafny
from dafny_binding.syntax import File, Source, parse_source

_ROOT = ""


class Side:
    """One version. `files` has the path of each file, by a name that is the same in the other version.

    A revision's files are in a temporary folder, and are shown as if they were in `home`.
    """

    def __init__(self, loader: Loader, place: Path, home: Path) -> None:
        self.loader, self._place, self._home = loader, place, home
        self.problems: list[str] = []
        self.files = self._files()
        self._programs: dict[str, tuple[Loaded, World]] = {}
        self._texts: dict[str, str] = {}

    def text(self, name: str) -> str:
        """Raises `InputError`."""
        if name not in self._texts:
            self._texts[name] = read_text(self.files[name])
        return self._texts[name]

    def program(self, name: str) -> tuple[Loaded, World]:
        """A file with all that it needs. Raises `InputError`."""
        if name not in self._programs:
            loaded = self.loader.load(self.files[name])
            self._programs[name] = loaded, World(loaded.program, loaded.spec)
        return self._programs[name]

    def shown(self, path: str | None) -> str:
        return shown_path(os.path.normpath(self._home / os.path.relpath(path or "", self._place)))

    def _files(self) -> dict[str, str]:
        place = self._place
        if place.is_dir():
            found, problems = find_files(self.loader, [str(place)])
            self.problems += [problem for problem in problems if not problem.endswith("no .dfy files in this folder")]
            return {Path(path).relative_to(place).as_posix(): path for path in found}
        if not place.exists():
            return {}
        loaded = self.loader.load(place)
        others = [*loaded.program.others, *(loaded.spec.files if loaded.spec else ())]
        paths = [file.path for file in others if file.path and not loaded.library_of(file.path)]
        return {_ROOT: str(place), **{Path(os.path.relpath(path, place.parent)).as_posix(): path for path in paths}}


@contextmanager
def open_sides(base: str, head: str | None, loading: Loading) -> Iterator[tuple[Side, Side]]:
    """Each is a file, a folder or a revision. Beside a path, a revision means that path in it. Raises `InputError`."""
    paths = [Path(absolute(name)) for name in (base, head) if name is not None and os.path.exists(name)]  # noqa: PTH110
    if not paths and head is not None and is_dafny(head):
        paths = [Path(absolute(head))]  # The file has been deleted.
    sources: dict[str, Source] = {}

    def side(place: Path, home: Path) -> Side:
        return Side(_SharingLoader(loading, sources), place, home)

    if len(paths) == 2:
        if paths[0].is_dir() != paths[1].is_dir():
            raise InputError(f"{base} and {head} are a file and a folder; compare two of a kind")
        old, new = (side(path, path) for path in paths)
        # A solution that is compared with its own spec does not also bring that along.
        for one, other in ((old, paths[1]), (new, paths[0])):
            one.files = {name: path for name, path in one.files.items() if name == _ROOT or path != str(other)}
        yield _with_dafny_files(old, new, paths[1])
        return
    repository = git.repository_of(paths[0] if paths else Path.cwd())
    # A folder may be called `main` too, and then there is nothing to compare it with.
    if head is None and paths and not (repository and git.tree_of(repository, base)):
        raise InputError(f"{base} is not a git revision; give a second file or folder to compare it with")
    if head is None and paths:
        paths, repository = [], git.repository_of(Path.cwd())
    missing = head if paths and os.path.exists(base) else base  # noqa: PTH110
    if repository is None:
        raise InputError(f"{missing}: no such file or folder, and there is no git repository to look for a revision in")
    home = paths[0] if paths else repository
    with TemporaryDirectory(prefix="dafny-binding-") as scratch:
        sides = []
        for number, name in enumerate((base, head)):
            if name is None or (paths and name != missing):
                sides.append(_without_ignored(side(home, home), repository))
            elif tree := git.tree_of(repository, name):
                git.copy_tree(repository, tree, Path(scratch, str(number)))
                sides.append(side(Path(scratch, str(number)) / home.relative_to(repository), home))
            else:
                raise InputError(f"{name}: no such file, folder or git revision")
        yield _with_dafny_files(sides[0], sides[1], home)


class _SharingLoader(Loader):
    """A loader that parses a text once for both sides. Of a changed file it parses only the part that differs."""

    def __init__(self, loading: Loading, sources: dict[str, Source]) -> None:
        super().__init__(loading.standard_library, dict(loading.options))
        self._sources = sources
        self._read: dict[str, File] = {}

    def file(self, path: str | Path) -> File:
        key = absolute(path)
        if key not in self._read:
            text, name = read_text(key), Path(key).name
            self._sources[name] = self._sources.get(text) or parse_source(text, self._sources.get(name))
            self._sources[text] = self._sources[name]
            self._read[key] = File(key, self._sources[text])
        return self._read[key]


def _without_ignored(side: Side, repository: Path) -> Side:
    names = {Path(os.path.relpath(path, repository)).as_posix(): name for name, path in side.files.items()}
    for ignored in git.ignored(repository, list(names)):
        if names[ignored] != _ROOT:
            del side.files[names[ignored]]
    return side


def _with_dafny_files(old: Side, new: Side, place: Path) -> tuple[Side, Side]:
    if not (old.files or new.files):
        raise InputError(f"{shown_path(place)}: there are no .dfy files in either version")
    return old, new
