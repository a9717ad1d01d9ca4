"""The ways in which a contract can say nothing, worked out together so that they share one reasoner."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from dafny_binding.semantics.components import ComponentFacts, Postcondition, automatic_invariant, component
from dafny_binding.semantics.names.modules import lacks_ancestor
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import (
    PlacedClause,
    clauses,
    implementation,
    postconditions,
    signature,
    versions,
)
from dafny_binding.semantics.pairing.spec import is_declared_assumption
from dafny_binding.semantics.reasoner import Premises, Triviality
from dafny_binding.semantics.reasoner.inquiry import Inquiry
from dafny_binding.semantics.reasoner.promises import Promises, Unmet
from dafny_binding.semantics.symbols import Symbol, per_symbol
from dafny_binding.semantics.vacuity.claims import defining_claim, is_literally, stated
from dafny_binding.semantics.vacuity.conclusions import EmptyConclusion, empty_conclusions
from dafny_binding.semantics.vacuity.constancy import Constancy, constancy
from dafny_binding.semantics.vacuity.flow import Source, sources
from dafny_binding.semantics.vacuity.guards import DeadGuard, dead_guards
from dafny_binding.semantics.vacuity.intent import is_obligation, is_switch, restates_invariant
from dafny_binding.semantics.vacuity.layout import Swallowed, swallowed
from dafny_binding.semantics.vacuity.outputs import MAX_OUTPUTS, DeclaredOutput, depends_on, outputs
from dafny_binding.semantics.vacuity.pinning import PinnedInput, pinned_inputs
from dafny_binding.semantics.vacuity.restriction import restricts
from dafny_binding.semantics.vacuity.slips import (
    ExistsImplies,
    OldReference,
    SelfComparison,
    exists_implies,
    old_references,
    self_comparisons,
)
from dafny_binding.semantics.vacuity.unproved import unmet_promise
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

# How many postconditions are searched for one that plainly restricts a result, before the reasoner is asked.
_MAX_SEARCHED = 12


class FreeOutput(NamedTuple):
    """An output that no postcondition constrains.

    `mention` is a claim that says only trivial things of it, with the declaration in whose text that stands.
    """

    output: DeclaredOutput
    mention: tuple[Symbol, n.Expr] | None = None


VacuousPart: TypeAlias = DeadGuard | ExistsImplies | OldReference | SelfComparison | Swallowed | PinnedInput


class Vacuity(NamedTuple):
    """The ways in which one routine's claims say nothing.

    `conflict` has preconditions that cannot all hold, or a parameter whose type has no value. A component's `trivial`
    has every postcondition (then `is_total` is set), every one that binds, or none. For any other routine it is `empty`
    that has conclusions, and `is_total` says that there are no others. `parts` are in the routine's own text.
    """

    conflict: tuple[PlacedClause, ...] | n.Variable | None = None
    trivial: tuple[tuple[PlacedClause, Triviality], ...] = ()
    is_total: bool = False
    free: tuple[FreeOutput, ...] = ()
    empty: tuple[EmptyConclusion, ...] = ()
    parts: tuple[VacuousPart, ...] = ()
    constant: Constancy | None = None
    unmet: Unmet | None = None


_NONE = Vacuity()


def is_lemma(symbol: Symbol) -> bool:
    return symbol.kind == "lemma" or (symbol.kind == "method" and "ghost" in symbol.declaration.modifiers)


@per_symbol
def vacuity(symbol: Symbol) -> Vacuity:
    """Each fault is told once, by its cause: under an impossible precondition, for one, nothing else is sought."""
    if any(version.declaration.damage == "header" for version in versions(symbol)) or _is_closed_off(symbol):
        return _NONE
    facts = component(symbol)
    with Promises(symbol, is_thrifty=facts.binding == "exempt") as contract:
        conflict = contract.empty_parameter() or contract.conflict()
        if facts.binding != "exempt":
            found = _of_component(facts, contract, conflict)
        elif conflict is None:
            found = _of_conclusions(symbol)
        else:
            found = _of_circles(symbol) if _is_never_to_be_called(symbol, contract) else Vacuity(conflict)
        if conflict is not None or lacks_ancestor(symbol.parent.module):
            return found
        constant = constancy(symbol, contract)
        unmet = None if found.is_total else unmet_promise(symbol, contract)
        told: set[n.Node | None] = {empty.clause for empty in found.empty}
        told.update([placed.clause for placed, _ in found.trivial if found.is_total])
        parts = _vacuous_parts(symbol, contract, told, is_constant=constant is not None)
        if facts.binding != "exempt" and not found.is_total:
            parts += pinned_inputs(symbol, contract)
        return found._replace(parts=tuple(parts), constant=constant, unmet=unmet)


@per_symbol
def vacuous_parts(symbol: Symbol) -> tuple[VacuousPart, ...]:
    """Of any declaration: a type's constraint and a `bool` constant make claims too."""
    if symbol.is_routine:
        return vacuity(symbol).parts
    if defining_claim(symbol) is None or lacks_ancestor(symbol.parent.module):
        return ()
    with Inquiry(symbol, is_thrifty=True) as inquiry:
        return tuple(_vacuous_parts(symbol, inquiry, set(), is_constant=False))


