"""From a pair of outputs to a witness: it is made small, checked, and written out."""

from collections.abc import Iterable
from itertools import islice

from attrs import evolve

from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.evidence import Ambiguity, Shown
from dafny_binding.execute.examples import as_plain
from dafny_binding.execute.pairs import Pair, differences, is_by_design
from dafny_binding.execute.runtime.faults import FAULTS
from dafny_binding.execute.runtime.json_values import Mismatch
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.machine import Guesses
from dafny_binding.execute.runtime.sorts import sort_of
from dafny_binding.execute.search.trivial_bodies import TrivialBody
from dafny_binding.execute.trial import Trial
from dafny_binding.semantics.names.resolution import field_type
from dafny_binding.semantics.names.signatures import signature

_MAX_SAVED = 1_000
"""A witness of more characters than this is of no use as a line of a tests file."""
_MAX_DIFFERENCES = 3
_MAX_ASSUMED = 20


def shrunk(trial: Trial, pair: Pair, body: TrivialBody | None) -> Pair:
    """A pair like it for a smaller input. If one of its outputs is the body's, so is one of the new pair's."""
    if body and trial.contract.differ(pair.given, pair.second, body.output(pair.given)):
        body = None
    tries = trial.budget.shrinks
    while tries > 0:
        for given in islice(trial.inputs.simpler(pair.given), tries):
            tries -= 1
            if smaller := _pair_for(trial, given, body):
                pair = smaller
                break
        else:
            break
    return pair


def stands(trial: Trial, pair: Pair) -> bool:
    """Whether the contract, asked afresh, allows the input and accepts both outputs."""
    contract, steps = trial.contract, trial.outputs.steps
    contract.machine.forget()
    return contract.allows(pair.given, steps) is True and all(
        contract.accepts(pair.given, output, steps) is True for output in (pair.first, pair.second)
    )


def ambiguity(trial: Trial, pair: Pair) -> Ambiguity:
    contract, (given, first, second) = trial.contract, pair
    contract.machine.grant(trial.budget.shrinking_steps)
    shown = contract.shown_input(given), contract.shown_output(given, first), contract.shown_output(given, second)
    parts = list(islice(differences(contract, pair), _MAX_DIFFERENCES))
    found = Ambiguity(
        *shown,
        differences=({part.path: part.first for part in parts}, {part.path: part.second for part in parts}),
        assumed=_assumed(trial, pair),
        by_design=trial.is_by_design,
    )
    is_short = sum([len(text) for values in shown for text in values.values()]) < _MAX_SAVED
    try:
        if is_short and not contract.machine.guessed:
            return evolve(found, negative_test=as_plain(contract, given, second) | {"valid": False})
    except (Mismatch, RecursionError):
        pass
    except FAULTS as error:
        contract.machine.raise_if_bug(error)
    return found


def _pair_for(trial: Trial, given: Input, body: TrivialBody | None) -> Pair | None:
    contract, steps = trial.contract, trial.outputs.steps
    right = trial.outputs.accepted(given) if contract.allows(given, steps) is True else None
    if not isinstance(right, Output):
        return None
    others: Iterable[Output] = (
        [body.output(given)] if body else trial.outputs.mutants(given, right, trial.budget.mutants)
    )
    for other in others:
        if contract.accepts(given, other, steps) is True and contract.differ(given, right, other):
            pair = Pair(given, right, other)
            if body or trial.is_by_design or not is_by_design(contract, pair):
                return pair
    return None


def _assumed(trial: Trial, pair: Pair) -> Shown:
    """The guesses that the pair rests on, and no others."""
    if not pair.given.guesses:
        return {}
    asked: Guesses = {}
    trial.stand_ins.asked = asked
    stands(trial, pair)
    trial.stand_ins.asked = None
    return dict(islice(_calls(trial.contract, asked), _MAX_ASSUMED))


def _calls(contract: CompiledContract, guesses: Guesses) -> Iterable[tuple[str, str]]:
    machine = contract.machine
    for (symbol, arguments, _), value in guesses.items():
        if not symbol.is_function:
            yield symbol.name, literal(sort_of(machine, field_type(symbol)), value)
            continue
        declared = signature(symbol)
        typed = zip(declared.parameter_types, arguments[len(arguments) - len(declared.parameters) :], strict=True)
        listed = ", ".join([literal(sort_of(machine, written), argument) for written, argument in typed])
        yield f"{symbol.name}({listed})", literal(sort_of(machine, declared.result), value)
