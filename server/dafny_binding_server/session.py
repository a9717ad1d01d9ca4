"""Decides what is done when: at once, after a pause, or in the background."""

import asyncio
import gc
from collections.abc import Callable, Collection, Iterable

from attrs import asdict
from lsprotocol import types

from dafny_binding.engine.editor import tests_path
from dafny_binding.host import collector_paused
from dafny_binding_server import disk_changes
from dafny_binding_server.document import Checked, Document, Proofs
from dafny_binding_server.features.diagnostics import Published, diagnostics
from dafny_binding_server.features.summary import status
from dafny_binding_server.protocol.client import Client
from dafny_binding_server.schedulers.behaviour import BehaviourScheduler
from dafny_binding_server.schedulers.probes import ProbeScheduler
from dafny_binding_server.schedulers.suggestions import SuggestionScheduler
from dafny_binding_server.schedulers.verifier import VerifierScheduler
from dafny_binding_server.settings import Settings
from dafny_binding_server.workspace import Workspace

# Shorter than the gap between most keys, and than a delay that can be seen.
_CATCH_UP_SECONDS = 0.05
# The longest that a key waits for the catching up, but for the declaration in hand.
_SLICE_SECONDS = 0.002
# Between slices, so that the thread that reads the messages gets its turn.
_YIELD_SECONDS = 0.001
_DEPENDENTS_SECONDS = 0.2
_PAUSE_SECONDS = 0.3
_SETTLE_SECONDS = 2.0
_REST_SECONDS = 5.0


