"""What differs between two versions of a declaration, in its own text and through the definitions that it uses.

Layout, comments, proofs and the names of parameters and bound variables are no difference.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from attrs import frozen

from dafny_binding.semantics.names.mentions import declared_types, types_named
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.pairing.fingerprint import (
    MEANINGFUL_MODIFIERS,
    claim_shapes,
    shape_in,
    type_parameter_tokens,
)
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.trust.attributes import has_automatic_requires
from dafny_binding.semantics.world import World
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk

_CONTRACT_KEYWORDS = ("requires", "ensures", "yield requires", "yield ensures", "modifies", "reads")


class TwoVersions(NamedTuple):
    """One declaration in two versions."""

    old: Symbol
    new: Symbol


@frozen
class Terms:
    """A routine's contract as fingerprints, with what it inherits by refinement.

    `liberties` are what else it takes from its callers: `modifies`, `reads`, `decreases *`, `{:autoReq}`, and `(==)` or
    the like on a type parameter.
    """

    signature: Hashable
    requires: frozenset[Hashable]
    ensures: frozenset[Hashable]
    liberties: frozenset[tuple[str, Hashable]]

    def plainly_refines(self, other: "Terms") -> bool:
        """Whether it is the other with preconditions or liberties taken out, or postconditions put in."""
        is_no_freer = self.signature == other.signature and self.liberties <= other.liberties
        return is_no_freer and self.requires <= other.requires and self.ensures >= other.ensures


@per_symbol
def terms(routine: Symbol) -> Terms:
    def claims(keyword: str) -> frozenset[Hashable]:
        return frozenset(
            (clause.keyword, claim)
            for owner, clause in clauses(routine, keyword, f"yield {keyword}")
            for claim in claim_shapes(owner, clause.expressions[0], with_results=True)
        )

    liberties: list[tuple[str, Hashable]] = [
        (clause.keyword, shape_in(owner, entry))
        for owner, clause in clauses(routine, "modifies", "reads", "decreases")
        for entry in clause.expressions
        if clause.keyword != "decreases" or isinstance(entry, n.Wildcard)
    ]
    for position, parameter in enumerate(routine.declaration.type_parameters):
        liberties += [(f"({characteristic})", position) for characteristic in parameter.characteristics]
    if has_automatic_requires(routine):
        liberties.append(("{:autoReq}", shape_in(routine, routine.routine.body)))
    return Terms(_signature(routine), claims("requires"), claims("ensures"), frozenset(liberties))


def is_definition(symbol: Symbol) -> bool:
    """Whether a contract can depend on it: a function, a constant, a field or a type."""
    return symbol.is_function or isinstance(symbol.declaration, d.Field | d.TypeDeclaration)


def is_redefined(old: Symbol, new: Symbol) -> bool:
    """Whether a definition's own text has come to mean something else."""
    return old.declaration is not new.declaration and (
        _definition(old) != _definition(new) or moves_parameter(old, new)
    )


def moves_parameter(old: Symbol, new: Symbol) -> bool:
    """Whether a call with named arguments has come to mean something else."""
    was, now = ([p.name for p in getattr(symbol.declaration, "parameters", ())] for symbol in (old, new))
    return any(name in now and now.index(name) != position for position, name in enumerate(was))


@per_symbol
def _definition(symbol: Symbol) -> Hashable:
    """The fingerprint of what a definition means."""
    declaration = symbol.declaration
    if isinstance(declaration, d.Routine):
        return _signature(symbol), shape_in(symbol, declaration.body)
    if isinstance(declaration, d.Field):
        return declaration.kind, shape_in(symbol, declaration.type, declaration.value)
    assert isinstance(declaration, d.TypeDeclaration)
    base = declaration.variable.type if declaration.variable else declaration.base
    parts = shape_in(symbol, base, declaration.constraint, *declaration.parents, *declaration.constructors)
    return declaration.kind, has_automatic_contracts(symbol), type_parameter_tokens(symbol), parts


def has_automatic_contracts(symbol: Symbol) -> bool:
    return symbol.declaration.attribute("autocontracts", "@AutoContracts") is not None


def contract_nodes(routine: Symbol) -> list[n.Clause]:
    return [placed.clause for placed in clauses(routine, *_CONTRACT_KEYWORDS)]


def defining_nodes(symbol: Symbol) -> list[n.Expr]:
    declaration = symbol.declaration
    found = [getattr(declaration, part, None) for part in ("body", "value", "constraint")]
    found += [parameter.default for parameter in getattr(declaration, "parameters", ())]
    return [node for node in found if isinstance(node, n.Expr)]


