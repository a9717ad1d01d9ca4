"""Values near a given one: wrong answers to try, and simpler inputs to shrink a witness to."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from dafny_binding.execute.runtime.sorts import INTEGRAL, NUMERIC, Sort
from dafny_binding.execute.runtime.values import COLLECT, NULL, Data, Map, Value, whole_if_possible
from dafny_binding.execute.search.random_values import Generator

_NUDGES = (Fraction(1, 2), Fraction(1, 100), Fraction(1, 10**6), Fraction(1, 10**20))
_MAX_DEPTH = 30


def neighbours(sort: Sort, value: Value) -> list[Value]:
    """The mutants that are always worth a try. They may be outside a subset type."""
    kind = sort.kind
    if kind == "bool":
        return [not value]
    if kind == "bv" and sort.width:
        return [value + 1, value - 1, value ^ 1 << sort.width - 1]
    if kind in NUMERIC or (kind == "abstract" and isinstance(value, int)):
        return [value + 1, value - 1]
    if kind in ("seq", "set", "multiset", "map") or (sort.rank == 1 and value is not NULL):
        items = _items(sort, value)
        near: tuple[list[Value], ...] = ([], items[:-1], items[1:], items + items[-1:], items[::-1])
        if sort.is_string and items and ord("0") <= items[0] <= ord("9"):
            near += ([ord("0"), *items],)
        return [_rebuilt(sort, changed) for changed in near] if items else []
    if kind != "datatype":
        return []
    # What a success carries comes first, since to change that is the worse fault.
    carried = sort.parts(value) if len(sort.cases) > 1 and len(value.fields) == 1 else []
    changed = [
        Data(value.tag, (other,)) for part in carried if part[0].kind != "datatype" for other in neighbours(*part)
    ]
    return changed[:2] + [Data(case.tag) for case in sort.cases[:8] if not case.sorts]


def mutant(generator: Generator, sort: Sort, value: Value, hints: Sequence[Value], depth: int = 0) -> Value:
    """A random change, which may turn out to be none. `hints` are numbers that have to do with the input."""
    kind, random = sort.kind, generator.random
    generator.machine.charge(15)
    if kind == "bool":
        return not value
    if depth > _MAX_DEPTH:
        return value
    if kind in NUMERIC:
        return _number(generator, sort, value, hints)
    if value is NULL or value is None or kind in ("abstract", "arrow"):
        return generator.value(sort, 1)
    if kind == "object":
        return NULL if sort.shape.nullable else value
    if kind == "array" and sort.rank > 1:
        if not value.cells or random.random() < 0.2:
            return generator.value(sort)
        return generator.machine.allocate(sort, rearranged(generator, sort, value.cells, hints, depth), value.lengths)
    if kind == "datatype" and (not value.fields or (len(sort.cases) > 1 and random.random() < 0.35)):
        return generator.case(sort, generator.below(len(sort.cases)), 1)
    if kind in ("tuple", "datatype"):
        parts = sort.parts(value)
        if not parts:
            return value
        index, changed = generator.below(len(parts)), [part for _, part in parts]
        if parts[index][0] is sort and random.random() < 0.3:
            return changed[index]
        changed[index] = mutant(generator, *parts[index], hints, depth + 1)
        return tuple(changed) if kind == "tuple" else Data(value.tag, tuple(changed))
    items = _items(sort, value)
    generator.machine.reserve(len(items))
    if kind == "map":
        return _map(generator, sort, items, hints, depth)
    if items and random.random() < 0.55:
        return _rebuilt(sort, rearranged(generator, sort, items, hints, depth))
    at, chance = generator.below(len(items) + 1), random.random()
    if items and chance < 0.3:
        return _rebuilt(sort, items[: max(at - 1, 0)] + items[max(at, 1) :])
    if chance > 0.9:
        return generator.value(sort, depth)
    added = random.choice(items) if items and chance < 0.55 else generator.value(sort.element, depth + 1)
    at = random.choice((at, at, 0, len(items)))
    return _rebuilt(sort, [*items[:at], added, *items[at:]])


def rearranged(
    generator: Generator, sort: Sort, cells: Sequence[Value], hints: Sequence[Value], depth: int = 0
) -> list[Value]:
    """A change that keeps the length, which is above zero."""
    items, chance = list(cells), generator.random.random()
    generator.machine.reserve(len(items))
    first = generator.random.choice((0, len(items) - 1, generator.below(len(items)), generator.below(len(items))))
    second = generator.below(len(items))
    if chance < 0.08 and sort.element.kind in ("int", "real") and first != second:
        items[first], items[second] = items[first] - 1, items[second] + 1
    elif chance < 0.6 or len(items) == 1:
        items[first] = mutant(generator, sort.element, items[first], hints, depth + 1)
    elif chance < 0.78:
        items[first], items[second] = items[second], items[first]
    elif chance < 0.88:
        items[first] = items[second]
    elif chance < 0.95:
        items.reverse()
    else:
        items = [items[first]] * len(items)
    return items


def substituted(sort: Sort, value: Value, target: Sort, old: Value, new: Value, depth: int = 0) -> Value:
    """With `new` wherever `old`, of the type `target`, was. It does not look into arrays and objects."""
    kind = sort.kind
    sort.machine.charge(4)
    if sort.type == target.type:
        return new if value == old else value
    if value is None or depth > _MAX_DEPTH or kind not in ("seq", "set", "map", "tuple", "datatype"):
        return value
    parts = [substituted(*part, target, old, new, depth + 1) for part in sort.parts(value)]
    if kind == "map":
        return Map(zip(parts[: len(value)], parts[len(value) :], strict=True))
    return Data(value.tag, tuple(parts)) if kind == "datatype" else frozenset(parts) if kind == "set" else tuple(parts)


def simpler(sort: Sort, value: Value, depth: int = 0) -> Iterator[Value]:
    """Smaller values, the boldest first."""
    kind = sort.kind
    if kind == "bool":
        if value:
            yield False
    elif kind in NUMERIC and kind != "char":
        whole = int(value)
        steps = [0, 1, whole, -whole, whole // 2, whole - 1 if whole > 0 else whole + 1]
        yield from [other for other in dict.fromkeys(steps) if _rank(other) < _rank(value)]
    elif depth > 3 or value is NULL:
        return
    elif kind in ("seq", "set", "multiset", "map") or sort.rank == 1:
        items = _items(sort, value)
        if len(items) > 3:
            yield from (_rebuilt(sort, items[: len(items) // 2]), _rebuilt(sort, items[len(items) // 2 :]))
        for index in range(min(len(items), 8)):
            yield _rebuilt(sort, items[:index] + items[index + 1 :])
        for index, item in enumerate(items[:4] if kind != "map" else ()):
            for other in simpler(sort.element, item, depth + 1):
                yield _rebuilt(sort, [*items[:index], other, *items[index + 1 :]])
    elif kind in ("tuple", "datatype"):
        parts = sort.parts(value)
        yield from [part for part_sort, part in parts if part_sort is sort]
        for index, part in enumerate(parts):
            for other in simpler(*part, depth + 1):
                changed = tuple([other if i == index else item for i, (_, item) in enumerate(parts)])
                yield changed if kind == "tuple" else Data(value.tag, changed)


def _rank(number: Value) -> tuple[bool, Value, bool]:
    return number.denominator != 1, abs(number), number < 0


def _number(generator: Generator, sort: Sort, value: Value, hints: Sequence[Value]) -> Value:
    random, chance = generator.random, generator.random.random()
    if sort.kind == "bv" and chance > 0.5:
        return value ^ 1 << generator.below(sort.width)
    if chance < 0.3:
        if sort.kind == "real" and chance < 0.2:
            return whole_if_possible(value + random.choice(_NUDGES) * random.choice((1, -1)))
        return value + random.choice((1, -1, 1, -1, 2, -2))
    if sort.kind == "char":
        return ord(generator.texts.character(generator.style)) if chance < 0.85 else value ^ 32
    if chance < 0.6 and hints:
        hint = random.choice(hints)
        return int(hint) if sort.kind in INTEGRAL else hint
    if chance < 0.8:
        return random.choice((0, 1, -1, -value, 2 * value, value // 2, value + 10))
    return generator.value(sort)


def _map(generator: Generator, sort: Sort, entries: list[Value], hints: Sequence[Value], depth: int) -> Map:
    at, chance = generator.below(len(entries)), generator.random.random()
    if not entries or chance < 0.4:
        return Map([(generator.value(sort.items[0], 1), generator.value(sort.items[1], 1)), *entries])
    key, item = entries.pop(at)
    return Map(entries if chance < 0.6 else [*entries, (key, mutant(generator, sort.items[1], item, hints, depth + 1))])


def _items(sort: Sort, value: Value) -> list[Value]:
    if sort.kind == "array":
        return list(value.cells)
    return list(value.items() if sort.kind == "map" else value.elements() if sort.kind == "multiset" else value)


def _rebuilt(sort: Sort, items: list[Value]) -> Value:
    if sort.kind == "array":
        return sort.machine.allocate(sort, items, (len(items),))
    return Map(items) if sort.kind == "map" else COLLECT[sort.kind](items)
