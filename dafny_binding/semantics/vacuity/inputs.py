"""Contracts that depend on none of their routine's parameters."""

from collections.abc import Iterator
from typing import NamedTuple

from dafny_binding.semantics.names.members import ancestry, fields, representation
from dafny_binding.semantics.names.resolution import Referent, resolution
from dafny_binding.semantics.names.signatures import (
    clauses,
    implementation,
    postconditions,
    self_type,
    signature,
    versions,
)
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.vacuity.flow import ANYTHING, THIS, Read, Source, sources
from dafny_binding.semantics.vacuity.occurrences import Occurrence, arguments, claims, promises, readable_body
from dafny_binding.semantics.vacuity.outputs import outputs, promised_sources
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts, sides

_MAX_CLAIMS = 400
"""Of those that are searched for an equation that defines an output."""
_MAX_FOLLOWED = 40
"""Of the functions that are searched for the one that drops an input."""


class IgnoredInputs(NamedTuple):
    """Parameters on which no postcondition depends. `mention` is one that they only seem to use."""

    parameters: tuple[n.Variable, ...]
    mention: n.Variable | None


@per_symbol
def ignored_inputs(symbol: Symbol) -> IgnoredInputs | None:
    """For a routine whose postconditions are all resolved. None if they use an input, or have no need of one."""
    inputs = _inputs(symbol)
    if not inputs or not (outputs(symbol) or symbol.kind == "constructor") or _depends_on_any(symbol, inputs):
        return None
    if _is_tied_by_precondition(symbol, inputs):
        return None
    excused = _only_printed(symbol)
    ignored = [parameter for parameter in inputs if parameter not in excused and _matters(symbol, parameter)]
    if not ignored or _overrides(symbol):
        return None
    mention = None
    pending: list[n.Node] = [clause for _, clause in postconditions(symbol)]
    for node in pending:
        callee = resolution(symbol).target(node.callee) if isinstance(node, n.Call) else None
        if isinstance(callee, Symbol) and _is_placeholder(callee):
            return None
        if isinstance(node, n.Name):
            mention = mention or next((each for each in ignored if each is resolution(symbol).target(node)), None)
        elif callee not in versions(symbol):
            pending += children(node)
    if mention is None and _defines_outputs(symbol, ignored):
        return None
    return IgnoredInputs(tuple(ignored), mention)


def dropping_function(symbol: Symbol, parameter: n.Variable) -> Symbol | None:
    """The nearest function to which the postconditions hand a parameter, and whose body never mentions it."""
    pending: list[tuple[Symbol, n.Variable, n.Node]] = [(symbol, parameter, c) for _, c in postconditions(symbol)]
    for holder, variable, whole in pending:
        found = resolution(holder)
        for call in [node for node in walk(whole) if isinstance(node, n.Call)]:
            callee = found.target(call.callee)
            if not isinstance(callee, Symbol) or (body := readable_body(callee)) is None:
                continue
            for formal, given in (arguments(callee, call) or {}).items():
                if found.target(given) is variable and isinstance(formal, n.Variable):
                    if all(resolution(callee).target(node) is not formal for node in walk(body)):
                        return callee
                    if (callee, formal, body) not in pending and len(pending) < _MAX_FOLLOWED:
                        pending.append((callee, formal, body))
    return None


def _matters(symbol: Symbol, parameter: n.Variable) -> bool:
    """Whether a contract could be expected to use it: it is no aid to a proof, and no handle without fields."""
    held = representation(resolution(symbol).type_of(parameter)).symbol
    is_handle = held is not None and held.kind == "class" and not fields(held)
    return not (is_handle or "ghost" in parameter.modifiers)


def _is_placeholder(function: Symbol) -> bool:
    """Whether it is a predicate that is written as `true` or `false`, and so ignores its arguments on purpose."""
    body = readable_body(function)
    return isinstance(body, n.Literal) and body.kind == "bool"


def _inputs(symbol: Symbol) -> list[n.Variable]:
    """The parameters, but for those through which the routine writes."""
    found = resolution(symbol)
    frames = [clause for _, clause in clauses(symbol, "modifies")]
    for clause in frames:
        found.part(clause)
    written = {found.target(node) for clause in frames for node in walk(clause)}
    return [parameter for parameter in signature(symbol).parameters if parameter not in written]


def _depends_on_any(symbol: Symbol, inputs: list[n.Variable]) -> bool:
    """It stops at the first claim that does, which spares most contracts the walk through their other predicates."""
    for _, clause in postconditions(symbol):
        for claim in conjuncts(clause.expressions[0]):
            if any(resolution(symbol).target(node) in inputs for node in walk(claim)):
                found = sources(symbol, claim)
                if ANYTHING in found or not found.isdisjoint(inputs):
                    return True
    return False


