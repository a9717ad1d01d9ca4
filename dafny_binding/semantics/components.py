"""The gate: which routines owe a contract, and what their postconditions are bound to."""

from attrs import frozen

from dafny_binding.semantics.names.members import fields, find_member
from dafny_binding.semantics.names.modules import lacks_ancestor
from dafny_binding.semantics.names.reach import Edge, Mark, routes
from dafny_binding.semantics.names.resolution import Mentions, Use, resolution
from dafny_binding.semantics.names.signatures import (
    PlacedClause,
    clauses,
    implementation,
    postconditions,
    self_type,
    signature,
    versions,
)
from dafny_binding.semantics.pairing.spec import counterpart, fills_hole, is_spec_function, spec_is_incomplete
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.world import World
from dafny_binding.syntax import nodes as n
from dafny_binding.verdicts import Binding


@frozen
class Postcondition:
    """One `ensures`. `references` has the qualified names of the spec functions that it names or, through functions of
    the solution's own, reaches. It is `doubtful` if something that could not be read might be another."""

    placed: PlacedClause
    references: tuple[str, ...]
    functions: tuple[Symbol, ...]
    doubtful: bool


@frozen
class ComponentFacts:
    """What the gate knows of one routine, whether or not it owes a contract.

    A helper is one that the solution adds to a spec that has components of its own.
    """

    symbol: Symbol
    binding: Binding
    references: tuple[str, ...]
    postconditions: tuple[Postcondition, ...]
    is_helper: bool


@per_symbol
def component(symbol: Symbol) -> ComponentFacts:
    ensures = tuple([_postcondition(symbol, placed) for placed in postconditions(symbol)])
    names = [name for postcondition in ensures for name in postcondition.references]
    if (valid := automatic_invariant(symbol)) and is_spec_function(valid):
        names.append(valid.qualified_name)
    references = tuple(dict.fromkeys(names))
    uncertain = _header_is_uncertain(symbol)
    binding: Binding
    if not _owes_contract(symbol, bool(references), uncertain):
        binding = "exempt"
    elif references:
        binding = "bound"
    elif uncertain or any(postcondition.doubtful for postcondition in ensures):
        binding = "unknown"
    else:
        binding = "inline" if ensures or valid else "missing"
    is_helper = symbol.world.spec is not None and counterpart(symbol) is None and _spec_has_components(symbol.world)
    return ComponentFacts(symbol, binding, references, ensures, is_helper)


def is_answerable(facts: ComponentFacts) -> bool:
    """Whether a routine has postconditions and all of its contract could be read, so that what it omits is certain."""
    symbol = facts.symbol
    if not facts.postconditions or symbol.kind == "iterator" or is_entry_point(symbol) or _header_is_uncertain(symbol):
        return False
    return not any(resolution(symbol).part(found.placed.clause).unresolved for found in facts.postconditions)


def is_entry_point(symbol: Symbol) -> bool:
    """`Main` and tests, which are run and not called."""
    marked = symbol.declaration.attribute("main", "test", "@Test", "@Main")
    return symbol.kind == "method" and (symbol.name == "Main" or marked is not None)


def is_opaque(symbol: Symbol) -> bool:
    declarations = [version.declaration for version in versions(symbol)]
    return any("opaque" in d.modifiers or d.attribute("opaque", "@Opaque") for d in declarations)


def automatic_invariant(symbol: Symbol) -> Symbol | None:
    """The `Valid()` that `{:autocontracts}` adds to this routine's postconditions."""
    owner = symbol.owner
    if owner is None or symbol.is_static or symbol.kind not in ("method", "constructor"):
        return None
    if not any(_is_on(version, "autocontracts", "@AutoContracts") for version in versions(owner)):
        return None
    if symbol.declaration.attribute("autocontracts") and not _is_on(symbol, "autocontracts"):
        return None
    member = find_member(self_type(owner), "Valid")
    return member[0] if member and isinstance(member[0], Symbol) and member[0].is_function else None


def _is_on(symbol: Symbol, *names: str) -> bool:
    attribute = symbol.declaration.attribute(*names)
    return attribute is not None and [symbol.text(argument) for argument in attribute.arguments] != ["false"]


def _header_is_uncertain(symbol: Symbol) -> bool:
    inherited = versions(symbol)
    if inherited[-1].routine.inherits_signature or lacks_ancestor(symbol.parent.module):
        return True
    return any(version.declaration.damage == "header" for version in inherited)


