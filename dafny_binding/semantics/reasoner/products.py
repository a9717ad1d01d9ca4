"""What the bounds on whole numbers say of their product: the few values that a factor can then have."""

from collections.abc import Mapping
from math import inf, isqrt
from typing import NamedTuple

from dafny_binding.semantics.reasoner.linear import Limit
from dafny_binding.semantics.reasoner.terms import TRUE, Term, TermMaker

# Trying a value takes a few multiplications, while keeping it makes a case for the search.
_MAX_TRIED = 2_000
_TRIED_PER_STEP = 8
_MAX_CASES = 12
# Larger limits bound nothing that could be tried, and would overflow beside `inf`.
_MAX_LIMIT = 1 << 256


class _Interval(NamedTuple):
    low: float
    high: float


def factor_cases(terms: TermMaker, product: Term, lower: Mapping[Term, Limit], upper: Mapping[Term, Limit]) -> Term:
    """A formula that follows from these bounds, in each case of which the product is linear. At worst it is `true`."""
    left, right = product.args
    whole, one, other = [_interval(term, lower, upper) for term in (product, left, right)]
    one, other = _narrowed(one, other, whole, left is right), _narrowed(other, one, whole, left is right)
    if other.high - other.low < one.high - one.low:
        left, right, one, other = right, left, other, one
    if one.high - one.low > _MAX_TRIED:
        return TRUE
    values = []
    for tried, value in enumerate(range(int(one.low), int(one.high) + 1)):
        if not tried % _TRIED_PER_STEP:
            terms.spend(1)
        if _may_give(value, _Interval(value, value) if left is right else other, whole):
            values.append(value)
            if len(values) > _MAX_CASES:
                return TRUE
    cases = []
    for value in values:
        is_value = terms.same(left, terms.constant(value))
        cases.append(terms.all_of((is_value, terms.same(product, terms.combination(((right, value),))))))
    return terms.any_of(cases)


def _interval(term: Term, lower: Mapping[Term, Limit], upper: Mapping[Term, Limit]) -> _Interval:
    constant, factors = term.data if term.op == "sum" else (0, (1,))
    atoms = term.args if term.op == "sum" else (term,)
    if any(abs(number) > _MAX_LIMIT for number in (constant, *factors)):
        return _Interval(-inf, inf)
    low = high = constant
    for atom, factor in zip(atoms, factors, strict=True):
        ends = (factor * _limit(lower, atom, -inf), factor * _limit(upper, atom, inf))
        low, high = low + min(ends), high + max(ends)
    return _Interval(low, high)


def _limit(limits: Mapping[Term, Limit], atom: Term, otherwise: float) -> float:
    return limits[atom][0] if atom in limits and abs(limits[atom][0]) <= _MAX_LIMIT else otherwise


def _narrowed(factor: _Interval, other: _Interval, product: _Interval, is_square: bool) -> _Interval:
    if product.high == inf:
        return factor
    most = max(int(product.high), 0)
    if is_square:
        return _Interval(max(factor.low, -isqrt(most)), min(factor.high, isqrt(most)))
    if other.low >= 1:
        return _Interval(factor.low, min(factor.high, most // int(other.low)))
    return factor


def _may_give(value: int, other: _Interval, product: _Interval) -> bool:
    """Whether the value, times a whole number in `other`, may lie in `product`."""
    if value == 0:
        return product.low <= 0 <= product.high
    ends = (value * other.low, value * other.high)
    low, high = max(min(ends), product.low), min(max(ends), product.high)
    return low == -inf or high == inf or high // abs(value) * abs(value) >= low
