"""Builds a crate with its driver, in a folder where the runtime is built only once."""

import hashlib
import json
import os
import re
import shutil
from pathlib import Path

from dafny_binding.generate.translation.results import MissingTool, Obstacle
from dafny_binding.generate.translation.rust_target import LIBRARY, MANIFEST
from dafny_binding.generate.translation.translator import FileContents, write_files
from dafny_binding.verifier.processes import CouldNotRun, IsCancelled, run

CRATES = ("itertools", "num", "once_cell")
"""What Dafny's runtime depends on."""

HOW_TO_INSTALL = "Install Rust from https://rustup.rs."

_DEBIAN_CRATES = Path("/usr/share/cargo/registry")
_SUFFIX = ".exe" if os.name == "nt" else ""
# The first build takes about 15 s, and a download may come before it.
_SECONDS = 600
_VERSION = re.compile(rf'^({"|".join(CRATES)}) = "[^"]*"'.encode(), re.MULTILINE)
_RUSTC_ERROR = re.compile(r"^(\S+?):\d+:\d+: error(?:\[(E\d+)\])?: (.*)", re.MULTILINE)
_MEANINGS = {
    "E0381": "a variable is used before it has a value, as after `assume false`",
    "E0282": "Rust cannot infer a type; bind the comprehension or the empty collection to a typed variable",
    "E0599": "the Rust calls something that Dafny did not write",
}


def find_cargo() -> Path:
    """On PATH or where rustup puts it, and never in the working folder. Raises `MissingTool`."""
    for folder in (*map(Path, os.get_exec_path()), _cargo_home() / "bin"):
        if folder.is_absolute() and (found := shutil.which(folder / f"cargo{_SUFFIX}")):
            return Path(found)
    raise MissingTool(f"cargo was not found. {HOW_TO_INSTALL}")


def system_crates() -> Path | None:
    """The folder of Debian's and Ubuntu's crates, if it has all that the runtime needs."""
    return _DEBIAN_CRATES if all(any(_DEBIAN_CRATES.glob(f"{name}-[0-9]*")) for name in CRATES) else None


def has_downloaded_crates() -> bool:
    return all(any(_cargo_home().glob(f"registry/cache/*/{name}-[0-9]*.crate")) for name in CRATES)


def built_driver(
    crate: FileContents, driver: str, workspace: Path, scratch: Path, is_cancelled: IsCancelled | None
) -> Path:
    """The executable, in `scratch`. Builds in one `workspace` take turns. Raises `Obstacle`."""
    from filelock import FileLock

    cargo, vendored = find_cargo(), system_crates()
    command = [str(cargo), "build", "--release", "--jobs", "1", "--message-format", "short", "--color", "never"]
    command += ["--manifest-path", str(workspace / "Cargo.toml"), "--target-dir", str(workspace / "target")]
    if vendored:
        command += ["--offline", "--config", 'source.crates-io.replace-with="system"']
        command += ["--config", f"source.system.directory={json.dumps(str(vendored))}"]
    executable = workspace / "target" / "release" / f"driver{_SUFFIX}"
    workspace.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace / "build.lock"):
        sources = _sources(crate, driver.encode(), any_version=vendored is not None)
        for stale in workspace.glob("generated/*.rs"):
            if stale.relative_to(workspace).as_posix() not in sources:
                stale.unlink()
        write_files(workspace, sources)
        try:
            completed = run(command, {}, seconds=_SECONDS, is_cancelled=is_cancelled, background=True)
        except CouldNotRun as error:
            raise MissingTool(f"cargo could not be run: {error}") from None
        if completed.status is None:
            raise Obstacle(f"cargo took more than {_SECONDS} s")
        if completed.status != 0:
            raise _failure(completed.output)
        # A target that is set in cargo's configuration has a folder of its own.
        built = [executable, *workspace.glob(f"target/*/release/driver{_SUFFIX}")]
        return Path(shutil.copy(max(filter(Path.exists, built), key=os.path.getmtime), scratch))


def _sources(crate: FileContents, driver: bytes, *, any_version: bool) -> FileContents:
    """Each is named by its content, since cargo judges a file by its time and could keep the last executable."""
    runtime = {name.removeprefix("runtime/"): data for name, data in crate.items() if name.startswith("runtime/")}
    runtime.pop("Cargo.lock", None)
    if any_version:
        # A distribution's crates are older than the runtime asks for, and do as well.
        runtime["Cargo.toml"] = _VERSION.sub(rb'\1 = "*"', runtime["Cargo.toml"])
    folder = f"runtime-{_digest(*runtime.values())}"
    stamp = _digest(crate[LIBRARY], driver)
    library, main = f"generated/prog_{stamp}.rs", f"generated/driver_{stamp}.rs"
    manifest = MANIFEST.format(library=library, runtime=folder) + f'\n[[bin]]\nname = "driver"\npath = "{main}"\n'
    sources = {f"{folder}/{name}": data for name, data in runtime.items()}
    return sources | {library: crate[LIBRARY], main: driver, "Cargo.toml": manifest.encode()}


def _digest(*contents: bytes) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


def _failure(output: str) -> Obstacle:
    error = _RUSTC_ERROR.search(output)
    if error is None or not error[1].startswith("generated"):
        words = " ".join(output[max(0, output.find("error")) :].split())[:400]
        return MissingTool(f"cargo could not build Dafny's runtime or fetch its crates ({', '.join(CRATES)}): {words}")
    said = f"{error[2] or 'rustc'}: {error[3].strip()[:200]}"
    if "driver_" in error[1]:
        return Obstacle(f"the entry's Rust cannot be called as its signature says ({said})")
    return Obstacle(f"{_MEANINGS.get(error[2], 'rustc refuses the Rust that Dafny wrote')} ({said})")


def _cargo_home() -> Path:
    return Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))  # noqa: PTH111
