"""The Dafny and the solver that a verdict came from."""

import re
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from dafny_binding.errors import InputError
from dafny_binding.verifier import Dafny, DafnyUnavailable, find_dafny, find_solver
from dafny_binding.verifier.processes import CouldNotRun, run

_PROBE_SECONDS = 10


@frozen
class Toolchain:
    """`solver` is None where a wrapper script hides it."""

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


@lru_cache(maxsize=8)
def _solver_version(path: Path, _stamp: int) -> str | None:
    try:
        found = re.search(r"\d+\.\d+\.\d+", run((str(path), "--version"), {}, seconds=_PROBE_SECONDS).output)
    except CouldNotRun:
        return None
    return f"Z3 {found[0]}" if found else None
