"""What declarations say, with what they inherit by refinement: types, parameters and clauses."""

import re
from typing import NamedTuple

from attrs import frozen

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.lookup import is_type, lookup_in, lookup_type
from dafny_binding.semantics.names.modules import ModuleView, lineage
from dafny_binding.semantics.symbols import Scope, Symbol, per_symbol
from dafny_binding.semantics.types.model import BOOL, CHAR, INT, NAT, OBJECT, REAL, STRING, UNKNOWN, Type, arrow
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

_SIMPLE = {str(simple): simple for simple in (BOOL, CHAR, INT, NAT, REAL, STRING, OBJECT, Type("ORDINAL"))}
_SIMPLE["object?"] = Type("object", nullable=True)
_ARITY = {"seq": 1, "set": 1, "iset": 1, "multiset": 1, "map": 2, "imap": 2}
_SIZED = re.compile(r"bv(?:0|[1-9][0-9]{0,4})|fp32|fp64|(array(?:[2-9]|[1-9][0-9]{1,2})?)(\??)")


@frozen
class Signature:
    """The parameters and results of a routine or a datatype's constructor, with their types.

    `result` is a function's type. The variables are the nodes that names in the routine resolve to.
    """

    parameters: tuple[n.Variable, ...]
    parameter_types: tuple[Type, ...]
    results: tuple[n.Variable, ...] = ()
    result_types: tuple[Type, ...] = ()
    result: Type = UNKNOWN
    type_parameters: tuple[str, ...] = ()


class PlacedClause(NamedTuple):
    """A clause, and the declaration in whose text it stands."""

    owner: Symbol
    clause: n.Clause


@per_symbol
def signature(symbol: Symbol) -> Signature:
    """Of a routine or a datatype's constructor."""
    declaration = symbol.declaration
    if isinstance(declaration, d.Constructor):
        types = tuple([resolve_type(symbol, parameter.type) for parameter in declaration.parameters])
        return Signature(declaration.parameters, types, result=self_type(symbol.owner or symbol))
    if not isinstance(declaration, d.Routine):
        return Signature((), ())
    if declaration.inherits_signature:
        declaration = next((s.routine for s in versions(symbol) if not s.routine.inherits_signature), declaration)
    return Signature(
        declaration.parameters,
        tuple([resolve_type(symbol, parameter.type) for parameter in declaration.parameters]),
        declaration.results,
        tuple([resolve_type(symbol, result.type) for result in declaration.results]),
        BOOL if declaration.kind == "predicate" else resolve_type(symbol, declaration.result_type),
        tuple(["'" + parameter.name for parameter in declaration.type_parameters]),
    )


def clauses(symbol: Symbol, *keywords: str) -> list[PlacedClause]:
    """A routine's clauses with these keywords, the inherited ones first. Any other declaration has none."""
    if not symbol.is_routine:
        return []
    return [
        PlacedClause(version, clause)
        for version in reversed(versions(symbol))
        for clause in version.routine.clauses
        if clause.keyword in keywords
    ]


def postconditions(symbol: Symbol) -> list[PlacedClause]:
    return clauses(symbol, "ensures", "yield ensures")


def implementation(symbol: Symbol) -> Symbol | None:
    """The routine itself if it has a body, even a broken one; otherwise the version from which it inherits one."""
    return next((version for version in versions(symbol) if version.routine.body_start is not None), None)


@per_symbol
def versions(symbol: Symbol) -> tuple[Symbol, ...]:
    """The declaration, then those of the same sort that it refines."""
    found = [scope.member(symbol.name) for scope in refined_scopes(symbol.parent)[1:]]
    sort = symbol.declaration.__class__
    return (symbol, *[other for other in found if other is not None and other.declaration.__class__ is sort])


def refined_scopes(scope: Scope) -> tuple[Scope, ...]:
    """A module or a type, then those that it refines."""
    if scope.parent is None or not scope.is_type:
        return lineage(scope)
    name = scope.name.rpartition(".")[2]
    return (scope, *[module.children[name] for module in lineage(scope.parent)[1:] if name in module.children])


def type_parameters(symbol: Symbol) -> tuple[str, ...]:
    return tuple(["'" + parameter.name for parameter in symbol.declaration.type_parameters])


def self_type(symbol: Symbol) -> Type:
    """The type that a declaration introduces, applied to its own parameters."""
    return Type(symbol.name, tuple(map(Type, type_parameters(symbol))), symbol)


def instantiation(instance: Type) -> dict[str, Type]:
    """What a declared type's parameters stand for, ready for `Type.substitute`."""
    return dict(zip(type_parameters(instance.symbol), instance.arguments, strict=False)) if instance.symbol else {}


def constructors(symbol: Symbol) -> tuple[Symbol, ...]:
    """The cases of a datatype, which a refinement inherits."""
    return symbol.constructors or next((v.constructors for v in versions(symbol) if v.constructors), ())


def resolve_type(context: Symbol, written: n.TypeExpr | None) -> Type:
    """A type as it is written in a declaration. Type arguments that are left out are unknown."""
    if isinstance(written, n.TypeName):
        return _named_type(context, written)
    if isinstance(written, n.TupleType):
        return Type("tuple", tuple([resolve_type(context, item) for item in written.items]))
    if isinstance(written, n.ArrowType):
        parameters = tuple([resolve_type(context, parameter) for parameter in written.parameters])
        return arrow(parameters, resolve_type(context, written.result))
    return UNKNOWN


def type_parameter(context: Symbol, name: str) -> d.TypeParameter | None:
    owner = context.owner
    for holder in (*versions(context), *(versions(owner) if owner else ())):
        for parameter in holder.declaration.type_parameters:
            if parameter.name == name:
                return parameter
    return None


def _named_type(context: Symbol, written: n.TypeName) -> Type:
    name = written.name
    if name in _SIMPLE:
        return _SIMPLE[name]
    arguments = tuple([resolve_type(context, argument) for argument in written.arguments])
    if name in _ARITY:
        return Type(name, _padded(arguments, _ARITY[name]))
    if written.qualifier is None:
        if sized := _SIZED.fullmatch(name):
            return Type(sized[1], _padded(arguments, 1), None, bool(sized[2])) if sized[1] else Type(name)
        if type_parameter(context, name):
            return Type("'" + name)
    found = _find_type(context, written, name)
    nullable = found is None and name.endswith("?")
    found = _find_type(context, written, name[:-1]) if nullable else found
    if not isinstance(found, Symbol) or not is_type(found):
        return UNKNOWN
    return Type(found.name, _padded(arguments, len(found.declaration.type_parameters)), found, nullable)


def _find_type(context: Symbol, written: n.TypeName, name: str) -> Symbol | ModuleView | None:
    if written.qualifier is None:
        return lookup_type(context.parent.module, name)
    holder = with_stack_room(_find_type, context, written.qualifier, written.qualifier.name)
    if isinstance(holder, Symbol) and holder.parent.name.rpartition(".")[2] == holder.name:
        holder = ModuleView(holder.parent)
    return lookup_in(holder, name, qualifies=True) if isinstance(holder, ModuleView) else None


def _padded(arguments: tuple[Type, ...], count: int) -> tuple[Type, ...]:
    return arguments if len(arguments) == count else (*arguments, *[UNKNOWN] * count)[:count]
