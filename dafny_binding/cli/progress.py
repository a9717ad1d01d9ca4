"""The progress of a long run that can resume."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dafny_binding.audit.run import Progress
from dafny_binding.cli.terminal import complain
from dafny_binding.phrases import counted


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar in a terminal. Either way, it says at the end how much an earlier run had done."""
    bar, task, taken_over = None, None, 0
    if sys.stderr.isatty():
        from rich import console, progress

        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
        bar = progress.Progress(label, *columns, console=console.Console(stderr=True), transient=True)
        task = bar.add_task("", total=None)
        bar.start()

    def update(done: int, reused: int, total: int) -> None:
        nonlocal taken_over
        taken_over = reused
        if bar is not None and task is not None:
            bar.update(task, completed=done, total=total)

    try:
        yield update
    finally:
        if bar is not None:
            bar.stop()
    if taken_over:
        complain(f"took over {counted(taken_over, 'result')} from an earlier run")
