"""Code that builds and takes apart collections and arrays, and code about the heap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from dafny_binding.execute.compiler.context import Context
from dafny_binding.execute.compiler.members import tuple_of
from dafny_binding.execute.compiler.patterns import value_of
from dafny_binding.execute.runtime.faults import OUT_OF_RANGE, IllFormed, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, undefined
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.values import COLLECT, NULL, Function, Map, Multiset, Reference, Value, repeated
from dafny_binding.syntax import nodes as n

Region = list[tuple[Reference, str | None]]
"""What a frame names: each array or object, with one field or with None for all of it."""


def display(context: Context, node: n.Display) -> Code:
    collect = COLLECT[node.kind]
    if all(isinstance(item, n.Literal) for item in node.items):
        value = collect(
            [value_of(item, is_utf16=context.machine.is_utf16) for item in node.items if isinstance(item, n.Literal)]
        )
        return lambda frame: value
    items = tuple_of(context.codes(node.items))
    return _built(context.sort(node), items if node.kind == "seq" else lambda frame: collect(items(frame)))


def map_display(context: Context, node: n.MapDisplay) -> Code:
    pairs = list(zip(context.codes(node.keys), context.codes(node.values), strict=True))
    return _built(context.sort(node), lambda frame: Map([(key(frame), value(frame)) for key, value in pairs]))


def tuple_display(context: Context, node: n.TupleDisplay) -> Code:
    order = sorted(range(len(node.items)), key=lambda i: ((node.names and node.names[i]) or str(i)).zfill(9))
    return _built(context.sort(node), tuple_of([context.code(node.items[index]) for index in order]))


def index(context: Context, node: n.Index) -> Code:
    target, kind, machine = context.code(node.target), context.sort(node.target).kind, context.machine
    at = context.code(node.indices[0])
    if kind == "seq":

        def element(frame: Frame) -> Value:
            position = at(frame)
            if position < 0:
                raise IllFormed(OUT_OF_RANGE)
            elements = target(frame)
            try:
                return elements[position]
            except IndexError:
                raise IllFormed(OUT_OF_RANGE) from None

        return element
    if kind == "array":
        indices = tuple_of(context.codes(node.indices)) if len(node.indices) > 1 else None

        def cell(frame: Frame) -> Value:
            array = target(frame)
            position = offset(array, indices(frame)) if indices else at(frame)
            if position < 0:
                raise IllFormed(OUT_OF_RANGE)
            cells = machine.heap.get(array) or array.cells
            try:
                value = cells[position]
            except IndexError:
                raise IllFormed(OUT_OF_RANGE) from None
            if value is None:
                raise Undefined("an array's element has no value yet")
            return value

        return cell
    if kind == "multiset":
        return lambda frame: target(frame).count(at(frame))
    if kind == "map":
        return lambda frame: target(frame)[at(frame)]
    return _untyped(context, node.target)


def offset(array: Reference, indices: Sequence[int]) -> int:
    position = 0
    for at, length in zip(indices, array.lengths, strict=True):
        if not 0 <= at < length:
            raise IllFormed(OUT_OF_RANGE)
        position = position * length + at
    return position


def subsequence(context: Context, node: n.Slice) -> Code:
    target, machine = _elements(context, node.target), context.machine
    low, high = node.low and context.code(node.low), node.high and context.code(node.high)

    def run(frame: Frame) -> Value:
        elements = target(frame)
        start, end = low(frame) if low else 0, high(frame) if high else len(elements)
        if not 0 <= start <= end <= len(elements):
            raise IllFormed(OUT_OF_RANGE)
        machine.fuel -= 2 + (end - start >> 2)
        if machine.fuel < 0:
            machine.refuel()
        return tuple(elements[start:end])

    return run


def split(context: Context, node: n.Split) -> Code:
    target, lengths = _elements(context, node.target), tuple_of(context.codes(node.lengths))

    def run(frame: Frame) -> Value:
        elements, sizes = tuple(target(frame)), lengths(frame)
        if min(sizes) < 0 or sum(sizes) > len(elements):
            raise IllFormed(OUT_OF_RANGE)
        ends = list(accumulate(sizes, initial=0))
        if node.rest:
            ends.append(len(elements))
        return context.machine.weighed(tuple([elements[start:end] for start, end in pairwise(ends)]))

    return run


def update(context: Context, node: n.Update) -> Code:
    target, at, value = context.codes((node.target, node.index, node.value))
    sort, machine = context.sort(node.target), context.machine

    def run(frame: Frame) -> Value:
        collection = target(frame)
        machine.reserve(len(collection) + 16)
        return updated(sort, collection, at(frame), value(frame))

    return _built(sort, run)


def updated(sort: Sort, collection: Value, key: Value, value: Value) -> Value:
    if sort.kind == "seq":
        if not 0 <= key < len(collection):
            raise IllFormed(OUT_OF_RANGE)
        return (*collection[:key], value, *collection[key + 1 :])
    if sort.kind == "map":
        return Map({**collection, key: value})
    if sort.kind != "multiset" or value < 0:
        raise Undefined(f"this update of a `{sort}` has no value")
    return Multiset({element: count for element, count in {**collection, key: value}.items() if count})


def cardinality(context: Context, node: n.Cardinality) -> Code:
    operand, machine = context.code(node.operand), context.machine
    if context.sort(node.operand).kind in ("seq", "set", "map"):
        return lambda frame: len(operand(frame))

    def size(frame: Frame) -> int:
        collection = operand(frame)
        machine.charge(len(collection) >> 2)
        return sum(collection.values()) if isinstance(collection, Multiset) else len(collection)

    return size


def builtin(context: Context, node: n.Builtin) -> Code:
    machine = context.machine
    if node.label or node.name == "assigned":
        return undefined(f"`{context.excerpt(node)}` cannot be run")
    if node.name in ("fresh", "unchanged"):
        named = region(context, node.operands)
        if node.name == "fresh":
            return lambda frame: all(r is not NULL and r not in machine.preexisting for r, _ in named(frame))
        return lambda frame: all(_is_unchanged(context, reference, field) for reference, field in named(frame))
    operand = context.code(node.operands[0])
    if node.name == "allocated":
        named = region(context, node.operands)
        return lambda frame: machine.heap is not machine.old or all(r in machine.preexisting for r, _ in named(frame))
    if node.name == "old":

        def old(frame: Frame) -> Value:
            heap, machine.heap = machine.heap, machine.old
            try:
                return operand(frame)
            finally:
                machine.heap = heap

        return old
    if node.name == "multiset":

        def counted(frame: Frame) -> Multiset:
            elements = operand(frame)
            machine.charge(6 + 2 * len(elements))
            return Multiset.of(elements)

        return counted
    return _tabulation(context, node)


def _tabulation(context: Context, node: n.Builtin) -> Code:
    """`seq(length, initializer)`."""
    machine, (operand, initializer), written = context.machine, context.codes(node.operands[:2]), node.operands[1]
    is_constant = isinstance(written, n.Lambda) and context.slots(written.body).isdisjoint(
        map(context.slot, written.parameters)
    )
    latest: tuple[Value, ...] = ()

    def tabulated(frame: Frame) -> tuple[Value, ...]:
        nonlocal latest
        length, element = operand(frame), initializer(frame).apply
        if length < 0:
            raise Undefined("a sequence has a negative length")
        if is_constant and length and (first := element((0,))).__class__ is int:
            if len(latest) != length or latest[0] != first:
                machine.reserve(length)
                latest = repeated(first, length)
            return latest
        machine.reserve(length)
        return tuple([element((position,)) for position in range(length)])

    return _built(context.sort(node), tabulated)


def region(context: Context, frames: Sequence[n.Expr]) -> Callable[[Frame], Region]:
    parts: list[tuple[Code, str | None]] = []
    for written in frames:
        if isinstance(written, n.FieldFrame):
            parts.append((context.code(written.target) if written.target else context.this.code, written.field))
        else:
            parts.append((context.code(written), None))

    def run(frame: Frame) -> Region:
        found: Region = []
        for code, field in parts:
            value = code(frame)
            if isinstance(value, Function):
                raise Undefined("the frame of a function cannot be computed")
            listed = [value] if isinstance(value, Reference) else value
            found += [(reference, field) for reference in listed if isinstance(reference, Reference)]
        context.machine.charge(4 * len(found))
        return found

    return run


def _is_unchanged(context: Context, reference: Reference, field: str | None) -> bool:
    machine = context.machine
    now, before = machine.heap.get(reference) or reference.cells, machine.old.get(reference) or reference.cells
    machine.charge(len(now) >> 1)
    if field is None:
        return tuple(now) == tuple(before)
    return bool(now[reference.sort.positions[field]] == before[reference.sort.positions[field]])


def _elements(context: Context, node: n.Expr) -> Code:
    target, kind, machine = context.code(node), context.sort(node).kind, context.machine
    if kind != "array":
        return target if kind == "seq" else _untyped(context, node)

    def cells(frame: Frame) -> Value:
        array = target(frame)
        return machine.heap.get(array) or array.cells

    return cells


def _untyped(context: Context, node: n.Expr) -> Code:
    """If the operand has a reason of its own to fail, that is the better one to give."""
    operand, refusal = context.code(node), undefined(f"the type of `{context.excerpt(node)}` is not known")
    return lambda frame: (operand(frame), refusal(frame))


def _built(sort: Sort, code: Code) -> Code:
    if sort.is_flat and sort.kind != "unknown":
        return code
    weighed = sort.machine.weighed
    return lambda frame: weighed(code(frame))
