"""Bodies that compute an output by the very call with which a postcondition defines it."""

from collections.abc import Iterator
from typing import NamedTuple

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, postconditions, signature, versions
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.vacuity.flow import THIS, Read, sources
from dafny_binding.semantics.vacuity.occurrences import Occurrence, promises, readable_body
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import sides

_MAX_NODES = 400
"""Of two expressions that are compared. Lets can describe an enormous one."""
_PLAIN_DATA = ("name", "operator", "operators", "text", "kind", "names")

_Output = n.Variable | Symbol | None
"""A result, a field of `this`, or None for a function's result."""


class Restatement(NamedTuple):
    """`value` is in the routine's body, and `function` is what nothing checks."""

    value: n.Expr
    function: Symbol


def restatement(symbol: Symbol) -> Restatement | None:
    """For a routine whose postconditions are all resolved."""
    computed = _computed(symbol)
    for output, value in computed.items():
        function = _called(value.meaning())
        # A field is mostly updated in place, and a function is then only a part of its new value.
        if function is None or (isinstance(output, Symbol) and not isinstance(value.meaning().node, n.Call)):
            continue
        definitions = [claim for claim in promises(symbol) if _restates(symbol, claim, output, value)]
        if definitions and not postconditions(function) and not _is_checked(symbol, definitions):
            return Restatement(value.meaning().node, function)
    return None


def _called(value: Occurrence) -> Symbol | None:
    """The first function with a body that an expression calls."""
    for node in walk(value.node):
        callee = value.at(node.callee).target if isinstance(node, n.Call) else None
        if isinstance(callee, Symbol) and callee not in versions(value.holder) and readable_body(callee):
            return callee
    return None


def _computed(symbol: Symbol) -> dict[_Output, Occurrence]:
    """What a body without branches, loops or calls of methods leaves in each output."""
    holder = implementation(symbol)
    body = holder.routine.body if holder and not holder.declaration.damage else None
    if isinstance(body, n.Expr):
        return {None: Occurrence(symbol, body, {})} if readable_body(symbol) else {}
    if body is None or not all(map(_is_straight, body.statements)) or resolution(symbol).part(body).unresolved:
        return {}
    results, found = signature(symbol).results, resolution(symbol)
    values: dict[n.Variable | str, Occurrence] = {}
    written: dict[_Output, Occurrence] = {}
    for statement in body.statements:
        if _calls_method(symbol, statement):
            return {}
        assigned = [
            (target, Occurrence(symbol, value, dict(values))) for target, value in _assigned(statement, results)
        ]
        for target, value in assigned:
            name = target if isinstance(target, n.Variable) else found.target(target)
            if written and any(isinstance(source, Read) for source in sources(symbol, value.node)):
                return {}
            if isinstance(name, n.Variable):
                values[name] = value
            elif isinstance(name, Symbol) and isinstance(target, n.Expr) and _is_own_field(value.at(target)):
                written[name] = value
            else:
                return {}
        if isinstance(statement, n.Simple) and statement.keyword == "return":
            break
    return {result: values[result] for result in results if result in values} | written


def _is_straight(statement: n.Stmt) -> bool:
    if isinstance(statement, n.VarDecl | n.Assign):
        targets = statement.patterns if isinstance(statement, n.VarDecl) else statement.targets
        return statement.operator is None or (statement.operator == ":=" and len(targets) == len(statement.values))
    return isinstance(statement, n.Claim | n.Calc | n.CallStmt | n.Simple)


def _calls_method(symbol: Symbol, statement: n.Stmt) -> bool:
    callees = [resolution(symbol).target(node.callee) for node in walk(statement) if isinstance(node, n.Call)]
    return any(isinstance(callee, Symbol) and callee.kind == "method" for callee in callees)


def _assigned(statement: n.Stmt, results: tuple[n.Variable, ...]) -> Iterator[tuple[n.Node, n.Expr]]:
    if isinstance(statement, n.VarDecl):
        yield from zip(statement.patterns, statement.values, strict=False)
    elif isinstance(statement, n.Assign):
        yield from zip(statement.targets, statement.values, strict=False)
    elif isinstance(statement, n.Simple) and statement.keyword == "return":
        yield from zip(results, statement.values, strict=False)


def _is_own_field(place: Occurrence) -> bool:
    receiver = place.at(place.node.target).meaning() if isinstance(place.node, n.Member) else place.values.get(THIS)
    return receiver is None or isinstance(receiver.meaning().node, n.This)


def _restates(symbol: Symbol, claim: Occurrence, output: _Output, value: Occurrence) -> bool:
    operands = [claim.at(side).meaning() for side in sides(claim.node)]
    if len(operands) != 2:
        return False
    pairs = (operands, operands[::-1])
    return any(_is_output(symbol, one, output) and _is_same(other, value) for one, other in pairs)


def _is_output(symbol: Symbol, side: Occurrence, output: _Output) -> bool:
    if output is not None:
        return side.target is output and (isinstance(output, n.Variable) or _is_own_field(side))
    if not isinstance(side.node, n.Call):
        return side.target in signature(symbol).results
    given = tuple([side.at(argument).meaning().target for argument in side.node.arguments])
    return side.at(side.node.callee).target in versions(symbol) and given == signature(symbol).parameters


def _is_same(stated: Occurrence, computed: Occurrence) -> bool:
    """Whether they are one expression, but for names of values, and for the `old` that a postcondition needs."""
    pending = [(stated, computed)]
    for _ in range(_MAX_NODES):
        if not pending:
            return True
        one, other = (side.meaning() for side in pending.pop())
        if isinstance(one.node, n.Builtin) and one.node.name == "old":
            pending.append((one.at(one.node.operands[0]), other))
            continue
        if type(one.node) is not type(other.node) or one.target != other.target or not _has_same_receiver(one, other):
            return False
        inner = [[child for child in children(side.node) if isinstance(child, n.Expr)] for side in (one, other)]
        if len(inner[0]) != len(children(one.node)) or len(inner[0]) != len(inner[1]) or _form(one) != _form(other):
            return False
        pending += [(one.at(left), other.at(right)) for left, right in zip(*inner, strict=True)]
    return False


def _has_same_receiver(stated: Occurrence, computed: Occurrence) -> bool:
    is_member = isinstance(stated.node, n.Name) and isinstance(stated.target, Symbol) and not stated.target.is_static
    return not is_member or (_is_own_field(stated) and _is_own_field(computed))


def _form(expression: Occurrence) -> list[object]:
    """What tells a node from others of its class that have as many children."""
    node = expression.node
    return [node.low is None] if isinstance(node, n.Slice) else [getattr(node, name, None) for name in _PLAIN_DATA]


def _is_checked(symbol: Symbol, definitions: list[Occurrence]) -> bool:
    """Whether another postcondition holds the result to a different function of the spec."""
    defining = {function for claim in definitions for function in _functions(claim.holder, claim.node)}
    defining |= {claim.holder for claim in definitions} | set(versions(symbol))
    results = signature(symbol).results
    for _, clause in postconditions(symbol):
        for claim in walk(clause):
            callee = resolution(symbol).target(claim.callee) if isinstance(claim, n.Call) else None
            is_other = isinstance(callee, Symbol) and callee.is_function and callee not in defining
            if is_other and isinstance(claim, n.Call) and not sources(symbol, claim).isdisjoint(results):
                return True
    return False


def _functions(holder: Symbol, expression: n.Expr) -> set[object]:
    return {resolution(holder).target(node.callee) for node in walk(expression) if isinstance(node, n.Call)}
