"""Arithmetic, comparisons and conversions, chosen by the type of their operands."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import cycle
from typing import TypeVar

from dafny_binding.execute.runtime.faults import DIVISION_BY_ZERO, Exhausted, IllFormed, Undefined, Unhashable
from dafny_binding.execute.runtime.machine import MAX_NUMBER_BITS, Code, Frame, Machine, undefined
from dafny_binding.execute.runtime.sorts import INTEGRAL, NUMERIC, Sort
from dafny_binding.execute.runtime.values import Infinite, Map, Multiset, Value

Divisor = TypeVar("Divisor", bound=int | Fraction)
Operation = Callable[[Value, Value], Value]

_WORD_BITS = 256
_FRACTION_STEPS = 25
_PROBES = ((0,), (0, 1), (1, 0), (2,), (3,), (4,), (-1,))
_PROBE_STEPS = 20


def _contains(element: Value, collection: Value) -> bool:
    try:
        return element in collection
    except Unhashable:
        return element in tuple(collection)


_RELATIONS: dict[str, Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": _contains,
    "!in": lambda element, collection: not _contains(element, collection),
    "!!": lambda left, right: not any(element in right for element in left),
}
_PREFIXES: dict[str, Operation] = {
    "<": lambda left, right: len(left) < len(right) and right[: len(left)] == left,
    "<=": lambda left, right: right[: len(left)] == left,
}


def arithmetic(sign: str, sort: Sort, left: Code, right: Code) -> Code:
    # The unary pluses refuse a sequence that an ill-typed program passes off as a number, which could fill the memory.
    machine = sort.machine
    if sort.kind in ("int", "char") and sign in ("+", "-"):
        adds = sign == "+"

        def additive(frame: Frame) -> Value:
            value = left(frame) + +right(frame) if adds else left(frame) - right(frame)
            if value.bit_length() > _WORD_BITS:
                _pay_for(machine, value.bit_length())
            return value

        return additive
    operation = _operation(sign, sort)
    if operation is None:
        return undefined(f"`{sign}` cannot be applied to `{sort}`")
    if sort.kind == "int":

        def integer(frame: Frame) -> Value:
            first = +left(frame)
            value = operation(first, +right(frame))
            if value.bit_length() > _WORD_BITS or first.bit_length() > _WORD_BITS:
                _pay_for(machine, max(value.bit_length(), first.bit_length()))
            return value

        return integer
    if sort.kind == "real":
        return lambda frame: _real(machine, operation(+left(frame), +right(frame)))
    if sort.kind == "bv":
        mask = (1 << sort.width) - 1
        machine.nodes += sort.width >> 5
        return lambda frame: operation(+left(frame), +right(frame)) & mask
    flat = sort.is_flat

    def collection(frame: Frame) -> Value:
        first, second = left(frame), right(frame)
        size = len(first) + len(second)
        machine.reserve(size if sort.kind == "seq" else 4 * size)
        return operation(first, second) if flat else machine.weighed(operation(first, second))

    return collection


def relation(sign: str, sort: Sort) -> Operation:
    """`sort` is that of the right operand. Work on collections is paid for by their size."""
    plain = (_PREFIXES if sort.kind == "seq" and sign in _PREFIXES else _RELATIONS).get(sign)
    if sort.kind == "arrow" and sign in ("==", "!="):
        return lambda left, right: _same_function(sort, left, right) == (sign == "==")
    is_order = sign in ("<", "<=", ">", ">=")
    if plain is None or sort.kind == "arrow" or (is_order and sort.kind not in (*NUMERIC, "seq", "set", "multiset")):

        def refuse(left: Value, right: Value) -> Value:
            raise Undefined(f"`{sign}` cannot be computed on `{sort}`")

        return refuse
    if sort.kind == "real":
        sort.machine.nodes += 5
    machine = sort.machine
    if sort.kind == "datatype":

        def paid_by_size(left: Value, right: Value) -> Value:
            machine.fuel -= 5 * min(left.size, right.size)
            return plain(left, right)

        return paid_by_size
    if sort.kind not in ("seq", "set", "multiset", "map") or (sort.kind != "seq" and sign in ("in", "!in")):
        return plain

    def paid(left: Value, right: Value) -> Value:
        if right.__class__ is not Infinite:
            machine.fuel -= len(right) >> 2
        return plain(left, right)

    return paid


def _same_function(sort: Sort, left: Value, right: Value) -> bool:
    """A function equals itself, and none that gives another value for some argument. No more can be computed."""
    if left is right:
        return True
    *parameters, result = sort.items
    # Within a call, a type parameter may stand for any type. In the contract that is on trial it is `int`.
    numeric = ("int", "real") if sort.machine.depth else ("int", "real", "abstract")
    for numbers in _PROBES:
        sort.machine.charge(_PROBE_STEPS)
        arguments = tuple(
            [n if part.kind in numeric else part.default() for n, part in zip(cycle(numbers), parameters)]
        )
        fits = all(part.admits(argument) for part, argument in zip(parameters, arguments, strict=True))
        is_defined = fits and left.requires(arguments) and right.requires(arguments)
        if is_defined and relation("!=", result)(left.apply(arguments), right.apply(arguments)):
            return False
    raise Undefined(f"`==` cannot be computed on `{sort}`")


def conversion(source: Sort, target: Sort, operand: Code) -> Code:
    """`as`, which is defined only where the value belongs to the new type."""
    truncates = source.kind not in INTEGRAL and target.kind in INTEGRAL
    if not truncates and target.is_plain:
        return operand

    def convert(frame: Frame) -> Value:
        value = operand(frame)
        if truncates:
            if value.denominator != 1:
                raise Undefined(f"a fraction is converted to `{target}`")
            value = value.numerator
        if not target.admits(value):
            raise Undefined(f"a value is converted to `{target}`, which does not have it")
        return value

    return convert


def quotient(dividend: int, divisor: int) -> int:
    """Euclidean: the remainder is never negative."""
    return dividend // divisor if divisor > 0 else -(dividend // -not_zero(divisor))


def _remainder(dividend: int, divisor: int) -> int:
    return dividend % (divisor if divisor > 0 else -not_zero(divisor))


def not_zero(divisor: Divisor) -> Divisor:
    if not divisor:
        raise IllFormed(DIVISION_BY_ZERO)
    return divisor


def rotated(value: int, distance: int, width: int) -> int:
    """To the left."""
    if not 0 <= distance <= width:
        raise Undefined("a rotation is wider than its bit-vector")
    return (value << distance | value >> width - distance) & (1 << width) - 1


def _operation(sign: str, sort: Sort) -> Operation | None:
    if sort.kind == "bv" and sign in ("<<", ">>"):
        shift = operator.lshift if sign == "<<" else operator.rshift

        def shifted(value: int, distance: int) -> Value:
            if not 0 <= distance <= sort.width:
                raise Undefined("a shift is wider than its bit-vector")
            return shift(value, distance)

        return shifted
    return _OPERATIONS.get(sort.kind, {}).get(sign)


def _real(machine: Machine, value: int | Fraction) -> int | Fraction:
    if value.__class__ is not int:
        machine.fuel -= _FRACTION_STEPS
    numerator, denominator = value.numerator, value.denominator
    if numerator.bit_length() > _WORD_BITS or denominator.bit_length() > _WORD_BITS:
        _pay_for(machine, 2 * max(numerator.bit_length(), denominator.bit_length()))
    return numerator if denominator == 1 else value


def _pay_for(machine: Machine, bits: int) -> None:
    if bits > MAX_NUMBER_BITS:
        raise Exhausted("a number is too large")
    machine.charge((bits >> 6) + (bits >> 9) ** 2)


def _multiset_sum(left: Multiset, right: Multiset) -> Multiset:
    return Multiset({**left, **{element: left.get(element, 0) + count for element, count in right.items()}})


def _multiset_difference(left: Multiset, right: Multiset) -> Multiset:
    return Multiset({e: rest for e, count in left.items() if (rest := count - right.get(e, 0)) > 0})


_INTEGER: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": _remainder,
}
_OPERATIONS: dict[str, dict[str, Operation]] = {
    "int": _INTEGER,
    "bv": {**_INTEGER, "&": operator.and_, "|": operator.or_, "^": operator.xor},
    "real": {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": lambda dividend, divisor: Fraction(dividend, not_zero(divisor)),
    },
    "seq": {"+": operator.concat},
    "set": {"+": operator.or_, "-": operator.sub, "*": operator.and_},
    "multiset": {
        "+": _multiset_sum,
        "-": _multiset_difference,
        "*": lambda left, right: Multiset({e: min(count, right[e]) for e, count in left.items() if e in right}),
    },
    "map": {
        "+": lambda left, right: Map({**left, **right}),
        "-": lambda left, keys: Map({key: value for key, value in left.items() if key not in keys}),
    },
}
