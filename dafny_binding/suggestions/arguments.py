"""The ways to call one function on some terms, likeliest first."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from dafny_binding.semantics.names.signatures import self_type, signature, type_parameters
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import Instances, may_hold_references, meets_characteristics, passed
from dafny_binding.semantics.types.model import Type
from dafny_binding.suggestions.spellings import variable_names
from dafny_binding.suggestions.vocabulary import Phrase

UNUSED_INPUT, UNUSED_OUTPUT = 1.0, 1.5

_OTHER_NAME, _SIMILAR_NAME, _MISPLACED_NAME, _OUT_OF_ORDER, _REPEATED = 0.6, 0.25, 0.8, 0.5, 0.6
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_SYNONYMS = {
    **dict.fromkeys(("r", "res", "ret", "out", "output", "ans", "answer", "results"), "result"),
    **dict.fromkeys(("len", "size", "hi", "high", "end"), "length"),
    **dict.fromkeys(("index", "idx", "pos", "lo", "low", "from", "offset"), "start"),
    **dict.fromkeys(("before", "pre", "original", "orig"), "old"),
}


@frozen
class Callee:
    """`name` is how a static function is spelled, and a member's bare name. `cost` is that of using it at all.

    One that is `for_inputs` is a precondition such as `ValidInput`, and says nothing of an output.
    """

    symbol: Symbol
    name: str
    cost: float
    for_inputs: bool = False


class _Slot(NamedTuple):
    name: str
    type: Type
    variable_modifiers: tuple[str, ...] = ()
    is_optional: bool = False


class _Partial(NamedTuple):
    """`promise` is the cost, less what is saved by the inputs and outputs that it mentions."""

    promise: float
    cost: float
    arguments: tuple[Phrase, ...]
    inputs: frozenset[str]
    outputs: frozenset[str]
    instances: Instances


def calls(callee: Callee, terms: Sequence[Phrase], caller: Symbol, width: int) -> list[Phrase]:
    """A beam search over the parameters, so a function with many costs no more than `width` tries at each."""
    function, slots = callee.symbol, _slots(callee.symbol)
    generic = signature(function).type_parameters + (type_parameters(function.owner) if function.owner else ())
    unknown: Instances = dict.fromkeys(generic)
    terms = [term for term in terms if not term.outputs] if callee.for_inputs else terms
    is_twostate = "twostate" in function.declaration.modifiers
    existing = [term for term in terms if _existed(term, caller)] if is_twostate else terms
    options = [
        _options(slot, slots, terms if "new" in slot.variable_modifiers else existing, unknown) for slot in slots
    ]
    if not all(found or slot.is_optional for slot, found in zip(slots, options, strict=True)):
        return []
    beam, complete = [_Partial(0, 0, (), frozenset(), frozenset(), unknown)], []
    for index, slot in enumerate(slots):
        if all(later.is_optional for later in slots[index:]):
            complete += beam
        extended = [
            found for partial in beam for option in options[index] if (found := _extend(partial, slot, *option))
        ]
        beam = sorted(extended, key=lambda partial: partial.promise)[:width]
    return [
        _term(callee, slots, partial, caller)
        for partial in sorted(complete + beam, key=lambda partial: partial.promise)[:width]
        if (partial.inputs or partial.outputs or not slots)
        and meets_characteristics(function, partial.instances, caller)
    ]


@lru_cache(maxsize=4_096)
def words(name: str) -> frozenset[str]:
    """The parts of `isSorted` or `is_sorted`, with one spelling for those that mean the same."""
    return frozenset(_SYNONYMS.get(word.lower(), word.lower()) for word in _WORD.findall(name))


def _existed(term: Phrase, caller: Symbol) -> bool:
    """Whether it is sure to hold no object that the routine made, as a two-state function demands."""
    is_parameter = term.text == "this" or any(term.text == p.name for p in signature(caller).parameters)
    return is_parameter or not term.outputs or not may_hold_references(term.type, caller)


def _slots(function: Symbol) -> list[_Slot]:
    declared = signature(function)
    receiver = [_Slot("this", self_type(function.owner))] if function.owner and not function.is_static else []
    parameters = zip(declared.parameters, declared.parameter_types, strict=True)
    return receiver + [_Slot(p.name, found, p.modifiers, p.default is not None) for p, found in parameters]


def _options(
    slot: _Slot, slots: list[_Slot], terms: Sequence[Phrase], unknown: Instances
) -> list[tuple[Phrase, float]]:
    accepted = {found: passed(found, slot.type, unknown) is not None for found in {term.type for term in terms}}
    fitting = [term for term in terms if accepted[term.type] and (slot.name != "this" or term.inputs or term.outputs)]
    # Nothing would tell Dafny the type of an empty display that is passed to a generic function.
    fitting = [term for term in fitting if not (unknown and term.text == "[]")]
    has_namesake = any(term.name == slot.name for term in fitting)
    names = {other.name for other in slots}

    def cost(term: Phrase) -> float:
        if term.name == slot.name:
            return term.cost
        misplaced = _MISPLACED_NAME * (has_namesake + (term.name in names))
        wants_result = "result" in words(slot.name)
        is_similar = bool(words(term.name) & words(slot.name)) or (wants_result and bool(term.outputs))
        misplaced += _MISPLACED_NAME * (wants_result and not term.outputs)
        return term.cost + misplaced + (_SIMILAR_NAME if is_similar else _OTHER_NAME)

    return [(term, cost(term)) for term in fitting]


def _extend(partial: _Partial, slot: _Slot, term: Phrase, cost: float) -> _Partial | None:
    is_constant = not (term.inputs or term.outputs)
    for earlier in partial.arguments:
        if (earlier is term and not is_constant) or (earlier.functions and term.functions):
            return None
    instances = passed(term.type, slot.type, partial.instances) if partial.instances else partial.instances
    if instances is None:
        return None
    if term.name != slot.name and term.place is not None:
        cost += _OUT_OF_ORDER * any(a.place is not None and a.place > term.place for a in partial.arguments)
    inputs, outputs = term.inputs - partial.inputs, term.outputs - partial.outputs
    cost += 2 * _REPEATED * (term in partial.arguments) if is_constant else _REPEATED * (not (inputs or outputs))
    return _Partial(
        partial.promise + cost - UNUSED_INPUT * len(inputs) - 2 * UNUSED_OUTPUT * len(outputs),
        partial.cost + cost,
        (*partial.arguments, term),
        partial.inputs | inputs,
        partial.outputs | outputs,
        instances,
    )


def _term(callee: Callee, slots: list[_Slot], partial: _Partial, caller: Symbol) -> Phrase:
    function, name = callee.symbol, callee.name
    texts, is_named = [], False
    for slot, argument in zip(slots, partial.arguments, strict=False):
        is_named |= "nameonly" in slot.variable_modifiers
        texts.append(f"{slot.name} := {argument.text}" if is_named else argument.text)
    if not function.is_static:
        receiver = texts.pop(0)
        name = name if receiver == "this" and name not in variable_names(caller) else f"{receiver}.{name}"
    instances = {parameter: found for parameter, found in partial.instances.items() if found is not None}
    return Phrase(
        f"{name}({', '.join(texts)})",
        signature(function).result.substitute(instances),
        function.name,
        partial.inputs,
        partial.outputs,
        callee.cost + partial.cost,
        None,
        (function, *[inner for argument in partial.arguments for inner in argument.functions]),
    )
