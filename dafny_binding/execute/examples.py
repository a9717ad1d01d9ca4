"""Tests, as values of a contract."""

from collections.abc import Callable, Iterable, Mapping

from attrs import field, frozen

from dafny_binding.execute.compiler import members
from dafny_binding.execute.compiler.context import slot_of
from dafny_binding.execute.contract import STEPS, CompiledContract, Input, Output
from dafny_binding.execute.runtime.json_values import Mismatch, check_names, from_plain, to_plain
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.values import NULL, Heap, Reference, Value, bulk, references
from dafny_binding.semantics.names.signatures import signature

ABSENT = object()
"""In place of an output that a test does not give."""


@frozen(eq=False)
class Example:
    """One test. Without an `output` it supplies an input only. `origin` lets the caller tell where it came from."""

    given: Input
    output: Output | None
    valid: bool = True
    origin: object = None
    size: int = field(init=False)
    """The parts of the input or of the output, whichever has more."""

    @size.default
    def _size(self) -> int:
        return max(bulk(self.given.values, {}), bulk(self.output.values, self.output.changes) if self.output else 0)


Tests = Callable[[CompiledContract], Iterable[Example]]
"""A routine's tests, which become values once its contract is compiled."""


def plain_input(contract: CompiledContract, data: Mapping[str, object]) -> Input:
    """Raises `Mismatch`. A parameter that has a default value may be left out."""
    missing = [p for p in signature(contract.symbol).parameters if p.default and p.name not in data]
    formals = [formal for formal in contract.inputs if formal.name not in [parameter.name for parameter in missing]]
    check_names(data, [formal.name for formal in formals], "input", "parameter")
    frame = {slot_of(formal.term): from_plain(formal.sort, data[formal.name], formal.name) for formal in formals}
    filled = contract.machine.attempt(lambda f: members.fill_defaults(contract.context, missing, f), frame, STEPS)
    if isinstance(filled, Unknown) and missing:
        raise Mismatch(f"the default value of `{missing[0].name}` cannot be computed: {filled.reason}")
    return contract.input([frame[slot_of(formal.term)] for formal in contract.inputs])


def plain_output(contract: CompiledContract, given: Input, data: object, after: Mapping[str, object]) -> Output | None:
    """None if the data leaves a result or a modified input open. Raises `Mismatch`."""
    formals, modified = contract.results, {contract.inputs[i].name: i for i in contract.modified_inputs(given)}
    changes: Heap = {}
    for name, contents in after.items():
        index = next((i for i, formal in enumerate(contract.inputs) if formal.name == name), None)
        if index is None:
            raise Mismatch(f"`after` has `{name}`, which is no parameter")
        final = from_plain(contract.inputs[index].sort, contents, f"after.{name}")
        _overlay(given.values[index], final, changes, name)
    if not formals and data not in (ABSENT, None, {}, []):
        raise Mismatch(f"`{contract.symbol.name}` has no result; give the final contents of its inputs in `after`")
    if (formals and data is ABSENT) or not modified.keys() <= after.keys():
        return None
    region = contract.region(given)
    if not isinstance(region, Unknown) and not changes.keys() <= {reference for reference, _ in region}:
        raise Mismatch(f"`after` changes something that `{contract.symbol.name}` may not modify")
    names = [formal.name for formal in formals]
    if isinstance(data, Mapping) and (len(formals) > 1 or list(data) == names):
        check_names(data, names, "output", "result")
        items = [data[name] for name in names]
    elif len(formals) > 1 and not (isinstance(data, list | tuple) and len(data) == len(formals)):
        raise Mismatch(f"`output` should be an object with {', '.join(f'`{name}`' for name in names)}")
    else:
        items = list(data) if len(formals) > 1 and isinstance(data, list | tuple) else [data] * len(formals)
    return Output(tuple([from_plain(p.sort, item, p.name) for p, item in zip(formals, items, strict=True)]), changes)


def as_plain(contract: CompiledContract, given: Input, output: Output) -> dict[str, object]:
    """The `input`, `output` and `after` of a line of a tests file. Raises `Mismatch` if JSON cannot hold them."""
    inputs = list(zip(contract.inputs, given.values, strict=True))
    line: dict[str, object] = {"input": {formal.name: to_plain(formal.sort, value) for formal, value in inputs}}
    results = {
        p.name: to_plain(p.sort, v, output.changes) for p, v in zip(contract.results, output.values, strict=True)
    }
    if results:
        line["output"] = results if len(results) > 1 else next(iter(results.values()))
    if modified := [inputs[index] for index in contract.modified_inputs(given)]:
        line["after"] = {formal.name: to_plain(formal.sort, value, output.changes) for formal, value in modified}
    return line


def _overlay(first: Value, final: Value, changes: Heap, name: str) -> None:
    """Pairs the arrays and objects of two values by position, and notes the contents that differ."""
    pairs = [(first, final)]
    for old, new in pairs:
        if not isinstance(old, Reference):
            before, later = _outermost(old), _outermost(new)
            if len(before) != len(later) or (not before and old != new):
                raise Mismatch(f"`after` changes `{name}`, which is a value and cannot be modified")
            pairs += zip(before, later, strict=True)
        elif (old is NULL) != (new is NULL):
            raise Mismatch(f"`after` changes whether `{name}` is null, and only its contents can be modified")
        elif old is not NULL:
            if old.lengths != new.lengths:
                raise Mismatch(f"`after` gives `{name}` another length, and an array cannot change its length")
            cells = list(new.cells)
            for position, (was, now) in enumerate(zip(old.cells, new.cells, strict=True)):
                if _is_allocated(was) and _is_allocated(now) and was.lengths == now.lengths:
                    cells[position] = was
                    pairs.append((was, now))
            if tuple(cells) != old.cells:
                changes[old] = cells


def _is_allocated(value: Value) -> bool:
    return isinstance(value, Reference) and value is not NULL


def _outermost(value: Value) -> list[Reference]:
    leaves: Heap = {reference: [0] for reference in references([value], {})}
    return list(references([value], leaves))
