"""Signs that an author means what would otherwise look like a fault."""

from dafny_binding.semantics.names.members import ancestry
from dafny_binding.semantics.names.resolution import field_type, resolution
from dafny_binding.semantics.names.signatures import clauses, implementation, self_type, versions
from dafny_binding.semantics.pairing.fingerprint import shape
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts


@per_symbol
def is_switch(symbol: Symbol) -> bool:
    """Whether a declaration is true or false by decree: a `bool` constant, or a predicate that gives only literals."""
    if not symbol.is_routine:
        return field_type(symbol) == BOOL
    holder = implementation(symbol)
    pending, values = [holder and holder.routine.body], set()
    for body in pending:
        if isinstance(body, n.Let):
            pending.append(body.body)
        elif isinstance(body, n.MatchExpr):
            pending += [case.body for case in body.cases]
        elif isinstance(body, n.Logical):
            pending += body.operands
        elif isinstance(body, n.Literal) and body.kind == "bool":
            values.add(body.text)
        else:
            return False
    return len(values) == 1


def restates_invariant(symbol: Symbol, ensures: n.Clause) -> bool:
    """Whether a resolved clause is the customary `ensures Valid()`: required too, and about the state of an object."""
    found = resolution(symbol)
    required = [claim for _, clause in clauses(symbol, "requires") for claim in conjuncts(clause.expressions[0])]
    for claim in conjuncts(ensures.expressions[0]):
        callee = found.target(claim.callee) if isinstance(claim, n.Call) else None
        if not isinstance(callee, Symbol) or not callee.is_function or shape(claim) not in map(shape, required):
            return False
        if callee.is_static and not clauses(callee, "reads"):
            return False
    return True


def is_obligation(symbol: Symbol) -> bool:
    """Whether a routine's contract is set for it, by a module that it refines or by a trait."""
    if len(versions(symbol)) > 1:
        return True
    if symbol.owner is None:
        return False
    traits = [found.symbol for found in ancestry(self_type(symbol.owner)) if found.symbol is not symbol.owner]
    return any(trait and trait.scope and trait.scope.member(symbol.name) for trait in traits)
