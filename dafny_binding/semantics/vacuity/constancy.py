"""Predicates that have one value for all arguments."""

from typing import NamedTuple

from dafny_binding.semantics.names.members import Selector
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, signature
from dafny_binding.semantics.reasoner.calls import layout
from dafny_binding.semantics.reasoner.inquiry import Condition, Inquiry, Matched, Situation
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.semantics.vacuity.intent import is_switch
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts


class Constancy(NamedTuple):
    """A predicate's one `value`. If it is false, `conflict` has the conjuncts that rule each other out."""

    value: bool
    conflict: tuple[n.Expr, ...] = ()
    premises: tuple[PlacedClause, ...] = ()


def constancy(symbol: Symbol, inquiry: Inquiry) -> Constancy | None:
    """Only where the fault is this predicate's own, and not that of one that it calls."""
    value = _value(symbol, inquiry)
    if value is None:
        return None
    parts, situation = _definition(symbol)
    with Inquiry(symbol, _says_nothing_new if value else _is_constant, is_thrifty=True) as second:
        if _value(symbol, second) is not value:
            return None
        if value:
            return None if any(_is_mention(symbol, part.claim) for part in parts) else Constancy(True)
        conditions, premises = second.contradiction(parts, situation)
    return Constancy(False, tuple([condition.claim for condition in conditions]), premises) if conditions else None


def _value(symbol: Symbol, inquiry: Inquiry) -> bool | None:
    if not _is_judged(symbol):
        return None
    parts, situation = _definition(symbol)
    inquiry.refuel()
    inquiry.prepare(parts, situation)
    if inquiry.rules_out(parts, situation):
        return False
    inquiry.refuel()
    return True if all(inquiry.rules_out([Condition(part.claim, False)], situation) for part in parts) else None


def _is_judged(symbol: Symbol) -> bool:
    """A predicate with nothing to depend on states a fact, and `assume` marks a body that is yet to be written."""
    routine, declared = symbol.routine, signature(symbol)
    if not isinstance(routine.body, n.Expr) or routine.damage or declared.result != BOOL or is_switch(symbol):
        return False
    if (symbol.is_static and not declared.parameters) or "assume" in symbol.piece.words:
        return False
    return not resolution(symbol).part(routine.body).unresolved


def _definition(symbol: Symbol) -> tuple[list[Condition], Situation]:
    """The conjuncts of the body, also those after a `var`."""
    assert isinstance(symbol.routine.body, n.Expr)
    parts, bindings = [], []
    pending = [symbol.routine.body]
    while pending:
        claim = pending.pop()
        if isinstance(claim, n.Let) and all(map(_is_plain, claim.steps)):
            declarations = [step for step in claim.steps if isinstance(step, n.VarDecl)]
            bindings += [pair for step in declarations for pair in map(Matched, step.values, step.patterns)]
            pending.append(claim.body)
        elif len(inner := conjuncts(claim)) > 1:
            pending += reversed(inner)
        else:
            parts.append(Condition(claim))
    return parts, Situation("before", tuple(bindings))


def _is_mention(symbol: Symbol, claim: n.Expr) -> bool:
    """`x.Case?`, of a datatype with one case, is written only to bring that fact to the verifier's notice."""
    target = resolution(symbol).target(claim)
    return isinstance(target, Selector) and target.kind == "discriminator" and layout(target.constructors[0])[1] == 1


def _is_plain(step: n.Stmt) -> bool:
    """Whether it claims nothing. A pattern or a type does, under the conjuncts that stand before it."""
    if isinstance(step, n.VarDecl):
        is_naming = all(isinstance(pattern, n.Variable) for pattern in step.patterns)
        return step.operator == ":=" and len(step.patterns) == len(step.values) and is_naming
    return not isinstance(step, n.Assign)


@per_symbol
def _is_constant(symbol: Symbol) -> bool:
    if is_switch(symbol):
        return True
    if not symbol.is_function:
        return False
    with Inquiry(symbol, is_thrifty=True) as inquiry:
        return _value(symbol, inquiry) is not None


def _says_nothing_new(symbol: Symbol) -> bool:
    """A predicate that is true because of how a function is defined is a theorem about that function."""
    is_about_arguments = symbol.is_function and signature(symbol).parameters and signature(symbol).result != BOOL
    return bool(is_about_arguments) or _is_constant(symbol)
