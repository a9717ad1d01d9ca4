"""The new program with old contracts copied into it, so that one reasoner, or one run of Dafny, sees both versions.

A copy stands beside the new version under another name. So does each old function or constant that it depends on and
that has changed; what has not changed is shared.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from dafny_binding.engine.comparison.versions import (
    TwoVersions,
    Versions,
    contract_nodes,
    defining_nodes,
    used_by_definition,
)
from dafny_binding.semantics.names.resolution import Use, resolution
from dafny_binding.semantics.names.signatures import versions as refinements
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.syntax import File, Program, parse_source
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.edits import Edit, edited

OLD_CONTRACT = "DafnyBindingWas"
OLD_DEFINITION = "DafnyBindingOld"


class Copies(NamedTuple):
    """The widened program. `pairs` gives, for each pair that could be copied, both its versions in `world`."""

    program: Program
    world: World
    pairs: dict[TwoVersions, TwoVersions]


def with_copies(
    versions: Versions, contracts: Sequence[TwoVersions], definitions: Sequence[TwoVersions] = ()
) -> Copies:
    """All the new versions are in one world. A pair is left out if its old meaning cannot be written there."""
    world = (contracts or definitions)[0].new.world
    texts: dict[str, tuple[Symbol, str]] = {}
    expected: dict[TwoVersions, dict[str, set[str]]] = {}
    for pair in (*contracts, *definitions):
        if found := _copies(versions, pair, is_definition=pair in definitions):
            texts |= {copy.name: (copy.neighbour, copy.text) for copy in found}
            expected[pair] = {copy.name: copy.uses for copy in found}
    program = inserted(world, texts.values())
    widened = World(program, world.spec)
    symbols = {symbol.qualified_name: symbol for symbol in reversed(list(widened.symbols()))}
    pairs = {}
    for pair, wanted in expected.items():
        # A name in the old text may mean something else here, or nothing.
        if all(name in symbols and _used_names(symbols[name]) == uses for name, uses in wanted.items()):
            pairs[pair] = TwoVersions(symbols[next(iter(wanted))], symbols[pair.new.qualified_name])
    return Copies(program, widened, pairs)


def inserted(world: World, texts: Iterable[tuple[Symbol, str]], *others: Edit) -> Program:
    """The world's program with each text just before its neighbour, and with other edits to the root."""
    edits: dict[Unit, list[Edit]] = {world.root: list(others)}
    for neighbour, text in texts:
        at = neighbour.offset + neighbour.declaration.start
        edits.setdefault(neighbour.unit, []).append(Edit(at, at, f"{text}\n"))
    root, *rest = [
        File(unit.path, parse_source(edited(unit.source.text, edits.get(unit, ())), unit.source))
        for unit in world.units[: len(world.program.files)]
    ]
    return evolve(world.program, root=root, others=tuple(rest))


class _Copy(NamedTuple):
    """`uses` has the qualified names that its text must resolve to."""

    name: str
    neighbour: Symbol
    text: str
    uses: set[str]


def _copies(versions: Versions, pair: TwoVersions, *, is_definition: bool) -> list[_Copy] | None:
    """The copy of the old version itself, and then those of the definitions that it needs."""
    old, new = pair
    stale = _stale(versions, old, is_definition)
    if any(symbol.kind == "var" or symbol.scope is not None for symbol in stale) or old.kind == "constructor":
        return None
    if any(len(refinements(symbol)) > 1 or symbol.declaration.damage for symbol in (old, new, *stale)):
        return None
    if is_definition:
        found = [_copy(old, new, OLD_DEFINITION, stale | {old}, old.declaration.end)]
    else:
        # A function's contract speaks of the function itself, which is the new one in both versions.
        found = [_copy(old, new, OLD_CONTRACT, stale, old.routine.header_end)]
    for symbol in sorted(stale, key=lambda symbol: symbol.qualified_name):
        neighbour = versions.successor(symbol) or (new if symbol.parent.name == new.parent.name else None)
        if neighbour is None or neighbour.unit.is_fallback:
            return None
        found.append(_copy(symbol, neighbour, OLD_DEFINITION, stale, symbol.declaration.end))
    return found


def _stale(versions: Versions, old: Symbol, is_definition: bool) -> set[Symbol]:
    """The definitions in reach whose meaning is not the same in the new program."""
    reached = versions.reached(old, of_body=is_definition)
    stale = set(filter(versions.differs, reached))
    if old.is_function and versions.differs(old):
        stale.add(old)
    while more := {
        symbol for symbol in reached if symbol not in stale and stale.intersection(used_by_definition(symbol))
    }:
        stale |= more
    return stale - {old}


def _copy(old: Symbol, neighbour: Symbol, suffix: str, stale: set[Symbol], end: int) -> _Copy:
    declaration, text = old.declaration, old.piece.text
    uses = [use for use in _uses(old) if use.node.end <= end]
    edits = [Edit(declaration.name_end, declaration.name_end, suffix)]
    edits += [Edit(at, at, OLD_DEFINITION) for at in {_name_end(text, use) for use in uses if use.symbol in stale}]
    names = {use.symbol.qualified_name + (OLD_DEFINITION if use.symbol in stale else "") for use in uses}
    home = neighbour.qualified_name.removesuffix(neighbour.name)
    return _Copy(f"{home}{old.name}{suffix}", neighbour, edited(text[:end], edits)[declaration.start :], names)


def _uses(symbol: Symbol) -> list[Use]:
    nodes: list[n.Clause | n.Expr] = [*defining_nodes(symbol)]
    if isinstance(symbol.declaration, d.Routine):
        nodes += contract_nodes(symbol)
    return [use for node in nodes for use in resolution(symbol).part(node).uses if not use.in_proof]


def _used_names(copy: Symbol) -> set[str]:
    return {use.symbol.qualified_name for use in _uses(copy)}


def _name_end(text: str, use: Use) -> int:
    start = use.node.target.end if isinstance(use.node, n.Member) else use.node.start
    return text.find(use.symbol.name, start) + len(use.symbol.name)
