"""Findings that outlive the text that they were made for, so that nothing blinks while the user types."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from dafny_binding.checking.analysis import Analysis
from dafny_binding.codes import UNBOUND
from dafny_binding.rules.findings import Finding, Note, Place
from dafny_binding.semantics.components import Component
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding_server.buffer import Edit

OUTDATED = "Outdated: "


@frozen
class Step:
    """From one analysis of a document to the next, whose file is `root`."""

    root: Unit
    edits: Sequence[Edit]

    def carry(self, finding: Finding) -> Finding | None:
        """The finding in the new text, or None if what it pointed at is gone."""
        place = self._place(finding.place)
        notes = [Note(moved, note.message) for note in finding.related if (moved := self._place(note.place))]
        return evolve(finding, place=place, related=tuple(notes)) if place else None

    def outdate(self, findings: Iterable[Finding]) -> list[Finding]:
        """Results of Dafny or of running a contract, marked as no longer current, to stand until the next ones."""
        carried = [moved for finding in findings if (moved := self.carry(finding))]
        return [evolve(finding, message=OUTDATED + finding.message.removeprefix(OUTDATED)) for finding in carried]

    def _place(self, place: Place) -> Place | None:
        unit, start, end = place.locate()
        if not unit.is_root:
            return place
        anchor = place.anchor
        # A symbol that lasted has moved with the text already.
        if isinstance(anchor, Symbol) and self.root.symbols.get(anchor.declaration) is anchor:
            return place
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

    `faults` counts the program's syntax errors when the finding last held. A `firm` one is on a declaration that does
    not parse, and stays until it does. The others go when the user stops typing.
    """

    finding: Finding
    faults: int
    firm: bool


def count_faults(analysis: Analysis) -> int:
    return sum([len(unit.source.faults) for unit in analysis.world.units])


def hold(held: Iterable[Held], before: Iterable[Finding], faults: int, now: Analysis, step: Step) -> list[Held]:
    """What to go on showing, of the findings that were `held` and those of the analysis `before`, with its `faults`."""
    present = set(now.findings)
    lost = [
        *held,
        *[Held(finding, faults, False) for finding in before if finding not in present and finding.component],
    ]
    if not lost:
        return []
    topics = {(_topic(finding), finding.component) for finding in now.findings}
    lost = [entry for entry in lost if (_topic(entry.finding), entry.finding.component) not in topics]
    if not lost:
        return []
    # A declaration that was renamed, or that a stray brace moved to another module, has its finding in the same place.
    starts = {(_topic(finding), finding.place.locate()[1]) for finding in now.findings}
    components = {facts.symbol.qualified_name: facts for facts in now.components}
    faults_now = count_faults(now)
    kept = []
    for entry in lost:
        facts = components.get(entry.finding.component or "")
        moved = _is_open(entry, facts, faults_now) and step.carry(entry.finding)
        if moved and (_topic(moved), moved.place.locate()[1]) not in starts:
            kept.append(Held(moved, entry.faults, facts is not None and facts.symbol.declaration.damage is not None))
    return kept


def _is_open(entry: Held, facts: Component | None, faults: int) -> bool:
    """Whether unfinished text, and not a repair, may be why the finding is gone."""
    if facts is None:
        return faults > entry.faults
    if facts.binding == "unknown":
        return True
    if entry.finding.code in UNBOUND:
        return False
    return facts.symbol.declaration.damage is not None or faults > entry.faults


def _topic(finding: Finding) -> str:
    return "unbound" if finding.code in UNBOUND else finding.code
