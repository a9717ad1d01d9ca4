"""Inputs on which a body breaks its own postcondition."""

from collections.abc import Iterable
from itertools import islice

from dafny_binding.execute.contract import CompiledContract, Input, Output, Refusal
from dafny_binding.execute.evidence import FailedCase
from dafny_binding.execute.runtime.machine import MAX_SOURCE
from dafny_binding.execute.trial import Trial
from dafny_binding.semantics.names.signatures import implementation


def breach(trial: Trial, inputs: Iterable[Input]) -> FailedCase | None:
    """On one of these inputs, or on one that the trial has met already. Nothing in it rests on a choice or a guess."""
    contract, steps = trial.contract, trial.outputs.steps
    if implementation(contract.symbol) is None:
        return None
    failing = (given for given in inputs if _seems_broken(contract, given, steps))
    suspects = trial.outputs.suspects or list(islice(failing, trial.budget.suspects))
    if not suspects:
        return None
    contract.machine.grant(trial.budget.shrinking_steps + 3 * steps)
    contract.machine.source_limit = MAX_SOURCE
    with contract.guessing(None):
        for given in suspects[: trial.budget.suspects]:
            if found := _certain(contract, given, steps):
                return _shrunk(trial, given, found)
    return None


def _seems_broken(contract: CompiledContract, given: Input, steps: int) -> bool:
    # Resolving a proof costs far more than asking its claim, so a body with no outputs waits until the claim fails.
    output = contract.run(given, steps) if contract.results or contract.modifies else Output(())
    return isinstance(output, Output) and contract.accepts(given, output, steps) is False


def _certain(contract: CompiledContract, given: Input, steps: int) -> FailedCase | None:
    """The failure, if a machine that makes no choice comes to it too."""
    machine = contract.machine
    if contract.allows(given, steps) is not True or not _seems_broken(contract, given, steps):
        return None
    chose, machine.chose, machine.is_strict = machine.chose, False, True
    machine.forget()
    try:
        output = contract.run(given, steps) if contract.allows(given, steps) is True else None
        refusal = contract.rejecting(given, output, steps) if isinstance(output, Output) else None
        if machine.chose or not isinstance(output, Output) or not isinstance(refusal, Refusal) or not refusal.clause:
            return None
        return FailedCase(None, contract.shown_input(given), contract.shown_output(given, output), refusal.clause)
    finally:
        machine.chose, machine.is_strict = chose, False


def _shrunk(trial: Trial, given: Input, failure: FailedCase) -> FailedCase:
    tries = trial.budget.shrinks
    while tries > 0:
        for smaller in islice(trial.inputs.simpler(given), tries):
            tries -= 1
            if found := _certain(trial.contract, smaller, trial.outputs.steps):
                given, failure = smaller, found
                break
        else:
            break
    return failure
