"""`check` for files: one, or many on all cores where that pays."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import Factory, evolve, frozen

from dafny_binding.cores import usable_cores
from dafny_binding.engine.files import Loading
from dafny_binding.engine.ledger import RunLedger, file_ledger, is_shared
from dafny_binding.engine.options import Options
from dafny_binding.engine.report import report
from dafny_binding.engine.results import Cause, FileResult
from dafny_binding.engine.surfaces import analyse, slower_surfaces, tests_for
from dafny_binding.errors import InputError, crash_report
from dafny_binding.host import collector_paused, freeze_heap
from dafny_binding.semantics.symbols import Unit
from dafny_binding.sources.gathering import LoadProblem
from dafny_binding.sources.loader import Loaded, Loader
from dafny_binding.sources.paths import shown_path

if TYPE_CHECKING:
    from dafny_binding.verifier import Result
    from dafny_binding.workers.pool import Pool

# Starting workers takes about as long as checking this much text, statically and with the contracts run.
_STATIC_BYTES = 600_000
_BEHAVIOUR_BYTES = 30_000
_BYTES_PER_FILE = 500

# Neighbours share includes, so a worker takes several files at once: more of them the less each one costs.
_STATIC_FILES_AT_ONCE = 16
_BEHAVIOUR_FILES_AT_ONCE = 4

# A warm Dafny is slower than the command on its first file, and several times faster on each one after.
_WARM_FILES = 3


# Hiding trees from the collector takes a collection first, so it is done once for so much new text.
_FROZEN_CHARACTERS = 100_000


@frozen
class Batch:
    """What the files of one run share. `spec` and `tests` are paths, in place of each file's own."""

    options: Options
    spec: str | None = None
    tests: str | None = None
    loading: Loading = Factory(Loading)
    shared: "Mapping[str, Result]" = Factory(dict)
    """Dafny's result for each file that has been verified already, together with the rest of its project."""


def check_files(loader: Loader, paths: Sequence[str], batch: Batch, jobs: int | None) -> Iterator[FileResult]:
    """The results, in the order of the paths, with each assumption and each missing file reported once.

    A later file may rest on an assumption, so the results from the first that has one wait for the last.
    """
    results = _each_checked(loader, paths, _with_dafny_plan(loader, paths, batch), jobs)
    if len(paths) < 2:
        yield from results
    elif batch.options.toolchain:
        # Dafny takes minutes, so a quick pass makes the ledger and no result has to wait.
        quick = evolve(batch, options=Options(static=True), tests=None)
        yield from map(RunLedger(list(_each_checked(loader, paths, quick, jobs))).applied_to, results)
    else:
        for result in results:
            if is_shared(result):
                waiting = [result, *results]
                yield from map(RunLedger(waiting).applied_to, waiting)
            else:
                yield result


def check_file(loader: Loader, path: str, batch: Batch, loaded: Loaded | None = None) -> FileResult:
    """`path` is the name to report, and is read unless the program is `loaded` already."""
    try:
        return _result(path, loaded or loader.load(path, batch.spec), batch)
    except InputError as error:
        return FileResult(path=path, error=str(error))
    except Exception as error:
        return FileResult(path=path, error=f"{path}: {crash_report(error)}")


def _with_dafny_plan(loader: Loader, paths: Sequence[str], batch: Batch) -> Batch:
    """Verifies the files of each project together. A server is started only if enough others are left to pay for it."""
    if batch.options.toolchain is None:
        return batch
    from dafny_binding.engine.project_runs import project_results

    options = evolve(batch.options, warm=False)
    shared = project_results(loader, paths, options) if batch.spec is None else {}
    return evolve(batch, shared=shared, options=batch.options if len(paths) - len(shared) >= _WARM_FILES else options)


def _each_checked(loader: Loader, paths: Sequence[str], batch: Batch, jobs: int | None) -> Iterator[FileResult]:
    size = min(jobs or usable_cores(), len(paths))
    if size < 2 or not (jobs or _is_worth_workers(paths, batch.options)):
        yield from _in_turn(loader, paths, batch)
        return
    from concurrent.futures import ThreadPoolExecutor

    from dafny_binding.workers.pool import Pool

    most = _STATIC_FILES_AT_ONCE if batch.options.static else _BEHAVIOUR_FILES_AT_ONCE
    step = 1 if batch.options.toolchain else max(1, min(most, len(paths) // (4 * size)))
    shares = [paths[start : start + step] for start in range(0, len(paths), step)]
    with ThreadPoolExecutor(size) as threads, closing(Pool(size)) as pool:
        for results in threads.map(partial(_delegate, pool, batch), shares):
            yield from results


def _in_turn(loader: Loader, paths: Sequence[str], batch: Batch) -> Iterator[FileResult]:
    """The trees that the loader keeps are hidden from the collector, which would spend a quarter of a run on them."""
    for path in paths:
        loaded = None
        # What is wrong with the file is for `check_file` to say.
        with collector_paused(), suppress(Exception):
            parsed = loader.parsed_characters
            loaded = loader.load(path, batch.spec)
            if parsed // _FROZEN_CHARACTERS != loader.parsed_characters // _FROZEN_CHARACTERS:
                gc.collect()
                freeze_heap()
        yield check_file(loader, path, batch, loaded)


def _result(path: str, loaded: Loaded, batch: Batch) -> FileResult:
    def naming(unit: Unit) -> str:
        return shown_path(unit.path) if unit.path else path

    root = loaded.program.root
    static = analyse(loaded)
    slower = slower_surfaces(static, loaded, tests_for(root.path, batch.tests), batch.options, batch.shared.get(path))
    surfaces = [static, *slower][-1]
    found = report(surfaces, surfaces.shown(), naming=naming)
    return FileResult(
        path=path,
        spec=shown_path(loaded.spec.root.path) if loaded.spec and loaded.spec.root.path else None,
        verifier=surfaces.verification.verdict if surfaces.verification else "not-run",
        error=surfaces.error(path),
        components=found.components,
        diagnostics=found.diagnostics,
        notes=surfaces.notes(),
        lines={line: root.source.line_text(line - 1) for line in {d.line for d in found.diagnostics}},
        ledger=file_ledger(surfaces.analysis, naming, {d.assumption for d in found.diagnostics}),
        causes={p.message: Cause(p.cause, p.is_here) for p in loaded.program.problems if isinstance(p, LoadProblem)},
    )


def _is_worth_workers(paths: Sequence[str], options: Options) -> bool:
    if options.toolchain:
        return True
    left = _STATIC_BYTES if options.static else _BEHAVIOUR_BYTES
    for path in map(Path, paths):
        left -= path.stat().st_size + _BYTES_PER_FILE if path.is_file() else 0
        if left < 0:
            return True
    return False


def _delegate(pool: "Pool", batch: Batch, paths: Sequence[str]) -> list[FileResult]:
    """A worker that dies costs the file that it was on, and another takes the rest."""
    from dafny_binding.workers.pool import JobFailed

    batch = evolve(batch, shared={path: batch.shared[path] for path in paths if path in batch.shared})
    results: list[FileResult] = []
    while rest := paths[len(results) :]:
        try:
            for result in pool.stream(partial(_check_in_worker, rest, batch)):
                results.append(result)
        except JobFailed as failure:
            for path in paths[len(results) :][:1]:
                results.append(FileResult(path=path, error=f"{path}: {failure}"))
    return results


def _check_in_worker(paths: Sequence[str], batch: Batch) -> Iterator[FileResult]:
    return _in_turn(_worker_loader(batch.loading), paths, batch)


@cache
def _worker_loader(loading: Loading) -> Loader:
    return loading.loader()
