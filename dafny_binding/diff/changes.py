"""The verdict on each declaration that a change has reached. A changed definition is one entry, with its dependants."""

from collections import Counter
from collections.abc import Callable, Iterable

from attrs import Factory, define, evolve

from dafny_binding.diff.assumptions import assumption_changes
from dafny_binding.diff.results import ContractChange, ContractDiff
from dafny_binding.diff.sides import Side
from dafny_binding.diff.survey import FilePair, Survey, survey
from dafny_binding.engine.comparison.outcomes import ContractVerdict, together
from dafny_binding.engine.comparison.verdicts import compare_bodies, compare_contracts
from dafny_binding.engine.comparison.versions import (
    TwoVersions,
    Versions,
    has_automatic_contracts,
    is_definition,
    terms,
)
from dafny_binding.engine.options import Options
from dafny_binding.engine.report import line_of
from dafny_binding.errors import InputError, crash_report
from dafny_binding.phrases import counted
from dafny_binding.rules.findings import display_name
from dafny_binding.semantics.names.signatures import signature
from dafny_binding.semantics.names.signatures import versions as refinements
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import NAT, Type
from dafny_binding.syntax import declarations as d

# Each takes some tenths of a second. The rest are listed as `unknown`, so that the definition does not pass.
_MOST_DEPENDANTS_COMPARED = 30


def contract_diff(old: Side, new: Side, options: Options) -> ContractDiff:
    found = survey(old, new)
    work = _Work(old, new, found, options)
    for files, pairs in found.pairs.items():
        work.guarded(files, pairs, work.add_definitions)
    for files, pairs in found.pairs.items():
        work.guarded(files, pairs, work.add_contracts)
    changes = [*work.changes, *filter(None, map(_with_dependants, work.definitions.values()))]
    changes += [_entry(new, s, ContractVerdict("added", f"{display_name(s)} is new.")) for s in _claiming(found.added)]
    heirs = {terms(symbol): symbol for symbol in _claiming(found.added)}
    for symbol in _claiming(found.removed):
        reason = f"{display_name(symbol)} is gone, with its contract."
        if heir := heirs.get(terms(symbol)):
            reason = f"{display_name(symbol)} is gone. The new `{heir.qualified_name}` has the same clauses."
        changes.append(_entry(old, symbol, ContractVerdict("removed", reason)))
    added, removed = assumption_changes(old, new, found.edited_files)
    return ContractDiff(
        changes=tuple(sorted(changes, key=lambda change: (change.path, change.line))),
        added_assumptions=tuple(added),
        removed_assumptions=tuple(removed),
        problems=tuple(dict.fromkeys([*found.problems, *_unreadable(new, found.edited_files), *work.problems])),
    )


@define
class _Definition:
    """A definition that has changed, and what became of the contracts that use it.

    If it `is_specification`, or part of one, it counts even where no contract is found to use it.
    """

    entry: ContractChange
    is_specification: bool
    dependants: list[ContractChange] = Factory(list)


