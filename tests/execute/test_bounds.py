"""Quantifiers whose bounds are not stated."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.execute.support import truth

DECLARATIONS = """
function Count<T(==)>(s: seq<T>, x: T): nat { if s == [] then 0 else Count(s[1..], x) + if s[0] == x then 1 else 0 }
ghost predicate Has(s: seq<int>, x: int) { exists i :: 0 <= i < |s| && s[i] + 1 == x }
ghost predicate Divides(d: int, n: int) { exists k :: d * k == n }
datatype Colour = Red | Green
function Abs(n: int): int { if n < 0 then -n else n }
"""


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("forall x :: Count([1, 900, 1], x) == Count([900, 1, 1], x)", True),
        ("forall x :: Count([1, 900, 1], x) == Count([901, 1, 1], x)", False),
        ('forall c :: Count("aba", c) <= 2', True),
        ("forall x :: x in {5, 701} <==> Has([700, 4], x)", True),
        ("forall x :: multiset{3, 3}[x] == Count([3, 3], x)", True),
        ("(set x | Has([700, 4], x)) == {5, 701}", True),
        ("forall u :: (forall x <- {1, 700} :: x <= u) ==> 700 <= u", True),
        ("forall u :: (forall x <- {1, 700} :: x <= u) ==> 701 <= u", False),
        ("exists v :: forall i | 0 <= i < 2 :: [8, 9][i] == v", False),
        ("forall x: nat :: Count([-4], x) == 0", True),
        ("forall x: int :: Count([0.5], x as real) == 0", True),
        ("forall d :: d > 0 && Divides(d, 12) && Divides(d, 18) ==> d <= 6", True),
        ("|set x | Abs(x - 700) <= 2| == 5", True),
        ("|set m: multiset<int> | m <= multiset{1, 1, 2}| == 6", True),
        ("|set p: (int, int) | 0 <= p.1 < p.0 < 4 && 0 <= p.0| == 6", True),
        ("|set s: seq<bool> | |s| <= 3| == 15", True),
        ("|set s: seq<nat> | |s| == 2 && (forall i | 0 <= i < |s| :: s[i] < 4) && s[0] + s[1] == 3| == 4", True),
        ("exists s: string :: |s| == 2 && (forall c <- s :: c in \"ab\") && Count(s, 'a') == 3", False),
        ("|set s: seq<Colour> | |s| == 3 && [Red] == s[2..]| == 4", True),
        ("exists a :: a * a * a == 26", False),
        ("exists a :: a * a * a == -27000", True),
        ('exists p, q :: "abcd" == p + "bc" + q', True),
        ('exists p, q :: "abcd" == p + "bd" + q', False),
        ("forall p: seq<int> :: multiset(p) == multiset{1, 2, 2} ==> p[0] + p[1] >= 3", True),
    ],
)
def test_it_is_decided(condition, expected):
    assert truth(condition, DECLARATIONS) is expected


@pytest.mark.parametrize(
    "condition",
    [
        "forall x :: Count([1], x * x) <= 1",
        "forall x :: Count([{1}], {x}) <= 1",
        "forall x, y :: Count([x], y) <= 1",
        "|set x | Count([1], x) == 0| > 0",
        "forall s: seq<int> :: |s| == 2 && 0 <= s[0] < 3 ==> s[1] * s[1] >= 0",
    ],
)
def test_a_variable_that_is_more_than_compared_is_only_sampled(condition):
    assert truth(condition, DECLARATIONS).endswith("has no bounds")


_ATOMS = st.builds("x {} {}".format, st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), st.integers(-3, 3))
_CONDITIONS = st.recursive(
    _ATOMS, lambda c: st.builds("({} {} {})".format, c, st.sampled_from(["&&", "||", "<==>"]), c)
)


@given(_CONDITIONS)
def test_a_sweep_agrees_with_trying_every_value(condition):
    # The recursion keeps the predicate from being unfolded, so that only a sweep can decide it.
    text = f"predicate P(x: int, again: bool) {{ if again then P(x, false) else {condition} }}"
    assert truth("exists x :: P(x, true)", text) is truth("exists x | -5 <= x <= 5 :: P(x, true)", text)
