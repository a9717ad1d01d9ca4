"""An editor's documents over again, in a process that runs their contracts at a low priority.

The work is Python that computes without a break, so in a thread of the editor's server it would hold up every key.
"""

import time
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import evolve, frozen

from dafny_binding.codes import Severity
from dafny_binding.engine.analysis import Checker
from dafny_binding.engine.component_behaviour import ComponentBehaviour
from dafny_binding.engine.files import Loading
from dafny_binding.engine.options import Search
from dafny_binding.engine.surfaces import Surfaces, analyse, tests_for
from dafny_binding.errors import InputError
from dafny_binding.rules.findings import Finding, Note, Place
from dafny_binding.semantics.world import World
from dafny_binding.syntax import File, parse_source
from dafny_binding.workers.pool import JobFailed, Pool

if TYPE_CHECKING:
    from dafny_binding.suggestions.advice import Advice

__all__ = ["ContractRun", "JobFailed", "Mirror", "Snapshot"]

# After so long it answers with what it has, so that the document that was edited last can go first.
_SLICE_SECONDS = 0.2
# Far more than the evaluator allows itself, at the default budget.
_CONTRACT_SECONDS = 30
_ADVICE_SECONDS = 60


@frozen
class Snapshot:
    """A document, and the unsaved files that it reads. The mirror forgets the documents that are no longer `open`."""

    uri: str
    path: str | None
    folder: str | None
    text: str
    buffers: Mapping[str, str]
    open: frozenset[str]
    generation: int
    """It grows when the server forgets what it knew of folders, so that the mirror does too."""
    loading: Loading


class _Span(NamedTuple):
    path: str | None
    start: int
    end: int


class _SentFinding(NamedTuple):
    code: str
    severity: Severity
    message: str
    span: _Span
    component: str | None
    related: list[tuple[_Span, str]]
    witness: Mapping[str, Any] | None

    def placed(self, world: World) -> Finding:
        notes = tuple(Note(_place(world, span), message) for span, message in self.related)
        place = _place(world, self.span)
        return Finding(self.code, self.message, place, self.component, notes, self.witness, severity=self.severity)


@frozen
class ContractRun:
    """A component's behaviour as it crosses between processes. Its findings go apart, since they point into a world."""

    behaviour: ComponentBehaviour
    findings: Sequence[_SentFinding] = ()
    bad_tests: str | None = None

    def placed(self, world: World) -> ComponentBehaviour:
        """The behaviour, with its findings in the editor's own copy of the program."""
        return evolve(self.behaviour, findings=[finding.placed(world) for finding in self.findings])


class Mirror:
    """The editor's end of the process. A job may raise `JobFailed`, and the next then starts a new process."""

    def __init__(self) -> None:
        self._pool = Pool(1, background=True)

    async def run_contracts(self, snapshot: Snapshot, names: Sequence[str], search: Search) -> list[ContractRun]:
        """The runs of the first few components: those that fit in a slice of time, and at least one."""
        job = partial(_run_contracts, snapshot, names, search)
        return await self._pool.run_async(job, seconds=_CONTRACT_SECONDS * max(search.budget, 1))

    async def advise(self, snapshot: Snapshot, name: str, search: Search) -> "Advice | None":
        job = partial(_advise, snapshot, name, search)
        return await self._pool.run_async(job, seconds=_ADVICE_SECONDS * max(search.budget, 1))

    def close(self) -> None:
        self._pool.close()


class _Documents:
    def __init__(self, loading: Loading) -> None:
        self._loader = loading.loader()
        self._generation = 0
        self._buffers: set[str] = set()
        self._known: dict[str, tuple[Checker, File]] = {}

    def analyse(self, snapshot: Snapshot) -> Surfaces:
        loader = self._loader
        if snapshot.generation != self._generation:
            loader.refresh()
        for path in self._buffers - snapshot.buffers.keys():
            loader.drop_buffer(path)
        for path, text in snapshot.buffers.items():
            loader.set_buffer(path, text)
        self._generation, self._buffers = snapshot.generation, set(snapshot.buffers)
        self._known = {uri: known for uri, known in self._known.items() if uri in snapshot.open}

        checker, earlier = self._known.get(snapshot.uri, (Checker(), None))
        file = File(snapshot.path, parse_source(snapshot.text, earlier.source if earlier else None))
        self._known[snapshot.uri] = checker, file
        return analyse(loader.load(file, folder=snapshot.folder), checker)


@lru_cache(maxsize=1)
def _documents(loading: Loading) -> _Documents:
    return _Documents(loading)


def _run_contracts(snapshot: Snapshot, names: Sequence[str], search: Search) -> list[ContractRun]:
    from dafny_binding.engine.behaviour import each_behaviour

    try:
        analysis = _documents(snapshot.loading).analyse(snapshot).analysis
    except InputError as error:
        # A file has changed since the server read it, and the server is about to notice.
        return [ContractRun(ComponentBehaviour("unknown", str(error)))] * len(names)
    components = {facts.symbol.qualified_name: facts for facts in analysis.components}
    runs, deadline = [], time.monotonic() + _SLICE_SECONDS
    try:
        tests = tests_for(snapshot.path)()
        for behaviour in each_behaviour(analysis, [components[name] for name in names], tests, search):
            runs.append(ContractRun(evolve(behaviour, findings=()), list(map(_sent, behaviour.findings))))
            if time.monotonic() > deadline:
                break
    except InputError as error:
        return [ContractRun(ComponentBehaviour("unknown", str(error)), bad_tests=str(error))] * len(names)
    return runs


def _advise(snapshot: Snapshot, name: str, search: Search) -> "Advice | None":
    """None where the tests cannot be used, of which the user hears when the contracts are run."""
    from dafny_binding.engine.advice import advise_component

    try:
        surfaces = _documents(snapshot.loading).analyse(snapshot)
        facts = surfaces.analysis.component(name)
        return advise_component(surfaces, facts.symbol, tests_for(snapshot.path)(), search) if facts else None
    except InputError:
        return None


def _sent(finding: Finding) -> _SentFinding:
    related = [(_span(note.place), note.message) for note in finding.related]
    span = _span(finding.place)
    return _SentFinding(
        finding.code, finding.severity, finding.message, span, finding.component, related, finding.witness
    )


def _span(place: Place) -> _Span:
    unit, start, end = place.locate()
    return _Span(unit.path, start, end)


def _place(world: World, span: _Span) -> Place:
    """A span is anchored to the declaration that it is in or after, so that it moves with edits elsewhere."""
    unit = next((unit for unit in world.units if unit.path == span.path), world.root)
    symbols = list(unit.symbols.values())
    index = bisect_right(symbols, span.start, key=lambda symbol: symbol.offset + symbol.declaration.start)
    if index == 0:
        return Place(unit, span.start, span.end)
    anchor = symbols[index - 1]
    return Place(anchor, span.start - anchor.offset, span.end - anchor.offset)
