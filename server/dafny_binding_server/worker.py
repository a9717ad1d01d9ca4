"""The program that runs users' contracts for the server, at a low priority. It ends when its input does.

The work is Python that computes without a break, so in a thread of the server it would hold up every keystroke.
"""

import logging
import os
import pickle
import queue
import threading
import time
from contextlib import suppress
from itertools import count
from typing import BinaryIO

from attrs import evolve

from dafny_binding.codes import BEHAVIOURAL
from dafny_binding.engine.analysis import Analysis, Checker
from dafny_binding.errors import InputError
from dafny_binding.host import own_process
from dafny_binding.rules.findings import Finding, Place, RuleOptions
from dafny_binding.sources.loader import Loader
from dafny_binding.syntax import File, parse_source
from dafny_binding.testcases.files import Examples, read_examples, sibling_examples
from dafny_binding_server.jobs import LENGTH_BYTES, Advise, Examine, Outcome, Snapshot, Span, Witnessed, framed
from dafny_binding_server.protocol.streams import log_to_stderr, take_standard_streams, write_all

_SLICE_SECONDS = 0.2

log = logging.getLogger(__name__)


def main() -> None:
    """Answers each job in turn. The answer is None if the job failed."""
    own_process()
    log_to_stderr()
    incoming, outgoing = take_standard_streams()
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(incoming, jobs), daemon=True).start()
    mirror = _Mirror()
    with suppress(KeyboardInterrupt, OSError):
        while True:
            write_all(outgoing, framed(_answer(mirror, pickle.loads(jobs.get()))))


def _read(incoming: BinaryIO, jobs: "queue.SimpleQueue[bytes]") -> None:
    while length := int.from_bytes(incoming.read(LENGTH_BYTES)):
        if len(body := incoming.read(length)) == length:
            jobs.put(body)
    os._exit(0)


class _Mirror:
    """The server's documents over again, since a world cannot be shared."""

    def __init__(self) -> None:
        self._loader = Loader()
        self._generation = 0
        self._buffers: set[str] = set()
        self._documents: dict[str, tuple[Checker, File]] = {}

    def analysis(self, snapshot: Snapshot) -> Analysis:
        loader = self._loader
        if snapshot.generation != self._generation:
            loader.refresh()
        for path in self._buffers - snapshot.buffers.keys():
            loader.drop_buffer(path)
        for path, text in snapshot.buffers.items():
            loader.set_buffer(path, text)
        self._generation, self._buffers = snapshot.generation, set(snapshot.buffers)
        self._documents = {uri: known for uri, known in self._documents.items() if uri in snapshot.open}

        checker, earlier = self._documents.get(snapshot.uri, (None, None))
        file = File(snapshot.path, parse_source(snapshot.text, earlier.source if earlier else None))
        loaded = loader.load(file, folder=snapshot.folder)
        options = RuleOptions(loaded.config.trusted)
        checker = checker if checker and checker.options == options else Checker(options)
        self._documents[snapshot.uri] = checker, file
        return checker.update(loaded.program, loaded.spec)


def _answer(mirror: _Mirror, job: Examine | Advise) -> object:
    try:
        analysis = mirror.analysis(job.snapshot)
        return _examine(analysis, job) if isinstance(job, Examine) else _advise(analysis, job)
    except InputError:
        return None  # A file has changed since the server read it, and the server is about to notice.
    except Exception:
        log.exception("a job on %s failed", job.snapshot.uri)
        return None


def _examine(analysis: Analysis, job: Examine) -> list[Outcome]:
    from dafny_binding.engine.behaviour import behaviours, with_behaviour

    # All components go in, since a test is matched against them all, but only the first few are run.
    components = {facts.symbol.qualified_name: facts for facts in analysis.components}
    ordered = [*[components.pop(name) for name in job.names], *components.values()]
    turns, deadline = count(), time.monotonic() + _SLICE_SECONDS

    def stop() -> bool:
        turn = next(turns)
        return turn == len(job.names) or (turn > 0 and time.monotonic() > deadline)

    try:
        examples = _examples(job.snapshot)
        found = behaviours(evolve(analysis, components=ordered), examples, seed=job.seed, budget=job.budget, stop=stop)
    except InputError as error:
        return [Outcome("unknown", str(error), complaint=f"Contracts are not run: {error}")] * len(job.names)
    witnessed: dict[str | None, list[Witnessed]] = {}
    excused = set()
    for finding in with_behaviour(analysis, found):
        if finding.code in BEHAVIOURAL:
            witnessed.setdefault(finding.component, []).append(_plain(finding))
        elif finding.code == "unbound-ensures" and finding.severity == "hint":
            excused.add(finding.component)
    return [
        Outcome(behaviour.verdict, behaviour.reason, tuple(witnessed.get(name, ())), name in excused)
        for name, behaviour in found.items()
    ]


def _plain(finding: Finding) -> Witnessed:
    def span(place: Place) -> Span:
        unit, start, end = place.locate()
        return Span(unit.path, start, end)

    related = tuple((span(note.place), note.message) for note in finding.related)
    return Witnessed(finding.code, finding.severity, finding.message, span(finding.place), related, finding.witness)


def _advise(analysis: Analysis, job: Advise) -> object:
    from dafny_binding.suggestions.rank import advise
    from dafny_binding.testcases.matching import fitting

    symbol = next((facts.symbol for facts in analysis.components if facts.symbol.qualified_name == job.name), None)
    try:
        examples = _examples(job.snapshot)
    except InputError:
        examples = None  # The user hears of it when the contracts are run.
    cases = examples.cases if examples else ()
    return advise(symbol, seed=job.seed, budget=job.budget, tests=fitting(cases)) if symbol else None


def _examples(snapshot: Snapshot) -> Examples | None:
    tests = sibling_examples(snapshot.path) if snapshot.path else None
    return read_examples(tests) if tests else None


if __name__ == "__main__":
    main()
