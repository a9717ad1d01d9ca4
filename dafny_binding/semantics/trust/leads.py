"""The declarations that may lead to an assumption, judged by their words alone.

Most programs assume little, and this spares them the resolution of their bodies. It errs towards more, so it changes
no result.
"""

from collections.abc import Iterable, Iterator

from dafny_binding.semantics.names.signatures import versions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.trust.assumptions import assumptions, is_left_to_refinement
from dafny_binding.semantics.world import World

# Each round reads every declaration. Past this many, it is cheaper to follow them all.
_MAX_ROUNDS = 64
_CALLED_BY_FAILURE_UPDATE = frozenset({"IsFailure", "PropagateFailure", "Extract"})
_STRUCTURAL = frozenset({"module", "import", "export", "include"})


class Leads:
    """It only grows as a world is edited, so typing in a declaration costs a search of the program once at most."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._words: set[str] = set()
        self._type_words: set[str] = set()
        self._symbols: set[Symbol] = set()

    def __contains__(self, symbol: Symbol) -> bool:
        return symbol in self._symbols

    def names_a_type(self, symbol: Symbol) -> bool:
        """Whether a declaration, or one that it refines, has the name of a type that may lead somewhere."""
        return any(not self._type_words.isdisjoint(version.piece.words) for version in versions(symbol))

    def among(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return list(filter(self._symbols.__contains__, symbols)) if self._symbols else []

    def forget(self, removed: Iterable[Symbol]) -> None:
        self._symbols.difference_update(removed)

    def consider(self, changed: Iterable[Symbol]) -> list[Symbol]:
        """Takes in new and changed declarations. Returns those that may lead somewhere that they did not before."""
        candidates = [symbol for symbol in changed if symbol.kind not in _STRUCTURAL]
        reached = [*_naming(candidates, self._words), *filter(_assumes, candidates)]
        found, everything = list(reached), None
        for rounds in range(_MAX_ROUNDS + 1):
            self._symbols.update(reached)
            fresh = {word for symbol in reached for word in spellings(symbol)} - self._words
            types = {word for symbol in reached if symbol.scope for word in spellings(symbol)} - self._type_words
            fresh |= types
            if not fresh:
                break
            self._type_words |= types
            self._words |= fresh
            everything = everything or [s for s in self._world.symbols() if s.kind not in _STRUCTURAL]
            reached = everything if rounds == _MAX_ROUNDS - 1 else _naming(everything, fresh)
            found += reached
        return found


def _assumes(symbol: Symbol) -> bool:
    if symbol.unit.is_fallback and symbol.parent.member(symbol.name) is not symbol:
        return False
    return bool(assumptions(symbol)) or is_left_to_refinement(symbol)


def _naming(symbols: list[Symbol], words: set[str]) -> list[Symbol]:
    """Those that have one of the words, or are members of a type that is called by one."""
    if not words:
        return []
    owners = {scope for scope in {s.parent for s in symbols} if scope.is_type and scope.headers[0].name in words}
    return [s for s in symbols if not words.isdisjoint(s.piece.words) or s.parent in owners]


def spellings(symbol: Symbol) -> Iterator[str]:
    """The words by which other declarations can come to use this one."""
    yield symbol.name
    if symbol.scope is not None:
        yield symbol.name + "?"
        yield from (constructor.name for constructor in symbol.constructors)
    elif symbol.kind == "constructor":
        yield from ("new", "constructor")
    elif symbol.name in _CALLED_BY_FAILURE_UPDATE:
        yield ":-"
    elif symbol.name == "Valid" and symbol.owner and symbol.owner.declaration.attributes:
        yield symbol.owner.name
