"""Decides a condition for every integer, where it does nothing with the integer but compare it.

`forall x :: Count(s, x) == Count(t, x)` has no bounds, yet each value that is in neither sequence takes the same path
through `Count`. So the condition is run on a probe, which notes how far the next value is that it was compared with.
One run then stands for every value up to there, and the next starts from there.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import ceil
from typing import NoReturn

from dafny_binding.execute.context import Term, slot_of
from dafny_binding.execute.intervals import Number, Span
from dafny_binding.execute.machine import FAULTS, Code, Frame, Machine
from dafny_binding.execute.values import Undefined

_MAX_STRETCHES = 200
_STEPS_PER_COMPARISON = 6


def stretches(variable: Term, condition: Code, within: Span, frame: Frame) -> list[Span] | None:
    """The ranges of an integer or a character on which the condition holds. None if it does more than compare it."""
    (low, high), slot, found = within, slot_of(variable), []
    try:
        for _ in range(_MAX_STRETCHES):
            probe = frame[slot] = _Probe(variable.context.machine, low, high)
            if condition(frame):
                found.append((low, probe.high))
            if probe.high == high:
                return found
            low = probe.high + 1
    except FAULTS:
        pass
    finally:
        del frame[slot]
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


class _Probe:
    """Every integer from `low` to `high`, all of which have compared alike so far. Any other use of it is a fault.

    That includes hashing, so code that looks a value up falls back on comparing it where it gets a `TypeError`.
    """

    __slots__ = ("high", "low", "machine")

    def __init__(self, machine: Machine, low: Number, high: Number) -> None:
        self.machine, self.low, self.high = machine, low, high

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __hash__ = None  # type: ignore[assignment]

    def __bool__(self) -> NoReturn:
        raise TypeError("a number is not a condition")