def _of_component(
    facts: ComponentFacts, contract: Premises, conflict: tuple[PlacedClause, ...] | n.Variable | None
) -> Vacuity:
    symbol = facts.symbol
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


def _of_conclusions(symbol: Symbol) -> Vacuity:
    """An override has to repeat what its trait says, which is judged there."""
    is_override = len(versions(symbol)) == 1 and is_obligation(symbol)
    if is_override or symbol.kind in ("constructor", "iterator") or clauses(symbol, "modifies"):
        return _NONE
    if automatic_invariant(symbol):
        return _NONE
    empty, is_total = empty_conclusions(symbol)
    return Vacuity(is_total=is_total, empty=tuple(empty))


def _of_circles(symbol: Symbol) -> Vacuity:
    """A lemma that supposes a false conclusion looks like a proof by contradiction, and is only a circle."""
    found = _of_conclusions(symbol)
    is_circle = all(empty.ground == "hypothesis" and not is_literally(empty.claim, "false") for empty in found.empty)
    return found if is_circle else _NONE


def _is_closed_off(symbol: Symbol) -> bool:
    """As in `constructor {:axiom} () requires false`, the way to say that only native code makes such objects."""
    return is_declared_assumption(symbol) and implementation(symbol) is None and _requires_false(symbol)


def _requires_false(symbol: Symbol) -> bool:
    return any(is_literally(clause.expressions[0], "false") for _, clause in clauses(symbol, "requires"))


def _is_never_to_be_called(symbol: Symbol, contract: Premises) -> bool:
    """Whether an impossible precondition is meant: in a proof by contradiction, a dead end, or a member ruled out."""
    claims = [clause for _, clause in postconditions(symbol) if not resolution(symbol).part(clause).unresolved]
    contract.refuel()
    if any(contract.is_false(clause.expressions[0]) for clause in claims):
        return True
    if is_lemma(symbol) and not is_obligation(symbol):
        return False
    with Premises(symbol, is_switch) as second:
        return _requires_false(symbol) or not (second.empty_parameter() or second.conflict())


def _vacuous_parts(
    symbol: Symbol, inquiry: Inquiry, told: set[n.Node | None], *, is_constant: bool
) -> list[VacuousPart]:
    """A claim that Dafny reads otherwise than it looks is judged no further.

    Of a clause that is `told` to be trivial, only such a slip is news: it is the cause, and has a fix.
    """
    found: list[VacuousPart] = []
    plain = []
    for claim in stated(symbol):
        slips: list[VacuousPart] = [*swallowed(symbol, claim), *exists_implies(symbol, claim)]
        slips += old_references(symbol, claim, inquiry)
        found += slips
        if not slips and claim.part not in told and not (is_constant and claim.keyword == "body"):
            found += self_comparisons(symbol, claim)
            plain.append(claim)
    # An `assert` in a function is met twice: as a claim, and as a part of the body.
    return [*dict.fromkeys(found), *dead_guards(symbol, plain, inquiry)]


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
        if self._all_hold(ensures):
            return [postcondition.placed for postcondition in ensures]
        placed = [postcondition.placed for postcondition in binding]
        return [] if all(restates_invariant(self._symbol, clause) for _, clause in placed) else placed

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
