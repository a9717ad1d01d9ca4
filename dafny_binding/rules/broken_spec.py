"""`broken-spec`: the paired spec does not parse, or lacks a file."""

from collections.abc import Iterator

from dafny_binding.rules.findings import Finding, Note, Place
from dafny_binding.semantics.world import World

_CONSEQUENCE = "What depends on the unread part is not judged."


def broken_spec(world: World) -> Iterator[Finding]:
    if world.spec is None:
        return
    first = next((symbol for symbol in world.root.symbols.values() if symbol.name), None)
    place = Place.name_of(first) if first else Place(world.root, 0, 0)
    for unit in world.units:
        if unit.is_spec and not unit.is_root and unit.source.faults:
            fault = unit.source.faults[0]
            line = unit.source.position(fault.start)[0] + 1
            message = f"The paired spec does not parse at its line {line}: {fault.message}. {_CONSEQUENCE}"
            note = Note(Place(unit, fault.start, fault.end), fault.message)
            yield Finding("broken-spec", message, place, related=(note,))
    for problem in world.spec.problems:
        yield Finding("broken-spec", f"In the paired spec: {problem.message} {_CONSEQUENCE}", place)
