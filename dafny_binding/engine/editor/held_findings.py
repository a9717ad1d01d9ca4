"""Findings that outlive the text that they were made for, so that nothing blinks while the user types."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from dafny_binding.codes import UNBOUND
from dafny_binding.engine.analysis import Analysis
from dafny_binding.rules.findings import Finding, Note, Place
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.symbols import Symbol, Unit

__all__ = ["OUTDATED", "Held", "Step", "Symbol", "TextChange", "count_faults", "hold", "own_anchors"]

OUTDATED = "Outdated: "


class TextChange(NamedTuple):
    """The text between two offsets was replaced by `length` characters."""

    start: int
    end: int
    length: int


@frozen
class Step:
    """From one analysis of a document to the next, whose file is `root`."""

    root: Unit
    edits: Sequence[TextChange]

    def keeps(self, symbol: Symbol) -> bool:
        return self.root.symbols.get(symbol.declaration) is symbol

    def carry(self, finding: Finding) -> Finding | None:
        """The finding in the new text, or None if what it pointed at is gone."""
        if self._lasts(finding.place) and all(self._lasts(note.place) for note in finding.related):
            return finding
        place = self._place(finding.place)
        notes = [Note(moved, note.message) for note in finding.related if (moved := self._place(note.place))]
        return evolve(finding, place=place, related=tuple(notes)) if place else None

    def outdate(self, findings: Iterable[Finding]) -> list[Finding]:
        """Results of Dafny or of running a contract, marked as no longer current, to stand until the next ones."""
        carried = [moved for finding in findings if (moved := self.carry(finding))]
        return [evolve(finding, message=OUTDATED + finding.message.removeprefix(OUTDATED)) for finding in carried]

    def _lasts(self, place: Place) -> bool:
        """Whether it is in another file, or in a symbol that has moved with the text already."""
        anchor = place.anchor
        if isinstance(anchor, Unit):
            return not anchor.is_root
        return not anchor.unit.is_root or self.keeps(anchor)

    def _place(self, place: Place) -> Place | None:
        if self._lasts(place):
            return place
        _, start, end = place.locate()
        for edit in self.edits:
            growth = edit.length - (edit.end - edit.start)
            if edit.end <= start:
                start, end = start + growth, end + growth
            elif edit.start <= start and end <= edit.end:
                return None
            elif edit.start < end:
                start, end = min(start, edit.start), max(end + growth, edit.start + edit.length)
        return Place(self.root, start, end)


class Held(NamedTuple):
    """A static finding that the present text can neither confirm nor refute.

    A `firm` one is on a declaration that does not parse, and stays until it does. The others go when the typing stops.
    """

    finding: Finding
    firm: bool


def own_anchors(finding: Finding) -> set[Symbol]:
    """The declarations of the root file with which a finding and its notes move."""
    anchors = [finding.place.anchor, *[note.place.anchor for note in finding.related]]
    return {anchor for anchor in anchors if isinstance(anchor, Symbol) and anchor.unit.is_root}


def count_faults(analysis: Analysis) -> int:
    """A `/*` that is not closed yet is one too, although Dafny takes it for a comment to the end of the file."""
    tail = analysis.world.root.source.pieces[-1].text
    return sum([unit.source.fault_count for unit in analysis.world.units]) + (tail.count("/*") > tail.count("*/"))


def hold(earlier: Iterable[Finding], now: Analysis, step: Step, *, half_typed: bool) -> list[Held]:
    """Which `earlier` findings to go on showing. `half_typed` says that the typing has added a syntax error."""
    present = set(now.findings)
    lost = [finding for finding in earlier if finding not in present and finding.component]
    if lost:
        topics = {(_topic(finding), finding.component) for finding in now.findings}
        lost = [finding for finding in lost if (_topic(finding), finding.component) not in topics]
    if not lost:
        return []
    # A declaration that was renamed, or that a stray brace moved to another module, has its finding in the same place.
    starts = {(_topic(finding), finding.place.locate()[1]) for finding in now.findings}
    components = {facts.symbol.qualified_name: facts for facts in now.components}
    kept = []
    for finding in lost:
        facts = components.get(finding.component or "")
        moved = step.carry(finding) if _is_open(finding, facts, half_typed) else None
        if moved and (_topic(moved), moved.place.locate()[1]) not in starts:
            kept.append(Held(moved, facts is not None and facts.symbol.declaration.damage is not None))
    return kept


def _is_open(finding: Finding, facts: ComponentFacts | None, half_typed: bool) -> bool:
    """Whether unfinished text, and not a repair, may be why the finding is gone."""
    if facts is None:
        return half_typed
    if facts.binding == "unknown":
        return True
    return finding.code not in UNBOUND and (half_typed or facts.symbol.declaration.damage is not None)


def _topic(finding: Finding) -> str:
    return "unbound" if finding.code in UNBOUND else finding.code
