"""Where the standard library of the installed Dafny is. Nothing is started to find out."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from dafny_binding.verifier.discovery import _at, _candidates, _is_file, _numbers, _on_path

_NAME = "DafnyStandardLibraries.doo"


def find_standard_library(setting: str | os.PathLike[str] | None = None) -> Path | None:
    """The library of the Dafny that `setting` or else `DAFNY` names, or else of the first in the usual places with one.

    The places are those of `find_dafny`. A Dafny before 4.4 has none.
    """
    name = os.fspath(setting or os.environ.get("DAFNY", ""))
    if not name:
        programs: Iterator[Path] = (path for path, _ in _candidates())
    elif Path(name).name == name:
        programs = islice(_on_path(name), 1)
    else:
        programs = islice(_at(Path(os.path.expanduser(name)).absolute()), 1)  # noqa: PTH111
    return next((path for program in programs for path in _places(program) if _is_file(path)), None)


def _places(program: Path) -> Iterator[Path]:
    """Dafny's build puts the library beside `Dafny.dll`, which is not always beside the program that starts it."""
    folder = program.resolve().parent
    # A release archive, the VS Code extension's download, or a build from source.
    yield folder / _NAME
    # A dotnet tool: .store/dafny/VERSION/dafny/VERSION/tools/FRAMEWORK/any. The newest version comes first.
    for version in sorted(folder.glob(".store/dafny/*"), key=_numbers, reverse=True):
        yield from version.glob(f"dafny/*/tools/*/any/{_NAME}")
    # A script in `bin` or `Scripts`, as package managers and Dafny's own repository have.
    for home in ("libexec", "lib/dafny", "Binaries"):
        yield folder.parent / home / _NAME
