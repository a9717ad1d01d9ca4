"""Numbers among the results that a contract bounds on one side only."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dafny_binding.execute.contract import Input, Output
from dafny_binding.execute.pairs import Pair, is_failure
from dafny_binding.execute.runtime.machine import Unknown
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.values import NULL, Data, Value
from dafny_binding.execute.trial import Trial
from dafny_binding.semantics.names.signatures import signature

Tried = Sequence[tuple[Input, Output | None]]

_DISTANCES = (1, 2, 7, 1_000, 1_000_000)
"""From an accepted answer. The near ones tell a bound from a condition such as "even", and the far from a tolerance."""
_BEYOND_REACH = 10**30
_LEAST_ROOM = 100
"""A type with fewer values beyond the answer bounds it well enough."""
_MAX_FIELDS = 4
"""A record with more is a state, and a contract seldom means to fix all of that."""
_MAX_NESTING = 2
_MAX_NUMBERS = 8


class _Step(NamedTuple):
    """To a field of the datatype's case that has this tag, or with None to a part of a tuple."""

    tag: int | None
    position: int


class NumericOutput(NamedTuple):
    """A numeric result, or a numeric field within the result at `result`. `path` is a Dafny expression."""

    path: str
    sort: Sort
    result: int
    steps: tuple[_Step, ...] = ()

    def within(self, output: Output) -> Value:
        """None where the result is another case of its datatype."""
        value = output.values[self.result]
        for tag, position in self.steps:
            if tag is not None and value.tag != tag:
                return None
            value = value[position] if tag is None else value.fields[position]
        return value

    def replaced(self, output: Output, new: Value) -> Output:
        return Output(_replaced(output.values, (_Step(None, self.result), *self.steps), new), output.changes)


class Bound(NamedTuple):
    """One side of a number: `sign` is 1 for the upper, and -1 for the lower."""

    trial: Trial
    number: NumericOutput
    sign: int
    skips_defaults: bool
    """Whether to leave out failures and empty inputs. With nothing to measure, a contract often fixes a default."""

    def is_open(self, tried: Tried) -> bool | None:
        """Whether every value beyond the answer is accepted too. None if no answer has room beyond it."""
        contract, steps, has_room = self.trial.contract, self.trial.outputs.steps, False
        for given, right in self._answered(tried):
            for other in self._far(right):
                if contract.accepts(given, other, steps) is not True:
                    return False
                has_room = True
        return has_room or None

    def follows_input(self, tried: Tried) -> bool:
        """Whether the other side moves with the input. One that does not, as in `code > 0`, only says what is valid."""
        contract, steps, answered = self.trial.contract, self.trial.outputs.steps, list(self._answered(tried))
        furthest = (min if self.sign > 0 else max)(self.number.within(right) for _, right in answered)
        others = [(given, self.number.replaced(right, furthest)) for given, right in answered]
        return any(contract.accepts(given, other, steps) is False for given, other in others)

    def pair(self, tried: Tried) -> Pair:
        """An answer, and one far beyond it. The bound must be open."""
        given, right = next((given, right) for given, right in self._answered(tried) if self._far(right))
        return Pair(given, right, self._far(right)[: len(_DISTANCES)][-1])

    def _answered(self, tried: Tried) -> Iterator[tuple[Input, Output]]:
        for given, right in tried:
            if (
                right
                and self.number.within(right) is not None
                and not (self.skips_defaults and self._is_default(given, right))
            ):
                yield given, right

    def _is_default(self, given: Input, right: Output) -> bool:
        has_failed = any(value is False for value in right.values[:1] + right.values[-1:])
        inputs = zip(self.trial.contract.inputs, given.values, strict=True)
        sizes = [size for formal, value in inputs if (size := _size(formal.sort, value)) is not None]
        return has_failed or (bool(sizes) and not any(sizes))

    def _extent(self) -> tuple[Value, Value]:
        trial = self.trial
        found = trial.machine.attempt(trial.inputs.generator.extent, self.number.sort, trial.outputs.steps)
        return (0, 0) if isinstance(found, Unknown) else found

    def _far(self, right: Output) -> list[Output]:
        """Outputs with the number moved ever further to this side, as far as its type goes."""
        (low, high), value = self._extent(), self.number.within(right)
        room = min(high - value if self.sign > 0 else value - low, _BEYOND_REACH)
        if low == high or room < _LEAST_ROOM or (self.sign < 0 and low == 0):
            return []
        moved = [value + self.sign * distance for distance in (*_DISTANCES, room) if distance <= room]
        return [self.number.replaced(right, far) for far in moved]


def open_bounds(trial: Trial) -> Iterator[Bound]:
    """Those that are open on the inputs that have been tried."""
    results = [(index, result) for index, result in enumerate(trial.contract.results) if not result.is_ghost]
    depth = 0 if trial.inputs.is_large else _MAX_NESTING
    numbers = (
        found for index, result in results for found in _numbers(NumericOutput(result.name, result.sort, index), depth)
    )
    for number in islice(numbers, _MAX_NUMBERS):
        everywhere = None if number.steps else _one_open_side(trial, number, skips_defaults=False)
        bound = everywhere or _one_open_side(trial, number, skips_defaults=True)
        if bound and (everywhere or bound.follows_input(trial.tried)):
            yield bound


def _one_open_side(trial: Trial, number: NumericOutput, *, skips_defaults: bool) -> Bound | None:
    """Where it is open both ways, nothing bounds it at all, and that is another fault."""
    sides = [Bound(trial, number, sign, skips_defaults) for sign in (1, -1)]
    found = [side for side in sides if side.is_open(trial.tried)]
    return found[0] if len(found) == 1 else None


def _numbers(whole: NumericOutput, depth: int) -> Iterator[NumericOutput]:
    if whole.sort.kind in ("int", "real", "bv"):
        yield whole
    elif depth:
        for name, sort, step in _fields(whole.sort):
            yield from _numbers(
                NumericOutput(f"{whole.path}.{name}", sort, whole.result, (*whole.steps, step)), depth - 1
            )


def _fields(sort: Sort) -> Iterator[tuple[str, Sort, _Step]]:
    """Leaves out ghost fields, and what comes with a failure."""
    if sort.kind == "tuple":
        yield from ((str(at), item, _Step(None, at)) for at, item in enumerate(sort.items))
    for case in sort.cases if sort.kind == "datatype" else ():
        if len(case.sorts) <= _MAX_FIELDS and not is_failure(case):
            for at, field in enumerate(signature(case.symbol).parameters):
                if field.name and "ghost" not in field.modifiers:
                    yield field.name, case.sorts[at], _Step(case.tag, at)


def _replaced(whole: Value, steps: Sequence[_Step], new: Value) -> Value:
    if not steps:
        return new
    tag, position = steps[0]
    parts = list(whole if tag is None else whole.fields)
    parts[position] = _replaced(parts[position], steps[1:], new)
    return tuple(parts) if tag is None else Data(whole.tag, tuple(parts))


def _size(sort: Sort, value: Value) -> int | None:
    """None for what is no finite collection."""
    if sort.rank:
        return 0 if value is NULL else len(value.cells)
    return len(value) if sort.kind in ("seq", "set", "multiset", "map") else None
