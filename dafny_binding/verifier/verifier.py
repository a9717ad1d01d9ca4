"""The verifier of a process that verifies many times."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from attrs import evolve

from dafny_binding.verifier import sharing
from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.processes import Cancelled
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Result, Watcher
from dafny_binding.verifier.verification import in_thread, run_command
from dafny_binding.verifier.warm.eligibility import NeedsCommand
from dafny_binding.verifier.warm.keeper import Keeper

# A cancelled call ends in a moment, unless `close` has interrupted it, as a signal handler can.
_PATIENCE_SECONDS = 5.0


class Verifier:
    """Verifies with a `dafny server` that it keeps warm wherever that gives the command's result, and else the command.

    Nothing starts before the first request. Any number of threads may use it at once. If the process ends without
    `close`, even by SIGKILL, nothing is left behind.
    """

    def __init__(self, dafny: Dafny, *, warm: bool = True) -> None:
        self.dafny = dafny
        self._keeper = Keeper(dafny) if warm else None
        self._closed = threading.Event()
        self._calls: set[threading.Event] = set()

    def verify(
        self,
        request: Request,
        *,
        cancel: threading.Event | None = None,
        on_progress: Watcher | None = None,
        command: bool = False,
    ) -> Result:
        """Waits for the result. `on_progress` is called on this thread, and `command` demands `dafny verify`.

        Whatever goes wrong with Dafny is a verdict. Raises `Cancelled` after `cancel` is set, `close` or `stop_all`.
        """
        return self._verify(request, cancel, on_progress, command=command, background=False)

    async def verify_async(
        self, request: Request, *, on_progress: Watcher | None = None, command: bool = False
    ) -> Result:
        """Like `verify`, with `on_progress` called on the event loop. A Dafny that it starts has a lower priority.

        A cancelled task ends only when its solvers are gone, and reports no more progress.
        """
        import asyncio  # It takes 30 ms, which the command line should not pay.

        loop = asyncio.get_running_loop()
        task = asyncio.current_task()

        def deliver(result: Result, cancel: threading.Event) -> None:
            if on_progress and not cancel.is_set() and not (task and task.cancelling()):
                on_progress(result)

        def work(cancel: threading.Event) -> Result:
            def hand_over(result: Result) -> None:
                loop.call_soon_threadsafe(deliver, result, cancel)

            return self._verify(request, cancel, hand_over if on_progress else None, command=command, background=True)

        return await in_thread(work)

    def verify_each(self, requests: Sequence[Request], *, cancel: threading.Event | None = None) -> list[Result]:
        """A result for each request. Those that see the same program, as a project's files do, share one run."""
        results: dict[int, Result] = {}
        for indices in sharing.groups(self.dafny, requests):
            group = [requests[index] for index in indices]
            shares: list[Result | None] = [None]
            if len(group) > 1:
                shares = sharing.shares(self.verify(sharing.joined(group), cancel=cancel, command=True), group)
            for index, share in zip(indices, shares, strict=True):
                results[index] = share or self.verify(requests[index], cancel=cancel)
        return [results[index] for index in range(len(requests))]

    def close(self) -> None:
        """Cancels the calls in progress, and returns when they and the server are gone."""
        self._closed.set()
        for ended in self._calls.copy():
            ended.wait(_PATIENCE_SECONDS)
        if self._keeper:
            self._keeper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _verify(
        self,
        request: Request,
        cancel: threading.Event | None,
        on_progress: Watcher | None,
        *,
        command: bool,
        background: bool,
    ) -> Result:
        def is_cancelled() -> bool:
            return self._closed.is_set() or (cancel is not None and cancel.is_set())

        with self._call():
            why = "the command was asked for"
            if self._keeper and not command:
                try:
                    return self._keeper.verify(request, is_cancelled, on_progress, background=background)
                except NeedsCommand as need:
                    why = str(need)
            result = run_command(self.dafny, request, is_cancelled, background=background, on_progress=on_progress)
            return evolve(result, why_not_warm=why)

    @contextmanager
    def _call(self) -> Iterator[None]:
        ended = threading.Event()
        self._calls.add(ended)
        try:
            if self._closed.is_set():
                raise Cancelled
            yield
        finally:
            self._calls.discard(ended)
            ended.set()
