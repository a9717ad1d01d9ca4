"""The assumptions that only one version makes."""

from collections import Counter
from collections.abc import Iterable

from dafny_binding.diff.results import AssumptionChange
from dafny_binding.diff.sides import Side
from dafny_binding.rules.skipped_proof import place_of
from dafny_binding.semantics.trust.assumptions import BENIGN, Assumption, assumptions


def assumption_changes(old: Side, new: Side, files: list[str]) -> tuple[list[AssumptionChange], list[AssumptionChange]]:
    """Those that were added and those that were removed. One that moves to another file is neither."""
    before, after = _made(old, files), _made(new, files)
    added, removed = _surplus(after, before), _surplus(before, after)
    return [_described(new, one) for one in added], [_described(old, one) for one in removed]


def _made(side: Side, files: list[str]) -> list[tuple[str, Assumption]]:
    """An `expect` that only checks a run, as a test's does, takes nothing on trust."""
    found = {
        (name, assumption): None
        for name in files
        if name in side.files
        for symbol in side.program(name)[1].root.symbols.values()
        for assumption in assumptions(symbol)
        if assumption.kind != "run-time-check"
    }
    return list(found)


def _surplus(ours: list[tuple[str, Assumption]], theirs: list[tuple[str, Assumption]]) -> Iterable[Assumption]:
    our_keys, their_keys = ({(name, one.identity) for name, one in side} for side in (ours, theirs))
    elsewhere = Counter(identity for _, identity in their_keys - our_keys)
    for name, assumption in ours:
        if (name, assumption.identity) not in their_keys:
            elsewhere[assumption.identity] -= 1
            if elsewhere[assumption.identity] < 0:
                yield assumption


def _described(side: Side, assumption: Assumption) -> AssumptionChange:
    unit, start, _ = place_of(assumption).locate()
    return AssumptionChange(
        kind=assumption.kind,
        declaration=assumption.declaration,
        text=assumption.text,
        path=side.shown(unit.path),
        line=unit.source.position(start)[0] + 1,
        benign=assumption.kind in BENIGN,
    )
