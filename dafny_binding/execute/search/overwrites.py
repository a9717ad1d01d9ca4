"""Statements that forget what a routine may modify: they fill an array, or set a field, with a constant."""

from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import NamedTuple

from dafny_binding.execute.contract import CompiledContract, Input, Output
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.values import NULL, Heap, Reference, Value

_MAX_CONSTANTS = 6


class _Place(NamedTuple):
    """An input that is an array, or the field at `position` of an input, which may hold an array."""

    text: str
    sort: Sort
    input: int
    position: int | None = None


class _Store(NamedTuple):
    """One constant for one place."""

    contract: CompiledContract
    place: _Place
    constant: Value

    @property
    def statement(self) -> str:
        text, sort = self.place.text, self.place.sort
        if not sort.rank:
            return f"{text} := {literal(sort, self.constant)};"
        indices = [f"i{axis}" for axis in range(sort.rank)] if sort.rank > 1 else ["i"]
        ranges = " && ".join([f"0 <= {index} < {text}.Length{index[1:]}" for index in indices])
        listed = ", ".join(indices)
        return f"forall {listed} | {ranges} {{ {text}[{listed}] := {literal(sort.element, self.constant)}; }}"

    def changes(self, given: Input) -> Heap:
        """There are none where the routine may not modify the place."""
        target, position = self._target(given), self.place.position
        region = self.contract.region(given)
        if target is NULL or isinstance(region, Unknown):
            return {}
        if self.place.sort.rank or position is None:
            return {target: [self.constant] * len(target.cells)} if (target, None) in region else {}
        cells = list(target.cells)
        cells[position] = self.constant
        return {target: cells} if {(target, None), (target, target.sort.fields[position][0].name)} & {*region} else {}

    def is_undone(self, given: Input, output: Output) -> bool:
        """Whether this output has anything but the constant in the place."""
        target = self._target(given)
        cells = [] if target is NULL else output.changes.get(target) or target.cells
        if not self.place.sort.rank and self.place.position is not None:
            cells = cells[self.place.position : self.place.position + 1]
        return any(cell != self.constant for cell in cells)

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
    """One store, or one into each array."""

    stores: tuple[_Store, ...]

    @property
    def statement(self) -> str:
        return " ".join([store.statement for store in self.stores])

    def changes(self, given: Input) -> Heap:
        return {target: cells for store in self.stores for target, cells in store.changes(given).items()}

    def is_undone(self, given: Input, output: Output) -> bool:
        return any(store.is_undone(given, output) for store in self.stores)


def overwrites(contract: CompiledContract, constants_of: Callable[[Sort], list[Value]]) -> list[Overwrite]:
    alone, arrays = [], []
    for place in _places(contract):
        constants = constants_of(place.sort.element if place.sort.rank else place.sort)[:_MAX_CONSTANTS]
        stores = [_Store(contract, place, constant) for constant in constants if not isinstance(constant, Reference)]
        alone += [Overwrite((store,)) for store in stores]
        if place.sort.rank and stores:
            arrays.append(stores)
    together = islice(product(*arrays), _MAX_CONSTANTS**2) if len(arrays) > 1 else ()
    return alone + [Overwrite(stores) for stores in together]


def _places(contract: CompiledContract) -> Iterator[_Place]:
    for index, formal in enumerate(contract.inputs):
        if formal.sort.rank:
            yield _Place(formal.name, formal.sort, index)
        if formal.sort.kind != "object":
            continue
        for position, (field, sort) in enumerate(formal.sort.fields):
            is_visible = field in contract.spoken_of and field.qualified_name not in contract.hidden
            if is_visible and (field.kind == "var" or (field.kind == "const" and sort.rank)):
                yield _Place(f"{formal.name}.{field.name}".removeprefix("this."), sort, index, position)
