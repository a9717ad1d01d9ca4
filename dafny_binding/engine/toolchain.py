"""The Dafny and the solver that verdicts come from, and what a caller needs to schedule their runs."""

import atexit
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

from attrs import frozen

from dafny_binding.cores import usable_cores
from dafny_binding.engine.options import Options, Toolchain
from dafny_binding.errors import InputError
from dafny_binding.verifier import (
    Cancelled,
    Dafny,
    DafnyUnavailable,
    ExtensionSettings,
    Outcome,
    Request,
    Result,
    SourceFile,
    Verifier,
    find_dafny,
    find_solver,
    stop_all,
    stop_on_signals,
    verify,
)
from dafny_binding.verifier.processes import CouldNotRun, run

__all__ = [
    "Cancelled",
    "Dafny",
    "DafnyUnavailable",
    "ExtensionSettings",
    "Request",
    "Result",
    "SelfTest",
    "Toolchain",
    "Verifier",
    "find_dafny",
    "find_toolchain",
    "is_warm_allowed",
    "self_test",
    "stop_all",
    "stop_on_signals",
    "verifier_for",
    "verify_all",
]

_PROBE_SECONDS = 10

# A verifier that accepts everything is as broken as one that accepts nothing, so the sample has a false proof too.
_SAMPLE = """\
method Right(x: int) returns (r: int) ensures r > x { r := x + 1; }
method Wrong(x: int) returns (r: int) ensures r > x { r := x; }
"""
_SAMPLE_SECONDS = 30


def find_toolchain(setting: str | None) -> Toolchain:
    """Raises `InputError` if there is no Dafny."""
    try:
        dafny = find_dafny(setting)
    except DafnyUnavailable as problem:
        raise InputError(str(problem)) from None
    solver = find_solver(dafny)
    return Toolchain(dafny, _solver_version(solver, solver.stat().st_mtime_ns) if solver else None)


def verifier_for(options: Options) -> Verifier:
    """This process's verifier, which lasts as long as it does."""
    assert options.toolchain is not None
    return _verifier(options.toolchain.dafny, options.warm and is_warm_allowed(), os.getpid())


def verify_all(requests: Sequence[Request], options: Options) -> list[Result]:
    """Verifies on all cores. A request that finds the warm Dafny busy gets the command."""
    with ThreadPoolExecutor(usable_cores()) as threads:
        try:
            return list(threads.map(verifier_for(options).verify, requests))
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            stop_all()
            raise


def is_warm_allowed() -> bool:
    return os.environ.get("DAFNY_BINDING_WARM") != "0"


@cache
def _verifier(dafny: Dafny, warm: bool, _process: int) -> Verifier:
    verifier = Verifier(dafny, warm=warm)
    atexit.register(verifier.close)
    return verifier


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
