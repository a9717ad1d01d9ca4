"""Which assumptions a baseline of version 1 accounts for.

That version names no assumption. For each component and lemma it counts those that the proof rested on, up to ten. So a
count that is too low now shows that something is new, and the likeliest to be new is taken to be.
"""

from collections.abc import Callable

from dafny_binding.engine.ledger_entries import AssumptionKey, Dependant, Ledger, LedgerEntry

_FULL_COUNT = 10
_DECLARED = frozenset({"axiom", "extern", "no-body", "verify-false", "termination-false"})


def accounted_for(ledger: Ledger, recorded: Callable[[Dependant], int]) -> set[AssumptionKey]:
    """`recorded` gives the baseline's count for a routine."""
    resting: dict[Dependant, list[LedgerEntry]] = {}
    for entry in ledger.assumptions:
        for routine in _told_of(entry):
            resting.setdefault(routine, []).append(entry)
    # A declaration that no proof rests on had no finding, and could not be recorded.
    known = {entry.key for entry in ledger.assumptions if entry.kind in _DECLARED and not _told_of(entry)}
    for routine, entries in resting.items():
        count = recorded(routine)
        entries.sort(key=lambda entry: (not entry.excuse, _is_false(entry), entry.maker == routine, _is_bare(entry)))
        counted = entries[:count]
        if count >= _FULL_COUNT:
            # Any number may have gone uncounted. An `assume false` is never given the benefit of that doubt.
            counted += [entry for entry in entries[count:] if not _is_false(entry)]
        # A routine was told of its own assumptions first, so no other's count can vouch for those.
        known.update(entry.key for entry in counted if _told_maker(entry) in (None, routine))
    return known


def _told_of(entry: LedgerEntry) -> list[Dependant]:
    """The routines that had a finding for this assumption."""
    dependants = () if entry.kind == "may-diverge" else entry.dependants
    return [routine for routine in (_told_maker(entry), *dependants) if routine and routine.is_told]


def _told_maker(entry: LedgerEntry) -> Dependant | None:
    return entry.maker if entry.maker and entry.maker.is_told and entry.kind != "only-elsewhere" else None


def _is_bare(entry: LedgerEntry) -> bool:
    return entry.kind not in _DECLARED


def _is_false(entry: LedgerEntry) -> bool:
    return entry.key.tokens in ("assume false", "assume {: axiom } false")
