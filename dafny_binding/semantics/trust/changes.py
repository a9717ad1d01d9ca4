"""What the edits to a world have changed, as far as it bears on what names mean."""

from typing import NamedTuple

from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d


class Change(NamedTuple):
    """`successors` pairs each removed symbol with an added one, if only clauses and bodies differ between them.

    Every name elsewhere then means what it did, so the users of an edited routine need not be resolved again.
    """

    added: list[Symbol]
    removed: list[Symbol]
    successors: dict[Symbol, Symbol] | None


class Changes:
    """A reader of one world's changes. The first change is the whole program."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._seen: dict[Unit, dict[d.Declaration, Symbol]] = {}

    def take(self) -> Change:
        """The change since the last call."""
        if not self._seen:
            self._seen = {unit: unit.symbols for unit in self._world.units}
            return Change(list(self._world.symbols()), [], None)
        added: list[Symbol] = []
        removed: list[Symbol] = []
        for unit, old in self._seen.items():
            if old is not unit.symbols:
                before, after = set(old.values()), set(unit.symbols.values())
                added += after - before
                removed += before - after
                self._seen[unit] = unit.symbols
        return Change(added, removed, _successors(added, removed))

    def touched(self) -> list[Symbol]:
        """The symbols that are new, or whose cached facts an edit has spoilt, since the last call."""
        found = [symbol for unit in self._world.units for symbol in unit.symbols.values() if Changes not in symbol.memo]
        for symbol in found:
            symbol.memo[Changes] = True
        return found


def _successors(added: list[Symbol], removed: list[Symbol]) -> dict[Symbol, Symbol] | None:
    if len(added) != len(removed):
        return None
    new, old = {_face(symbol): symbol for symbol in added}, {_face(symbol): symbol for symbol in removed}
    if len(new) != len(added) or new.keys() != old.keys():
        return None
    return {symbol: new[face] for face, symbol in old.items()}


def _face(symbol: Symbol) -> tuple[object, ...]:
    """All of a declaration that the resolution of another can depend on."""
    declaration, end = symbol.declaration, symbol.declaration.end
    if isinstance(declaration, d.Routine) and declaration.signature_end > declaration.name_end:
        end = declaration.signature_end
    return symbol.unit, symbol.parent, symbol.name, symbol.piece.text[declaration.start : end]
