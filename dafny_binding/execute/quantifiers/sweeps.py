"""Finds the values of a variable without bounds, where a condition does nothing with it, or its parts, but compare.

`forall x :: Count(s, x) == Count(t, x)` has no bounds, yet each value that is in neither sequence takes the same path
through `Count`. So the condition is run on a probe, which notes how far the next value is that it was compared with.
One run then stands for every value up to there, and the next starts from there.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import ceil, inf
from typing import NoReturn

from dafny_binding.execute.compiler.context import Operand, slot_of
from dafny_binding.execute.quantifiers.intervals import Interval, Number
from dafny_binding.execute.runtime.faults import FAULTS, ILL_TYPED, Undefined, Unhashable, refuse
from dafny_binding.execute.runtime.machine import Code, Frame, Machine
from dafny_binding.execute.runtime.sorts import Sort
from dafny_binding.execute.runtime.values import Value

SWEPT = frozenset({"int", "char", "abstract"})

_MAX_STRETCHES = 200
_MAX_ROWS = 5_000
_STEPS_PER_COMPARISON = 6


def stretches(variable: Operand, condition: Code, within: Interval, frame: Frame) -> list[Interval] | None:
    """The ranges of an integer or a character on which the condition holds. None if it does more than compare it."""
    slot = slot_of(variable)
    try:
        return _sweep(variable.sort, within, lambda probe: frame.update({slot: probe}) or condition(frame))
    except FAULTS as error:
        variable.context.machine.raise_if_bug(error)
        return None
    finally:
        frame.pop(slot, None)


def rows(variable: Operand, parts: Sequence[Sort], condition: Code, frame: Frame) -> list[tuple[Value, ...]] | None:
    """The tuples, or the sequences of one length, that the condition may hold of. None if they cannot be listed.

    They are built a part at a time. The later parts have no value yet, so only a definite "no" rules a start out.
    """
    slot, found = slot_of(variable), [tuple[Value, ...]()]

    def may_hold(start: tuple[Value, ...], part: Value) -> bool:
        frame[slot] = (*start, part, *[_Blank() for _ in parts[len(start) + 1 :]])
        variable.context.machine.charge(_STEPS_PER_COMPARISON + len(parts))
        try:
            return bool(condition(frame))
        except FAULTS as error:
            variable.context.machine.raise_if_bug(error)
            return True
        finally:
            del frame[slot]

    for sort in parts:
        starts, found = found, []
        for start in starts:
            options = _options(sort, partial(may_hold, start))
            if options is None or len(found) + len(options) > _MAX_ROWS:
                return None
            found += [(*start, option) for option in options]
    return found


def _options(sort: Sort, holds: Callable[[Value], bool]) -> list[Value] | None:
    if sort.kind not in SWEPT:
        return None if sort.listed is None else list(filter(holds, sort.listed))
    low, high = sort.limits
    spans = _sweep(sort, (-inf if low is None else low, inf if high is None else high), holds)
    if spans is None or any(low == -inf or high > low + _MAX_ROWS for low, high in spans):
        return None
    return [value for low, high in spans for value in range(low, high + 1)]


def _sweep(sort: Sort, within: Interval, holds: Callable[[Value], bool]) -> list[Interval] | None:
    (low, high), found = within, []
    for _ in range(_MAX_STRETCHES):
        probe = _Probe(sort.machine, low, high)
        if holds(probe):
            found.append((low, probe.high))
        if probe.high == high:
            return found
        low = probe.high + 1
    return None


def _comparison(compare: Callable[[Number, Number], bool]) -> Callable[["_Probe", object], bool]:
    def method(probe: "_Probe", other: object) -> bool:
        if not isinstance(other, int | Fraction):
            raise Undefined("a value without bounds is compared with another")
        probe.machine.charge(_STEPS_PER_COMPARISON)
        if other >= probe.low:
            probe.high = min(probe.high, max(ceil(other) - 1, probe.low))
        return compare(probe.low, other)

    return method


def _refuse(blank: object, other: object = None) -> NoReturn:
    raise Undefined("a value is not known yet")


def _unhashable(blank: object) -> NoReturn:
    raise Unhashable(ILL_TYPED)


class _Blank:
    """A stand-in for any value, so every use of it is a fault."""

    __slots__ = ()

    __eq__ = __ne__ = __bool__ = _refuse
    __hash__ = _unhashable
    __lt__ = __le__ = __gt__ = __ge__ = __pos__ = __neg__ = __index__ = __floor__ = refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = __xor__ = refuse
    __getattr__ = __getitem__ = __len__ = __iter__ = __contains__ = refuse


class _Probe(_Blank):
    """Every integer from `low` to `high`, all of which have compared alike so far."""

    __slots__ = ("high", "low", "machine")

    def __init__(self, machine: Machine, low: Number, high: Number) -> None:
        self.machine, self.low, self.high = machine, low, high

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)  # type: ignore[assignment]
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)  # type: ignore[assignment]
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)  # type: ignore[assignment]
    __hash__ = _unhashable