def _is_tied_by_precondition(symbol: Symbol, inputs: list[n.Variable]) -> bool:
    """Whether a precondition equates an input with something else, as `requires n == a.Length` does."""
    for _, clause in clauses(symbol, "requires"):
        if resolution(symbol).part(clause).unresolved:
            return True
        for claim in conjuncts(clause.expressions[0]):
            found = sources(symbol, claim)
            others = found.difference(inputs)
            is_shared = any(isinstance(other, n.Variable | str) for other in others & promised_sources(symbol))
            parts = claims(Occurrence(symbol, claim, {})) if is_shared and others != found else ()
            if any(len(sides(part.node)) == 2 for part in parts):
                return True
    return False


def _defines_outputs(symbol: Symbol, ignored: list[n.Variable]) -> bool:
    """Whether equations fix every output, so that the inputs are not needed.

    Constant results are an excuse only where the body has some other use for the inputs.
    """
    defined = set(_defined(symbol))
    state = [output for output in outputs(symbol) if output.shape]
    if any(output.node not in defined for output in outputs(symbol) if not output.shape):
        return False
    holders = [output.shape.symbol for output in state if output.shape and output.path and not output.field]
    if symbol.owner and (symbol.kind == "constructor" or any(output.path is None for output in state)):
        holders.append(symbol.owner)
    if not state and not holders:
        reads_state = any(isinstance(source, Read) or source == THIS for source in promised_sources(symbol))
        return reads_state or any(resolution(symbol).target(node) in ignored for node in _body_nodes(symbol))
    owed: list[object] = [field for holder in holders if holder for field in _visible_state(holder)]
    owed += [o.field or o.path[-1] for o in state if o.path and o.shape and (o.field or o.shape.rank)]
    return defined.issuperset(owed)


def _visible_state(holder: Symbol) -> list[Symbol]:
    """The variables of a class, or its ghost ones if it has any: the others are then its representation."""
    variables = [field for field in fields(holder) if field.kind == "var" and field.name != "Repr"]
    return [field for field in variables if "ghost" in field.declaration.modifiers] or variables or fields(holder)


def _defined(symbol: Symbol) -> Iterator[object]:
    """The results, fields and arrays that stand alone on one side of an equation."""
    results = signature(symbol).results
    pending = list(promises(symbol))
    for claim in _taken(pending):
        node = claim.node
        if isinstance(node, n.Quantifier) and node.kind == "forall":
            pending += claims(claim.at(node.body))
        elif isinstance(node, n.Binary) and node.operator == "==>":
            pending += claims(claim.at(node.right))
        elif isinstance(node, n.IfExpr):
            pending += claims(claim.at(node.otherwise))
        elif isinstance(node, n.Unary):
            yield from _named(claim.at(node.operand))
        else:
            operands = [claim.at(side).meaning() for side in sides(node)]
            for side in operands:
                # An invariant relates fields to each other, and fixes none.
                is_relation = any(_reads_state(other) for other in operands if other is not side)
                yield from (name for name in _named(side) if name in results or not is_relation)


def _taken(pending: list[Occurrence]) -> Iterator[Occurrence]:
    """Empties a list to which the caller may add, up to a limit."""
    for _ in range(_MAX_CLAIMS):
        if not pending:
            return
        yield pending.pop()


def _named(side: Occurrence) -> Iterator[object]:
    """The variable or field that an expression names, or the fields behind a view such as `Contents()`."""
    side = side.meaning()
    while isinstance(side.node, n.Index | n.Slice):
        side = side.at(side.node.target).meaning()
    if isinstance(side.node, n.Call) and not side.node.arguments:
        yield from (source.field for source in sources(side.holder, side.node) if isinstance(source, Read))
    elif side.target is not None:
        yield side.target


def _reads_state(side: Occurrence) -> bool:
    found: set[Source] = sources(side.holder, side.node)
    return any(isinstance(source, Read) for source in found)


def _only_printed(symbol: Symbol) -> set[Referent | None]:
    """What the body prints and uses for nothing else."""
    nodes, found = _body_nodes(symbol), resolution(symbol)
    printing = {
        inner for node in nodes if isinstance(node, n.Simple) and node.keyword == "print" for inner in walk(node)
    }
    return {found.target(node) for node in printing} - {found.target(node) for node in nodes if node not in printing}


def _body_nodes(symbol: Symbol) -> list[n.Node]:
    holder = implementation(symbol)
    if holder is None or holder.routine.body is None:
        return []
    resolution(symbol).part(holder.routine.body)
    return list(walk(holder.routine.body))


def _overrides(symbol: Symbol) -> bool:
    """Whether its parameters are those of a trait's member, which not every implementation needs."""
    if symbol.owner is None:
        return False
    parents = [found.symbol for found in ancestry(self_type(symbol.owner)) if found.symbol is not symbol.owner]
    return any(parent and parent.scope and parent.scope.member(symbol.name) for parent in parents)
