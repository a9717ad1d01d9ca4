"""Where a contract, read as the paired spec means it, leads to text that the solution wrote."""

from typing import Literal, NamedTuple

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.lookup import is_type, lookup, lookup_in
from dafny_binding.semantics.names.mentions import PlacedPart, declared_types, placed_parts, types_named
from dafny_binding.semantics.names.modules import ModuleView, imports, opened
from dafny_binding.semantics.names.reach import Edge, Mark, Route, routes
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, postconditions, versions
from dafny_binding.semantics.pairing.differences import changes_meaning
from dafny_binding.semantics.pairing.spec import counterpart, is_hole, restates, spec_is_incomplete
from dafny_binding.semantics.symbols import Symbol, per_symbol, preferred
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

DepartureKind = Literal["changed", "hidden", "undeclared", "undefined"]

ALTERING: frozenset[DepartureKind] = frozenset({"changed", "hidden"})

_CONTRACT = frozenset({"requires", "ensures", "yield requires", "yield ensures", "modifies"})
_DEFINED = frozenset({"function", "predicate", "const", "type", "newtype", "datatype", "codatatype"})


class Departure(NamedTuple):
    """The solution's `symbol` is a `changed` copy of `original`, or has `hidden` it behind another of its name. Or the
    spec relies on it, and leaves it `undeclared`, or as `original` but `undefined`."""

    kind: DepartureKind
    symbol: Symbol
    original: Symbol | None


def departures(symbol: Symbol) -> list[Route[Departure]]:
    """For a routine: those on which its signature and its clauses depend, nearest first."""
    world = symbol.world
    if world.spec is None or symbol.declaration.damage == "header" or not _may_depart(world):
        return []
    return [route for route in routes(symbol, departures, _edges, _marks) if route.mark.value.symbol is not symbol]


def _may_depart(world: World) -> bool:
    """Most solutions keep to their spec, which shows without resolving anything."""
    if _may_depart not in world.memo:
        own = [symbol for unit in world.units if not unit.is_spec for symbol in unit.symbols.values()]
        words = _spec_words(world)
        suspects = [
            symbol for symbol in own if symbol.name in words and symbol.kind not in ("method", "lemma", "module")
        ]
        is_suspect = any(counterpart(symbol) is None or _departure(symbol) for symbol in suspects)
        world.memo[_may_depart] = is_suspect and not spec_is_incomplete(world)
    return bool(world.memo[_may_depart])


def _spec_words(world: World) -> set[str]:
    """A world keeps its spec for life, so this need not be found again after each edit."""
    if _spec_words not in world.links:
        pieces = [piece for unit in world.units if unit.is_spec for piece in unit.source.pieces]
        world.links[_spec_words] = set().union(*[piece.words for piece in pieces])
    words: set[str] = world.links[_spec_words]
    return words


def _type_names(world: World) -> set[str]:
    if _type_names not in world.memo:
        names = {symbol.name for symbol in world.symbols() if is_type(symbol)}
        world.memo[_type_names] = names | {name + "?" for name in names}
    found: set[str] = world.memo[_type_names]
    return found


def _departure(symbol: Symbol) -> Departure | None:
    original = counterpart(symbol)
    if (
        original is None
        or original is symbol
        or (symbol.is_routine and not (symbol.is_function or original.is_function))
    ):
        return None
    if changes_meaning(symbol):
        return Departure("changed", symbol, original)
    ours, theirs = symbol.declaration, original.declaration
    if isinstance(ours, d.Field) and isinstance(theirs, d.Field):
        is_supplied = ours.value is not None and theirs.value is None
    elif symbol.is_function and original.is_function:
        is_blank = (is_hole(original) or implementation(original) is None) and not postconditions(original)
        is_supplied = is_blank and symbol.routine.body is not None and not is_hole(symbol)
    else:
        is_supplied = False
    return Departure("undefined", symbol, original) if is_supplied else None


def _marks(symbol: Symbol) -> list[Mark[Departure]]:
    found = [_departure(symbol)]
    for edge in _named(symbol):
        target = edge.target
        if counterpart(target) is None and target.kind in _DEFINED and not target.declaration.damage:
            if hidden := _hidden_by(target, edge.holder):
                found.append(Departure("hidden", target, hidden))
            elif edge.holder.unit.is_spec and not target.world.root.source.faults:
                found.append(Departure("undeclared", target, None))
    return [Mark((one.symbol.qualified_name, 0), one.kind in ALTERING, one) for one in found if one]


def _edges(symbol: Symbol) -> list[Edge]:
    """What the solution adds counts only where its own contracts name it, as a way to the spec."""
    return [edge for edge in _named(symbol) if not edge.holder.unit.is_spec or counterpart(edge.target)]


@per_symbol
def _named(symbol: Symbol) -> list[Edge]:
    """What gives a declaration its meaning, going by the spec's text where there is one."""
    original = counterpart(symbol)
    reading = original if original is not None and restates(symbol, original) else symbol
    found: dict[Symbol, Edge] = {edge.target: edge for edge in declared_types(reading)}
    names_type = any(not _type_names(symbol.world).isdisjoint(v.piece.words) for v in versions(reading))
    for holder, node in _meaningful_parts(reading):
        for use in resolution(reading).part(node).uses:
            is_constructor = isinstance(use.symbol.declaration, d.Constructor)
            target = use.symbol.owner if is_constructor else use.symbol
            if target is not None and not use.in_proof:
                found.setdefault(target, Edge(holder, use.node, target))
        if names_type:
            for edge in types_named(reading, holder, [node]):
                found.setdefault(edge.target, edge)
    name = n.Node(reading.declaration.name_start, reading.declaration.name_end)
    links = [link for link in imports(reading.parent.module) if link.name in reading.piece.words or _is_opened(link)]
    for outer in filter(None, [symbol.owner, *links]):
        found.setdefault(outer, Edge(reading, name, outer))
    return [edge for target, edge in found.items() if target is not symbol]


def _meaningful_parts(symbol: Symbol) -> list[PlacedPart]:
    declaration, found = symbol.declaration, []
    is_defined = symbol.is_function and implementation(symbol) is not None and not is_hole(symbol)
    # Where the body is the definition, a postcondition is only a theorem about it.
    is_transparent = is_defined and component(symbol).binding == "exempt"
    for holder, node in placed_parts(symbol):
        if isinstance(node, n.Clause):
            is_meaningful = node.keyword in _CONTRACT and not (is_transparent and node.keyword == "ensures")
        elif isinstance(declaration, d.Routine):
            is_meaningful = not isinstance(node, n.Block) and (is_defined or node is not holder.routine.body)
        else:
            is_meaningful = node is not getattr(declaration, "witness", None)
        if is_meaningful:
            found.append((holder, node))
    return found


def _is_opened(link: Symbol) -> bool:
    return isinstance(link.declaration, d.Import) and link.declaration.opened


def _hidden_by(own: Symbol, user: Symbol) -> Symbol | None:
    """The spec's declaration that the spec's text would mean by this name, were it not for the solution's."""
    if not user.unit.is_spec:
        return None
    module = user.parent.module
    found = [lookup(module, own.name), *[lookup_in(view, own.name) for view in opened(module)]]
    originals = [counterpart(other) for other in found if other is not None and not isinstance(other, ModuleView)]
    return preferred([original for original in originals if original is not None])
