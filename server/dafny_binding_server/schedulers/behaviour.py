"""Surface C: which contracts the worker runs next, and what becomes of its answers."""

import asyncio
import logging
from collections.abc import Callable

from dafny_binding.engine.component_behaviour import ComponentBehaviour, is_run
from dafny_binding.engine.editor import ComponentFacts
from dafny_binding.engine.editor.mirror import ContractRun, JobFailed, Mirror
from dafny_binding.errors import InputError
from dafny_binding_server.document import Checked, Document, Examined
from dafny_binding_server.protocol.client import Client
from dafny_binding_server.workspace import Workspace

_MOST_FAILURES = 4

log = logging.getLogger(__name__)


class BehaviourScheduler:
    """The passes over documents that run their contracts, with the document that was edited last first.

    A pass asks about every component, since a test in `Main` can change the verdict of one that was not edited. The
    worker's cache makes that cheap.
    """

    def __init__(
        self,
        workspace: Workspace,
        client: Client,
        is_current: Callable[[Document, Checked], bool],
        show: Callable[[Document], None],
        finished: Callable[[Document], None],
    ) -> None:
        self._workspace, self._client, self._is_current, self._show = workspace, client, is_current, show
        self._finished = finished
        self._mirror = Mirror()
        self._passes: dict[Document, list[ComponentFacts]] = {}
        self._due = asyncio.Event()
        self._failures = 0
        self._singly: list[ComponentFacts] | None = None

    def attend(self, document: Document) -> None:
        """Starts a pass over a document that is up to date."""
        self.cancel(document)
        if document.checked is None or not self._workspace.settings.run_contracts:
            return
        owed = [facts for facts in document.nearest_first() if is_run(facts)]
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
            self._mirror.close()

    async def _step(self, document: Document, pending: list[ComponentFacts]) -> None:
        checked = document.checked
        if checked is None or not self._is_current(document, checked):
            self.cancel(document)
            return
        if not pending:
            self.cancel(document)
            if document.finish_examination():
                self._show(document)
            self._finished(document)
            return
        runs = await self._ask(document, checked, pending)
        if self._is_current(document, checked) and self._passes.get(document) is pending:
            world = checked.analysis.world
            examined = [Examined(facts, run, run.placed(world)) for facts, run in zip(pending, runs, strict=False)]
            news = list(map(document.record, examined))
            del pending[: len(runs)]
            if any(news):
                self._show(document)

    async def _ask(self, document: Document, checked: Checked, pending: list[ComponentFacts]) -> list[ContractRun]:
        """The runs of the first few.

        After a failure they are asked about again, singly: the worker may have been killed from outside, and otherwise
        that finds the one at fault.
        """
        is_second_try = self._singly is pending
        names = [facts.symbol.qualified_name for facts in (pending[:1] if is_second_try else pending)]
        search = self._workspace.settings.options.search(checked.loaded.config)
        try:
            runs = await self._mirror.run_contracts(self._workspace.snapshot(document), names, search)
        except (JobFailed, InputError) as failure:
            self._failures += 1
            self._singly = None if is_second_try else pending
            failed = ContractRun(ComponentBehaviour("unknown", f"the run failed: {failure}", crashed=True))
            if self._failures >= _MOST_FAILURES:
                self._client.warn_once(f"Contracts cannot be run: {failure}. The server's log has more.")
                return [failed] * len(pending)
            return [failed] if is_second_try else []
        self._failures = 0
        if runs[0].bad_tests:
            self._client.warn_once(f"Contracts are not run: {runs[0].bad_tests}")
        return runs


def _is_worth_running(document: Document, facts: ComponentFacts) -> bool:
    """One whose contract does not parse keeps its outdated findings. One that crashed is left until it is edited."""
    known = document.examined(facts)
    return facts.symbol.declaration.damage != "header" and not (known and known.behaviour.crashed)
