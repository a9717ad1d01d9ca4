"""Suggested clauses, made ready in the background so that a request for quick fixes never waits for them."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from attrs import evolve

from dafny_binding.codes import WANTS_CLAUSES
from dafny_binding.engine.editor import ComponentFacts
from dafny_binding.engine.editor.mirror import JobFailed, Mirror
from dafny_binding.engine.toolchain import Cancelled, DafnyUnavailable
from dafny_binding_server.document import Advised, Checked, Document
from dafny_binding_server.schedulers.verifier import VerifierScheduler
from dafny_binding_server.workspace import Workspace

if TYPE_CHECKING:
    from dafny_binding.engine.advice import Advice

_NEAREST = 5

log = logging.getLogger(__name__)


class SuggestionScheduler:
    """The suggestions for the document that the user was last in, for the few findings nearest its focus.

    It has a worker of its own, since one job can take seconds, which surface C should not wait for. Each proof is a
    run of Dafny, so clauses are proved only for a component whose fixes the editor has asked for.
    """

    def __init__(
        self, workspace: Workspace, verifier: VerifierScheduler, is_current: Callable[[Document, Checked], bool]
    ) -> None:
        self._workspace, self._verifier, self._is_current = workspace, verifier, is_current
        self._mirror = Mirror()
        self._document: Document | None = None
        self._wanted: ComponentFacts | None = None
        self._due = asyncio.Event()
        self._proving: tuple[Document, asyncio.Task[None]] | None = None

    def attend(self, document: Document) -> None:
        self._document = document
        self.wake()

    def wake(self) -> None:
        """There may be new findings."""
        self._due.set()

    def asked(self, document: Document, facts: ComponentFacts) -> None:
        if facts is not self._wanted:
            self._stop_proving()
        self._wanted, document.focus = facts, facts.symbol.offset + facts.symbol.declaration.name_start
        self.attend(document)

    def cancel(self, document: Document) -> None:
        """It was edited or closed, or its advice was forgotten."""
        if self._document is document:
            self._document = self._wanted = None
        if self._proving and self._proving[0] is document:
            self._stop_proving()

    async def run(self) -> None:
        try:
            await self._due.wait()
            # Neither start-up nor the first request for quick fixes should pay for this.
            await asyncio.to_thread(import_module, "dafny_binding.engine.editor.quick_fixes")
            while await self._due.wait():
                self._due.clear()
                try:
                    while self._document and await self._step(self._document):
                        pass
                except Exception:
                    log.exception("could not prepare suggestions")
        finally:
            self._mirror.close()

    async def _step(self, document: Document) -> bool:
        """Advises on one component, and returns whether there may be more."""
        checked, settings = document.checked, self._workspace.settings
        if checked is None or not self._is_current(document, checked):
            return False
        names = {finding.component for finding in document.findings(settings) if finding.code in WANTS_CLAUSES}
        nearest = [facts for facts in document.nearest_first() if facts.symbol.qualified_name in names][:_NEAREST]
        if self._wanted is not None and any(facts is self._wanted for facts in nearest):
            self._start_proving(document, checked, self._wanted)
        facts = next((facts for facts in nearest if document.advised(facts) is None), None)
        if facts is None or not settings.run_contracts:
            return False
        pending, generation = Advised(facts, facts.symbol.parent.memo, None), document.advice_generation
        name, search = facts.symbol.qualified_name, settings.options.search(checked.loaded.config)
        with suppress(JobFailed):  # The menu then has the clauses of a quick look, and the log has the cause.
            pending = evolve(
                pending, advice=await self._mirror.advise(self._workspace.snapshot(document), name, search)
            )
        if document.advice_generation == generation:
            document.advice[name] = pending
        return True

    def _start_proving(self, document: Document, checked: Checked, facts: ComponentFacts) -> None:
        advised = document.advised(facts)
        may_run = self._workspace.settings.verify != "never" and self._proving is None
        if may_run and advised and advised.advice and advised.proved_for is not checked:
            self._proving = document, asyncio.create_task(self._prove(document, checked, advised, advised.advice))

    async def _prove(self, document: Document, checked: Checked, advised: Advised, advice: "Advice") -> None:
        from dafny_binding.engine.proofs import trials, with_proofs

        outcomes = []
        try:
            for trial in trials(checked.loaded, checked.analysis, advice, self._workspace.settings.options):
                result = await self._verifier.when_idle(trial.request)
                if result.verdict == "error":
                    return
                outcomes.append((trial, result))
                advised.proofs, advised.proved_for = with_proofs(advice, outcomes), checked
        except (DafnyUnavailable, Cancelled):
            return
        except Exception:
            log.exception("could not verify the suggestions for %s", document.uri)

    def _stop_proving(self) -> None:
        if self._proving:
            self._proving[1].cancel()
            self._proving = None
