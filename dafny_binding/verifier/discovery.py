"""Looks for Dafny and for its solver."""

import os
import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

from attrs import evolve, frozen

from dafny_binding.verifier.installation import HOW_TO_INSTALL, Dafny, DafnyUnavailable, probe

_WINDOWS = os.name == "nt"
_EDITOR_FOLDERS = (
    ".vscode",
    ".vscode-server",
    ".vscode-insiders",
    ".vscode-server-insiders",
    ".vscode-oss",
    ".cursor",
    ".local/share/code-server",
)
# Each is used from this version of Dafny on. Builds between two releases share a version, and can have the one before.
_BUNDLED_SOLVERS = (((4, 11, 1), "z3-4.16.0"), ((4, 0), "z3-4.12.1"), ((3, 13), "z3-4.8.5"), ((0,), "z3"))
_DOWNLOAD = "the VS Code extension's download"

_probing = threading.Lock()


@frozen
class ExtensionSettings:
    """`dafny.version` and `dafny.cliPath` of the official VS Code extension.

    The second names a program, so an untrusted workspace's value must not be given.
    """

    version: str = "latest stable release"
    cli_path: str = ""


def find_dafny(setting: str | os.PathLike[str] | None = None, extension: ExtensionSettings | None = None) -> Dafny:
    """The Dafny that `setting` or else `DAFNY` names, or else the one that the `extension` runs, or else the first
    usable one in the usual places.

    A name is a program, a `Dafny.dll`, a folder that holds either, or a command on PATH. The search is made afresh at
    each call, so a new install is noticed, but each copy is run only once. That first call blocks for about a second.

    Raises `DafnyUnavailable`.
    """
    for name, origin in ((setting, "the setting or flag"), (os.environ.get("DAFNY"), "DAFNY")):
        if name:
            return _named(os.fspath(name), origin)

    last_resort = None
    problems = []
    for path, origin in chain(_chosen_by(extension) if extension else (), _candidates()):
        try:
            dafny = _load(path, origin)
        except DafnyUnavailable as problem:
            problems.append(str(problem))
            continue
        if not dafny.legacy:
            return dafny
        # 2.3 cannot read most of today's programs, so any newer Dafny is a better guess.
        last_resort = last_resort or dafny
    if last_resort:
        return last_resort
    missing = "Dafny was not found on PATH, among the dotnet tools or in the VS Code extension's download."
    raise DafnyUnavailable(f"{' '.join(dict.fromkeys(problems)) or missing} {HOW_TO_INSTALL}")


def find_solver(dafny: Dafny) -> Path | None:
    """The Z3 beside Dafny, or else on PATH, which is where Dafny looks. A wrapper script can hide the former."""
    # A release brings two, and uses the one that it knows by name, which need not be the newer.
    folder = dafny.path.resolve().parent / "z3" / "bin"
    for since, name in _BUNDLED_SOLVERS:
        if dafny.version >= since and (bundled := sorted(folder.glob(f"{name}*"), key=_numbers)):
            return bundled[-1]
    return next(_on_path("z3"), None)


def _named(name: str, origin: str) -> Dafny:
    path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path.expanduser raises for an unknown user.)
    # A bare name is a command, as in a shell, and never a file of the working folder.
    found = next(_on_path(name), None) if Path(name).name == name else next(_at(path), None)
    if found is None:
        raise DafnyUnavailable(f'There is no Dafny at "{name}", which {origin} names. Correct or remove it.')
    try:
        return _load(found, origin)
    except DafnyUnavailable as problem:
        raise DafnyUnavailable(f"{problem} {HOW_TO_INSTALL}") from problem


def _candidates() -> Iterator[tuple[Path, str]]:
    for path in _on_path("dafny"):
        yield path, "PATH"
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    if not home.is_absolute():
        return
    for path in _programs(Path(os.environ.get("DOTNET_CLI_HOME") or home) / ".dotnet" / "tools", "dafny"):
        yield path, "the dotnet tools"
    for _, path in _downloads():
        yield path, _DOWNLOAD


def _chosen_by(extension: ExtensionSettings) -> Iterator[tuple[Path, str]]:
    if extension.version != "custom":
        pattern = {"latest stable release": r"[\d.]+", "latest nightly": "nightly.*"}.get(extension.version)
        for release, path in _downloads():
            if re.fullmatch(pattern or re.escape(extension.version), release):
                yield path, _DOWNLOAD
    elif extension.cli_path:
        # The extension reads a relative path from its own folder.
        named = Path(extension.cli_path)
        for place in [named] if named.is_absolute() else [folder / named for folder in _extension_folders()]:
            for path in _at(place):
                yield path, "the VS Code extension's `dafny.cliPath`"


def _extension_folders() -> list[Path]:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    if not home.is_absolute():
        return []
    return [path for editor in _EDITOR_FOLDERS for path in (home / editor).glob("extensions/dafny-lang.ide-vscode-*")]


def _downloads() -> list[tuple[str, Path]]:
    """Each release's name and its program, the newest first."""
    releases = [release for folder in _extension_folders() for release in folder.glob("out/resources/*")]
    return [
        (release.name, path)
        for release in sorted(releases, key=lambda release: (_numbers(release), release.name), reverse=True)
        for folder in (release / "github" / "dafny", *release.glob("custom/*/dafny/Binaries"))
        for path in _at(folder)
    ]


def _numbers(path: Path) -> list[int]:
    """Orders versioned names. A nightly's date is not a version, so it comes before every release."""
    return [] if path.name.startswith("nightly") else [int(digits) for digits in re.findall(r"\d+", path.name)]


def _at(path: Path) -> Iterator[Path]:
    if _is_file(path):
        yield path
        return
    yield from _programs(path.parent, path.name)
    yield from _programs(path, "dafny")
    if _is_file(path / "Dafny.dll"):
        yield path / "Dafny.dll"


def _on_path(name: str) -> Iterator[Path]:
    # Unlike `shutil.which`, this never looks in the working folder, which may be a workspace that nobody trusts.
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute():
            yield from _programs(folder, name)


def _programs(folder: Path, name: str) -> Iterator[Path]:
    suffixes = (".exe", ".bat", ".cmd")
    for suffix in suffixes if _WINDOWS and not name.lower().endswith(suffixes) else ("",):
        path = folder / (name + suffix)
        if _is_file(path) and os.access(path, os.X_OK):
            yield path


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises in a folder that we may not read.)


def _load(path: Path, origin: str) -> Dafny:
    command = (str(_dotnet(path)), str(path)) if path.suffix.lower() == ".dll" else (str(path),)
    try:
        status = path.stat()
    except OSError as error:
        raise DafnyUnavailable(f"{path} could not be read: {error.strerror}.") from error
    with _probing:
        dafny = _probe_once(path, command, (status.st_ino, status.st_mtime_ns, status.st_size))
    if not dafny.supported:
        raise DafnyUnavailable(f"{dafny} at {path} is too old: 3.13 or later is needed.")
    return evolve(dafny, origin=origin)


@lru_cache(maxsize=32)
def _probe_once(path: Path, command: tuple[str, ...], _stamp: tuple[int, ...]) -> Dafny:
    return probe(path, command)


def _dotnet(library: Path) -> Path:
    root = os.environ.get("DOTNET_ROOT")
    for path in (*_on_path("dotnet"), *(_programs(Path(root).absolute(), "dotnet") if root else ())):
        return path
    raise DafnyUnavailable(f"{library} needs the .NET runtime, but `dotnet` is neither on PATH nor in DOTNET_ROOT.")
