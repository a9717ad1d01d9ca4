"""Parameters to which a precondition leaves a single value."""

from typing import NamedTuple

from dafny_binding.semantics.names.resolution import resolution, uses
from dafny_binding.semantics.names.signatures import postconditions, signature
from dafny_binding.semantics.reasoner.inquiry import Inquiry
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from dafny_binding.syntax.operators import conjuncts


class PinnedInput(NamedTuple):
    """A parameter to which the preconditions leave one value, or one size, with the last clause that mentions it."""

    parameter: n.Variable
    value: int
    clause: n.Clause


def pinned_inputs(symbol: Symbol, inquiry: Inquiry) -> list[PinnedInput]:
    """Those left with nothing to work on, or with one value by bounds that look like a range."""
    found, known = [], resolution(symbol)
    requires = [clause for clause in symbol.routine.clauses if clause.keyword == "requires"]
    inquiry.refuel()
    for parameter in signature(symbol).parameters if requires and postconditions(symbol) else ():
        value = inquiry.only_value(parameter)
        if value is None:
            continue
        about = [clause for clause in requires if parameter in map(known.target, walk(clause))]
        claims = [claim for clause in about for claim in conjuncts(clause.expressions[0])]
        claims = [claim for claim in claims if parameter in map(known.target, walk(claim))]
        is_by_bounds = all(isinstance(claim, n.Comparison) and "==" not in claim.operators for claim in claims)
        if about and (is_by_bounds or (value == 0 and _is_recursed_on(symbol, parameter))):
            found.append(PinnedInput(parameter, value, about[-1]))
    return found


def _is_recursed_on(symbol: Symbol, parameter: n.Variable) -> bool:
    """Whether a postcondition passes the parameter to a function that calls itself."""
    known = resolution(symbol)
    for _, clause in postconditions(symbol):
        known.part(clause)
        for node in walk(clause):
            if isinstance(node, n.Call) and parameter in map(known.target, walk(node)):
                callee = known.target(node.callee)
                if isinstance(callee, Symbol) and callee in [use.symbol for use in uses(callee) if not use.in_proof]:
                    return True
    return False
