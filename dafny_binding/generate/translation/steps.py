"""The steps from a program to its tests' results: mend, translate, build, run, and ask Python about Rust's failures."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve, frozen

from dafny_binding.errors import InputError
from dafny_binding.generate.translation.cargo import built_driver
from dafny_binding.generate.translation.harness import Harness, PreparedTest, harness_for, prepared, run_tests
from dafny_binding.generate.translation.mending import mended_for_rust
from dafny_binding.generate.translation.prerequisites import DafnySetting, translating_dafny
from dafny_binding.generate.translation.program import dropped_assumptions, find_entry, parsed, refuse_stubs
from dafny_binding.generate.translation.python_target import python_driver, python_package
from dafny_binding.generate.translation.results import (
    MissingTool,
    Obstacle,
    RunLimits,
    RunResult,
    Target,
    TranslationResult,
    TranslationStatus,
)
from dafny_binding.generate.translation.rust_target import rust_crate, rust_driver
from dafny_binding.generate.translation.translator import SOURCE_NAME, FileContents, translated, write_files
from dafny_binding.sources.paths import shown_path
from dafny_binding.testcases.files import Examples, JsonTest
from dafny_binding.verifier.processes import IsCancelled

# It shows that a folder's files may be replaced.
_MARKER = ".dafny-binding-translation"


@frozen
class _Job:
    text: str
    entry: str
    dafny: DafnySetting
    folder: Path | None
    build_folder: Path | None
    limits: RunLimits
    tolerance: float
    is_cancelled: IsCancelled | None


def translate_and_test(
    text: str,
    entry: str,
    tests: Examples,
    *,
    target: Target = "rust",
    dafny: DafnySetting = None,
    folder: str | os.PathLike[str] | None = None,
    build_folder: str | os.PathLike[str] | None = None,
    limits: RunLimits | None = None,
    tolerance: float = 0.0,
    is_cancelled: IsCancelled | None = None,
) -> TranslationResult:
    """Translates a program, which is not verified here, and runs `entry` on each test that is not negative.

    `folder` gets the crate or the package. `build_folder` keeps what cargo builds, so that Dafny's runtime is built
    once; threads and processes may share it. Reals agree within `tolerance`.

    A program or a tool that fails gives a result. Raises `InputError` for fixtures in place of JSON tests, or a folder
    that cannot be used, and `Cancelled` once `is_cancelled` says so.
    """
    if tests.fixtures is not None:
        raise InputError(f"{tests.origin}: translated code is tested on lines of JSON, and not on fixtures")
    out, workspace = (None if path is None else Path(path).absolute() for path in (folder, build_folder))
    job = _Job(
        text.removeprefix("\ufeff"), entry, dafny, out, workspace, limits or RunLimits(), tolerance, is_cancelled
    )
    cases = [case for case in tests.cases if case.valid and _is_for(case, entry)]
    try:
        if out and out.exists() and any(out.iterdir()) and not (out / _MARKER).exists():
            raise InputError(f"{shown_path(out)}: this folder holds other files; name a new or an empty one")
        result = _attempt(job, target, cases)
        return _compared_with_python(job, result, cases) if target == "rust" else result
    except OSError as error:
        raise InputError(f"{shown_path(error.filename or 'a file')}: {error.strerror or error}") from None


def _is_for(case: JsonTest, entry: str) -> bool:
    """Either name may be qualified further than the other."""
    shorter, longer = sorted([f".{case.method or entry}", f".{entry}"], key=len)
    return longer.endswith(shorter)


def _attempt(job: _Job, target: Target, cases: Sequence[JsonTest]) -> TranslationResult:
    status: TranslationStatus = "not-translated"
    notes: list[str] = []
    written = None
    try:
        harness, files = _translation(job, target, notes)
        status = "not-built"
        with tempfile.TemporaryDirectory(prefix="dafny-binding-", ignore_cleanup_errors=True) as scratch:
            try:
                command = _driver(job, target, harness, files, Path(scratch))
            except MissingTool:
                written = _deliver(job, files)  # It may well build where cargo is.
                raise
            written = _deliver(job, files)
            results = _results(job, harness, command, cases)
    except Obstacle as obstacle:
        reason = f"{status.replace('-', ' ')}: {obstacle}"
        return TranslationResult(
            target=target,
            status=status,
            reason=reason,
            missing_tool=isinstance(obstacle, MissingTool),
            tests=tuple([RunResult(case.line, "not-run", reason) for case in cases]),
            folder=written,
            notes=tuple(notes),
        )
    return TranslationResult(target=target, status="tested", tests=results, folder=written, notes=tuple(notes))


def _translation(job: _Job, target: Target, notes: list[str]) -> tuple[Harness, FileContents]:
    dafny = translating_dafny(job.dafny, target)
    text = job.text
    try:
        world = parsed(text)
        harness = harness_for(find_entry(world, job.entry))
        notes += dropped_assumptions(world)
        if target == "rust":
            refuse_stubs(world)
            mended = mended_for_rust(world)
            text = mended.text
            notes += mended.notes
    except RecursionError:
        raise Obstacle("the program nests too deeply") from None
    written = translated(dafny, text, target, job.is_cancelled)
    files = rust_crate(written) if target == "rust" else python_package(written)
    return harness, {**files, SOURCE_NAME: text.encode(errors="replace")}


def _driver(job: _Job, target: Target, harness: Harness, files: FileContents, scratch: Path) -> list[str]:
    if target == "python":
        return python_driver(files, harness, scratch)
    return [
        str(built_driver(files, rust_driver(harness), job.build_folder or scratch / "build", scratch, job.is_cancelled))
    ]


def _deliver(job: _Job, files: FileContents) -> Path | None:
    if job.folder is not None:
        write_files(job.folder, {_MARKER: b"1\n", **files})
    return job.folder


def _results(job: _Job, harness: Harness, command: list[str], cases: Sequence[JsonTest]) -> tuple[RunResult, ...]:
    tests = [prepared(harness, case) for case in cases]
    ready = [test for test in tests if isinstance(test, PreparedTest)]
    ran = iter(run_tests(harness, command, ready, job.limits, job.tolerance, job.is_cancelled))
    return tuple([next(ran) if isinstance(test, PreparedTest) else test for test in tests])


def _compared_with_python(job: _Job, rust: TranslationResult, cases: Sequence[JsonTest]) -> TranslationResult:
    """Python is made from the program as it was given, so a bad mend shows as a fault of translation too."""
    failed = [index for index, test in enumerate(rust.tests) if test.status != "passed"]
    if rust.missing_tool or not failed:
        return rust
    python = _attempt(evolve(job, folder=None), "python", [cases[index] for index in failed])
    tests = list(rust.tests)
    for index, second in zip(failed, python.tests, strict=True):
        tests[index] = evolve(tests[index], translation_fault=second.status == "passed")
    return evolve(rust, tests=tuple(tests), translation_fault=python.passed)
