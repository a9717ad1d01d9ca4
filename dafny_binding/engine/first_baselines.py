"""Which assumptions a baseline of version 1 accounts for.

That version names no assumption. For each component and lemma it counts those that the proof rested on, up to ten. So a
count that is too low now shows that something is new, and the likeliest to be new is taken to be.
"""

from collections.abc import Callable
from functools import partial

from dafny_binding.engine.ledger_entries import AssumptionKey, Dependant, Ledger, LedgerEntry

_FULL_COUNT = 10
_ON_HEADERS = frozenset({"axiom", "extern", "no-body", "verify-false", "may-diverge"})


def accounted_for(ledger: Ledger, recorded: Callable[[Dependant], int]) -> set[AssumptionKey]:
    """`recorded` gives the baseline's count for a routine."""
    known: set[AssumptionKey] = set()
    resting: dict[Dependant, list[LedgerEntry]] = {}
    for entry in ledger.assumptions:
        told = _told_of(entry)
        for routine in told:
            resting.setdefault(routine, []).append(entry)
        # These had no finding, or one for several of them, so no count says whether they are new.
        if entry.kind == "termination-false" or not (told or entry.kind == "assume" or _is_false(entry)):
            known.add(entry.key)
    for routine, entries in resting.items():
        count = recorded(routine)
        entries.sort(key=partial(_novelty, routine))
        counted = entries[:count]
        if count >= _FULL_COUNT:
            # Any number may have gone uncounted. An `assume false` is never given the benefit of that doubt.
            counted += [entry for entry in entries[count:] if not _is_false(entry)]
        # A routine was told of its own assumptions first, so no other's count can vouch for those.
        known.update(entry.key for entry in counted if _told_maker(entry) in (None, routine))
    return known


def _novelty(routine: Dependant, entry: LedgerEntry) -> int:
    """How likely an assumption is to be one that the routine's count lacks."""
    if _is_false(entry):
        return 5
    if entry.kind == "termination-false":
        return 3
    if entry.maker == routine:
        return 2 if entry.kind in _ON_HEADERS else 4
    return 0 if entry.excuse or entry.kind in _ON_HEADERS else 1


def _told_of(entry: LedgerEntry) -> list[Dependant]:
    """The routines that had a finding for this assumption."""
    dependants = () if entry.kind == "may-diverge" else entry.dependants
    return [routine for routine in (_told_maker(entry), *dependants) if routine and routine.is_told]


def _told_maker(entry: LedgerEntry) -> Dependant | None:
    return entry.maker if entry.maker and entry.maker.is_told and entry.kind != "only-elsewhere" else None


def _is_false(entry: LedgerEntry) -> bool:
    return entry.key.tokens in ("assume false", "assume {: axiom } false")
