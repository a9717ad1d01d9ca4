"""An object's invariant that a method requires, and that its postcondition leaves it free to break."""

from collections.abc import Iterator

from dafny_binding.execute.contract import CompiledContract, Output
from dafny_binding.execute.evidence import LostInvariant
from dafny_binding.execute.pairs import Pair
from dafny_binding.execute.quantifiers import formulas
from dafny_binding.execute.trial import Trial
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import clauses, implementation, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n


def lost_invariant(trial: Trial) -> LostInvariant | None:
    """It leaves the trial with a pair of accepted outputs, of which the first keeps the invariant and the second not.

    So nothing is found where the postcondition demands the end of the invariant, as that of `Close` may.
    """
    contract = trial.contract
    # A method that promises another such predicate takes its object to another phase.
    if not contract.modifies or any(map(_is_about_whole_object, contract.spoken_of)):
        return None
    for call in _required_invariants(contract):
        trial.machine.grant(trial.budget.invariant_steps)
        if pair := _kept_and_broken(trial, call):
            trial.pair, trial.is_by_design = pair, False
            return LostInvariant(contract.context.excerpt(call))
    return None


def _kept_and_broken(trial: Trial, call: n.Call) -> Pair | None:
    contract, steps = trial.contract, trial.outputs.steps
    holds = contract.predicate(call, contract.context.resolution)
    goal = trial.machine.attempt(formulas.outline, contract.context.term(call), steps)
    for given, right in trial.tried[: trial.budget.inputs_once_loose]:
        if right is None:
            continue
        outputs = [right, *trial.outputs.mutants(given, right, trial.budget.mutants)]
        if isinstance(goal, formulas.Formula) and holds(given, right, steps) is False:
            outputs += trial.outputs.mended(given, right, goal)
        by_truth: dict[object, Output] = {}
        for output in outputs:
            if contract.accepts(given, output, steps) is True:
                by_truth.setdefault(holds(given, output, steps), output)
        if True in by_truth and False in by_truth:
            return Pair(given, by_truth[True], by_truth[False])
    return None


def _required_invariants(contract: CompiledContract) -> Iterator[n.Call]:
    """The conjuncts of the precondition that call a predicate named `Valid`, or one that a constructor promises."""
    pending = [condition.placed.clause.expressions[0] for condition in contract.requires]
    for node in pending:
        if isinstance(node, n.Logical) and node.operator == "&&":
            pending += node.operands
        elif isinstance(node, n.Call) and isinstance(node.callee, n.Name | n.Member):
            called = contract.context.resolution.target(node.callee)
            is_candidate = isinstance(called, Symbol) and _is_about_whole_object(called) and implementation(called)
            if isinstance(called, Symbol) and is_candidate and (called.name == "Valid" or _is_established(called)):
                yield node


def _is_about_whole_object(symbol: Symbol) -> bool:
    if (
        not symbol.is_function
        or symbol.is_static
        or symbol.owner is None
        or symbol.owner.kind not in ("class", "trait")
    ):
        return False
    return not signature(symbol).parameters and signature(symbol).result.name == "bool"


def _is_established(predicate: Symbol) -> bool:
    """Whether a constructor promises it, and so does a method that changes the object and requires it."""
    members = [member for member in predicate.parent.symbols() if member.is_routine]
    promising = [member for member in members if _mentions(member, "ensures", predicate)]
    is_kept = any(clauses(member, "modifies") and _mentions(member, "requires", predicate) for member in promising)
    return is_kept and any(member.kind == "constructor" for member in promising)


def _mentions(routine: Symbol, keyword: str, predicate: Symbol) -> bool:
    found = resolution(routine)
    return any(use.symbol is predicate for _, clause in clauses(routine, keyword) for use in found.part(clause).uses)