class Versions:
    """Two versions of a program. Declarations correspond by their qualified names.

    `may_differ` spares resolving: a definition whose name it denies is the same in both, with all that it uses.
    """

    def __init__(self, old: World, new: World, may_differ: Callable[[str], bool] = lambda _: True) -> None:
        self._old, self._new, self._may_differ = old, new, may_differ
        self._differs: dict[Symbol, bool] = {}

    def successor(self, old: Symbol) -> Symbol | None:
        return _definitions(self._new).get(old.qualified_name)

    def names_differ(self, pair: TwoVersions) -> bool:
        """Whether the names in two contracts stand for different declarations, as they may when an import changes."""
        old, new = (_names(_used_by_contract(routine), routine) for routine in pair)
        return old != new

    def keeps_meaning(self, pair: TwoVersions) -> bool:
        """Whether a clause that both versions have means the same in both. Each name must stand for what it did."""
        old, new = ({(used.name, used.qualified_name) for used in _used_by_contract(routine)} for routine in pair)
        if {name for name, _ in old - new} & {name for name, _ in new - old}:
            return False
        return {name for name, _ in new}.isdisjoint(symbol.name for symbol in self._changed_through(pair.old))

    def _changed_through(self, old: Symbol) -> Iterator[Symbol]:
        """The definitions that a contract names, and whose meaning has changed."""
        for symbol in _used_by_contract(old):
            is_suspect = symbol is not old and self._may_differ(symbol.name)
            if is_suspect and (self.differs(symbol) or self.changed_definitions(symbol, of_body=True)):
                yield symbol

    def changed_definitions(self, old: Symbol, *, of_body: bool = False) -> list[Symbol]:
        """The old definitions that a contract, or a definition's body, depends on and that are themselves changed."""
        return [symbol for symbol in self.reached(old, of_body=of_body) if self.differs(symbol)]

    def reached(self, old: Symbol, *, of_body: bool = False) -> list[Symbol]:
        """The old definitions that may differ, of all that a contract or a body depends on. Nearest first."""
        first = used_by_definition(old) if of_body else _used_by_contract(old)
        found = list(dict.fromkeys(symbol for symbol in first if self._may_differ(symbol.name) and symbol is not old))
        seen = {old, *found}
        for symbol in found:
            for used in used_by_definition(symbol):
                if used not in seen and self._may_differ(used.name):
                    seen.add(used)
                    found.append(used)
        return found

    def differs(self, old: Symbol) -> bool:
        """Whether an old definition is gone, or has another text or other names in it."""
        if old not in self._differs:
            new = self.successor(old)
            self._differs[old] = (
                new is None
                or is_redefined(old, new)
                or _names(used_by_definition(old), old) != _names(used_by_definition(new), new)
            )
        return self._differs[old]


@per_symbol
def used_by_definition(symbol: Symbol) -> list[Symbol]:
    return _used(symbol, list(defining_nodes(symbol)))


@per_symbol
def _used_by_contract(routine: Symbol) -> list[Symbol]:
    return _used(routine, list(contract_nodes(routine)))


def _used(symbol: Symbol, nodes: list[n.Clause | n.Expr]) -> list[Symbol]:
    """The definitions that these parts of a declaration name outside proofs, and the types of its signature."""
    named = [use.symbol for node in nodes for use in resolution(symbol).part(node).uses if not use.in_proof]
    written = [variable.type for node in nodes for variable in walk(node) if isinstance(variable, n.Variable)]
    named += [edge.target for edge in (*declared_types(symbol), *types_named(symbol, symbol, written))]
    return list(dict.fromkeys(_definitions_among(named)))


def _definitions_among(symbols: list[Symbol]) -> Iterator[Symbol]:
    for symbol in symbols:
        if isinstance(symbol.declaration, d.Constructor) and symbol.owner:
            yield symbol.owner
        elif is_definition(symbol):
            yield symbol


def _names(symbols: list[Symbol], user: Symbol) -> set[str]:
    return {symbol.qualified_name for symbol in symbols if symbol is not user}


def _definitions(world: World) -> dict[str, Symbol]:
    if _definitions not in world.memo:
        world.memo[_definitions] = {s.qualified_name: s for s in reversed(list(world.symbols())) if is_definition(s)}
    found: dict[str, Symbol] = world.memo[_definitions]
    return found


def _signature(routine: Symbol) -> Hashable:
    declared = routine.routine
    if routine.is_function:
        results = shape_in(routine, declared.result_type or n.TypeName(0, 0, "bool"))
    else:
        results = shape_in(routine, *[result.type for result in declared.results])
    parameters = tuple([shape_in(routine, parameter.type, parameter.default) for parameter in declared.parameters])
    modifiers = MEANINGFUL_MODIFIERS.intersection(declared.modifiers)
    generics = tuple([(generic.name, shape_in(routine, *generic.bounds)) for generic in declared.type_parameters])
    return routine.is_function, modifiers, generics, parameters, results
