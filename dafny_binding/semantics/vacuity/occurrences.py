"""Expressions inside the predicates that a clause calls, with what their variables stand for at that call."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dafny_binding.semantics.names.resolution import Referent, resolution
from dafny_binding.semantics.names.signatures import implementation, postconditions, signature
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.vacuity.flow import THIS
from dafny_binding.syntax import nodes as n

# What a contract says outright is near its top. These keep an invariant of a whole system from being unfolded.
_MAX_DEPTH = 3
_MAX_CLAIMS = 200


class Occurrence(NamedTuple):
    """A resolved expression of `holder`. `values` has what its parameters, its lets and `THIS` stand for."""

    holder: Symbol
    node: n.Expr
    values: Mapping[n.Variable | str, Occurrence]

    @property
    def target(self) -> Referent | None:
        return resolution(self.holder).target(self.node)

    def at(self, node: n.Expr) -> Occurrence:
        """Another expression in the same place."""
        return Occurrence(self.holder, node, self.values)

    def meaning(self) -> Occurrence:
        """The expression itself or, if it is only a name for another, that one."""
        found = self
        while True:
            name = THIS if isinstance(found.node, n.This) else found.target
            if isinstance(found.node, n.Let):
                found = Occurrence(found.holder, found.node.body, _with_lets(found, found.node))
            elif isinstance(name, n.Variable | str) and name in found.values:
                found = found.values[name]
            else:
                return found


@per_symbol
def promises(symbol: Symbol) -> list[Occurrence]:
    """The `claims` of a routine's postconditions."""
    written = [clause for _, clause in postconditions(symbol) if not resolution(symbol).part(clause).unresolved]
    return [claim for clause in written for claim in claims(Occurrence(symbol, clause.expressions[0], {}))]


def claims(whole: Occurrence) -> Iterator[Occurrence]:
    """The conjuncts of a formula, where a call of a predicate gives way to those of its body."""
    pending = [(whole, 0)]
    for _ in range(_MAX_CLAIMS):
        if not pending:
            return
        claim, depth = pending.pop()
        claim = claim.meaning()
        if isinstance(claim.node, n.Logical) and claim.node.operator == "&&":
            pending += [(claim.at(operand), depth) for operand in reversed(claim.node.operands)]
        elif depth < _MAX_DEPTH and (body := called_body(claim)):
            pending.append((body, depth + 1))
        else:
            yield claim


def called_body(call: Occurrence) -> Occurrence | None:
    """The body of the function that this expression calls, if it is such a call and the body can be read."""
    if not isinstance(call.node, n.Call):
        return None
    callee = call.at(call.node.callee).target
    if not isinstance(callee, Symbol) or (body := readable_body(callee)) is None:
        return None
    given = arguments(callee, call.node)
    if given is None:
        return None
    values = {name: call.at(argument) for name, argument in given.items()}
    if THIS not in values and THIS in call.values:
        values[THIS] = call.values[THIS]
    return Occurrence(callee, body, values)


def readable_body(function: Symbol) -> n.Expr | None:
    """A function's body, resolved, if every name in it is known."""
    holder = implementation(function) if function.is_function else None
    body = holder.routine.body if holder and not holder.declaration.damage else None
    return body if isinstance(body, n.Expr) and not resolution(function).part(body).unresolved else None


def arguments(callee: Symbol, call: n.Call) -> dict[n.Variable | str, n.Expr] | None:
    """The argument of each parameter, and of `THIS` if a receiver is written. None if one is left to its default."""
    parameters = signature(callee).parameters
    by_name = {parameter.name: parameter for parameter in parameters}
    given = zip(parameters, call.names or [None] * len(parameters), call.arguments, strict=False)
    found: dict[n.Variable | str, n.Expr] = {by_name.get(name or "", place): value for place, name, value in given}
    if not len(found) == len(parameters) == len(call.arguments):
        return None
    if isinstance(call.callee, n.Member) and not callee.is_static:
        found[THIS] = call.callee.target
    return found


def _with_lets(place: Occurrence, let: n.Let) -> dict[n.Variable | str, Occurrence]:
    values = dict(place.values)
    for step in let.steps:
        if isinstance(step, n.VarDecl) and step.operator == ":=" and len(step.patterns) == len(step.values):
            for pattern, value in zip(step.patterns, step.values, strict=True):
                if isinstance(pattern, n.Variable):
                    values[pattern] = Occurrence(place.holder, value, values)
    return values
