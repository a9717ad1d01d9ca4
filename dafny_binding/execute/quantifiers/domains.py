"""Which values of its variables a quantifier has to try.

Most quantifiers state their bounds outright (`0 <= i < j < |s|`, `x in s`), and get code that reads them directly. The
others are narrowed when they run, or swept. What is still without bounds then is sampled, which can find an instance
but can never show that there is none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from math import inf

from dafny_binding.execute.compiler.context import Operand, slot_of
from dafny_binding.execute.quantifiers.formulas import Formula, Relation, all_of, conjuncts, type_constraints
from dafny_binding.execute.quantifiers.intervals import Box, Interval, Narrower, Range, length_of, narrower
from dafny_binding.execute.quantifiers.sweeps import SWEPT, rows, stretches
from dafny_binding.execute.runtime.faults import FAULTS, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, Machine
from dafny_binding.execute.runtime.sorts import INTEGRAL, NUMERIC, Sort
from dafny_binding.execute.runtime.values import Data, Value

Domain = Callable[[Frame], tuple[Iterable[Value], bool]]
"""Gives values for one variable, and whether they are all that could matter."""

FormulaCompiler = Callable[[Formula], Code]
_Bound = tuple[Code, int]

_WIDE = 200
_VERY_WIDE = 5_000
_FAILED_SWEEPS = 4
_MAX_LISTED_LENGTH = 12
_ROUNDS = 4
_SAMPLES = 24
_MAX_ORDERED = 8


def domains(
    variables: Sequence[Operand], condition: Formula, nearby: Sequence[Operand], truth: FormulaCompiler
) -> list[tuple[Operand, Domain]]:
    """The variables in the order to bind them, so that every solution of the condition is reached.

    Samples are drawn from the values of the `nearby` terms, among others.
    """
    condition = all_of([*[c for variable in variables for c in type_constraints(variable)], condition])
    relations = [part for part in conjuncts(condition) if isinstance(part, Relation) and part.wanted]
    waiting, found = list(variables), []
    while waiting:
        waiting[0].context.machine.charge(20 + len(relations) + len(waiting))
        unknown = {slot_of(variable): variable for variable in waiting}
        stated = ((variable, _stated(variable, relations, unknown)) for variable in waiting[:_MAX_ORDERED])
        variable, direct = next((pair for pair in stated if pair[1] is not None), (waiting[0], None))
        narrowed = _narrowed(variable, list(waiting), condition, nearby, truth)
        found.append((variable, _either(variable.context.machine, direct, narrowed) if direct else narrowed))
        waiting.remove(variable)
    return found


def extent(variable: Operand, truth: FormulaCompiler) -> Range:
    """What its type alone allows a variable."""
    narrow = narrower(variable.context.machine, all_of(type_constraints(variable)), variable.slots, truth)
    box = _box([variable], narrow, {})
    return box[slot_of(variable)] if box else Range(0, 0)


def _either(machine: Machine, direct: Code, narrowed: Domain) -> Domain:
    def domain(frame: Frame) -> tuple[Iterable[Value], bool]:
        try:
            values = direct(frame)
        except FAULTS as error:
            machine.raise_if_bug(error)
            return narrowed(frame)
        if values.__class__ is range and values.stop - values.start > _WIDE:
            fewer, complete = narrowed(frame)
            return fewer if complete else values, True
        return values, True

    return domain


def _stated(variable: Operand, relations: list[Relation], unknown: dict[int, Operand]) -> Code | None:
    """Code for the values, where the formula gives them in terms of what is known."""
    for sign in ("==", "in"):
        for relation in relations:
            sides = [(relation.left, relation.right)]
            if sign == "==":
                sides.append((relation.right, relation.left))
            for one, other in sides:
                if relation.sign == sign and one.slot == variable.slot and other.slots.isdisjoint(unknown):
                    return _only(other.code) if sign == "==" else _members(other.code)
    if variable.sort.kind not in INTEGRAL:
        listed = variable.sort.listed
        return None if listed is None else lambda frame: listed
    lows = _bounds(variable, relations, unknown, {slot_of(variable)}, upper=False)
    highs = _bounds(variable, relations, unknown, {slot_of(variable)}, upper=True)
    if not lows or not highs:
        return None
    if len(lows) == len(highs) == 1:
        (low, above), (high, below) = lows[0], highs[0]
        return lambda frame: range(low(frame) + above, high(frame) - below + 1)
    return lambda frame: range(
        max([low(frame) + gap for low, gap in lows]), min([high(frame) - gap for high, gap in highs]) + 1
    )


def _only(value: Code) -> Code:
    return lambda frame: (value(frame),)


def _members(collection: Code) -> Code:
    return lambda frame: iter(collection(frame))


def _bounds(
    variable: Operand, relations: list[Relation], unknown: dict[int, Operand], seen: set[int], *, upper: bool
) -> list[_Bound]:
    """Each bound with its distance from the variable. In `i < j < n`, `n` bounds `i` at a distance of two."""
    found: list[_Bound] = []
    variable.context.machine.charge(len(relations))
    for relation in relations:
        near, far = (relation.left, relation.right) if upper else (relation.right, relation.left)
        if relation.sign not in ("<", "<=") or near.slot != variable.slot:
            continue
        gap = int(relation.sign == "<")
        if far.slots.isdisjoint(unknown):
            found.append((far.code, gap))
        elif far.slot is not None and far.slot not in seen:
            seen.add(far.slot)
            found += [(code, gap + more) for code, more in _bounds(far, relations, unknown, seen, upper=upper)]
    limit = variable.sort.limits[upper]
    return found if limit is None else [*found, (lambda frame: limit, 0)]


def _narrowed(
    variable: Operand, unknown: list[Operand], condition: Formula, nearby: Sequence[Operand], truth: FormulaCompiler
) -> Domain:
    narrow: Narrower | None = None
    sort, slot = variable.sort, slot_of(variable)
    sweeps = _FAILED_SWEEPS if len(unknown) == 1 and sort.kind in (*SWEPT, "tuple", "seq") else 0
    holds: Code | None = None

    def domain(frame: Frame) -> tuple[Iterable[Value], bool]:
        nonlocal narrow, holds, sweeps
        narrow = narrow or narrower(sort.machine, condition, frozenset(map(slot_of, unknown)), truth)
        box = _box(unknown, narrow, frame)
        if box is None:
            return (), True
        low, high, values = box[slot]
        if values is not None:
            return values, True
        if sweeps and (low == -inf or high > low + _VERY_WIDE):
            holds = holds or truth(condition)
            if (found := _swept(variable, holds, box, frame)) is not None:
                sweeps = _FAILED_SWEEPS
                return found
            sweeps -= 1
        if sort.kind in INTEGRAL and low != -inf and high != inf:
            return range(low, high + 1), True
        if sort.kind == "real" and low == high:
            return (low,), True
        if sort.listed is not None:
            return sort.listed, True
        return _samples(sort, box[slot], nearby, frame)[: _SAMPLES * 2 // (1 + len(unknown))], False

    return domain


def _swept(variable: Operand, holds: Code, box: Box, frame: Frame) -> tuple[Iterable[Value], bool] | None:
    sort, slot = variable.sort, slot_of(variable)
    if sort.kind in SWEPT:
        spans = stretches(variable, holds, box[slot][:2], frame)
        return None if spans is None else _within(spans)
    shortest, longest, _ = box.get(length_of(slot), Range())
    if sort.kind == "seq" and longest > _MAX_LISTED_LENGTH:
        return None
    shapes = (
        [sort.items] if sort.kind == "tuple" else [(sort.element,) * n for n in range(max(shortest, 0), longest + 1)]
    )
    found: list[Value] = []
    for parts in shapes:
        if (more := rows(variable, parts, holds, frame)) is None:
            return None
        found += more
    return found, True


def _within(spans: list[Interval]) -> tuple[Iterable[Value], bool]:
    """Of a span without an end, a few values stand for the rest."""
    ranges = []
    for low, high in spans:
        if high == inf:
            start = 0 if low == -inf else low
            ranges.append(range(start, start + _SAMPLES))
        else:
            ranges.append(range(high, high - _SAMPLES, -1) if low == -inf else range(low, high + 1))
    return chain.from_iterable(ranges), all(low != -inf and high != inf for low, high in spans)


def _box(unknown: list[Operand], narrow: Narrower, frame: Frame) -> Box | None:
    box: Box = {}
    for variable in unknown:
        low, high = variable.sort.limits
        box[slot_of(variable)] = Range(-inf if low is None else low, inf if high is None else high)
    for _ in range(_ROUNDS):
        before = box.copy()
        if not narrow(box, frame):
            return None
        if box == before or (len(box) == 1 and box[slot_of(unknown[0])].values is not None):
            break
    return box


def _samples(sort: Sort, within: Range, nearby: Sequence[Operand], frame: Frame) -> list[Value]:
    found = _values_nearby(sort, nearby, frame)
    sort.machine.charge(60)
    if sort.kind in NUMERIC:
        low, high = within.low, within.high
        origin = low if low != -inf else high if high != inf else 0
        near = [origin + sign * step for step in range(_SAMPLES) for sign in (1, -1)]
        if sort.kind == "real":
            middle = [Fraction(low + high, 2)] if low != -inf and high != inf else []
            near = [*middle, origin + Fraction(1, 2), origin - Fraction(1, 2), *near]
        found = [value for value in (*near[:6], *found[: _SAMPLES // 2], *near[6:]) if low <= value <= high]
    elif sort.kind in ("seq", "set", "multiset", "map"):
        found += [sort.default()]
        found += [whole[:end] for whole in found[:2] if sort.kind == "seq" for end in range(min(len(whole), 6))]
    elif sort.kind == "datatype":
        found += [Data(case.tag) for case in sort.cases[:_SAMPLES] if not case.sorts]
    return list(dict.fromkeys(found))


def _values_nearby(sort: Sort, nearby: Sequence[Operand], frame: Frame) -> list[Value]:
    """The values of this type that the terms have or hold."""
    pending, found = [], []
    for term in nearby[:_SAMPLES]:
        try:
            pending.append((term.sort, term.code(frame)))
        except (KeyError, Undefined) as error:
            sort.machine.raise_if_bug(error)
    for other, value in pending:
        if other.shape == sort.shape and sort.kind != "unknown":
            found.append(value)
        if len(pending) < 2 * _SAMPLES and other.kind not in NUMERIC:
            parts = other.parts(value)
            sort.machine.charge(2 * len(parts))
            pending += parts[:_SAMPLES]
    return list(dict.fromkeys(found))
