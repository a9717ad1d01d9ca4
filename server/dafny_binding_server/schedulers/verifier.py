"""Surface A: when Dafny runs, on what, and how many at once."""

import asyncio
import logging
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from attrs import evolve
from cachetools import LRUCache

from dafny_binding.cores import usable_cores
from dafny_binding.engine.submission import request_for
from dafny_binding.engine.toolchain import (
    Cancelled,
    Dafny,
    DafnyUnavailable,
    ExtensionSettings,
    Request,
    Result,
    Verifier,
    find_dafny,
    is_warm_allowed,
)
from dafny_binding.engine.verification import verification
from dafny_binding_server.document import Checked, Document, Proofs, VerifierState
from dafny_binding_server.protocol.client import Client
from dafny_binding_server.settings import Settings

PAUSE_SECONDS = 0.75
MOST_RUNS = min(max(usable_cores() // 2, 1), 4)

# A warm Dafny has no start to waste, so it need only wait for the gap between two keys.
_WARM_PAUSE_SECONDS = 0.12
_RECALL_SECONDS = 0.1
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
        self._verifier: Verifier | None = None
        self._is_warm = False
        self._spare_run: asyncio.Task[Result] | None = None

    def configure(self, settings: Settings) -> None:
        before = self.settings
        if (settings.dafny_path, settings.official_dafny) != (before.dafny_path, before.official_dafny):
            self._dafny = self._search = None
        if settings.warm_dafny != before.warm_dafny or settings.verify == "never":
            self.close()
        self.settings = settings

    def close(self) -> None:
        """Ends the warm Dafny, without waiting. The next run starts another."""
        verifier, self._verifier, self._is_warm = self._verifier, None, False
        if verifier:
            threading.Thread(target=verifier.close, name="close Dafny").start()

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
            await asyncio.sleep(
                (_WARM_PAUSE_SECONDS if self._is_warm else PAUSE_SECONDS) - _RECALL_SECONDS if pause else 0
            )
            try:
                result = await self._run(document, checked, request, asked)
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

    async def _run(self, document: Document, checked: Checked, request: Request, asked: bool) -> Result:
        dafny = await self._find()
        if not asked and (known := self._recall(request)):
            return known
        task, name = self._tasks[document], Path(document.path).name if document.path else document.uri
        document.proofs = Proofs("running", outdated=document.proofs.errors())
        self._show(document)
        if self._spare_run:
            self._spare_run.cancel()
        async with self._slots:
            with self._client.progress("Verifying", name, task.cancel):
                nearest = tuple(facts.symbol.qualified_name for facts in document.nearest_first()[:1])
                so_far = partial(self._show_progress, document, checked)
                return await self._run_and_cache(dafny, evolve(request, first=nearest), so_far)

    def _show_progress(self, document: Document, checked: Checked, result: Result) -> None:
        """Shows what has been decided. The errors of an earlier text stay on the declarations that have not."""
        if not self._is_current(document, checked):
            return
        so_far = verification(checked.analysis, result, is_final=False)
        decided = {name for name, found in so_far.components.items() if found.verdict != "timeout"}
        outdated = [finding for finding in document.proofs.outdated if finding.component not in decided]
        document.proofs = Proofs("running", "", so_far, outdated)
        self._show(document)

    async def _find(self) -> Dafny:
        # The search is made at every run, since the official extension may have downloaded a Dafny meanwhile.
        # Runs share it, or a Dafny that does not answer would hold every thread that the other work needs.
        if self._search is None or self._search.done():
            official = self.settings.official_dafny and ExtensionSettings(*self.settings.official_dafny)
            self._search = asyncio.create_task(
                asyncio.to_thread(find_dafny, self.settings.dafny_path or None, official)
            )
            self._search.add_done_callback(lambda search: search.cancelled() or search.exception())
        dafny = self._dafny = await asyncio.shield(self._search)
        return dafny

    async def _run_spare(self, dafny: Dafny, request: Request) -> Result:
        async with self._slots:
            return await self._run_and_cache(dafny, request)

    async def _run_and_cache(
        self, dafny: Dafny, request: Request, on_progress: Callable[[Result], None] | None = None
    ) -> Result:
        if self._verifier is None or self._verifier.dafny != dafny:
            self.close()
            self._verifier = Verifier(dafny, warm=self.settings.warm_dafny and is_warm_allowed())
        result = await self._verifier.verify_async(request, on_progress=on_progress)
        self._is_warm = result.warm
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
