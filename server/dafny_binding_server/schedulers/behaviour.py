"""Surface C: which contracts the worker runs next, and what becomes of its answers."""

import asyncio
import logging
from bisect import bisect_right
from collections.abc import Callable

from dafny_binding.rules.findings import Finding, Note, Place
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.world import World
from dafny_binding_server.delegation import Worker, WorkerFailed
from dafny_binding_server.document import Checked, Document, Examined
from dafny_binding_server.jobs import Examine, Outcome, Span
from dafny_binding_server.protocol.client import Client
from dafny_binding_server.workspace import Workspace

_PATIENCE_SECONDS = 30
_MOST_FAILURES = 4

log = logging.getLogger(__name__)


class Examining:
    """A pass asks about every component, since a test in `Main` can change the verdict of one that was not edited.
    The worker's cache makes that cheap. It answers in slices, so that the document edited last can go first."""

    def __init__(
        self,
        workspace: Workspace,
        client: Client,
        is_current: Callable[[Document, Checked], bool],
        show: Callable[[Document], None],
    ) -> None:
        self._workspace, self._client, self._is_current, self._show = workspace, client, is_current, show
        self._worker = Worker()
        self._passes: dict[Document, list[ComponentFacts]] = {}
        self._due = asyncio.Event()
        self._failures = 0
        self._singly: list[ComponentFacts] | None = None

    def attend(self, document: Document) -> None:
        """Starts a pass over a document that is up to date."""
        self.cancel(document)
        if document.checked is None or not self._workspace.settings.run_contracts:
            return
        owed = [facts for facts in document.nearest_first() if facts.binding != "exempt"]
        owed = list({facts.symbol.qualified_name: facts for facts in owed}.values())
        self._passes[document] = [facts for facts in owed if _is_worth_running(document, facts)]
        self._due.set()

    def cancel(self, document: Document) -> None:
        self._passes.pop(document, None)

    async def run(self) -> None:
        try:
            while await self._due.wait():
                self._due.clear()
                while self._passes:
                    document, pending = next(reversed(self._passes.items()))
                    try:
                        await self._step(document, pending)
                    except Exception:
                        log.exception("could not run the contracts of %s", document.uri)
                        self.cancel(document)
        finally:
            self._worker.stop()

    async def _step(self, document: Document, pending: list[ComponentFacts]) -> None:
        checked = document.checked
        if checked is None or not self._is_current(document, checked):
            self.cancel(document)
            return
        if not pending:
            self.cancel(document)
            if document.finish_examination():
                self._show(document)
            return
        outcomes = await self._ask(document, pending)
        if self._is_current(document, checked) and self._passes.get(document) is pending:
            place = _placer(checked.analysis.world)
            news = [document.record(_examined(*pair, place)) for pair in zip(pending, outcomes, strict=False)]
            del pending[: len(outcomes)]
            if any(news):
                self._show(document)

    async def _ask(self, document: Document, pending: list[ComponentFacts]) -> list[Outcome]:
        """The outcomes of the first few. After a failure they are asked about singly, to find the one at fault."""
        names = [facts.symbol.qualified_name for facts in (pending[:1] if self._singly is pending else pending)]
        seed, budget = document.search(self._workspace.settings)
        job = Examine(self._workspace.snapshot(document), tuple(names), seed, budget)
        try:
            answer: list[Outcome] | None = await self._worker.ask(job, _PATIENCE_SECONDS * max(budget, 1))
        except WorkerFailed as failure:
            self._failures += 1
            self._singly = pending if len(names) > 1 else None
            if self._failures >= _MOST_FAILURES:
                self._client.warn_once(f"Contracts cannot be run: {failure}. The server's log has more.")
                return [Outcome("unknown", f"the run failed: {failure}", fatal=True)] * len(pending)
            return [] if len(names) > 1 else [Outcome("unknown", f"the run failed: {failure}", fatal=True)]
        self._failures = 0
        if answer and answer[0].complaint:
            self._client.warn_once(answer[0].complaint)
        return answer or [Outcome("unknown", "the run failed; the server's log may say why")] * len(names)


def _is_worth_running(document: Document, facts: ComponentFacts) -> bool:
    """One that does not parse keeps its outdated findings. One that ended the worker is left until it is edited."""
    known = document.examined(facts)
    return facts.symbol.declaration.damage is None and not (known and known.outcome.fatal)


def _examined(facts: ComponentFacts, outcome: Outcome, place: Callable[[Span], Place]) -> Examined:
    findings = [
        Finding(
            found.code,
            found.severity,
            found.message,
            place(found.span),
            facts.symbol.qualified_name,
            tuple(Note(place(span), message) for span, message in found.related),
            found.witness,
        )
        for found in outcome.findings
    ]
    return Examined(facts, outcome, findings)


def _placer(world: World) -> Callable[[Span], Place]:
    """A span is anchored to the declaration that it is in or after, so that it moves with edits elsewhere."""
    symbols = {unit: list(unit.symbols.values()) for unit in world.units}

    def place(span: Span) -> Place:
        unit = next((unit for unit in world.units if unit.path == span.path), world.root)
        index = bisect_right(symbols[unit], span.start, key=lambda symbol: symbol.offset + symbol.declaration.start)
        if index == 0:
            return Place(unit, span.start, span.end)
        anchor = symbols[unit][index - 1]
        return Place(anchor, span.start - anchor.offset, span.end - anchor.offset)

    return place
