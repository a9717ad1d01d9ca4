"""The symbols of a program and its spec, kept in step with edits."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from dafny_binding.host import recursive
from dafny_binding.semantics.invalidation import Invalidator
from dafny_binding.semantics.symbols import Scope, Symbol, Unit
from dafny_binding.syntax import Entry, File, Program
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax.limits import MAX_CONTAINER_DEPTH

Spec = Program | Collection[str] | None


class World:
    """A symbol for each declaration of a program and its spec.

    It fills caches as it is read, so use it from one thread at a time.
    """

    def __init__(self, program: Program, spec: Spec = None) -> None:
        self.program = program
        self.spec = spec if isinstance(spec, Program) else None
        self.spec_names = None if spec is None or isinstance(spec, Program) else frozenset(spec)
        self.scope = Scope(self, None, "")
        """The default module."""
        self.links: dict[object, Any] = {}
        """Facts about modules, imports and exports, cached until one of those changes."""
        self.memo: dict[object, Any] = {}
        """Facts cached until any change."""
        self.homes: dict[str, dict[Scope, int]] = {}
        """For each name, the scopes that have a member, a constructor or a child of that name, and how many."""
        self.units = [Unit(self, file.path, file.source, *role) for file, role in _layout(program, self.spec)]
        self._invalidator: Invalidator | None = None
        for unit in self.units:
            self._place(unit, unit.source.entries, self.scope, {}, [])

    @property
    def root(self) -> Unit:
        return self.units[0]

    @property
    def is_paired(self) -> bool:
        """Whether a spec was given, as a program or as names."""
        return self.spec is not None or self.spec_names is not None

    def symbols(self) -> Iterator[Symbol]:
        for unit in self.units:
            yield from unit.symbols.values()

    def updated(self, program: Program, spec: Spec = None) -> "World":
        """The world of a later version. Where it can, this is the same object, with the facts that still hold."""
        spec_program = spec if isinstance(spec, Program) else None
        names = None if spec is None or isinstance(spec, Program) else frozenset(spec)
        layout = _layout(program, spec_program)
        if program.options != self.program.options:
            return World(program, spec)
        if names != self.spec_names or (spec_program is None) != (self.spec is None) or not self._fits(layout):
            return World(program, spec)
        self._invalidator = self._invalidator or Invalidator(self.scope, self.units, self.links)
        self.program, self.spec = program, spec_program
        added: list[Symbol] = []
        removed: list[Symbol] = []
        for unit, (file, _) in zip(self.units, layout, strict=True):
            if unit.source is not file.source:
                old, unit.symbols, unit.source = unit.symbols, {}, file.source
                self._place(unit, file.source.entries, self.scope, old, added)
                removed += old.values()
        for symbol in removed:
            _withdraw(symbol)
        for symbol in removed:
            _prune(symbol.scope or symbol.parent)
        self.memo.clear()
        if added or removed:
            self._invalidator.forget(added, removed)
        return self

    def _fits(self, layout: list[tuple[File, tuple[int, bool, bool]]]) -> bool:
        """A change to the spec can alter every verdict, so it is not followed piece by piece."""
        return len(layout) == len(self.units) and all(
            (unit.path, (unit.rank, unit.is_spec, unit.is_fallback)) == (file.path, role)
            and (unit.source is file.source or not unit.is_spec)
            for unit, (file, role) in zip(self.units, layout, strict=True)
        )

    @recursive
    def _place(
        self,
        unit: Unit,
        entries: Sequence[Entry],
        scope: Scope,
        old: dict[d.Declaration, Symbol],
        added: list[Symbol],
        base: int = 0,
    ) -> None:
        """Moves the symbols that last out of `old`, and adds the others to `added`."""
        symbols = unit.symbols
        for offset, piece, declaration, members in entries:
            offset += base
            symbol = old.get(declaration)
            if symbol is not None and symbol.parent is (scope if symbol.scope is None else _home(scope, declaration)):
                del old[declaration]
                symbol.offset = offset
                for constructor in symbol.constructors:
                    constructor.offset = offset
            else:
                symbol = Symbol(unit, _home(scope, declaration), piece, offset, declaration)
                _enter(symbol)
                added.append(symbol)
            symbols[declaration] = symbol
            if members:
                self._place(unit, members, symbol.scope or scope, old, added, offset)


def _layout(program: Program, spec: Program | None) -> list[tuple[File, tuple[int, bool, bool]]]:
    """Each file with its rank, whether it is the spec's, and whether it is the spec's alone."""
    spec_files = spec.files if spec else ()
    spec_keys = {file.path or file for file in spec_files}
    own_keys = {file.path or file for file in program.files}
    roles = [(file, (file.path or file) in spec_keys, False) for file in program.files]
    roles += [(file, True, True) for file in spec_files if (file.path or file) not in own_keys]
    return [(file, (rank, is_spec, is_fallback)) for rank, (file, is_spec, is_fallback) in enumerate(roles)]


def _home(scope: Scope, declaration: d.Declaration) -> Scope:
    if isinstance(declaration, d.Module):
        for name in declaration.prefix[:MAX_CONTAINER_DEPTH]:
            scope = _child(scope, name)
    return scope


def _child(scope: Scope, name: str) -> Scope:
    if name not in scope.children:
        scope.children[name] = Scope(scope.world, scope, name)
        _house(scope, name)
    return scope.children[name]


def _enter(symbol: Symbol) -> None:
    declaration, parent = symbol.declaration, symbol.parent
    if isinstance(declaration, d.Module | d.TypeDeclaration):
        symbol.scope = _child(parent, symbol.name or "?")
        symbol.scope.headers.append(symbol)
        if isinstance(declaration, d.TypeDeclaration):
            symbol.constructors = tuple(
                Symbol(symbol.unit, symbol.scope, symbol.piece, symbol.offset, constructor)
                for constructor in declaration.constructors
            )
    for constructor in symbol.constructors:
        parent.constructors.setdefault(constructor.name, []).append(constructor)
        _house(parent, constructor.name)
    if isinstance(declaration, d.Import | d.Export):
        parent.links.append(symbol)
    if _is_member(declaration):
        parent.members.setdefault(symbol.name, []).append(symbol)
        _house(parent, symbol.name)


def _withdraw(symbol: Symbol) -> None:
    parent = symbol.parent
    symbol.memo.clear()
    if symbol.scope is not None:
        symbol.scope.headers.remove(symbol)
    for constructor in symbol.constructors:
        _unlist(parent.constructors, constructor)
        _evict(parent, constructor.name)
    if isinstance(symbol.declaration, d.Import | d.Export):
        parent.links.remove(symbol)
    if _is_member(symbol.declaration):
        _unlist(parent.members, symbol)
        _evict(parent, symbol.name)


def _is_member(declaration: d.Declaration) -> bool:
    return bool(declaration.name) and declaration.kind not in ("export", "include")


def _unlist(table: dict[str, list[Symbol]], symbol: Symbol) -> None:
    table[symbol.name].remove(symbol)
    if not table[symbol.name]:
        del table[symbol.name]


def _house(scope: Scope, name: str) -> None:
    homes = scope.world.homes.setdefault(name, {})
    homes[scope] = homes.get(scope, 0) + 1


def _evict(scope: Scope, name: str) -> None:
    homes = scope.world.homes[name]
    homes[scope] -= 1
    if not homes[scope]:
        del homes[scope]
    if not homes:
        del scope.world.homes[name]


def _prune(scope: Scope) -> None:
    while scope.parent is not None and not (scope.headers or scope.members or scope.links or scope.children):
        name = scope.name.rpartition(".")[2]
        if scope.parent.children.pop(name, None):
            _evict(scope.parent, name)
        scope = scope.parent
