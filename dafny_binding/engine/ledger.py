"""The ledger of a file and of a run, and the findings that it leaves: one for each assumption in the whole run."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from attrs import evolve

from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.ledger_entries import AssumptionKey, Dependant, Ledger, LedgerEntry, merged
from dafny_binding.engine.report import Naming, key_of, line_of
from dafny_binding.engine.results import Cause, Diagnostic, FileResult
from dafny_binding.engine.suppression import ignores_assumptions, is_silenced_by_dependants
from dafny_binding.engine.surfaces import analyse
from dafny_binding.errors import InputError, crash_report
from dafny_binding.rules.skipped_proof import is_told, place_of, statement_of, weight
from dafny_binding.semantics.names.modules import lacks_ancestor
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.reliance import reliance
from dafny_binding.sources.loader import Loader
from dafny_binding.sources.paths import shown_path


def ledger_of_files(loader: Loader, paths: Sequence[str]) -> Ledger:
    """What these files assume or rest on. Ignore comments and severity settings hide nothing here."""
    return merged(_read(loader, path) for path in paths)


def file_ledger(analysis: Analysis, naming: Naming, reported: Collection[AssumptionKey | None] = ()) -> Ledger:
    """`reported` has the assumptions whose findings are shown."""
    if not analysis.account.excuses:
        return Ledger()
    graph, path_of = reliance(analysis.world), cache(naming)

    @cache
    def dependant(symbol: Symbol) -> Dependant:
        return Dependant(
            name=symbol.qualified_name,
            kind=symbol.kind,
            path=path_of(symbol.unit) or "",
            line=line_of(symbol),
            is_told=is_told(symbol),
            is_ignored=ignores_assumptions(symbol),
        )

    entries = []
    for assumption, excuse in analysis.account.excuses.items():
        symbol, key = assumption.symbol, key_of(assumption)
        unit, start, _ = place_of(assumption).locate()
        line, column = unit.source.position(start)
        entry = LedgerEntry(
            kind=assumption.kind,
            declaration=assumption.declaration,
            module=(symbol.scope or symbol.parent).module.name,
            text=assumption.text,
            occurrence=assumption.occurrence,
            message=statement_of(assumption),
            excuse=excuse,
            path=path_of(unit) or "",
            line=line + 1,
            column=column + 1,
            dependants=tuple(map(dependant, graph.dependants(assumption))),
            key=key,
            maker=dependant(symbol) if unit.is_root else None,
            is_reported=key in reported,
        )
        entries.append(entry)
    return Ledger(tuple(entries))


class RunLedger:
    """The ledger of all the files of a run, which decides where each assumption or missing file is reported."""

    def __init__(self, results: Sequence[FileResult]) -> None:
        whole = merged(result.ledger for result in results)
        self._ledger = Ledger(tuple([_silenced(entry) for entry in whole.assumptions]))
        self._entries = {entry.key: entry for entry in self._ledger.assumptions}
        self._reporters: dict[AssumptionKey | str, str] = {}
        for result in results:
            for entry in result.ledger.assumptions:
                if entry.is_reported and (entry.maker or entry.key not in self._reporters):
                    self._reporters[entry.key] = result.path
        claims = [(cause, result.path) for result in results for cause in _claimed(result)]
        for cause, path in sorted(claims, key=lambda claim: not claim[0].is_here):
            self._reporters.setdefault(cause.key, path)

    def applied_to(self, result: FileResult) -> FileResult:
        """The result without what another file reports, and with the dependants in all files counted."""
        if result.causes:
            result = evolve(result, diagnostics=tuple([d for d in result.diagnostics if self._is_first(result, d)]))
        if not result.ledger.assumptions:
            return result
        counts = {entry.key: len(entry.dependants) for entry in result.ledger.assumptions}
        kept: list[Diagnostic] = []
        for diagnostic in result.diagnostics:
            entry = self._entries.get(diagnostic.assumption) if diagnostic.assumption else None
            if entry is None:
                kept.append(diagnostic)
            elif entry.is_reported and self._reporters.get(entry.key) == result.path:
                before, _, after = diagnostic.message.rpartition(weight(counts[entry.key]))
                kept.append(evolve(diagnostic, message=before + weight(len(entry.dependants), "") + after))
        return evolve(result, diagnostics=tuple(kept), ledger=self._ledger)

    def _is_first(self, result: FileResult, diagnostic: Diagnostic) -> bool:
        cause = result.causes.get(diagnostic.message)
        return cause is None or self._reporters.get(cause.key) == result.path


def is_shared(result: FileResult) -> bool:
    """Whether other files of the run may have the same to report."""
    return bool(result.ledger.assumptions or result.causes)


def _claimed(result: FileResult) -> list[Cause]:
    """A cause that is ignored where it can be mended is reported nowhere."""
    shown = {diagnostic.message for diagnostic in result.diagnostics}
    return [cause for message, cause in result.causes.items() if cause.is_here or message in shown]


def _silenced(entry: LedgerEntry) -> LedgerEntry:
    is_maker_told = entry.maker is not None and entry.maker.is_told
    ignored = [dependant.is_ignored for dependant in entry.dependants if dependant.is_told]
    return evolve(entry, is_reported=False) if is_silenced_by_dependants(entry.kind, is_maker_told, ignored) else entry


def _read(loader: Loader, path: str) -> Ledger:
    def naming(unit: Unit) -> str:
        return path if unit.is_root or unit.path is None else shown_path(unit.path)

    try:
        analysis = analyse(loader.load(path)).analysis
        problems = tuple(_unread(analysis, naming))
        return evolve(file_ledger(analysis, naming), problems=problems)
    except InputError as error:
        return Ledger(problems=(str(error),))
    except Exception as error:
        return Ledger(problems=(f"{path}: {crash_report(error)}",))


def _unread(analysis: Analysis, naming: Naming) -> Iterator[str]:
    world = analysis.world
    if analysis.crash:
        yield f"{naming(world.root)}: {analysis.crash}"
    for unit in world.units:
        for fault in unit.source.faults[:1]:
            yield f"{naming(unit)}:{unit.source.position(fault.start)[0] + 1}: {fault.message}"
    for module in world.root.symbols.values():
        if module.kind == "module" and module.scope and lacks_ancestor(module.scope):
            place = f"{naming(world.root)}:{line_of(module)}"
            yield f"{place}: what `{module.qualified_name}` refines was not found, so its contracts are not known"
    for problem in world.program.problems:
        yield f"{naming(world.root)}: {problem.message}"
