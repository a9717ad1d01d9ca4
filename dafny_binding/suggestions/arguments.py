"""The ways to call one function on some terms, likeliest first."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from dafny_binding.semantics.names.naming import name_words
from dafny_binding.semantics.names.signatures import self_type, signature, type_parameters
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import Instances, may_hold_references, meets_characteristics, passed
from dafny_binding.semantics.types.model import Type
from dafny_binding.suggestions.spellings import selection
from dafny_binding.suggestions.vocabulary import Phrase
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n

_SYNONYMS = {
    **dict.fromkeys(("r", "res", "ret", "out", "output", "ans", "answer", "results"), "result"),
    **dict.fromkeys(("len", "size", "hi", "high", "end"), "length"),
    **dict.fromkeys(("index", "idx", "pos", "lo", "low", "from", "offset"), "start"),
    **dict.fromkeys(("before", "pre", "original", "orig"), "old"),
}


@frozen
class Callee:
    """A spec function that a clause may call.

    `name` is how a static function is spelled, and a member's bare name. `cost` is that of using it at all. One that
    is `for_inputs` is a precondition such as `ValidInput`, and says nothing of an output.
    """

    symbol: Symbol
    name: str
    cost: float
    for_inputs: bool = False


class _Parameter(NamedTuple):
    """A function's parameter, or its receiver."""

    name: str
    type: Type
    modifiers: tuple[str, ...] = ()
    is_optional: bool = False


class _Partial(NamedTuple):
    """The first few arguments of a call. `priority` is the cost, less what mentioning inputs and outputs saves."""

    priority: float
    cost: float
    arguments: tuple[Phrase, ...]
    inputs: frozenset[str]
    outputs: frozenset[str]
    instances: Instances


def calls(callee: Callee, terms: Sequence[Phrase], caller: Symbol, width: int) -> list[Phrase]:
    """At most `width` calls. It is a beam search, so the work grows only in step with the number of parameters."""
    function, parameters = callee.symbol, _parameters(callee.symbol)
    generic = signature(function).type_parameters + (type_parameters(function.owner) if function.owner else ())
    unknown: Instances = dict.fromkeys(generic)
    terms = [term for term in terms if not term.outputs] if callee.for_inputs else terms
    is_twostate = "twostate" in function.declaration.modifiers
    existing = [term for term in terms if _existed(term, caller)] if is_twostate else terms
    options = []
    for parameter in parameters:
        usable = terms if "new" in parameter.modifiers else existing
        options.append(_fitting_arguments(parameter, parameters, usable, unknown))
        if not (options[-1] or parameter.is_optional):
            return []
    beam, complete = [_Partial(0, 0, (), frozenset(), frozenset(), unknown)], []
    for index, parameter in enumerate(parameters):
        if all(later.is_optional for later in parameters[index:]):
            complete += beam
        extended = [
            found for partial in beam for option in options[index] if (found := _extend(partial, parameter, *option))
        ]
        beam = sorted(extended, key=lambda partial: partial.priority)[:width]
    return [
        _call(callee, parameters, partial, caller)
        for partial in sorted(complete + beam, key=lambda partial: partial.priority)[:width]
        if (partial.inputs or partial.outputs or not parameters)
        and meets_characteristics(function, partial.instances, caller)
    ]


@lru_cache(maxsize=4_096)
def words(name: str) -> frozenset[str]:
    """The parts of `isSorted` or `is_sorted`, with one spelling for those that mean the same."""
    return frozenset(_SYNONYMS.get(word, word) for word in name_words(name))


def _existed(term: Phrase, caller: Symbol) -> bool:
    """Whether it is sure to hold no object that the routine made, as a two-state function demands."""
    is_parameter = term.text == "this" or any(term.text == p.name for p in signature(caller).parameters)
    return is_parameter or not term.outputs or not may_hold_references(term.type, caller)


def _parameters(function: Symbol) -> list[_Parameter]:
    declared = signature(function)
    receiver = [_Parameter("this", self_type(function.owner))] if function.owner and not function.is_static else []
    typed = zip(declared.parameters, declared.parameter_types, strict=True)
    return receiver + [_Parameter(p.name, found, p.modifiers, p.default is not None) for p, found in typed]


def _fitting_arguments(
    parameter: _Parameter, parameters: list[_Parameter], terms: Sequence[Phrase], unknown: Instances
) -> list[tuple[Phrase, float]]:
    accepted = {found: passed(found, parameter.type, unknown) is not None for found in {term.type for term in terms}}
    fitting = [
        term for term in terms if accepted[term.type] and (parameter.name != "this" or term.inputs or term.outputs)
    ]
    # Nothing would tell Dafny the type of an empty display that is passed to a generic function.
    fitting = [term for term in fitting if not (unknown and isinstance(term.tree, n.Display))]
    has_namesake = any(term.name == parameter.name for term in fitting)
    names = {other.name for other in parameters}

    def cost(term: Phrase) -> float:
        if term.name == parameter.name:
            return term.cost
        wants_result = "result" in words(parameter.name)
        is_similar = bool(words(term.name) & words(parameter.name)) or (wants_result and bool(term.outputs))
        misplacements = sum([has_namesake, term.name in names, wants_result and not term.outputs])
        return (
            term.cost
            + WEIGHTS.misplaced_name * misplacements
            + (WEIGHTS.similar_name if is_similar else WEIGHTS.other_name)
        )

    return [(term, cost(term)) for term in fitting]


def _extend(partial: _Partial, parameter: _Parameter, term: Phrase, cost: float) -> _Partial | None:
    is_constant = not (term.inputs or term.outputs)
    for earlier in partial.arguments:
        if (earlier is term and not is_constant) or (earlier.functions and term.functions):
            return None
    instances = passed(term.type, parameter.type, partial.instances) if partial.instances else partial.instances
    if instances is None:
        return None
    if term.name != parameter.name and term.place is not None:
        is_out_of_order = any(a.place is not None and a.place > term.place for a in partial.arguments)
        cost += WEIGHTS.out_of_order if is_out_of_order else 0
    inputs, outputs = term.inputs - partial.inputs, term.outputs - partial.outputs
    if is_constant and term in partial.arguments:
        cost += WEIGHTS.repeated_constant
    elif not (is_constant or inputs or outputs):
        cost += WEIGHTS.redundant_argument
    return _Partial(
        partial.priority + cost - WEIGHTS.unused_input * len(inputs) - WEIGHTS.output_in_search * len(outputs),
        partial.cost + cost,
        (*partial.arguments, term),
        partial.inputs | inputs,
        partial.outputs | outputs,
        instances,
    )


def _call(callee: Callee, parameters: list[_Parameter], partial: _Partial, caller: Symbol) -> Phrase:
    function, arguments = callee.symbol, [argument.tree for argument in partial.arguments]
    if function.is_static:
        called = b.name(callee.name)
    else:
        called, parameters = selection(arguments.pop(0), callee.name, caller), parameters[1:]
    names: list[str | None] = []
    for parameter in parameters[: len(arguments)]:
        # After an argument that is given by name, all must be.
        names.append(parameter.name if "nameonly" in parameter.modifiers or any(names) else None)
    instances = {parameter: found for parameter, found in partial.instances.items() if found is not None}
    return Phrase(
        b.call(called, arguments, names),
        signature(function).result.substitute(instances),
        function.name,
        partial.inputs,
        partial.outputs,
        callee.cost + partial.cost,
        None,
        (function, *[inner for argument in partial.arguments for inner in argument.functions]),
    )
