"""Where a proof can go next: to what a declaration names, and to whatever stands in for that.

A refining module has a copy of each declaration that it inherits, in which names mean the refined things. There is no
symbol for the copy, so a `Reading` stands for it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from dafny_binding.semantics.components import automatic_invariant
from dafny_binding.semantics.names.members import ancestry
from dafny_binding.semantics.names.mentions import declared_types, local_types, mentions
from dafny_binding.semantics.names.modules import (
    ModuleView,
    imported,
    imports,
    is_abstract,
    lineage,
    opened,
    submodule,
)
from dafny_binding.semantics.names.reach import Edge
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import self_type, versions
from dafny_binding.semantics.symbols import Scope, Symbol
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n


class Reading(NamedTuple):
    """A declaration as a module has it."""

    symbol: Symbol
    module: Scope


class Steps(NamedTuple):
    """The first mention of each thing. `is_open` says that a new declaration that is not named could add another."""

    edges: dict[Reading, Edge]
    is_open: bool


class Wanted(Protocol):
    """The declarations to which a step is worth taking."""

    def __contains__(self, symbol: Symbol, /) -> bool: ...

    def names_a_type(self, symbol: Symbol, /) -> bool:
        """Whether a declaration may name a type that is wanted."""


def steps(reading: Reading, wanted: Wanted, heirs: Callable[[], Sequence[Scope]]) -> Steps:
    """The steps to declarations that are wanted. `heirs` gives the types that extend a trait."""
    symbol, module = reading
    found: dict[Reading, Edge] = {}
    is_open = False
    refinements = _refinements(symbol.world)
    for edge in _written(symbol, with_types=wanted.names_a_type(symbol)):
        target = edge.target
        if isinstance(target.declaration, d.Constructor):
            target = target.owner or target
        if target is symbol or target not in wanted:
            continue
        callees = [target]
        if _is_dispatched(target):
            callees += _overrides(target, heirs())
            is_open = True
        for callee in callees:
            home = callee.parent.module
            is_open |= home in refinements
            for view in _views(reading, edge, home) if home in refinements else (home,):
                # A concrete module that uses an abstract one answers for what that leaves open.
                context = module if _is_abstract(view) and not _is_abstract(module) else view
                found.setdefault(Reading(callee if view is home else _as_refined(callee, view), context), edge)
    for version in versions(symbol)[1:]:
        if not version.is_routine or version.routine.body_start is not None:
            found.setdefault(Reading(version, module), _unwritten(symbol, version))
    found.pop(reading, None)
    return Steps(found, is_open)


def inherited_routines(module: Scope) -> list[Symbol]:
    """The routines that a module and its types inherit and do not restate."""
    scopes = [
        scope
        for base in lineage(module)[1:]
        for scope in (base, *base.children.values())
        if scope is base or scope.is_type
    ]
    return [s for scope in scopes for s in scope.symbols() if s.is_routine and _as_refined(s, module) is s]


def refining_versions(symbol: Symbol) -> list[Symbol]:
    """The declarations that refine this one."""
    refined = [_as_refined(symbol, module) for module in _refinements(symbol.world).get(symbol.parent.module, ())]
    return [version for version in refined if version is not symbol]


def sees(module: Scope, other: Scope) -> bool:
    """Whether a module is, holds, imports or refines the other, however indirectly."""
    return any(other in lineage(scope) for level in _surroundings(module) for scope in level)


def _written(symbol: Symbol, *, with_types: bool) -> Iterator[Edge]:
    yield from mentions(symbol)
    if with_types:
        yield from declared_types(symbol)
        yield from local_types(symbol)
    for case in symbol.constructors:
        yield from mentions(case)
    if symbol.owner and not symbol.is_static:
        yield _unwritten(symbol, symbol.owner)
    if symbol.is_routine and (valid := automatic_invariant(symbol)):
        yield _unwritten(symbol, valid)


def _unwritten(symbol: Symbol, target: Symbol) -> Edge:
    """An edge that stands at the declaration's name, for want of a mention."""
    return Edge(symbol, n.Node(symbol.declaration.name_start, symbol.declaration.name_end), target)


def _is_dispatched(member: Symbol) -> bool:
    if not member.is_routine or not member.parent.is_type:
        return False
    return member.parent.headers[0].kind == "trait" and not member.is_static


def _is_abstract(module: Scope) -> bool:
    links, key = module.world.links, (is_abstract, module)
    if key not in links:
        links[key] = is_abstract(module)
    return bool(links[key])


def _overrides(member: Symbol, heirs: Sequence[Scope]) -> Iterator[Symbol]:
    for scope in heirs:
        override, header = scope.member(member.name), scope.header
        if override is None or header is None or override is member:
            continue
        if any(found.symbol and member.owner in versions(found.symbol) for found in ancestry(self_type(header))):
            yield override


def _as_refined(symbol: Symbol, module: Scope) -> Symbol:
    """The latest version of a declaration that a module has."""
    home, owner = symbol.parent.module, symbol.owner
    for scope in lineage(module):
        if scope is home:
            break
        holder = scope.children.get(owner.name) if owner else scope
        if holder and (version := holder.member(symbol.name)):
            return version
    return symbol


def _views(reading: Reading, edge: Edge, home: Scope) -> Sequence[Scope]:
    """The modules through which a declaration of `home` is meant: `home` itself, or refinements of it."""
    symbol, module = reading
    named = _qualifier(reading, edge.node)
    found = [named] if named and home in lineage(named) else _nearest_views(module, home)
    if found == [home] and home.header and "replaceable" in home.header.declaration.modifiers:
        return found if symbol.parent.module is home else _refinements(module.world)[home]
    return found


def _qualifier(reading: Reading, node: n.Node) -> Scope | None:
    """The module in `Module.name`. Where the text is inherited, an abstract import may have been given a target."""
    symbol, module = reading
    if not isinstance(node, n.Member) or not isinstance(view := resolution(symbol).target(node.target), ModuleView):
        return None
    if module is not symbol.parent.module and isinstance(node.target, n.Name):
        view = submodule(module, node.target.name) or view
    return view.scope


def _nearest_views(module: Scope, home: Scope) -> list[Scope]:
    links, key = module.world.links, (_nearest_views, module, home)
    if key not in links:
        levels = ([scope for scope in level if home in lineage(scope)] for level in _surroundings(module))
        found = next(filter(None, levels), [home])
        found = [view.scope for view in opened(module) if view.scope in found] or found
        links[key] = found if is_abstract(module) else [scope for scope in found if not is_abstract(scope)] or found
    views: list[Scope] = links[key]
    return views


def _surroundings(module: Scope) -> Iterator[list[Scope]]:
    """The module, then those that it holds or imports, then theirs."""
    level, seen = [module], {module}
    while level:
        yield level
        following: list[Scope] = []
        for scope in level:
            following += [view.scope for link in imports(scope) if (view := imported(link))]
            following += [child for base in lineage(scope) for child in _submodules(base)]
        level = [scope for scope in dict.fromkeys(following) if scope not in seen]
        seen.update(level)


def _submodules(module: Scope) -> list[Scope]:
    return [child for _, child in sorted(module.children.items()) if not child.is_type]


def _refinements(world: World) -> dict[Scope, list[Scope]]:
    """For each module that is refined, those that refine it, however indirectly."""
    found: dict[Scope, list[Scope]] | None = world.links.get(_refinements)
    if found is None:
        found, modules = {}, [world.scope]
        for module in modules:
            modules += _submodules(module)
            for base in lineage(module)[1:]:
                found.setdefault(base, []).append(module)
        world.links[_refinements] = found
    return found
