"""The ways in which a contract can say nothing, worked out together so that they share one reasoner."""

from collections.abc import Sequence
from typing import NamedTuple

from dafny_binding.semantics.components import Postcondition, automatic_invariant, component
from dafny_binding.semantics.names.modules import lacks_ancestor
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, postconditions, signature, versions
from dafny_binding.semantics.pairing.fingerprint import conjuncts
from dafny_binding.semantics.reasoner import Premises, Triviality
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.vacuity.flow import Source, sources
from dafny_binding.semantics.vacuity.outputs import MAX_OUTPUTS, DeclaredOutput, depends_on, outputs
from dafny_binding.semantics.vacuity.restriction import restricts
from dafny_binding.syntax import nodes as n

# How many postconditions are searched for one that plainly restricts a result, before the reasoner is asked.
_MAX_SEARCHED = 12


class FreeOutput(NamedTuple):
    """An output that no postcondition constrains.

    `mention` is a claim that says only trivial things of it, with the declaration in whose text that stands.
    """

    output: DeclaredOutput
    mention: tuple[Symbol, n.Expr] | None = None


class Vacuity(NamedTuple):
    """The ways in which one routine's contract says nothing.

    `conflict` has preconditions that cannot all hold, or a parameter whose type has no value. `trivial` has every
    postcondition (then `is_total` is set), every one that binds, or none.
    """

    conflict: tuple[PlacedClause, ...] | n.Variable | None = None
    trivial: tuple[tuple[PlacedClause, Triviality], ...] = ()
    is_total: bool = False
    free: tuple[FreeOutput, ...] = ()


_NONE = Vacuity()


def is_lemma(symbol: Symbol) -> bool:
    return symbol.kind == "lemma" or (symbol.kind == "method" and "ghost" in symbol.declaration.modifiers)


@per_symbol
def vacuity(symbol: Symbol) -> Vacuity:
    facts = component(symbol)
    is_component = facts.binding != "exempt"
    if not (is_component or is_lemma(symbol)) or any(v.declaration.damage == "header" for v in versions(symbol)):
        return _NONE
    with Premises(symbol) as contract:
        conflict = contract.empty_parameter() or contract.conflict()
        if not is_component:
            return _NONE if conflict is None or _proves_false(symbol, contract) else Vacuity(conflict)
        if not facts.postconditions or lacks_ancestor(symbol.parent.module) or facts.binding == "unknown":
            return Vacuity(conflict)
        judge = _Judge(symbol, contract)
        # Under an impossible precondition everything holds, which is that finding's to say.
        if conflict is not None:
            return Vacuity(conflict, free=judge.free(facts.postconditions, by_flow_alone=True))
        trivial = judge.trivial(facts.postconditions)
        is_total = len(trivial) == len(facts.postconditions)
        free = judge.free(facts.postconditions, by_flow_alone=is_total)
        explained = tuple([(placed, contract.explain(placed.clause.expressions[0])) for placed in trivial])
        # Of a contract that depends on nothing at all, it is enough to say that it is trivial.
        return Vacuity(None, explained, is_total, () if is_total and not judge.mentioned else free)


def _proves_false(symbol: Symbol, contract: Premises) -> bool:
    claims = [clause for _, clause in postconditions(symbol) if not resolution(symbol).part(clause).unresolved]
    return any(contract.is_false(clause.expressions[0]) for clause in claims)


class _Judge:
    """The questions about one routine's postconditions: cheap before costly, and no more than the answer needs."""

    def __init__(self, symbol: Symbol, contract: Premises) -> None:
        self.mentioned: set[Source] = set()
        self._symbol = symbol
        self._contract = contract
        self._results = signature(symbol).results[:MAX_OUTPUTS]
        self._restricted: set[n.Node | None] = set()

    def trivial(self, ensures: Sequence[Postcondition]) -> list[PlacedClause]:
        binding = [postcondition for postcondition in ensures if postcondition.references or postcondition.doubtful]
        if automatic_invariant(self._symbol) or not self._all_hold(binding):
            return []
        holding = ensures if self._all_hold(ensures) else binding
        return [postcondition.placed for postcondition in holding]

    def free(self, ensures: Sequence[Postcondition], *, by_flow_alone: bool) -> tuple[FreeOutput, ...]:
        """The outputs on which no claim depends, or only claims that are trivial."""
        symbol = self._symbol
        if any(resolution(symbol).part(postcondition.placed.clause).unresolved for postcondition in ensures):
            return ()
        for result in self._results:
            if result not in self._restricted:
                self._is_restricted(ensures, result)
        free = {output: FreeOutput(output) for output in outputs(symbol) if output.node not in self._restricted}
        if not free:
            return ()
        for owner, clause in [postcondition.placed for postcondition in ensures]:
            for claim in conjuncts(clause.expressions[0]):
                found = sources(symbol, claim)
                self.mentioned |= found
                touched = [output for output in free if depends_on(symbol, found, output)]
                for output in touched:
                    if by_flow_alone or self._constrains(claim, output):
                        del free[output]
                    else:
                        free[output] = FreeOutput(output, (owner, claim))
                # After `ensures false` there is no outcome to constrain.
                if not free or (isinstance(claim, n.Literal) and claim.text == "false"):
                    return ()
        return tuple(free.values())

    def _constrains(self, claim: n.Expr, output: DeclaredOutput) -> bool:
        if isinstance(output.node, n.Variable) and self._symbol.kind == "method":
            return self._contract.constrains(claim, output.node)
        return not self._contract.holds(claim)

    def _all_hold(self, ensures: Sequence[Postcondition]) -> bool:
        placed = [postcondition.placed.clause for postcondition in ensures]
        if any(resolution(self._symbol).part(clause).unresolved for clause in placed):
            return False
        if any(self._is_restricted(ensures, result) for result in self._results):
            return False
        return all(self._contract.holds(claim) for clause in placed for claim in conjuncts(clause.expressions[0]))

    def _is_restricted(self, ensures: Sequence[Postcondition], result: n.Variable) -> bool:
        claims = [postcondition.placed.clause.expressions[0] for postcondition in ensures[:_MAX_SEARCHED]]
        if any(restricts(self._symbol, claim, result) for claim in claims):
            self._restricted.add(result)
            return True
        return False
