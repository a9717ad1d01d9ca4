"""The ways in which a contract can say nothing, worked out together so that they share one reasoner."""

from typing import NamedTuple

from dafny_binding.semantics.components import Postcondition, automatic_invariant, component
from dafny_binding.semantics.flow import Source, sources
from dafny_binding.semantics.modules import lacks_ancestor
from dafny_binding.semantics.outputs import Output, depends_on, outputs
from dafny_binding.semantics.reasoner import Contract, Triviality
from dafny_binding.semantics.resolution import resolution
from dafny_binding.semantics.shapes import conjuncts
from dafny_binding.semantics.signatures import PlacedClause, clauses, postconditions, versions
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.syntax import nodes as n

_MAX_OUTPUTS = 32


class Vacuity(NamedTuple):
    """`conflict` has preconditions that cannot all hold.

    `trivial` has every postcondition (then `is_total` is set), every one that binds, or none. Each `free` output comes
    with a trivial claim that mentions it, if there is one.
    """

    conflict: tuple[PlacedClause, ...] | None = None
    trivial: tuple[tuple[PlacedClause, Triviality], ...] = ()
    is_total: bool = False
    free: tuple[tuple[Output, tuple[Symbol, n.Expr] | None], ...] = ()


_NONE = Vacuity()


def is_lemma(symbol: Symbol) -> bool:
    return symbol.kind == "lemma" or (symbol.kind == "method" and "ghost" in symbol.declaration.modifiers)


@per_symbol
def vacuity(symbol: Symbol) -> Vacuity:
    facts = component(symbol)
    is_component = facts.binding != "exempt"
    has_requires = bool(clauses(symbol, "requires"))
    if not (is_component and facts.postconditions) and not (has_requires and (is_component or is_lemma(symbol))):
        return _NONE
    if any(version.declaration.damage == "header" for version in versions(symbol)):
        return _NONE
    with Contract(symbol) as contract:
        conflict = contract.conflict() if has_requires else None
        if not is_component:
            proves_false = conflict is not None and any(
                not resolution(symbol).part(clause).unresolved and contract.is_false(clause.expressions[0])
                for _, clause in postconditions(symbol)
            )
            return _NONE if proves_false else Vacuity(conflict)
        if not facts.postconditions or lacks_ancestor(symbol.parent.module) or facts.binding == "unknown":
            return Vacuity(conflict)
        # Under an impossible precondition everything holds, which is that finding's to say.
        if conflict is not None:
            return Vacuity(conflict, free=_free(symbol, None))
        trivial = _trivial(symbol, facts.postconditions, contract)
        is_total = len(trivial) == len(facts.postconditions)
        free = _free(symbol, None if is_total else contract, is_trivial=is_total)
        explained = tuple([(placed, contract.explain(placed.clause.expressions[0])) for placed in trivial])
        return Vacuity(None, explained, is_total, free)


def _trivial(symbol: Symbol, ensures: tuple[Postcondition, ...], contract: Contract) -> list[PlacedClause]:
    def is_trivial(postcondition: Postcondition) -> bool:
        clause = postcondition.placed.clause
        return not resolution(symbol).part(clause).unresolved and all(
            map(contract.holds, conjuncts(clause.expressions[0]))
        )

    binding = [postcondition for postcondition in ensures if postcondition.references or postcondition.doubtful]
    if automatic_invariant(symbol) or not all(map(is_trivial, binding)):
        return []
    return [postcondition.placed for postcondition in (ensures if all(map(is_trivial, ensures)) else binding)]


def _free(
    symbol: Symbol, contract: Contract | None, *, is_trivial: bool = False
) -> tuple[tuple[Output, tuple[Symbol, n.Expr] | None], ...]:
    """The outputs on which no claim depends, leaving out the claims that the reasoner, if given, finds trivial."""
    free: dict[Output, tuple[Symbol, n.Expr] | None] = dict.fromkeys(outputs(symbol)[:_MAX_OUTPUTS])
    mentioned: set[Source] = set()
    for owner, clause in postconditions(symbol):
        if resolution(symbol).part(clause).unresolved:
            return ()
        for claim in conjuncts(clause.expressions[0]):
            if not free:
                return ()
            found = sources(symbol, claim)
            mentioned |= found
            touched = [output for output in free if depends_on(symbol, found, output)]
            if touched and contract and contract.holds(claim):
                free.update(dict.fromkeys(touched, (owner, claim)))
            else:
                free = {output: mention for output, mention in free.items() if output not in touched}
    # Of a contract that depends on nothing at all, it is enough to say that it is trivial.
    return () if is_trivial and not mentioned else tuple(free.items())
