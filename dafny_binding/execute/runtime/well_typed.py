"""Whether a value is held as its type says. An ill-typed program, which is common in an editor, can give any other."""

from fractions import Fraction

from dafny_binding.execute.runtime.sorts import INTEGRAL, Sort
from dafny_binding.execute.runtime.values import (
    MAX_WEIGHT,
    NULL,
    Data,
    Function,
    Heap,
    Map,
    Multiset,
    Order,
    Reference,
    Uniform,
    Value,
)

_HELD_AS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(INTEGRAL, (int,)),
    "bool": (bool,),
    "real": (int, Fraction),
    "seq": (tuple, Uniform),
    "tuple": (tuple,),
    "set": (frozenset,),
    "multiset": (Multiset,),
    "map": (Map,),
    "datatype": (Data,),
    "array": (Reference,),
    "object": (Reference,),
    "arrow": (Function, Order),
}


def well_shaped(parts: list[tuple[Sort, Value]], heap: Heap) -> bool:
    """Only such values may be printed or mutated outside an attempt. A cell may still lack a value."""
    pending, seen, work = list(parts), {NULL}, 0
    while pending:
        sort, value = pending.pop()
        sort = sort.of(value) if value.__class__ is Data else sort
        kind, work = sort.kind, work + 1
        if kind not in _HELD_AS:
            continue
        if value.__class__ not in _HELD_AS[kind] or work > 2 * MAX_WEIGHT:
            return False
        if isinstance(value, Reference):
            if value not in seen:
                seen.add(value)
                own, cells = value.sort, heap.get(value) or value.cells
                sorts = [own.element] * len(cells) if own.rank else [field for _, field in own.fields]
                if not _are_integers(own, cells):
                    pending += [part for part in zip(sorts, cells, strict=True) if part[1] is not None]
                if sort.rank and sort.rank != own.rank:
                    return False
        elif not _has_its_size(sort, value):
            return False
        elif kind not in INTEGRAL and not (kind == "seq" and _are_integers(sort, value)):
            pending += sort.parts(value)
    for sort, _ in parts[:1]:
        sort.machine.pay(2 * work)
    return True


def _are_integers(sort: Sort, elements: Value) -> bool:
    elements = elements[:1] if elements.__class__ is Uniform else elements
    return sort.kind != "object" and sort.element.kind in INTEGRAL and set(map(type, elements)) <= {int}


def _has_its_size(sort: Sort, value: Value) -> bool:
    if sort.kind == "datatype":
        return bool(value.tag < len(sort.cases) and len(value.fields) == len(sort.cases[value.tag].sorts))
    if sort.kind == "multiset":
        return all(isinstance(count, int) for count in value.values()) and sum(value.values()) <= MAX_WEIGHT
    return sort.kind != "tuple" or len(value) == len(sort.items)
