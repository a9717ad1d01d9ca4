"""Declarations in their places, and the caching of facts about them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from dafny_binding.syntax import Piece, Source
from dafny_binding.syntax.declarations import Declaration, Routine, TypeDeclaration
from dafny_binding.syntax.nodes import Node

if TYPE_CHECKING:
    # A world holds its symbols and each points back to it. This module only passes it on.
    from dafny_binding.semantics.world import World

T = TypeVar("T")
_ABSENT = object()


class Unit:
    """One file of a world. A spec file that the solution does not include is a `fallback`: its declarations are seen
    only where the solution has none of that name."""

    __slots__ = ("is_fallback", "is_root", "is_spec", "path", "rank", "source", "symbols", "world")

    def __init__(self, world: World, path: str | None, source: Source, rank: int, spec: bool, fallback: bool) -> None:
        self.world = world
        self.path = path
        self.source = source
        self.rank = rank
        self.is_root = rank == 0
        self.is_spec = spec
        self.is_fallback = fallback
        self.symbols: dict[Declaration, Symbol] = {}
        """In the order of the text."""


class Scope:
    """A module or a type, by its qualified name. It pools the members of every declaration with that name."""

    __slots__ = ("children", "constructors", "headers", "links", "members", "memo", "name", "parent", "top", "world")

    def __init__(self, world: World, parent: Scope | None, name: str) -> None:
        self.world = world
        self.parent = parent
        self.name: str = f"{parent.name}.{name}" if parent and parent.name else name
        self.top: str = parent.top if parent and parent.name else name
        self.headers: list[Symbol] = []
        self.members: dict[str, list[Symbol]] = {}
        self.constructors: dict[str, list[Symbol]] = {}
        self.links: list[Symbol] = []
        """The imports and exports."""
        self.children: dict[str, Scope] = {}
        self.memo: dict[object, Any] = {}

    @property
    def header(self) -> Symbol | None:
        """None for the default module, and for `A` where only `module A.B` is declared."""
        return preferred(self.headers)

    @property
    def is_type(self) -> bool:
        return bool(self.headers) and isinstance(self.headers[0].declaration, TypeDeclaration)

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent and self.is_type else self

    def member(self, name: str) -> Symbol | None:
        """What this very scope declares, leaving out what it inherits or imports."""
        return preferred(self.members.get(name))

    def symbols(self) -> list[Symbol]:
        """The members that are not hidden by another of their name, in the order of the text."""
        return sorted((min(same, key=precedence) for same in self.members.values()), key=precedence)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def __repr__(self) -> str:
        return f"Scope({self.name!r})"


class Symbol:
    """One declaration. The object lasts while its text and its scope stay the same; only `offset` moves."""

    __slots__ = ("constructors", "declaration", "memo", "name", "offset", "parent", "piece", "scope", "unit")

    def __init__(self, unit: Unit, parent: Scope, piece: Piece, offset: int, declaration: Declaration) -> None:
        self.unit = unit
        self.parent = parent
        self.piece = piece
        self.offset = offset
        self.declaration = declaration
        self.name = declaration.name
        self.scope: Scope | None = None
        """The members, if this is a module or a type."""
        self.constructors: tuple[Symbol, ...] = ()
        self.memo: dict[object, Any] = {}

    @property
    def world(self) -> World:
        return self.unit.world

    @property
    def qualified_name(self) -> str:
        return f"{self.parent.name}.{self.name}" if self.parent.name else self.name

    @property
    def kind(self) -> str:
        return self.declaration.kind

    @property
    def is_routine(self) -> bool:
        return self.declaration.__class__ is Routine

    @property
    def is_function(self) -> bool:
        """Functions and predicates alike."""
        return self.declaration.kind in ("function", "predicate")

    @property
    def routine(self) -> Routine:
        assert isinstance(self.declaration, Routine)
        return self.declaration

    @property
    def owner(self) -> Symbol | None:
        """The type of which this is a member or a constructor."""
        return self.parent.header if self.parent.is_type else None

    @property
    def is_static(self) -> bool:
        """Whether it needs no receiver."""
        return not self.parent.is_type or "static" in self.declaration.modifiers

    def text(self, node: Node | None = None) -> str:
        """The source of one of this declaration's nodes, or of all of it."""
        node = node or self.declaration
        return self.piece.text[node.start : node.end]

    def __repr__(self) -> str:
        return f"Symbol({self.kind} {self.qualified_name})"


def preferred(symbols: list[Symbol] | None) -> Symbol | None:
    """Of several declarations with one name: the solution's before the spec's, and the first before a repeat."""
    if not symbols:
        return None
    return symbols[0] if len(symbols) == 1 else min(symbols, key=precedence)


def per_symbol(compute: Callable[[Symbol], T]) -> Callable[[Symbol], T]:
    """Caches a fact that depends on the symbol and on what it mentions, transitively, and on nothing else."""

    @wraps(compute)
    def cached(symbol: Symbol) -> T:
        value = symbol.memo.get(compute, _ABSENT)
        if value is _ABSENT:
            value = symbol.memo[compute] = compute(symbol)
        return cast("T", value)

    return cached


def per_scope(compute: Callable[[Scope], T]) -> Callable[[Scope], T]:
    """Caches a fact until a function, a type or an import that the scope might see changes."""

    @wraps(compute)
    def cached(scope: Scope) -> T:
        value = scope.memo.get(compute, _ABSENT)
        if value is _ABSENT:
            value = scope.memo[compute] = compute(scope)
        return cast("T", value)

    return cached


def until_edit(compute: Callable[[Scope], T]) -> Callable[[Scope], T]:
    """Caches a fact about a scope until anything at all changes."""

    @wraps(compute)
    def cached(scope: Scope) -> T:
        memo = scope.world.memo
        value = memo.get((compute, scope), _ABSENT)
        if value is _ABSENT:
            value = memo[compute, scope] = compute(scope)
        return cast("T", value)

    return cached


def precedence(symbol: Symbol) -> tuple[int, int]:
    """The key that sorts declarations as `preferred` chooses among them."""
    return symbol.unit.rank, symbol.offset + symbol.declaration.start
