"""The steps of a state machine that leave a field of the next state free.

Dafny has no word for an action: it is a predicate over two states. So a predicate is taken for one only where it
computes a field of the second state, and its names or its place in a disjunction say that it is a whole step.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from dafny_binding.semantics.names.naming import name_words
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import self_type, signature
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.semantics.vacuity.free_fields import record_fields, unread
from dafny_binding.semantics.vacuity.occurrences import Occurrence, claims, readable_body
from dafny_binding.semantics.vacuity.selections import RECEIVER, Selection, SelectionReader, selection_of
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts, sides

_LATER = frozenset({"next", "new", "post", "after"})
_STEPS = frozenset({"next", "step", "transition"})
# A predicate with more parameters or steps than these is judged by its first ones.
_MAX_PARAMETERS = 12
_MAX_STEPS = 64


class States(NamedTuple):
    before: n.Variable
    after: n.Variable


class LooseStep(NamedTuple):
    """One way for a predicate to hold, and the fields of the state `after` it on which it does not depend."""

    node: n.Expr
    states: States
    parts: tuple[Selection, ...]


class _Step(NamedTuple):
    """`read` has what the conditions around the step take from the next state."""

    node: n.Expr
    read: set[Selection]


@per_symbol
def loose_steps(symbol: Symbol) -> list[LooseStep]:
    """Those that are reported here. A call is left out where the action that it names has the finding itself."""
    found = _own_steps(symbol)
    return [step for step in found if not ((callee := action_called(symbol, step.node)) and _own_steps(callee))]


def action_called(symbol: Symbol, step: n.Expr) -> Symbol | None:
    callee = resolution(symbol).target(step.callee) if isinstance(step, n.Call) else None
    return callee if isinstance(callee, Symbol) and callee.is_function and callee is not symbol else None


@per_symbol
def _own_steps(symbol: Symbol) -> list[LooseStep]:
    states = _states(symbol)
    body = readable_body(symbol) if states else None
    if states is None or body is None:
        return []
    reader = SelectionReader(symbol, states.after, follows_parts=False)
    steps = list(islice(_steps(reader, body), _MAX_STEPS))
    is_named_so = name_words(symbol.name)[-1:] in [(word,) for word in _STEPS]
    is_choice = len({action_called(symbol, step.node) for step in steps} - {None}) > 1
    if not (is_named_so or is_choice or _is_later(states)):
        return []
    declared, found = resolution(symbol).type_of(states.after), []
    types = record_fields(declared)
    for node, around in steps:
        read = around | reader.read([node])
        # What happens to an object is said of the heap, and not of the state that points to it.
        parts = [part for part in unread(declared, read) if not is_reference(types[part[0]])]
        if not parts or not (assigned := _assigned(Occurrence(symbol, node, {}), states)):
            continue
        # One that leaves much open is likely a part of an action, to be joined with others.
        is_nearly_whole = len(parts) == 1 and len(assigned) > len(types) / 2
        is_whole = (is_named_so or is_choice) and (len(parts) == 1 or len(parts) < len(types) / 2)
        if is_whole or is_nearly_whole:
            found.append(LooseStep(node, states, tuple(parts)))
    return found


def _states(symbol: Symbol) -> States | None:
    """Two parameters of one record type, or `this` and one. The pair whose names say which is later goes first."""
    declared = signature(symbol)
    if not symbol.is_function or declared.result != BOOL:
        return None
    typed = list(zip(declared.parameters, declared.parameter_types, strict=True))[:_MAX_PARAMETERS]
    if not symbol.is_static and symbol.owner:
        typed.insert(0, (RECEIVER, self_type(symbol.owner)))
    pairs = [States(a, b) for (a, one), (b, other) in combinations(typed, 2) if one == other and record_fields(one)]
    pairs = [pair for pair in pairs if pair.before is not RECEIVER] or pairs
    named = [pair for pair in pairs if _is_later(pair)]
    return named[0] if named else pairs[0] if len(pairs) == 1 else None


def _is_later(states: States) -> bool:
    before, after = states.before.name, states.after.name
    is_next_letter = (before, after) in (("s", "t"), ("s0", "s1"))
    return after == f"{before}'" or is_next_letter or bool(_LATER.intersection(name_words(after)))


def _steps(reader: SelectionReader, body: n.Expr) -> Iterator[_Step]:
    """The alternatives of a formula, in the order of its text."""
    pending = [_Step(body, set())]
    while pending:
        step = pending.pop()
        inner = _alternatives(reader, step.node)
        pending += [_Step(node, read | step.read) for node, read in reversed(inner)]
        if not inner:
            yield step


def _alternatives(reader: SelectionReader, node: n.Expr) -> list[_Step]:
    if isinstance(node, n.Logical) and node.operator == "||":
        return [_Step(operand, set()) for operand in node.operands]
    if isinstance(node, n.IfExpr):
        guards = reader.read([branch.guard for branch in node.branches])
        bodies = [*[branch.body for branch in node.branches], node.otherwise]
        return [_Step(body, guards) for body in bodies if isinstance(body, n.Expr)]
    if isinstance(node, n.MatchExpr):
        cases = [(case.body, reader.bind(case.pattern, node.subject)) for case in node.cases]
        return [_Step(body, read) for body, read in cases if isinstance(body, n.Expr)]
    if isinstance(node, n.Quantifier) and node.kind == "exists":
        limits = [limit for binder in node.binders for limit in (binder.source, binder.range) if limit]
        return [_Step(node.body, reader.read(limits))]
    parts = conjuncts(node)
    branching = [part for part in parts if _branches(part) and reader.read([part])]
    if len(parts) > 1 and len(branching) == 1:
        return [_Step(branching[0], reader.read([part for part in parts if part is not branching[0]]))]
    return []


def _branches(node: n.Expr) -> bool:
    return isinstance(node, n.IfExpr | n.MatchExpr) or (isinstance(node, n.Logical) and node.operator == "||")


def _assigned(step: Occurrence, states: States) -> set[Selection]:
    """The fields of the next state that the step gives a value. It has none if each only keeps the one that it had."""
    kept, changed = set[Selection](), set[Selection]()
    for claim in claims(step):
        node = claim.node.operand if isinstance(claim.node, n.Unary) else claim.node
        operands = [claim.at(side) for side in sides(node)]
        for part in filter(None, [selection_of(side, states.after) for side in operands]):
            is_kept = any(selection_of(side, states.before) == part for side in operands)
            (kept if is_kept else changed).add(part)
    return changed | kept if changed else set()