class Session:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.workspace = Workspace()
        self.verifier = VerifierScheduler(client, self._is_current, self._verified)
        self.probes = ProbeScheduler(self.verifier, self.show)
        self.behaviour = BehaviourScheduler(
            self.workspace, client, self._is_current, self._examined, self.probes.attend
        )
        self.suggestions = SuggestionScheduler(self.workspace, self.verifier, self._is_current)
        self._timers: dict[tuple[Document, str], asyncio.Handle] = {}
        self._published: dict[Document, Published] = {}
        self._saved: set[Document] = set()
        """Those that go to Dafny as soon as their analysis has caught up."""
        self._tasks: list[asyncio.Task[None]] = []
        self._collection: asyncio.Handle | None = None

    def start(self) -> None:
        loops = (disk_changes.poll(self.workspace, self.changed_on_disk), self.behaviour.run(), self.suggestions.run())
        self._tasks = [asyncio.create_task(loop) for loop in loops]

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        for document in self.workspace.documents.values():
            self._drop_work(document)
        self.verifier.close()

    def configure(self, settings: Settings) -> None:
        before, self.workspace.settings = self.workspace.settings, settings
        if settings == before:
            return
        self.verifier.configure(settings)
        changed = {name for name, value in asdict(settings).items() if value != getattr(before, name)}
        if "dafny_path" in changed:
            self.workspace.start_loading()
        for document in self.workspace.documents.values():
            if changed & {"dafny_path", "official_dafny", "warm_dafny", "trusted"} or (
                "verify" in changed and settings.verify == "never"
            ):
                self.verifier.cancel(document)
                self.suggestions.cancel(document)
                document.proofs = Proofs()
            if changed & {"run_contracts", "seed", "budget"}:
                self.behaviour.cancel(document)
                self.suggestions.cancel(document)
                document.forget_behaviours()
                self._after(0, document, self._paused)
            self.show(document)
            self.verifier.saved(document)

    def open(self, uri: str, version: int, text: str) -> None:
        if uri in self.workspace.documents:
            self.close(self.workspace.documents[uri])
        document = self.workspace.open(uri, version, text)
        document.tests_stamp = disk_changes.tests_stamp(document.path)
        with collector_paused():
            self._publish(document)
            # Otherwise the collector walks the new tree three times, each a pause of 0.2 s for 20,000 lines.
            gc.freeze()
        self.verifier.saved(document)
        self._refresh_dependents(document)

    def edit(self, document: Document, version: int, changes: Iterable[types.TextDocumentContentChangeEvent]) -> None:
        self.workspace.edit(document, version, changes)
        self._saved.discard(document)
        self._fall_behind(document)
        # There is no delay, but changes that have arrived already are applied first, and share one analysis.
        self._after(0, document, self._answer_key)
        self._refresh_dependents(document)
        if self._collection:
            self._collect_at_rest()

    def save(self, document: Document) -> None:
        for affected in (document, *self._dependents(document)):
            if self.client.requests.is_held(affected.uri):
                self._saved.add(affected)
            else:
                self.update(affected)
                self.verifier.saved(affected)

    def close(self, document: Document) -> None:
        self.workspace.close(document)
        self._drop_work(document)
        self._published.pop(document, None)
        self._saved.discard(document)
        self.client.clear(document.uri)
        self.client.requests.release(document.uri)
        self._collect_at_rest()
        self._refresh_dependents(document)

    def changed_on_disk(self, paths: Collection[str], *, listing_changed: bool = False) -> None:
        """`listing_changed` says that a file was created or deleted, so that it may have joined or left a project."""
        if listing_changed or any(path.endswith(".toml") for path in paths):
            self.workspace.forget_folders()
            affected = list(self.workspace.documents.values())
        else:
            affected = self.workspace.dependents(paths)
        for document in affected:
            document.stale = True
            self._after(0, document, self._reload)
        for document in self.workspace.documents.values():
            if document.path and tests_path(document.path) in paths:
                self._follow_tests(document)

    def update(self, document: Document) -> bool:
        """Brings the analysis up to date, and returns whether it is a new one. Call it before reading a document."""
        if not self.workspace.update(document):
            return False
        self.verifier.changed(document)
        self.probes.cancel(document)
        self.behaviour.cancel(document)
        self.suggestions.cancel(document)
        self._after(_PAUSE_SECONDS, document, self._paused)
        self._after(_SETTLE_SECONDS, document, self._settle)
        self._after(0, document, self._publish)
        return True

    def show(self, document: Document) -> None:
        """Publishes what has changed without an edit to this document."""
        self._publish(document)
        self.client.refresh_lenses()

    def _fall_behind(self, document: Document) -> None:
        """Until a large document is published whole again, nothing else may make a key wait for its analysis."""
        self._cancel(document, self._reread, self._catch_up)
        if document.is_large:
            self.client.requests.hold(document.uri)

    def _answer_key(self, document: Document) -> None:
        last = document.checked
        with collector_paused():
            if self.workspace.glance(document):
                self._drop_work(document)
                self._send(document, after_key=True)
                self._after(_CATCH_UP_SECONDS, document, self._reread)
            else:
                self._publish(document)
            del last

    def _reread(self, document: Document) -> None:
        """Takes in what has changed in the files that a document reads, and starts to catch up with all changes."""
        with collector_paused():
            if self.workspace.glance(document, reload=True):
                self._drop_work(document)
        self._after(_YIELD_SECONDS, document, self._catch_up)

    def _catch_up(self, document: Document) -> None:
        """In slices, so that it holds up no key."""
        if _is_behind(document) and not document.checker.work_ahead(_SLICE_SECONDS):
            self._after(_YIELD_SECONDS, document, self._catch_up)
        else:
            self.show(document)

    def _publish(self, document: Document) -> None:
        # Freeing the last analysis and collecting garbage take a tenth of a keystroke, and can wait until it is sent.
        last = document.checked
        with collector_paused():
            self.update(document)
            self._cancel(document, self._publish)
            self._send(document)
            del last
        if document in self._saved:
            self._saved.remove(document)
            self.verifier.saved(document)
        if self.client.wants_status:
            self.client.show_status(document.uri, status(document))
        self.client.requests.release(document.uri)

    def _send(self, document: Document, *, after_key: bool = False) -> None:
        last = self._published.get(document)
        now = self._published[document] = diagnostics(self.workspace, document, last if after_key else None)
        if last is None or (last.version, last.diagnostics) != (now.version, now.diagnostics):
            self.client.publish(document.uri, document.version, now.diagnostics)

    def _reload(self, document: Document) -> None:
        """For a change on disk, which is as good as a save. While the user types, it waits for the pause."""
        if document.file is None or _is_behind(document) or self.client.requests.is_held(document.uri):
            self._after(_CATCH_UP_SECONDS, document, self._reread)
        elif self.update(document):
            self.show(document)
            self.verifier.saved(document)
        elif document.checked is None:
            self._publish(document)

    def _follow_tests(self, document: Document) -> None:
        stamp = disk_changes.tests_stamp(document.path)
        if stamp != document.tests_stamp:
            document.tests_stamp = stamp
            self.suggestions.cancel(document)
            document.forget_advice()
            self._after(_PAUSE_SECONDS, document, self._paused)

    def _paused(self, document: Document) -> None:
        if self._is_current(document, document.checked) and not document.is_half_typed:
            self.behaviour.attend(document)
            self.suggestions.attend(document)

    def _examined(self, document: Document) -> None:
        self.show(document)
        self.suggestions.wake()

    def _verified(self, document: Document) -> None:
        self.show(document)
        self.probes.attend(document)

    def _settle(self, document: Document) -> None:
        was_half_typed = document.is_half_typed
        if document.settle():
            self.show(document)
        if was_half_typed and self._is_current(document, document.checked):
            self.behaviour.attend(document)

    def _collect_at_rest(self) -> None:
        """Frees the trees of closed documents, which `open` hid from the collector, when nobody is typing."""

        def collect() -> None:
            self._collection = None
            gc.unfreeze()
            gc.collect()
            gc.freeze()

        if self._collection:
            self._collection.cancel()
        self._collection = asyncio.get_running_loop().call_later(_REST_SECONDS, collect)

    def _is_current(self, document: Document, checked: Checked | None) -> bool:
        if self.client.requests.is_held(document.uri):
            self._reread(document)
        else:
            self.update(document)
        return document.checked is checked

    def _dependents(self, document: Document) -> list[Document]:
        readers = self.workspace.dependents([document.path]) if document.path else []
        return [reader for reader in readers if reader is not document]

    def _refresh_dependents(self, document: Document) -> None:
        """They wait for a pause: a change to a spec redoes every verdict, which would slow the typing in it."""
        for dependent in self._dependents(document):
            dependent.stale = True
            self._fall_behind(dependent)
            self._after(_DEPENDENTS_SECONDS, dependent, self._reread)

    def _after(self, seconds: float, document: Document, action: Callable[[Document], None]) -> None:
        """In place of the same action, if that is still waiting."""
        key, loop = (document, action.__name__), asyncio.get_running_loop()
        if timer := self._timers.get(key):
            timer.cancel()
        self._timers[key] = loop.call_later(seconds, action, document) if seconds else loop.call_soon(action, document)

    def _cancel(self, document: Document, *actions: Callable[[Document], None]) -> None:
        for action in actions:
            if timer := self._timers.pop((document, action.__name__), None):
                timer.cancel()

    def _drop_work(self, document: Document) -> None:
        self.probes.cancel(document)
        self.verifier.cancel(document)
        self.behaviour.cancel(document)
        self.suggestions.cancel(document)
        for key in [key for key in self._timers if key[0] is document]:
            self._timers.pop(key).cancel()


def _is_behind(document: Document) -> bool:
    """Whether its last change has had only a glance."""
    return document.checked is not None and not document.checked.analysis.is_complete