def _owes_contract(symbol: Symbol, binds: bool, uncertain: bool) -> bool:
    routine = symbol.routine
    if routine.is_function:
        if not postconditions(symbol):
            return False
        is_own = symbol.world.spec is not None and counterpart(symbol) is None
        lacks_body = implementation(symbol) is None and not uncertain
        return is_opaque(symbol) or lacks_body or fills_hole(symbol) or (is_own and binds)
    if routine.kind == "lemma" or "ghost" in routine.modifiers or is_entry_point(symbol):
        return False
    if routine.kind == "constructor":
        return symbol.owner is not None and _has_fields(symbol.owner)
    if signature(symbol).results or clauses(symbol, "modifies") or routine.damage == "header":
        return True
    return routine.inherits_signature and uncertain


@per_symbol
def _has_fields(owner: Symbol) -> bool:
    return bool(fields(owner))


def _spec_has_components(world: World) -> bool:
    """Only the spec's main file counts: what it includes is a library, and no task."""
    if _spec_has_components not in world.memo:
        root = world.spec and world.spec.root.source
        routines = [s for unit in world.units if unit.source is root for s in unit.symbols.values() if s.is_routine]
        world.memo[_spec_has_components] = any(_owes_contract(routine, False, False) for routine in routines)
    return bool(world.memo[_spec_has_components])


def _postcondition(symbol: Symbol, placed: PlacedClause) -> Postcondition:
    part = resolution(symbol).part(placed.clause)
    found: dict[Symbol, None] = {}
    names, doubtful = _unresolved(symbol.world, part)
    for use in part.uses:
        if use.symbol.is_function and not isinstance(use.node, n.Stmt):
            if is_spec_function(use.symbol):
                found[use.symbol] = None
            elif use.symbol is not symbol:
                reached, reached_names, reached_doubt = _reach(use.symbol)
                found.update(dict.fromkeys(reached))
                names, doubtful = names + reached_names, doubtful or reached_doubt
        elif _is_iterator_invariant(use) and (name := f"{use.symbol.qualified_name}.Valid") not in names:
            names.append(name)
    functions = tuple([function for function in found if function not in versions(symbol)])
    return Postcondition(placed, (*[function.qualified_name for function in functions], *names), functions, doubtful)


def _is_iterator_invariant(use: Use) -> bool:
    """Dafny declares a predicate `Valid` for each iterator. It is the spec's if the iterator is."""
    if use.symbol.kind != "iterator" or not isinstance(use.node, n.Member) or use.node.name != "Valid":
        return False
    world = use.symbol.world
    if world.spec_names is not None:
        return not {"Valid", f"{use.symbol.qualified_name}.Valid"}.isdisjoint(world.spec_names)
    return world.spec is None or counterpart(use.symbol) is not None


def _unresolved(world: World, part: Mentions) -> tuple[list[str], bool]:
    """The unresolved names that a spec of names lists, and whether any other name is unresolved."""
    if not part.unresolved:
        return [], False
    names = [_dotted(node) for node in part.unresolved]
    listed = [name for name in names if world.spec_names and {name, name.rpartition(".")[2]} & world.spec_names]
    return listed, len(listed) < len(names)


def _dotted(node: n.Node) -> str:
    names = []
    while isinstance(node, n.Member):
        names.append(node.name)
        node = node.target
    if isinstance(node, n.Name):
        names.append(node.name)
    return ".".join(reversed(names))


def _reach(function: Symbol) -> tuple[list[Symbol], list[str], bool]:
    """The nearest spec functions and listed names that a function of the solution's own depends on, through others
    like it, and whether something on the way could not be read."""
    reached = [route.mark.value for route in routes(function, _reach, _own_callees, _spec_marks)]
    return (
        [value for value in reached if isinstance(value, Symbol)],
        [value for value in reached if isinstance(value, str)],
        None in reached or spec_is_incomplete(function.world),
    )


def _own_callees(function: Symbol) -> list[Edge]:
    return [Edge(function, use.node, use.symbol) for use in _meaning(function).uses if not is_spec_function(use.symbol)]


def _spec_marks(function: Symbol) -> list[Mark[Symbol | str | None]]:
    meaning = _meaning(function)
    names, doubtful = _unresolved(function.world, meaning)
    found: dict[str, Symbol | str | None] = {name: name for name in names}
    found |= {use.symbol.qualified_name: use.symbol for use in meaning.uses if is_spec_function(use.symbol)}
    found |= {"": None} if doubtful or function.declaration.damage else {}
    return [Mark((name, 0), value is None, value) for name, value in found.items()]


@per_symbol
def _meaning(function: Symbol) -> Mentions:
    """The functions that a function's body and postconditions use outside proofs, and what is unresolved there."""
    holder = implementation(function)
    nodes = [placed.clause for placed in postconditions(function)]
    parts = [resolution(function).part(node) for node in [*nodes, holder and holder.routine.body] if node]
    used = [use for part in parts for use in part.uses if use.symbol.is_function and not use.in_proof]
    return Mentions(used, [node for part in parts for node in part.unresolved])
