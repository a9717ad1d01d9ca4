"""Asks one copy of Dafny for its version and its options."""

import re
from collections.abc import Mapping
from pathlib import Path

from attrs import field, frozen

from dafny_binding.verifier.processes import Completed, CouldNotRun, run

HOW_TO_INSTALL = (
    "Unpack a release from https://github.com/dafny-lang/dafny/releases, which includes Z3, "
    "and put its folder on PATH or set DAFNY to it."
)

_OLDEST_MODERN = (3, 13)
_LEGACY = (2, 3)
_PROBE_SECONDS = 30


class DafnyUnavailable(Exception):
    """Dafny is missing, broken or too old. The message says how to mend that."""


@frozen
class Dafny:
    path: Path
    command: tuple[str, ...]
    version: tuple[int, int, int]
    options: frozenset[str] = field(default=frozenset(), repr=False)
    """The options that `dafny verify --help` lists, without their dashes."""
    origin: str = ""
    """Where it was found, such as "PATH"."""

    @property
    def legacy(self) -> bool:
        """Whether it has the command line of 2.3, with no `verify` command."""
        return self.version[:2] == _LEGACY

    @property
    def supported(self) -> bool:
        return self.legacy or self.version >= _OLDEST_MODERN

    def __str__(self) -> str:
        return "Dafny " + ".".join(map(str, self.version))


def probe(path: Path, command: tuple[str, ...]) -> Dafny:
    """Runs `command` to learn what it is. The answer may be a Dafny that is not supported."""
    answer = _ask(path, (*command, "--version"), {})
    version = re.search(r"^(?:Dafny )?(\d+)\.(\d+)\.(\d+)", answer.output, re.MULTILINE) if answer.status == 0 else None
    if version is None and "unknown switch" in answer.output:
        # Old versions have no switch for this, but begin every run with a banner.
        answer = _ask(path, (*command, "/compile:0", "empty.dfy"), {"empty.dfy": ""})
        version = re.search(r"^Dafny (?:\D*)(\d+)\.(\d+)\.(\d+)", answer.output, re.MULTILINE)
    if version is None:
        raise DafnyUnavailable(f"{path} did not give a Dafny version: {_excerpt(answer)}.")

    dafny = Dafny(path, command, (int(version[1]), int(version[2]), int(version[3])))
    if dafny.legacy or not dafny.supported:
        return dafny
    answer = _ask(path, (*command, "verify", "--help"), {})
    return Dafny(path, command, dafny.version, listed_options(answer.output))


def listed_options(help_text: str) -> frozenset[str]:
    # Descriptions name options too, but only the options' own column starts this close to the margin.
    columns = re.findall(r"^ {0,4}(-[\w?-]+(?:, [-/][\w?-]+)*)", help_text, re.MULTILINE)
    return frozenset(re.findall(r"--([\w-]+)", " ".join(columns)))


def _ask(path: Path, command: tuple[str, ...], files: Mapping[str, str]) -> Completed:
    try:
        answer = run(command, files, seconds=_PROBE_SECONDS)
    except CouldNotRun as error:
        raise DafnyUnavailable(f"{path} could not be run: {error}.") from error
    if answer.status is None:
        raise DafnyUnavailable(f"{path} did not answer within {_PROBE_SECONDS} s.")
    return answer


def _excerpt(answer: Completed) -> str:
    words = " ".join(answer.output.split())[:200]
    return f'it printed "{words}"' if words else f"it printed nothing and exited with status {answer.status}"