class _Work:
    def __init__(self, old: Side, new: Side, found: Survey, options: Options) -> None:
        self._old, self._new, self._found, self._options = old, new, found, options
        self.changes: list[ContractChange] = []
        self.definitions: dict[tuple[str | None, str], _Definition] = {}
        self.problems: list[str] = []
        self._compared: Counter[tuple[str | None, str]] = Counter()

    def guarded(
        self, files: FilePair, pairs: list[TwoVersions], step: Callable[[FilePair, Versions, list[TwoVersions]], None]
    ) -> None:
        """A failure costs one file its verdicts."""
        versions = Versions(pairs[0].old.world, pairs[0].new.world, self._found.suspects.__contains__)
        try:
            step(files, versions, pairs)
        except Exception as error:
            why = str(error) if isinstance(error, InputError) else crash_report(error)
            self.problems.append(f"{self._new.shown(self._new.files[files.new])}: {why}")

    def add_definitions(self, files: FilePair, versions: Versions, pairs: list[TwoVersions]) -> None:
        search = self._options.search(self._new.program(files.new)[0].config)
        for pair in pairs:
            if is_definition(pair.old) and pair.old.name in self._found.suspects and versions.differs(pair.old):
                if pair.old.is_function and pair.new.is_function:
                    comparison = compare_bodies(versions, pair, search)
                else:
                    comparison = ContractVerdict("unknown", f"The definition of {display_name(pair.new)} has changed.")
                entry = _entry(self._new, pair.new, comparison)
                self.definitions[_identity(pair.old)] = _Definition(entry, _is_specification(pair.old))

    def add_contracts(self, files: FilePair, versions: Versions, pairs: list[TwoVersions]) -> None:
        for pair in (pair for pair in pairs if pair.old.is_function and _is_specification(pair.old)):
            for cause in map(_identity, versions.changed_definitions(pair.old, of_body=True)):
                if cause in self.definitions:
                    self.definitions[cause].is_specification = True
        edited, dependent = [], {}
        for pair in (pair for pair in pairs if pair.old.is_routine and any(map(_has_contract, pair))):
            if terms(pair.old) != terms(pair.new) or versions.names_differ(pair):
                edited.append(pair)
            elif causes := [_identity(symbol) for symbol in versions.changed_definitions(pair.old)]:
                known = [cause for cause in causes if cause in self.definitions]
                if known:
                    dependent[pair] = known
                else:
                    edited.append(pair)  # What changed is outside the files that are compared, or is gone.
        shortcuts = {pair: self._shortcut(causes) for pair, causes in dependent.items()}
        asked = [*edited, *[pair for pair in dependent if shortcuts[pair] is None]]
        verdicts = dict(
            zip(asked, compare_contracts(versions, asked, self._new.program(files.new)[0], self._options), strict=True)
        )
        self.changes += [_entry(self._new, pair.new, verdicts[pair]) for pair in edited]
        for pair, causes in dependent.items():
            entry = _entry(self._new, pair.new, shortcuts[pair] or verdicts[pair])
            for cause in causes:
                self.definitions[cause].dependants.append(entry)

    def _shortcut(self, causes: list[tuple[str | None, str]]) -> ContractVerdict | None:
        """The verdict on a dependant that need not be compared, or is not."""
        if all(self.definitions[cause].entry.change == "equivalent" for cause in causes):
            return ContractVerdict("equivalent", "What it uses is proved to mean the same.")
        self._compared.update(causes)
        if all(self._compared[cause] > _MOST_DEPENDANTS_COMPARED for cause in causes):
            return ContractVerdict("unknown", f"Only the first {_MOST_DEPENDANTS_COMPARED} dependants are compared.")
        return None


def _with_dependants(definition: _Definition) -> ContractChange | None:
    entry, dependants = definition.entry, definition.dependants
    if not dependants:
        return entry if definition.is_specification else None
    kinds = Counter(dependant.change for dependant in dependants)
    tally = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    worst_first = sorted(dependants, key=lambda dependant: (not dependant.may_be_weaker, dependant.witness is None))
    example = worst_first[0]
    reason = f"{entry.reason} It is used by {counted(len(dependants), 'contract')}: {tally}."
    return evolve(
        entry,
        change=together(set(kinds)),
        reason=f"{reason} {example.reason}" if example.witness else reason,
        witness=example.witness or entry.witness,
        dependants=tuple(worst_first),
    )


def _is_specification(symbol: Symbol) -> bool:
    """A predicate, a function that fills in a refined one, and a class that is given contracts. The rest is code."""
    if symbol.kind in ("class", "trait") and isinstance(symbol.declaration, d.TypeDeclaration):
        return bool(symbol.declaration.parents) or has_automatic_contracts(symbol)
    return symbol.kind == "predicate" or len(refinements(symbol)) > 1


def _has_contract(routine: Symbol) -> bool:
    """A precondition counts, even a function's, and so does a type that says more than what sort of value it has."""
    found, typed = terms(routine), signature(routine)
    types = (*typed.parameter_types, *typed.result_types, typed.result)
    return bool(found.requires or found.ensures or found.liberties) or any(map(_is_constrained, types))


def _is_constrained(type_: Type) -> bool:
    declared = type_.symbol.declaration if type_.symbol else None
    is_narrow = isinstance(declared, d.TypeDeclaration) and (declared.constraint or declared.base) is not None
    return type_ == NAT or type_.nullable or is_narrow or any(map(_is_constrained, type_.arguments))


def _claiming(symbols: Iterable[Symbol]) -> list[Symbol]:
    return [symbol for symbol in symbols if symbol.is_routine and terms(symbol).ensures]


def _identity(old: Symbol) -> tuple[str | None, str]:
    return old.unit.path, old.qualified_name


def _entry(side: Side, symbol: Symbol, comparison: ContractVerdict) -> ContractChange:
    return ContractChange(
        component=symbol.qualified_name,
        path=side.shown(symbol.unit.path),
        line=line_of(symbol),
        change=comparison.change,
        reason=comparison.reason,
        witness=comparison.witness,
    )


def _unreadable(side: Side, files: list[str]) -> Iterable[str]:
    """Text that does not parse could hide any change."""
    for name in filter(side.files.__contains__, files):
        source = side.program(name)[1].root.source
        for fault in source.faults[:1]:
            yield f"{side.shown(side.files[name])}:{source.position(fault.start)[0] + 1}: {fault.message}"
