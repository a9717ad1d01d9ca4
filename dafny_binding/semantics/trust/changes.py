"""What the edits to a world have changed, as far as it bears on what names mean."""

from typing import NamedTuple

from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.leads import spellings
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d


class SymbolChanges(NamedTuple):
    """The symbols that came and went.

    `successors` pairs a removed symbol with an added one where only clauses and bodies differ. Every name elsewhere
    then means what it did, so the users of an edited routine need not be resolved again. `words` has those whose
    meaning the rest may have changed, or is None if that could be any. `touched` has the symbols that are new, or in
    which a name may now mean something else.
    """

    removed: set[Symbol]
    successors: dict[Symbol, Symbol]
    words: set[str] | None
    touched: list[Symbol]


class Changes:
    """A reader of one world's changes. The first change is the whole program."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._seen: dict[Unit, tuple[object, set[Symbol]]] = {}

    def take(self) -> SymbolChanges:
        """The change since the last call."""
        is_first = not self._seen
        added: set[Symbol] = set()
        removed: set[Symbol] = set()
        for unit in self._world.units:
            table, before = self._seen.get(unit) or (None, set())
            if table is not unit.symbols:
                after = set(unit.symbols.values())
                added |= after - before
                removed |= before - after
                self._seen[unit] = (unit.symbols, after)
        if is_first:
            return SymbolChanges(removed, {}, None, _marked(list(added)))
        successors = _successors(added, removed)
        others = (added - {*successors.values()}) | (removed - successors.keys())
        if not others:
            return SymbolChanges(removed, successors, set(), list(added))
        # The world has cleared the memo of all that mentions a changed declaration, however indirectly.
        spoilt = [s for unit in self._world.units for s in unit.symbols.values() if Changes not in s.memo]
        words = {word for symbol in others for word in spellings(symbol)}
        naming = [symbol for symbol in spoilt if not words.isdisjoint(symbol.piece.words)]
        if all(map(_is_met_by_name_only, others)) and not any(symbol.kind == "const" for symbol in naming):
            return SymbolChanges(removed, successors, words, _marked([*added, *naming]))
        return SymbolChanges(removed, successors, None, _marked([*added, *spoilt]))


def _marked(symbols: list[Symbol]) -> list[Symbol]:
    for symbol in symbols:
        symbol.memo[Changes] = True
    return symbols


def _is_met_by_name_only(symbol: Symbol) -> bool:
    """Whether it bears only on what names it. A type does on more, and so does a constant whose type is inferred."""
    return symbol.is_routine and symbol.name != "Valid" and not symbol.declaration.attribute("only", "@VerifyOnly")


def _successors(added: set[Symbol], removed: set[Symbol]) -> dict[Symbol, Symbol]:
    new, old = {_face(symbol): symbol for symbol in added}, {_face(symbol): symbol for symbol in removed}
    return {symbol: new[face] for face, symbol in old.items() if face in new and _is_only_one(new[face])}


def _is_only_one(symbol: Symbol) -> bool:
    """Of two declarations with one name, their order decides which is meant."""
    return sum(other.unit is symbol.unit for other in symbol.parent.members.get(symbol.name, ())) < 2


def _face(symbol: Symbol) -> tuple[object, ...]:
    """All of a declaration that the resolution of another can depend on."""
    declaration, end = symbol.declaration, symbol.declaration.end
    if isinstance(declaration, d.Routine) and declaration.signature_end > declaration.name_end:
        end = declaration.signature_end
    return symbol.unit, symbol.parent, symbol.name, symbol.piece.text[declaration.start : end]
