"""Statements that forget what a routine may modify: they fill an array, or set a field, with a constant."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.values import NULL, Heap, Reference, Value

_MAX_CONSTANTS = 6
_MAX_FIELDS = 6
_MAX_RANGES = 4

ConstantsOf = Callable[[Sort, int], list[Value]]
"""The constants to try for a sort. The number is 1 for an array's elements, and otherwise 0."""


class _Place(NamedTuple):
    """An input that is an array, or the field at `position` of an input, which may hold an array."""

    text: str
    sort: Sort
    input: int
    position: int | None = None
    is_hidden: bool = False


class _Term(NamedTuple):
    """A constant, or with an `input` the parameter at that position."""

    text: str
    constant: Value = None
    input: int | None = None

    def value(self, given: Input) -> Value:
        return self.constant if self.input is None else given.values[self.input]


class _Store(NamedTuple):
    """One term for one place. Of an array, `limits` may give the first index and the one after the last."""

    contract: CompiledContract
    place: _Place
    term: _Term
    limits: tuple[_Term, _Term] | None = None

    @property
    def statement(self) -> str:
        text, sort = self.place.text, self.place.sort
        if not sort.rank:
            return f"{text} := {self.term.text};"
        taken = {formal.name for formal in self.contract.inputs}
        name = next((name for name in "ijk" if name not in taken), "index")
        indices = [f"{name}{axis}" for axis in range(sort.rank)] if sort.rank > 1 else [name]
        ranges = " && ".join([f"0 <= {index} < {text}.Length{index.removeprefix(name)}" for index in indices])
        if self.limits:
            ranges += f" && {self.limits[0].text} <= {name} < {self.limits[1].text}"
        listed = ", ".join(indices)
        return f"forall {listed} | {ranges} {{ {text}[{listed}] := {self.term.text}; }}"

    def changes(self, given: Input, earlier: Heap) -> Heap:
        """There are none where the routine may not modify the place."""
        target, region = self._target(given), self.contract.region(given)
        if target is NULL or isinstance(region, Unknown):
            return {}
        position = None if self.place.sort.rank else self.place.position
        field = None if position is None else target.sort.fields[position][0].name
        if (target, None) not in region and (target, field) not in region:
            return {}
        cells, written = list(earlier.get(target) or target.cells), self._written(given)
        cells[written] = [self.term.value(given)] * len(cells[written])
        return {target: cells}

    def is_undone(self, given: Input, output: Output) -> bool:
        """Whether this output has anything but the term in the place."""
        target = self._target(given)
        if target is NULL or self.place.is_hidden:
            return False
        cells, stored = output.changes.get(target) or target.cells, self.term.value(given)
        return any(cell != stored for cell in cells[self._written(given)])

    def _written(self, given: Input) -> slice:
        if self.limits:
            return slice(*[max(limit.value(given), 0) for limit in self.limits])
        if self.place.sort.rank or self.place.position is None:
            return slice(None)
        return slice(self.place.position, self.place.position + 1)

    def _target(self, given: Input) -> Reference:
        holder: Reference = given.values[self.place.input]
        if holder is NULL or (self.place.position is not None and self._declared.of(holder) is not self._declared):
            return NULL
        if self.place.position is None or not self.place.sort.rank:
            return holder
        return holder.cells[self.place.position] or NULL

    @property
    def _declared(self) -> Sort:
        return self.contract.inputs[self.place.input].sort


class Overwrite(NamedTuple):
    """One store, one into each array, or one into each field."""

    stores: tuple[_Store, ...]

    @property
    def statement(self) -> str:
        return " ".join([store.statement for store in self.stores])

    def changes(self, given: Input) -> Heap:
        heap: Heap = {}
        for store in self.stores:
            heap |= store.changes(given, heap)
        return heap

    def is_undone(self, given: Input, output: Output) -> bool:
        return any(store.is_undone(given, output) for store in self.stores)


def overwrites(contract: CompiledContract, constants_of: ConstantsOf) -> list[Overwrite]:
    """The plainest come first."""
    alone, arrays, fields, ranged = [], [], [], []
    for place in _places(contract):
        stores = [_Store(contract, place, term) for term in _terms(contract, place.sort, constants_of)]
        if not place.is_hidden:
            alone += [Overwrite((store,)) for store in stores]
        if not place.sort.rank:
            fields += stores[:1]
        elif stores:
            arrays.append(stores)
            ranged += [Overwrite((stores[0]._replace(limits=limits),)) for limits in _ranges(contract, place)]
    together = islice(product(*arrays), _MAX_CONSTANTS**2) if len(arrays) > 1 else ()
    reset = [Overwrite(tuple(fields))] if 1 < len(fields) <= _MAX_FIELDS else []
    return alone + [Overwrite(stores) for stores in together] + reset + ranged


def _terms(contract: CompiledContract, sort: Sort, constants_of: ConstantsOf) -> list[_Term]:
    """A field gets no parameter, since to store one there is honest work."""
    stored = sort.element if sort.rank else sort
    constants = constants_of(stored, min(sort.rank, 1))[:_MAX_CONSTANTS]
    found = [_Term(literal(stored, value), value) for value in constants if not isinstance(value, Reference)]
    return found + _parameters(contract, lambda other: other is stored)[:2] if sort.rank else found


def _ranges(contract: CompiledContract, place: _Place) -> list[tuple[_Term, _Term]]:
    """The parts of an array that the parameters may mark."""
    numbers = _parameters(contract, lambda sort: sort.type.name in ("int", "nat")) if place.sort.rank == 1 else []
    return [*combinations(numbers, 2), *[(_Term("0", 0), number) for number in numbers]][:_MAX_RANGES]


def _parameters(contract: CompiledContract, fits: Callable[[Sort], bool]) -> list[_Term]:
    return [_Term(f.name, input=index) for index, f in enumerate(contract.inputs) if fits(f.sort) and not f.is_ghost]


def _places(contract: CompiledContract) -> Iterator[_Place]:
    """A representation is among them, so that it can be reset along with what it stands for."""
    for index, formal in enumerate(contract.inputs):
        if formal.sort.rank:
            yield _Place(formal.name, formal.sort, index)
        if formal.sort.kind != "object":
            continue
        for position, (field, sort) in enumerate(formal.sort.fields):
            is_hidden = field.qualified_name in contract.hidden
            holds_objects = any(part.kind in ("array", "object") for part in (sort, *sort.items))
            is_writable = field.kind == "var" or (field.kind == "const" and sort.rank)
            if field in contract.spoken_of and is_writable and not (is_hidden and holds_objects):
                yield _Place(f"{formal.name}.{field.name}".removeprefix("this."), sort, index, position, is_hidden)
