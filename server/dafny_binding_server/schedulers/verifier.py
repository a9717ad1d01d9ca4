"""Surface A: when Dafny runs, on what, and how many at once."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from attrs import evolve
from cachetools import LRUCache

from dafny_binding.cores import usable_cores
from dafny_binding.engine.submission import request_for
from dafny_binding.engine.toolchain import Cancelled, Dafny, DafnyUnavailable, Request, Result, find_dafny, verify_async
from dafny_binding.engine.verification import verification
from dafny_binding_server.document import Checked, Document, Proofs, VerifierState
from dafny_binding_server.protocol.client import Client
from dafny_binding_server.settings import Settings

PAUSE_SECONDS = 0.75
MOST_RUNS = min(max(usable_cores() // 2, 1), 4)

_RECALL_SECONDS = 0.15
_CACHED_CHARACTERS = 20_000_000

log = logging.getLogger(__name__)


class VerifierScheduler:
    """The runs of Dafny, one for a document at most. `is_current` brings one up to date, and `show` publishes it."""

    def __init__(
        self, client: Client, is_current: Callable[[Document, Checked], bool], show: Callable[[Document], None]
    ) -> None:
        self.settings = Settings()
        self._client, self._is_current, self._show = client, is_current, show
        self._tasks: dict[Document, asyncio.Task[None]] = {}
        self._slots = asyncio.Semaphore(MOST_RUNS)
        self._results: LRUCache[tuple[Dafny, Request], tuple[Result, int]] = LRUCache(
            _CACHED_CHARACTERS, lambda entry: entry[1]
        )
        self._dafny: Dafny | None = None
        self._search: asyncio.Task[Dafny] | None = None
        self._spare_run: asyncio.Task[Result] | None = None

    def configure(self, settings: Settings) -> None:
        if settings.dafny_path != self.settings.dafny_path:
            self._dafny = self._search = None
        self.settings = settings

    def changed(self, document: Document) -> None:
        """The text, or a file that it reads, is no longer what Dafny was given."""
        self.cancel(document)
        if self.settings.verify != "never":
            self._start(document, pause=True, run=self.settings.verify == "onChange")

    def saved(self, document: Document) -> None:
        """The document was saved or opened, so there is no typing to wait out."""
        if self.settings.verify != "never" and document.proofs.state in ("not-run", "unavailable", "error"):
            self._start(document)

    def asked(self, document: Document) -> None:
        """The user asked for a run, which is made whatever the settings and the cache say."""
        self._start(document, asked=True)

    def cancel(self, document: Document) -> None:
        if task := self._tasks.pop(document, None):
            task.cancel()

    async def when_idle(self, request: Request) -> Result:
        """A run that gives way to those of the documents, and starts again after them. Raises `DafnyUnavailable`."""
        dafny = await self._find()
        while (result := self._recall(request)) is None:
            if self._tasks:
                await asyncio.wait(list(self._tasks.values()))
                continue
            run = self._spare_run = asyncio.create_task(self._run_spare(dafny, request))
            try:
                await asyncio.wait([run])
            finally:
                run.cancel()
            if not run.cancelled():
                return run.result()
        return result

    @property
    def legacy(self) -> bool:
        return self._dafny is not None and self._dafny.legacy

    def _start(self, document: Document, *, pause: bool = False, run: bool = True, asked: bool = False) -> None:
        self.cancel(document)
        if document.checked is not None:
            task = self._tasks[document] = asyncio.create_task(
                self._verify(document, document.checked, pause, run, asked)
            )
            task.add_done_callback(partial(self._finished, document))

    def _finished(self, document: Document, task: "asyncio.Task[None]") -> None:
        if self._tasks.get(document) is not task:
            return
        del self._tasks[document]
        error = None if task.cancelled() else task.exception()
        if error is not None and not isinstance(error, Cancelled):
            log.error("could not verify %s", document.uri, exc_info=error)
            self._set(document, "error", "Verification failed, because of a bug. The server's log has more.")
        elif document.proofs.state == "running":
            self._set(document, "not-run", "Verification was cancelled.")

    async def _verify(self, document: Document, checked: Checked, pause: bool, run: bool, asked: bool) -> None:
        await asyncio.sleep(_RECALL_SECONDS if pause else 0)
        if not self._is_current(document, checked):
            return
        if checked.analysis.world.root.source.faults and pause:
            return
        request = request_for(checked.loaded, checked.analysis, self.settings.options)
        result = None if asked else self._recall(request)
        if result is None and run:
            await asyncio.sleep(PAUSE_SECONDS - _RECALL_SECONDS if pause else 0)
            try:
                result = await self._run(document, request, asked)
            except DafnyUnavailable as problem:
                warn = self._client.warn if asked else self._client.warn_once
                warn(f"{problem} Until then nothing is verified; every other check works.")
                self._set(document, "unavailable", str(problem))
        if result is not None and self._is_current(document, checked):
            verified = verification(checked.analysis, result)
            document.proofs = Proofs(verified.verdict, verified.reason, verified)
            self._show(document)
            for note in [*verified.notes, *([verified.reason] if verified.verdict == "error" else [])]:
                self._client.warn_once(note)

    async def _run(self, document: Document, request: Request, asked: bool) -> Result:
        dafny = await self._find()
        if not asked and (known := self._recall(request)):
            return known
        task, name = self._tasks[document], Path(document.path).name if document.path else document.uri
        self._set(document, "running", "")
        if self._spare_run:
            self._spare_run.cancel()
        async with self._slots:
            with self._client.progress("Verifying", name, task.cancel):
                return await self._run_and_cache(dafny, request)

    async def _find(self) -> Dafny:
        # The search is made at every run, since the official extension may have downloaded a Dafny meanwhile.
        # Runs share it, or a Dafny that does not answer would hold every thread that the other work needs.
        if self._search is None or self._search.done():
            self._search = asyncio.create_task(asyncio.to_thread(find_dafny, self.settings.dafny_path or None))
            self._search.add_done_callback(lambda search: search.cancelled() or search.exception())
        dafny = self._dafny = await asyncio.shield(self._search)
        return dafny

    async def _run_spare(self, dafny: Dafny, request: Request) -> Result:
        async with self._slots:
            return await self._run_and_cache(dafny, request)

    async def _run_and_cache(self, dafny: Dafny, request: Request) -> Result:
        result = await verify_async(dafny, request)
        size = 10_000 + sum(len(source.text) for source in (request.root, *request.files))
        # A crash or a missing solver says nothing about the text.
        if result.verdict != "error" and size <= _CACHED_CHARACTERS:
            self._results[dafny, request] = evolve(result, output=""), size
        return result

    def _recall(self, request: Request) -> Result | None:
        entry = self._dafny and self._results.get((self._dafny, request))
        return entry[0] if entry else None

    def _set(self, document: Document, state: VerifierState, reason: str) -> None:
        if (document.proofs.state, document.proofs.reason) != (state, reason):
            document.proofs = evolve(document.proofs, state=state, reason=reason)
            self._show(document)
