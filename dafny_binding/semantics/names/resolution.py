"""What each name in a declaration refers to, and the type of each expression.

A declaration is resolved part by part, on demand, so the gate never pays for a body:

    found = resolution(symbol)
    part = found.part(clause)       # or the body, a default value, a constant's value, a type's constraint
    part.uses, part.unresolved
    found.target(node), found.type_of(node)     # for nodes of the parts resolved so far
"""

from typing import NamedTuple

from dafny_binding.host import with_stack_room
from dafny_binding.semantics.names.members import definition
from dafny_binding.semantics.names.signatures import implementation, resolve_type, signature, versions
from dafny_binding.semantics.resolver.state import Referent, Use
from dafny_binding.semantics.resolver.statements import StatementResolver
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.inference import TypeVariable, ground, opened_up
from dafny_binding.semantics.types.model import BOOL, UNKNOWN, Type
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

__all__ = ["Mentions", "Referent", "Resolution", "Use", "field_type", "parts", "resolution", "resolved", "uses"]

_MAX_CONSTANT_CHAIN = 200


class Mentions(NamedTuple):
    """What one clause, body or value mentions, and the names in it that could not be resolved."""

    uses: list[Use]
    unresolved: list[n.Node]


class Resolution:
    """The targets and types of the nodes of one declaration.

    Clauses and bodies that the symbol inherits by refinement are resolved here too, in the refining scope.
    """

    def __init__(self, symbol: Symbol) -> None:
        self._resolver = resolver = _Resolver(symbol)
        self._parts: dict[n.Node, Mentions] = {}
        declaration, shape = symbol.declaration, signature(symbol)
        types = shape.parameter_types + shape.result_types
        for variable, declared in zip(shape.parameters + shape.results, types, strict=True):
            resolver.declare(variable, opened_up(declared))
        self._function_results = shape.results if symbol.is_function else ()
        if isinstance(declaration, d.TypeDeclaration) and declaration.variable:
            resolver.declare(declaration.variable, definition(symbol))

    def part(self, node: n.Clause | n.Expr | n.Block) -> Mentions:
        if node not in self._parts:
            resolver = self._resolver
            resolver.uses, resolver.unresolved = self._parts[node] = Mentions([], [])
            for result in self._function_results:
                # A function's body does not see the name of its result, which may well be that of another function.
                if isinstance(node, n.Expr):
                    resolver.variables.pop(result.name, None)
                else:
                    resolver.variables[result.name] = result
            if isinstance(node, n.Clause):
                resolver.clauses((node,))
            elif isinstance(node, n.Block):
                resolver.statement(node)
            else:
                resolver.check(node, self._expected(node))
            resolver.settle()
        return self._parts[node]

    def target(self, node: n.Node) -> Referent | None:
        """What a `Name`, `Member`, `FieldFrame`, `New` or `ConstructorPattern` refers to, or None if that is unknown.

        A `Variable` in a `case` has a target if it is really a constructor or a constant. A `Name` whose target is not
        static has `this` as its receiver.
        """
        return self._resolver.targets.get(node)

    def type_of(self, node: n.Node) -> Type:
        """The type of an expression, a `Variable`, or the `type` of a `Cast`.

        A variable without a written type has a subset type only where, as in Dafny, it is drawn from a collection of
        that type or is passed to a parameter of it. A routine has an arrow type, whose result is a tuple if it has
        several out-parameters.
        """
        found = self._resolver.types.get(node, UNKNOWN)
        if isinstance(found, TypeVariable) and found.narrowed and node in self._resolver.bound_variables:
            found = found.narrowed
        return ground(found)

    def _expected(self, node: n.Expr) -> Type:
        symbol = self._resolver.symbol
        declaration, shape = symbol.declaration, signature(symbol)
        if isinstance(declaration, d.Field):
            return resolve_type(symbol, declaration.type)
        if isinstance(declaration, d.TypeDeclaration):
            return BOOL if node is declaration.constraint else definition(symbol) or UNKNOWN
        defaults = zip(shape.parameters, shape.parameter_types, strict=True)
        return next((declared for parameter, declared in defaults if parameter.default is node), shape.result)


@per_symbol
def resolution(symbol: Symbol) -> Resolution:
    return Resolution(symbol)


def resolved(symbol: Symbol) -> Resolution:
    """The resolution with all of the declaration's parts in it."""
    found = resolution(symbol)
    for node in parts(symbol):
        found.part(node)
    return found


@per_symbol
def parts(symbol: Symbol) -> list[n.Clause | n.Expr | n.Block]:
    """Everything in a declaration that can be resolved."""
    declaration = symbol.declaration
    found: list[n.Clause | n.Expr | n.Block | None] = [p.default for p in signature(symbol).parameters]
    if isinstance(declaration, d.Routine):
        found += [clause for version in reversed(versions(symbol)) for clause in version.routine.clauses]
        if holder := implementation(symbol):
            found += [holder.routine.body, holder.routine.by_method]
    elif isinstance(declaration, d.Field):
        found.append(declaration.value)
    elif isinstance(declaration, d.TypeDeclaration):
        found += [declaration.constraint, declaration.witness]
    return [node for node in found if node is not None]


@per_symbol
def uses(symbol: Symbol) -> list[Use]:
    """Every mention of a declaration in this one's clauses and body: its edges in the call graph."""
    found = resolution(symbol)
    return [use for node in parts(symbol) for use in found.part(node).uses]


def field_type(symbol: Symbol) -> Type:
    """The written or inferred type of a field or a constant."""
    for version in versions(symbol):
        declaration = version.declaration
        if isinstance(declaration, d.Field) and declaration.type:
            return resolve_type(version, declaration.type)
        if isinstance(declaration, d.Field) and declaration.value:
            memo = symbol.world.memo
            depth = memo[field_type] = memo.get(field_type, 0) + 1
            try:
                if depth <= _MAX_CONSTANT_CHAIN:
                    with_stack_room(resolution(version).part, declaration.value)
            finally:
                memo[field_type] = depth - 1
            return resolution(version).type_of(declaration.value)
    return UNKNOWN


class _Resolver(StatementResolver):
    """The whole resolver. A constant's type may need the resolution of that constant, which only this module has."""

    def constant_type(self, symbol: Symbol) -> Type:
        return field_type(symbol)
