"""Two outputs that a contract accepts for one input: where they differ, and whether that is likely to be meant."""

from collections.abc import Iterator
from typing import NamedTuple

from dafny_binding.execute.compiler import members
from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.sorts import Sort, Variant, sort_of
from dafny_binding.execute.runtime.values import NULL, Data, Reference, Value
from dafny_binding.execute.search.budget import BUDGET
from dafny_binding.semantics.names.signatures import signature

_MAX_DEPTH = 12
_FAILURES = ("err", "fail", "none", "invalid")


class Pair(NamedTuple):
    given: Input
    first: Output
    second: Output


class Difference(NamedTuple):
    """A part of the outputs that is not the same in both. `path` is a Dafny expression."""

    path: str
    first: str
    second: str


def differences(contract: CompiledContract, pair: Pair) -> Iterator[Difference]:
    """The smallest parts that differ."""
    given, first, second = pair
    roots = list(zip(contract.results, first.values, second.values, strict=True))
    roots += [(contract.inputs[i], given.values[i], given.values[i]) for i in contract.modified_inputs(given)]
    seen: set[Reference] = set()
    for formal, one, other in roots:
        pending = [(formal.name, formal.sort, one, other, 0)]
        while pending:
            path, sort, one, other, depth = pending.pop()
            shown = [
                literal(sort, one, first.changes, contract.hidden),
                literal(sort, other, second.changes, contract.hidden),
            ]
            if shown[0] == shown[1] or (isinstance(one, Reference) and one in seen):
                continue
            if isinstance(one, Reference):
                seen.add(one)
            parts = _parts(contract, pair, sort, one, other) if depth < _MAX_DEPTH else []
            pending += [(path + step, part, a, b, depth + 1) for step, part, a, b in reversed(parts)]
            if not parts:
                yield Difference(path, *shown)


def is_by_design(contract: CompiledContract, pair: Pair) -> bool:
    """Whether the outputs differ only where authors commonly leave a contract free.

    That is in a ghost result, in what comes with a failure, in native state, in an array that the postcondition does
    not mention, and in a record that the postcondition sees through a function that abstracts from it.
    """
    given, first, second = pair
    results = list(zip(contract.results, first.values, second.values, strict=True))
    # A flag of success comes first or last.
    has_failed = any(one is False and other is False for _, one, other in results[:1] + results[-1:])
    if has_failed and (len(results) > 1 or contract.modifies):
        return True
    if _observed(contract, given, first) != _observed(contract, given, second):
        return True
    shown = contract.shown_output(given, first), contract.shown_output(given, second)
    contract.machine.pay(sum([len(text) for output in shown for text in output.values()]))
    mentioned = frozenset().union(*[condition.term.slots for condition in contract.ensures])
    free = {formal.name for formal in contract.inputs if formal.sort.rank and mentioned.isdisjoint(formal.term.slots)}
    for formal, one, other in results:
        if shown[0][formal.name] != shown[1][formal.name] and (
            formal.is_ghost
            or _fail_alike(formal.sort, one, other)
            or _look_alike(contract, pair, formal.sort, one, other)
        ):
            free.add(formal.name)
    return all(name in free or text == shown[1][name] for name, text in shown[0].items())


def is_failure(case: Variant) -> bool:
    return case.symbol.name.lower().startswith(_FAILURES)


def _observed(contract: CompiledContract, given: Input, output: Output) -> list[Value]:
    """What the observers of the input's objects give. They stand for the world outside, which has its own say."""
    if not contract.machine.guessed:
        return []
    found = []
    for holder in sorted(given.reachable):
        cells = zip(holder.sort.fields, output.changes.get(holder) or holder.cells, strict=False)
        found += [
            cell for (field, _), cell in cells if field.is_function and field.owner and field.owner.kind == "class"
        ]
    return found


def _fail_alike(sort: Sort, one: Value, other: Value) -> bool:
    """Whether both are the same kind of failure, or differ only in a text that they carry."""
    if sort.kind != "datatype" or len(sort.cases) < 2 or one.tag != other.tag:
        return False
    case = sort.cases[one.tag]
    unequal = [part for part, a, b in zip(case.sorts, one.fields, other.fields, strict=True) if a != b]
    return is_failure(case) or all(part.is_string for part in unequal)


def _look_alike(contract: CompiledContract, pair: Pair, sort: Sort, one: Value, other: Value) -> bool:
    """Whether a function of the postcondition maps both to one value of another datatype."""
    machine = contract.machine
    if sort.kind != "datatype":
        return False
    for function in sorted(contract.spoken_of, key=lambda symbol: symbol.qualified_name):
        declared = signature(function)
        if function.kind != "function" or not function.is_static or len(declared.parameters) != 1:
            continue
        taken, image = sort_of(machine, declared.parameter_types[0]), sort_of(machine, declared.result)
        if taken.shape.symbol is sort.shape.symbol and image.kind == "datatype":
            contract.enter(pair.given, pair.first)
            run = members.function(machine, function)
            if machine.attempt(lambda run: run((one,)) == run((other,)), run, BUDGET.question_steps) is True:
                return True
    return False


def _parts(
    contract: CompiledContract, pair: Pair, sort: Sort, one: Value, other: Value
) -> list[tuple[str, Sort, Value, Value]]:
    """The parts that two values have alike, each with the text that selects it. None if their shapes differ."""
    if one is None or other is None:
        return []
    if sort.kind == "datatype" and one.tag == other.tag and all(sort.cases[one.tag].names):
        case = sort.cases[one.tag]
        return list(zip([f".{name}" for name in case.names], case.sorts, one.fields, other.fields, strict=True))
    if sort.kind == "tuple":
        return [(f".{at}", item, one[at], other[at]) for at, item in enumerate(sort.items)]
    if sort.kind == "map" and one.keys() == other.keys():
        unequal = [key for key in one if one[key] != other[key]]
        return [(f"[{literal(sort.items[0], key)}]", sort.items[1], one[key], other[key]) for key in unequal]
    if sort.kind in ("object", "array"):
        if (
            NULL in (one, other)
            or Data in (type(one), type(other))
            or one.sort is not other.sort
            or one.lengths != other.lengths
            or sort.rank > 1
        ):
            return []
        sort, one, other = (
            one.sort,
            pair.first.changes.get(one) or one.cells,
            pair.second.changes.get(other) or other.cells,
        )
    if sort.kind == "object":
        return [
            (f".{field.name}{'()' if field.is_function else ''}", part, a, b)
            for (field, part), a, b in zip(sort.fields, one, other, strict=True)
            if field.qualified_name not in contract.hidden and (not field.is_function or field in contract.spoken_of)
        ]
    if sort.kind in ("seq", "array") and len(one) == len(other):
        return [(f"[{at}]", sort.element, a, b) for at, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]
    return []
