"""Dafny's values.

A value does not carry its type, so printing and mutation take a `Sort`. In exchange the common cases are Python's own:

| Dafny | Python |
|---|---|
| `bool` | `bool` |
| `int`, `char`, a bit-vector, a value of an abstract type | `int` |
| `real` | `Fraction`, or `int` where it is whole |
| a sequence, a string, a tuple | `tuple` |
| a set | `frozenset` |

No hash depends on an address or on a `str`, so sets are walked in the same order in every run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from struct import unpack
from typing import Any, NoReturn

from dafny_binding.execute.runtime.faults import OUT_OF_RANGE, MissingKey, Undefined, Unhashable, refuse

Value = Any

MAX_WEIGHT = 400_000
"""How many parts a value may have, counting shared ones each time, as hashing and comparing do."""

LONG = 64
"""The least length of a `Uniform`."""

_SAFE_NESTING = 64
"""Python hashes and compares its collections by recursion in C. The smallest stack has room for so many levels."""

FIRST_REFERENCE = 0x5EED << 44
"""References count up from here, far from any integer with which they might share a table."""


class Tag(int):
    """The position of a constructor whose datatype extends a trait. Behind the trait, only this tells the datatype."""

    datatype: Any
    """Its `Symbol`."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Tag) and self.datatype.qualified_name != other.datatype.qualified_name:
            return False
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__


class Data:
    """A datatype's value. `tag` is the position of its constructor."""

    __slots__ = ("_hash", "fields", "size", "tag")

    def __init__(self, tag: int, fields: tuple[Value, ...] = ()) -> None:
        self.tag = tag
        self.fields = fields
        self.size: int = 1 + weight(fields)
        self._hash = hash((tag, fields))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if other.__class__ is not Data:
            return NotImplemented
        # A list of thousands of cells would overflow the C stack if this recursed.
        pending: list[tuple[Value, Value]] = [(self, other)]
        while pending:
            left, right = pending.pop()
            if left is right:
                continue
            if left.__class__ is Data:
                if right.__class__ is not Data or left._hash != right._hash or left.tag != right.tag:
                    return False
                pending.append((left.fields, right.fields))
            elif left.__class__ is tuple is right.__class__ and len(left) == len(right):
                pending += zip(left, right, strict=True)
            elif left.__class__ is right.__class__ and self.size > _SAFE_NESTING and _may_be_deep(left):
                if (pairs := _paired(left, right)) is None:
                    return False
                pending += pairs
            elif left != right:
                return False
        return True

    def __repr__(self) -> str:
        return f"Data({self.tag}, {self.fields})"


class Uniform(tuple[Value, ...]):
    """A long sequence of one integer or boolean, such as an empty block of a disk. Walks take it as one part."""

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash


@lru_cache(maxsize=4, typed=True)
def repeated(element: int, length: int) -> tuple[int, ...]:
    """The latest are kept, so that the many empty blocks of one state are one object."""
    return (element,) * length if length < LONG else Uniform((element,) * length)


class Map(dict[Value, Value]):
    """A `map`, or an `imap` that can be listed. Never changed once it is built."""

    __slots__ = ()

    def __missing__(self, key: Value) -> NoReturn:
        raise MissingKey(OUT_OF_RANGE)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Multiset(dict[Value, int]):
    """A `multiset`: each element with its count, which is above zero. Never changed once it is built."""

    __slots__ = ()

    @staticmethod
    def of(elements: Iterable[Value]) -> Multiset:
        counts = Multiset()
        for element in elements:
            counts[element] = counts.get(element, 0) + 1
        return counts

    def count(self, element: Value) -> int:
        try:
            return self.get(element, 0)
        except Unhashable:
            return sum([count for other, count in self.items() if other == element])

    def elements(self) -> tuple[Value, ...]:
        if sum(self.values()) > MAX_WEIGHT:
            raise Undefined("a multiset is too large to list")
        return tuple([element for element, count in self.items() for _ in range(count)])

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((frozenset(self.items()),))

    def __le__(self, other: Multiset) -> bool:
        return all(count <= other.get(element, 0) for element, count in self.items())

    def __lt__(self, other: Multiset) -> bool:
        return self != other and self <= other


class Infinite:
    """An `iset` or an `imap` that cannot be listed. It answers only for one element at a time."""

    __slots__ = ("contains", "lookup", "origin")

    def __init__(self, contains: Callable[[Value], bool], lookup: Callable[[Value], Value], origin: Value) -> None:
        self.origin = origin
        """The comprehension and all that it depends on. Two that have the same are equal."""
        self.contains = contains
        self.lookup = lookup

    def __contains__(self, element: Value) -> bool:
        return self.contains(element)

    def __getitem__(self, key: Value) -> Value:
        return self.lookup(key)

    def __iter__(self) -> NoReturn:
        raise Undefined("an infinite collection cannot be listed")

    __len__ = __iter__

    def __le__(self, other: object) -> NoReturn:
        raise Undefined("infinite collections cannot be compared")

    __lt__ = __gt__ = __ge__ = __le__

    def __bool__(self) -> bool:
        return True

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        if self is other or (isinstance(other, Infinite) and self.origin == other.origin):
            return True
        raise Undefined("infinite collections cannot be compared")


