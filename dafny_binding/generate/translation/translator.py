"""One run of `dafny translate`, and what its failures mean."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dafny_binding.generate.translation.results import MissingTool, Obstacle, Target
from dafny_binding.verifier.installation import HOW_TO_INSTALL, Dafny
from dafny_binding.verifier.processes import CouldNotRun, IsCancelled, run

FileContents = Mapping[str, bytes]
"""By their paths within a folder, with `/`."""

SOURCE_NAME = "program.dfy"

# The driver and the mends are written against the Rust runtime of 4.11, which changes with each release.
_OLDEST: Mapping[Target, tuple[int, int]] = {"rust": (4, 11), "python": (4, 0)}
# It takes about a second, and a minute for a literal of 10,000 items.
_SECONDS = 120
_ERROR = re.compile(r"^(?:.*?\((\d+),-?\d+\): |\*\*\* )?Error: (.*)", re.MULTILINE)
_SHADOWING = re.compile(r"\((\d+),\d+\): Warning: Shadowed local-variable name: (\S+)")
_MEANINGS = (
    (r"Method \S*?([^\s.]+) has no body", r"the method `\1` has no body"),
    (r"Function \S*?([^\s.]+) has no body", r"the function `\1` has no body"),
    (r"Special field: Floor", "Rust has no `.Floor`; use integers"),
    (r"iterators are forbidden", "Rust has no iterators; use a loop"),
    (r"assign-such-that statement forbidden", "Rust has no `:|` statement; compute the value"),
    (r"nondeterministic assignment forbidden", "Rust has no `:= *`; give the variable a value"),
    (r"case-based (if|loop) (?:statement )?forbidden", r"Rust has no \1 with `case`; use plain conditions"),
    (r"requires `--enforce-determinism`", "Dafny translates to Rust only with `--enforce-determinism`"),
    (r"unless an initializer is provided", "Rust needs an initialiser for a new array"),
)


def check_version(dafny: Dafny, target: Target) -> None:
    """Raises `MissingTool`."""
    if dafny.version < _OLDEST[target]:
        oldest = ".".join(map(str, _OLDEST[target]))
        raise MissingTool(
            f"{dafny} cannot translate to {target.title()}: {oldest} or later is needed. {HOW_TO_INSTALL}"
        )


def translated(dafny: Dafny, text: str, target: Target, is_cancelled: IsCancelled | None) -> FileContents:
    """What Dafny writes, with its runtime. Nothing is verified. Raises `Obstacle`."""
    check_version(dafny, target)
    command = [*dafny.command, "translate", "rs" if target == "rust" else "py", SOURCE_NAME, "--no-verify"]
    if "allow-warnings" in dafny.options:
        command.append("--allow-warnings")
    if target == "rust":
        command += ["--enforce-determinism", "--warn-shadowing"]
    else:
        command += ["--optimize-erasable-datatype-wrapper", "false"]
    with tempfile.TemporaryDirectory(prefix="dafny-binding-") as scratch:
        command += ["--include-runtime", "--output", str(Path(scratch, "prog"))]
        try:
            completed = run(command, {SOURCE_NAME: text}, seconds=_SECONDS, is_cancelled=is_cancelled)
        except CouldNotRun as error:
            raise MissingTool(f"{dafny} could not be run: {error}") from None
        if completed.status != 0:
            raise Obstacle(failure_message(completed.status, completed.output))
        if target == "rust" and (shadowing := _SHADOWING.search(completed.output)):
            raise Obstacle(
                f"line {shadowing[1]}: `{shadowing[2]}` shadows a variable, which Rust gets wrong; rename it"
            )
        written = Path(scratch, "prog-rust" if target == "rust" else "prog-py")
        paths = sorted(path for path in written.rglob("*") if path.is_file())
        return {path.relative_to(written).as_posix(): path.read_bytes() for path in paths}


def failure_message(status: int | None, output: str) -> str:
    """The cause of a run that failed, in the program's terms where it is known, and else in Dafny's."""
    if status is None:
        return f"Dafny took more than {_SECONDS} s"
    error = _ERROR.search(output)
    if error is None:
        if "warnings were found" in output:
            return "Dafny stopped at a warning, since warnings were not allowed"
        return f"Dafny ended with status {status}: {' '.join(output.split())[:300] or 'it printed nothing'}"
    place = f"line {error[1]}: " if error[1] not in (None, "0") else ""
    for pattern, meaning in _MEANINGS:
        if match := re.search(pattern, error[2]):
            return place + match.expand(meaning)
    return f"{place}Dafny {'could not verify it' if status == 4 else 'refused it'}: {error[2].strip()}"


def require_files(files: FileContents, *names: str) -> None:
    """Raises `MissingTool`, since a Dafny that reports success should have written them."""
    for name in names:
        if name not in files:
            raise MissingTool(f"Dafny reported success, but did not write {name}")


def write_files(folder: Path, files: FileContents) -> None:
    """Leaves alone a file that is already right, so that cargo does not build it again."""
    for name, data in files.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
