"""Which cached facts an edit spoils.

A symbol depends on every declaration whose name is among its words and whose module it can reach, transitively. That is
more than it truly depends on, and it needs no help from the code that computes the facts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from dafny_binding.semantics.symbols import Scope, Symbol, Unit
from dafny_binding.syntax import KEYWORDS
from dafny_binding.syntax import declarations as d

_STRUCTURAL = frozenset({"module", "import", "export"})
_CALLED_BY_NAME = frozenset({"method", "lemma", "function", "predicate"})
# Dafny calls these without their being named: in `:-`, and under `{:autocontracts}`.
_IMPLICIT_MEMBERS = frozenset({"IsFailure", "PropagateFailure", "Extract", "Valid"})


class Invalidator:
    """An index of who mentions what, over a world's default module, its files and its cache of `links`.

    A file is indexed when an edit first reaches one of its modules, which most included files never are.
    """

    def __init__(self, root: Scope, units: list[Unit], links: dict[object, Any]) -> None:
        self._root = root
        self._units = units
        self._links = links
        self._mentioning: defaultdict[str, set[Symbol]] = defaultdict(set)
        self._viewers: dict[str, set[str]] = {}
        self._importers: defaultdict[str, set[str]] | None = None
        self._holders: defaultdict[str, set[Unit]] = defaultdict(set)
        """For each top-level module, the files that have part of it."""
        self._indexed: set[Unit] = set()

    def forget(self, added: list[Symbol], removed: list[Symbol]) -> None:
        self._index([symbol for symbol in added if symbol.unit in self._indexed])
        self._unindex([symbol for symbol in removed if symbol.unit in self._indexed])
        self._index_units({symbol.unit for symbol in added + removed})
        changed = [symbol for symbol in added + removed if symbol.kind not in _STRUCTURAL]
        if _marked_only(added) != _marked_only(removed):
            changed += self._symbols()
        if any(symbol.kind in _STRUCTURAL for symbol in added + removed):
            changed += self._restructured(added, removed)
        self._spread(changed)

    def _symbols(self) -> Iterator[Symbol]:
        for unit in self._units:
            yield from unit.symbols.values()

    def _index_units(self, units: set[Unit]) -> None:
        for unit in units - self._indexed:
            self._index(unit.symbols.values())
        self._indexed |= units

    def _index(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            for word in symbol.piece.words - KEYWORDS:
                self._mentioning[word].add(symbol)

    def _unindex(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            for word in symbol.piece.words - KEYWORDS:
                self._mentioning[word].discard(symbol)
                if not self._mentioning[word]:
                    del self._mentioning[word]

    def _restructured(self, added: list[Symbol], removed: list[Symbol]) -> list[Symbol]:
        """Every symbol that can see a module, an import or an export whose text changed."""
        self._links.clear()
        before, after = _structure(removed), _structure(added)
        tops = {top for top, _, _ in (before - after) + (after - before)}
        if not tops:
            return []
        self._importers, self._viewers = None, {}
        viewers = set().union(*map(self._viewers_of, tops))
        self._clear_scopes(viewers)
        return [symbol for symbol in self._symbols() if "" in tops or _top(symbol) in viewers]

    def _spread(self, pending: list[Symbol]) -> None:
        seen: set[Symbol] = set()
        spread: set[tuple[str, str]] = set()
        stale_scopes: set[str] = set()
        while pending:
            symbol = pending.pop()
            if symbol in seen or symbol.kind in _STRUCTURAL:
                continue
            seen.add(symbol)
            symbol.memo.clear()
            top = _top(symbol)
            viewers = self._viewers_of(top)
            if symbol.is_function or symbol.scope is not None:
                stale_scopes |= viewers
            if symbol.scope is not None:
                pending += [member for same in symbol.scope.members.values() for member in same]
                pending += symbol.constructors
            elif symbol.parent.is_type and (symbol.name in _IMPLICIT_MEMBERS or symbol.kind not in _CALLED_BY_NAME):
                pending += symbol.parent.headers
            for name in _declared_names(symbol):
                if (top, name) not in spread:
                    spread.add((top, name))
                    pending += [other for other in self._mentioning.get(name, ()) if _top(other) in viewers]
        self._clear_scopes(stale_scopes)

    def _clear_scopes(self, tops: set[str]) -> None:
        root = self._root
        if not tops:
            return
        root.memo = {}
        pending = [child for name, child in root.children.items() if name in tops or child.is_type]
        while pending:
            scope = pending.pop()
            scope.memo = {}
            pending += scope.children.values()

    def _viewers_of(self, top: str) -> set[str]:
        """The top-level modules that can reach this one. The default module, `""`, reaches them all."""
        if top not in self._viewers:
            importers = self._survey()
            viewers, pending = {""}, [top]
            while pending:
                if (name := pending.pop()) not in viewers:
                    viewers.add(name)
                    pending += importers.get(name, ())
            self._viewers[top] = viewers
            self._index_units({unit for viewer in viewers for unit in self._holders[viewer]})
        return self._viewers[top]

    def _survey(self) -> defaultdict[str, set[str]]:
        """For each name of a module, the top-level modules that import or refine it."""
        if self._importers is None:
            self._importers = defaultdict(set)
            for unit in self._units:
                for entry in unit.source.entries:
                    self._holders[_top(unit.symbols[entry.declaration])].add(unit)
            pending = [self._root]
            for scope in pending:
                pending += scope.children.values()
                for symbol in scope.headers + scope.links:
                    for name in _modules_named(symbol):
                        # An import in the default module is a name under which others can reach its target.
                        self._importers[name].add(_top(symbol) or symbol.name)
        return self._importers


def _top(symbol: Symbol) -> str:
    """The top-level module that holds a symbol, or is it."""
    scope: Scope = symbol.scope if symbol.scope is not None and symbol.kind == "module" else symbol.parent.module
    return scope.top


def _structure(symbols: list[Symbol]) -> Counter[tuple[str, str, str]]:
    return Counter((_top(s), s.parent.name, s.text()) for s in symbols if s.kind in _STRUCTURAL)


def _marked_only(symbols: list[Symbol]) -> list[str]:
    """`{:only}` on one declaration switches off the proofs of all others."""
    return [symbol.qualified_name for symbol in symbols if symbol.declaration.attribute("only", "@VerifyOnly")]


def _modules_named(symbol: Symbol) -> tuple[str, ...]:
    declaration = symbol.declaration
    if isinstance(declaration, d.Import):
        return declaration.path[:1]
    return declaration.refines[:1] if isinstance(declaration, d.Module) else ()


def _declared_names(symbol: Symbol) -> Iterator[str]:
    yield symbol.name
    yield symbol.name + "?"
    if isinstance(symbol.declaration, d.Constructor):
        yield from (parameter.name for parameter in symbol.declaration.parameters)
