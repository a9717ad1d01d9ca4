"""When Dafny is asked to back what running the contracts has shown: once both are done with a text, and it is idle."""

import asyncio
import logging
from collections.abc import Callable

from attrs import evolve

from dafny_binding.engine.toolchain import Cancelled, DafnyUnavailable
from dafny_binding_server.document import Checked, Document
from dafny_binding_server.schedulers.verifier import VerifierScheduler

log = logging.getLogger(__name__)


class ProbeScheduler:
    """The runs of probes, one for a document at most."""

    def __init__(self, verifier: VerifierScheduler, show: Callable[[Document], None]) -> None:
        self._verifier, self._show = verifier, show
        self._tasks: dict[Document, asyncio.Task[None]] = {}

    def attend(self, document: Document) -> None:
        """Call it when Dafny or the contracts have finished. It waits for the other."""
        self.cancel(document)
        if document.checked and document.proofs.state in ("accepted", "rejected") and document.is_examined:
            self._tasks[document] = asyncio.create_task(self._probe(document, document.checked))

    def cancel(self, document: Document) -> None:
        if task := self._tasks.pop(document, None):
            task.cancel()

    async def _probe(self, document: Document, checked: Checked) -> None:
        from dafny_binding.engine.probes import probe_run

        surfaces, proofs = document.surfaces(), document.proofs
        if surfaces is None or proofs.verification is None or document.stale:
            return
        try:
            options = self._verifier.settings.options
            run = probe_run(checked.loaded, checked.analysis, surfaces.behaviours, proofs.verification, options)
            if run is None:
                return
            result = await self._verifier.when_idle(run.request)
            if document.proofs is proofs:
                document.proofs = evolve(proofs, verification=run.answered(proofs.verification, result))
                self._show(document)
        except (DafnyUnavailable, Cancelled):
            return
        except Exception:
            log.exception("could not probe the contracts of %s", document.uri)
