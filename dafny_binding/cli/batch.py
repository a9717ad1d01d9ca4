"""Checks many files, on all cores where that pays."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from dafny_binding.cores import usable_cores
from dafny_binding.engine.pipeline import CheckOptions, FileResult, check_file
from dafny_binding.errors import InputError
from dafny_binding.host import own_process
from dafny_binding.sources.loader import Loader

# Starting workers takes about as long as checking this much text, statically and with the contracts run.
_STATIC_BYTES = 400_000
_BEHAVIOUR_BYTES = 20_000


def check_files(loader: Loader, paths: list[str], options: CheckOptions, jobs: int | None) -> Iterator[FileResult]:
    """The results, in the order of the paths."""
    workers = min(jobs or usable_cores(), len(paths), 61)  # Windows can wait on no more.
    if workers < 2 or not (jobs or _is_worth_workers(paths, options)):
        yield from (check_file(loader, path, options) for path in paths)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    chunk = 1 if options.dafny else max(1, min(16 if options.static else 4, len(paths) // (4 * workers)))
    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        yield from pool.map(partial(_check, options), paths, chunksize=chunk)
    except BrokenExecutor:
        raise InputError("a worker process died, perhaps for lack of memory; --jobs 1 shows on which file") from None
    except BaseException:
        _end_workers()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _is_worth_workers(paths: list[str], options: CheckOptions) -> bool:
    left = 0 if options.dafny else _STATIC_BYTES if options.static else _BEHAVIOUR_BYTES
    for path in map(Path, paths):
        left -= path.stat().st_size + 500 if path.is_file() else 0
        if left < 0:
            return True
    return False


def _start_worker() -> None:
    """Ctrl-C is the parent's to handle, and a worker ends with its parent, however that ends."""
    import multiprocessing
    import signal
    import threading

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    own_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


def _end_workers() -> None:
    import multiprocessing

    for worker in multiprocessing.active_children():
        worker.terminate()


@cache
def _loader() -> Loader:
    return Loader()


def _check(options: CheckOptions, path: str) -> FileResult:
    return check_file(_loader(), path, options)
