"""The Dafny and the solver that verdicts come from, and what a caller needs to schedule their runs."""

import re
import time
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.verifier import (
    Cancelled,
    Dafny,
    DafnyUnavailable,
    Outcome,
    Request,
    Result,
    SourceFile,
    find_dafny,
    find_solver,
    stop_all,
    stop_on_signals,
    verify,
    verify_async,
)
from dafny_binding.verifier.processes import CouldNotRun, run

__all__ = [
    "Cancelled",
    "Dafny",
    "DafnyUnavailable",
    "Request",
    "Result",
    "SelfTest",
    "Toolchain",
    "find_dafny",
    "find_toolchain",
    "self_test",
    "stop_all",
    "stop_on_signals",
    "verify_async",
]

_PROBE_SECONDS = 10

# A verifier that accepts everything is as broken as one that accepts nothing, so the sample has a false proof too.
_SAMPLE = """\
method Right(x: int) returns (r: int) ensures r > x { r := x + 1; }
method Wrong(x: int) returns (r: int) ensures r > x { r := x; }
"""
_SAMPLE_SECONDS = 30


@frozen
class Toolchain:
    """A Dafny and the version of its solver, which is None where a wrapper script hides it."""

    dafny: Dafny
    solver: str | None

    @property
    def version(self) -> str:
        return ".".join(map(str, self.dafny.version))

    def __str__(self) -> str:
        return f"{self.dafny} with {self.solver}" if self.solver else str(self.dafny)


def find_toolchain(setting: str | None) -> Toolchain:
    """Raises `InputError` if there is no Dafny."""
    try:
        dafny = find_dafny(setting)
    except DafnyUnavailable as problem:
        raise InputError(str(problem)) from None
    solver = find_solver(dafny)
    return Toolchain(dafny, _solver_version(solver, solver.stat().st_mtime_ns) if solver else None)


@frozen
class SelfTest:
    """What became of a true contract and a false one. It `works` if just the true one was proved."""

    works: bool
    finished: bool
    reason: str
    solver: str | None
    seconds: float


def self_test(dafny: Dafny) -> SelfTest:
    started = time.monotonic()
    result = verify(dafny, Request(SourceFile(None, _SAMPLE), time_limit=_SAMPLE_SECONDS))
    works = (result.outcome("Right"), result.outcome("Wrong")) == (Outcome.PROVED, Outcome.FAILED)
    named = re.search(r"Using prover: (.*\S)", result.output)
    solver = named[1] if named else find_solver(dafny)
    return SelfTest(works, result.finished, result.reason, str(solver) if solver else None, time.monotonic() - started)


@lru_cache(maxsize=8)
def _solver_version(path: Path, _stamp: int) -> str | None:
    try:
        found = re.search(r"\d+\.\d+\.\d+", run((str(path), "--version"), {}, seconds=_PROBE_SECONDS).output)
    except CouldNotRun:
        return None
    return f"Z3 {found[0]}" if found else None
