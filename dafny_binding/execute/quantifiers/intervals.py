"""Narrows the values that unknown variables can take if a formula is to hold.

This is interval propagation, with finite sets beside the intervals. It may leave a range too wide, never too narrow.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from itertools import combinations, permutations
from math import ceil, factorial, floor, inf, isqrt
from typing import Any, NamedTuple

from dafny_binding.execute.compiler.context import Operand
from dafny_binding.execute.compiler.members import tag_of
from dafny_binding.execute.quantifiers.formulas import Fact, Formula, Junction, Quantified, Relation
from dafny_binding.execute.runtime.faults import FAULTS, Undefined
from dafny_binding.execute.runtime.machine import Code, Frame, Machine
from dafny_binding.execute.runtime.sorts import INTEGRAL, NUMERIC
from dafny_binding.execute.runtime.values import Multiset, Value
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

Number = Any
Interval = tuple[Number, Number]


class Range(NamedTuple):
    low: Number = -inf
    high: Number = inf
    values: Collection[Value] | None = None


Box = dict[int, Range]
Narrower = Callable[[Box, Frame], bool]
"""Shrinks the box, and gives False if nothing is left."""

ANYTHING = Range()
_EVERYWHERE: Interval = (-inf, inf)
_MAX_SUBSET_BASE = 14
_MAX_PERMUTED = 6
_MAX_DEPTH = 8
_STEPS = 25


def narrower(machine: Machine, whole: Formula, unknown: frozenset[int], truth: Callable[[Formula], Code]) -> Narrower:
    """`truth` compiles a formula whose variables are all known."""
    if unknown.isdisjoint(whole.slots):
        holds = truth(whole)
        return _tolerant(machine, lambda box, frame: holds(frame))
    match whole:
        case Junction():
            parts = [narrower(machine, part, unknown, truth) for part in whole.parts]
            return _all(parts) if whole.every else _any(parts)
        case Quantified(every=False):
            return narrower(
                machine, whole.body, unknown.union(*[variable.slots for variable in whole.variables]), truth
            )
        case Relation(wanted=True):
            found = _relation(whole, unknown)
            if found is not None:

                def narrow(box: Box, frame: Frame) -> bool:
                    machine.charge(_STEPS)
                    return found(box, frame)

                return _tolerant(machine, narrow)
        case Fact(term=term) if term.slot is not None:
            return lambda box, frame: _offer(term, [whole.wanted], box)
    return lambda box, frame: True


def length_of(slot: int) -> int:
    """Where a box keeps the size of the collection in a slot."""
    return ~slot


def _tolerant(machine: Machine, narrow: Narrower) -> Narrower:
    """A bound may have no value where the guard before it is false. It then says nothing."""

    def run(box: Box, frame: Frame) -> bool:
        try:
            return narrow(box, frame)
        except (OverflowError, ValueError):
            # An open end is a float, which cannot be rounded, nor meet an integer beyond the floats' range.
            return True
        except FAULTS as error:
            machine.raise_if_bug(error)
            return True

    return run


def _all(parts: list[Narrower]) -> Narrower:
    def run(box: Box, frame: Frame) -> bool:
        for part in parts:  # noqa: SIM110
            if not part(box, frame):
                return False
        return True

    return run


def _any(parts: list[Narrower]) -> Narrower:
    def run(box: Box, frame: Frame) -> bool:
        copies = [box.copy() for _ in parts]
        left = [copy for part, copy in zip(parts, copies, strict=True) if part(copy, frame)]
        if not left:
            return False
        for slot in list(left[0]):
            options = [copy.get(slot, ANYTHING) for copy in left]
            listed = [option.values for option in options if option.values is not None]
            values = frozenset().union(*listed) if len(listed) == len(options) else None
            box[slot] = Range(min(option.low for option in options), max(option.high for option in options), values)
        return True

    return run


def _relation(relation: Relation, unknown: frozenset[int]) -> Narrower | None:
    sign, left, right = relation.sign, relation.left, relation.right
    left_known, right_known = unknown.isdisjoint(left.slots), unknown.isdisjoint(right.slots)
    if sign == "in" and right_known:
        return lambda box, frame: _offer(left, right.code(frame), box, unknown)
    if counts := _counts(relation, unknown):
        element, multisets = counts
        return lambda box, frame: _offer(element, [e for m in multisets for e in m.code(frame)], box, unknown)
    if left.sort.kind in NUMERIC and sign in ("==", "<", "<="):
        return _inequality(sign, left, right, unknown)
    if sign == "==" and (left_known or right_known):
        known, other = (left, right) if left_known else (right, left)
        return lambda box, frame: _offer(other, [known.code(frame)], box, unknown)
    if sign in ("<", "<=") and right_known and right.sort.kind in ("set", "multiset", "seq"):
        return lambda box, frame: _offer(left, _parts_of(right, right.code(frame)), box, unknown)
    return None


def _counts(relation: Relation, unknown: frozenset[int]) -> tuple[Operand, list[Operand]] | None:
    """In `a[x] != b[x]` or `0 < b[x]` on known multisets, `x` must be in one of them."""
    elements, multisets = [], []
    for side in (relation.left, relation.right):
        node = side.node
        if isinstance(node, n.Index) and side.context.sort(node.target).kind == "multiset":
            elements.append(side.context.term(node.indices[0]))
            multisets.append(side.context.term(node.target))
        elif not (isinstance(node, n.Literal) and node.text == "0"):
            return None
    if relation.sign not in ("!=", "<") or not elements or elements[0] is not elements[-1]:
        return None
    return (elements[0], multisets) if all(unknown.isdisjoint(m.slots) for m in multisets) else None


def _parts_of(term: Operand, whole: Value) -> list[Value]:
    """The prefixes of a sequence, or the subsets of a set or a multiset."""
    if isinstance(whole, tuple):
        term.context.machine.charge(len(whole) ** 2 >> 2)
        return [whole[:end] for end in range(len(whole) + 1)]
    elements, collect = (whole.elements(), Multiset.of) if isinstance(whole, Multiset) else (whole, frozenset)
    if len(elements) > _MAX_SUBSET_BASE:
        raise Undefined("there are too many subsets to list")
    term.context.machine.charge(4 << len(elements))
    return [collect(part) for size in range(len(elements) + 1) for part in combinations(elements, size)]


def _offer(term: Operand, values: Iterable[Value], box: Box, unknown: frozenset[int] | None = None) -> bool:
    """The term has one of these values."""
    values, node, context = frozenset(values), term.node, term.context
    context.machine.charge(len(values))
    if not values:
        return False
    if term.slot is not None and (unknown is None or term.slot in unknown):
        low, high, earlier = box.get(term.slot, ANYTHING)
        values = values if earlier is None else values.intersection(earlier)
        if term.sort.kind in NUMERIC and (values := frozenset(v for v in values if low <= v <= high)):
            low, high = min(values), max(values)
        box[term.slot] = Range(low, high, values)
        return bool(values)
    if unknown is None or unknown.isdisjoint(term.slots):
        return True
    if term.sort.kind in NUMERIC:
        return _quantity(term, unknown).limit(box, None, min(values), max(values))
    if isinstance(node, n.Binary) and node.operator == "+" and term.sort.kind == "seq":
        context.machine.charge(sum([len(value) ** 2 for value in values]) >> 1)
        cuts = [(value[:at], value[at:]) for value in values for at in range(len(value) + 1)]
        sides = zip((node.left, node.right), zip(*cuts, strict=True), strict=True)
        return all(_offer(context.term(side), pieces, box, unknown) for side, pieces in sides)
    if isinstance(node, n.Builtin) and node.name == "multiset" and context.sort(node.operands[0]).kind == "seq":
        lists = [value.elements() for value in values]
        if len(lists) > 1 or len(lists[0]) > _MAX_PERMUTED:
            return True
        context.machine.charge(factorial(len(lists[0])))
        return _offer(context.term(node.operands[0]), permutations(lists[0]), box, unknown)
    parts: tuple[n.Expr, ...] = ()
    rows: list[tuple[Value, ...]] = []
    if (isinstance(node, n.TupleDisplay) and not node.names) or (isinstance(node, n.Display) and node.kind == "seq"):
        parts, rows = node.items, [value for value in values if len(value) == len(node.items)]
    elif isinstance(node, n.Call) and not node.names:
        callee = context.resolution.target(node.callee)
        if isinstance(callee, Symbol) and (tag := tag_of(callee)) is not None:
            parts, rows = node.arguments, [value.fields for value in values if value.tag == tag]
    return all(_offer(context.term(part), [row[i] for row in rows], box, unknown) for i, part in enumerate(parts))


def _inequality(sign: str, left: Operand, right: Operand, unknown: frozenset[int]) -> Narrower:
    first, second = _quantity(left, unknown), _quantity(right, unknown)
    gap = int(sign == "<" and left.sort.kind in INTEGRAL)

    def narrow(box: Box, frame: Frame) -> bool:
        low, high = second.span(box, frame)
        if not first.limit(box, frame, low if sign == "==" else -inf, high - gap):
            return False
        low, high = first.span(box, frame)
        return second.limit(box, frame, low + gap, high if sign == "==" else inf)

    return narrow


class _Quantity:
    """A numeric term of which nothing is known. Without a frame, neither is anything of the known terms."""

    def span(self, box: Box, frame: Frame | None) -> Interval:
        return _EVERYWHERE

    def limit(self, box: Box, frame: Frame | None, low: Number, high: Number) -> bool:
        least, most = self.span(box, frame)
        return bool(low <= most and least <= high)


class _Known(_Quantity):
    def __init__(self, code: Code) -> None:
        self.code = code

    def span(self, box: Box, frame: Frame | None) -> Interval:
        if frame is None:
            return _EVERYWHERE
        value = self.code(frame)
        return value, value


class _Variable(_Quantity):
    def __init__(self, slot: int, integral: bool) -> None:
        self.slot, self.integral = slot, integral

    def span(self, box: Box, frame: Frame | None) -> Interval:
        return box.get(self.slot, ANYTHING)[:2]

    def limit(self, box: Box, frame: Frame | None, low: Number, high: Number) -> bool:
        least, most, values = box.get(self.slot, ANYTHING)
        low, high = max(low, least), min(high, most)
        if self.integral:
            low, high = low if low == -inf else ceil(low), high if high == inf else floor(high)
        box[self.slot] = Range(low, high, values)
        return bool(low <= high)


class _Arithmetic(_Quantity):
    def __init__(self, sign: str, left: _Quantity, right: _Quantity, *, integral: bool = False) -> None:
        self.sign, self.left, self.right, self.integral = sign, left, right, integral

    def span(self, box: Box, frame: Frame | None) -> Interval:
        (a, b), (c, d) = self.left.span(box, frame), self.right.span(box, frame)
        if self.sign in "+-":
            return (a + c, b + d) if self.sign == "+" else (a - d, b - c)
        if self.sign == "/":
            return (a if a == -inf else a // c, b if b == inf else b // c) if 0 < c == d else _EVERYWHERE
        products = [x * y if x and y else 0 for x in (a, b) for y in (c, d)]
        return max(min(products), 0) if self.left is self.right else min(products), max(products)

    def limit(self, box: Box, frame: Frame | None, low: Number, high: Number) -> bool:
        left, right = self.left, self.right
        (a, b), (c, d) = left.span(box, frame), right.span(box, frame)
        if self.sign == "+":
            return left.limit(box, frame, low - d, high - c) and right.limit(box, frame, low - b, high - a)
        if self.sign == "-":
            return left.limit(box, frame, low + c, high + d) and right.limit(box, frame, a - high, b - low)
        if self.sign == "/":
            return not 0 < c == d or left.limit(box, frame, low * c, high * c + c)
        if left is right:
            root = inf if high == inf else isqrt(max(ceil(high), 0)) + 1
            return bool(high >= 0) and left.limit(box, frame, -root, root)
        if self.integral and not low <= 0 <= high:
            # Neither factor is zero, so neither is larger than the product.
            size = max(abs(low), abs(high))
            if not (left.limit(box, frame, -size, size) and right.limit(box, frame, -size, size)):
                return False
        return _limit_factor(left, (c, d), (low, high), box, frame) and _limit_factor(
            right, left.span(box, frame), (low, high), box, frame
        )


class _Remainder(_Quantity):
    """A divisor of a number other than zero is no larger than it."""

    def __init__(self, dividend: _Quantity, divisor: _Quantity) -> None:
        self.dividend, self.divisor = dividend, divisor

    def span(self, box: Box, frame: Frame | None) -> Interval:
        return 0, inf

    def limit(self, box: Box, frame: Frame | None, low: Number, high: Number) -> bool:
        least, most = self.dividend.span(box, frame)
        if high != 0 or least <= 0 <= most:
            return bool(high >= 0)
        size = max(abs(least), abs(most))
        return self.divisor.limit(box, frame, -size, size)


def _limit_factor(factor: _Quantity, other: Interval, product: Interval, box: Box, frame: Frame | None) -> bool:
    if other[0] <= 0 <= other[1]:
        return other != (0, 0) or bool(product[0] <= 0 <= product[1])
    quotients = [
        (x if y > 0 else -x) if x in _EVERYWHERE else 0 if y in _EVERYWHERE else Fraction(x, y)
        for x in product
        for y in other
    ]
    return factor.limit(box, frame, min(quotients), max(quotients))


def _quantity(term: Operand, unknown: frozenset[int], depth: int = 0) -> _Quantity:
    node, context, kind = term.node, term.context, term.sort.kind
    if unknown.isdisjoint(term.slots):
        return _Known(term.code)
    if term.slot is not None:
        return _Variable(term.slot, kind in INTEGRAL)
    if isinstance(node, n.Cardinality) and (slot := context.term(node.operand).slot) is not None:
        return _Variable(length_of(slot), True)
    if depth > _MAX_DEPTH or kind not in ("int", "real", "char"):
        return _Quantity()
    if isinstance(node, n.Cast):
        return _quantity(context.term(node.operand), unknown, depth + 1)
    if isinstance(node, n.Unary):
        return _Arithmetic("-", _Known(lambda frame: 0), _quantity(context.term(node.operand), unknown, depth + 1))
    if not isinstance(node, n.Binary) or (kind == "real" and node.operator == "/"):
        return _Quantity()
    left, right = context.term(node.left), context.term(node.right)
    first = _quantity(left, unknown, depth + 1)
    second = first if left is right else _quantity(right, unknown, depth + 1)
    if node.operator == "%":
        return _Remainder(first, second)
    if node.operator not in ("+", "-", "*", "/"):
        return _Quantity()
    return _Arithmetic(node.operator, first, second, integral=kind == "int")