class Function:
    """A function as a value. `apply` and `requires` take the tuple of arguments; `text` is its Dafny source."""

    __slots__ = ("apply", "requires", "text")

    def __init__(
        self,
        apply: Callable[[tuple[Value, ...]], Value],
        text: str,
        requires: Callable[[tuple[Value, ...]], bool] = lambda arguments: True,
    ) -> None:
        self.apply = apply
        self.text = text
        self.requires = requires

    def __hash__(self) -> int:
        return len(self.text)


class Order(Function):
    """A relation between two integers that depends only on which is the larger."""

    __slots__ = ()


class _OfNull:
    """The attributes of `null`. Every other reference has its own, which hide these."""

    __get__ = refuse


class Reference(int):
    """An array or an object. `cells` holds its elements, row by row, or its fields, unless a heap says otherwise.

    So a value needs no heap to be complete, and a heap lists only what has changed.
    """

    sort: Any = _OfNull()
    """Its `Sort`. Sorts are built on values, so the class cannot be named here."""
    lengths: tuple[int, ...] = sort
    cells: Sequence[Value] = sort


NULL = Reference(FIRST_REFERENCE)

Heap = dict[Reference, list[Value]]


COLLECT: dict[str, Callable[[Sequence[Value]], Value]] = {
    "seq": tuple,
    "set": frozenset,
    "iset": frozenset,
    "multiset": Multiset.of,
}


def characters(text: str, *, is_utf16: bool) -> tuple[int, ...]:
    if is_utf16:
        encoded = text.encode("utf-16-le", "surrogatepass")
        return unpack(f"<{len(encoded) // 2}H", encoded)
    return tuple(map(ord, text))


def whole_if_possible(value: int | Fraction) -> int | Fraction:
    return value.numerator if value.denominator == 1 else value


def weight(value: Value) -> int:
    """The number of parts, or some number above `MAX_WEIGHT`.

    Collections that nest deeply with no datatype between them count as too heavy, since nothing could hash them.
    """
    total, level = 0, [value]
    for _ in range(_SAFE_NESTING):
        inner: list[Value] = []
        for value in level:
            kind = value.__class__
            if kind is Data:
                total += value.size
            elif kind is Uniform:
                total += len(value) // LONG
            elif kind is tuple or kind is frozenset or kind is Multiset or kind is Map:
                total += len(value)
                if total > MAX_WEIGHT:
                    return total
                inner += [part for part in value if part.__class__ is not int]
                if kind is Map:
                    inner += value.values()
        if not inner:
            return total
        level = inner
    return MAX_WEIGHT + 1


def bulk(values: Sequence[Value], heap: Heap) -> int:
    """The weight of these values and of what they reach, or some number above `MAX_WEIGHT`."""
    total = weight(tuple(values))
    if total > MAX_WEIGHT:
        return total
    return total + sum([weight(tuple(heap.get(found) or found.cells)) for found in references(values, heap)])


def references(values: Iterable[Value], heap: Heap) -> Iterator[Reference]:
    """Every array and object that can be reached from these values, once each."""
    pending, seen = list(values), {NULL}
    while pending:
        value = pending.pop()
        kind = value.__class__
        if kind is Reference:
            if value not in seen:
                seen.add(value)
                yield value
                pending += [cell for cell in heap.get(value) or value.cells if cell.__class__ is not int]
        elif kind is Data:
            pending += value.fields
        elif kind is tuple or kind is frozenset or kind is Multiset or kind is Map:
            pending += [part for part in value if part.__class__ is not int]
            if kind is Map:
                pending += value.values()


def _may_be_deep(value: Value) -> bool:
    return value.__class__ in (frozenset, Map, Multiset) and weight(value) > len(value) + _SAFE_NESTING


def _paired(left: Value, right: Value) -> list[tuple[Value, Value]] | None:
    """The entries of two sets, maps or multisets that must be equal if the wholes are. None if the wholes differ."""
    if len(left) != len(right):
        return None
    if isinstance(left, dict):
        left, right = left.items(), right.items()
    candidates: dict[tuple[int, int], list[Value]] = {}
    for entry in right:
        candidates.setdefault((hash(entry), weight(entry)), []).append(entry)
    pairs = []
    for entry in left:
        alike = candidates.get((hash(entry), weight(entry)), [])
        if len(alike) == 1:
            pairs.append((entry, alike[0]))
        elif entry not in alike:
            # That recursed, but into one of several equal weights, which can happen at few levels.
            return None
    return pairs
