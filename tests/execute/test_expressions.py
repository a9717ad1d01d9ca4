import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.dafny import DATA
from tests.execute.support import truth

DECLARATIONS = (DATA / "dafny-4.11" / "values.dfy").read_text(encoding="utf-8")
VALUES = [row.split("\t") for row in (DATA / "dafny-4.11" / "values.tsv").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(("expression", "value"), VALUES)
def test_an_expression_has_the_value_that_dafny_gives_it(expression, value):
    assert truth(f"({expression}) == ({value})", DECLARATIONS) is True
    assert truth(f"({expression}) != ({value})", DECLARATIONS) is False


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("(1, 2).(0 := 5) == (5, 2) || Open(1)", True),
        ("Open(1) && false", False),
        ("false && Open(1)", False),
        ("Open(1) || true", True),
        ("Open(1) ==> true", True),
        ("true <== Open(1)", True),
        ("Open(1) && true", "`Open` has no body"),
        ("Open(1) || false", "`Open` has no body"),
        ("Open(1) ==> false", "`Open` has no body"),
        ("Open(1) <==> Open(1)", "`Open` has no body"),
        ("!Open(1)", "`Open` has no body"),
        ("forall i | 0 <= i < 3 :: i == 0 ==> Open(i)", "`Open` has no body"),
        ("forall i | 0 <= i < 3 :: if i == 0 then Open(i) else false", False),
        ("exists i | 0 <= i < 3 :: if i == 0 then Open(i) else true", True),
    ],
)
def test_logic_has_three_values(condition, expected):
    assert truth(condition, "predicate Open(x: int)") == expected


@pytest.mark.parametrize(
    "condition",
    [
        "[1, 2][-1] == 2",
        "[1, 2][2] == 2",
        "[1, 2][1..3] == [2]",
        "[1, 2][-1 := 0] == [1, 0]",
        "1 / 0 == 0",
        "1.0 / 0.0 == 0.0",
        "map[1 := 2][2] == 2",
        "2.5 as int == 2",
        "-1 as nat == -1",
        "256 as bv8 == 0",
        "Half(3) == 1",
        "Nowhere(3)",
        "assume false; true",
        "Nothing.value == 1",
        "((x: int) => x) == ((x: int) => x)",
        "(iset x: int | x > 0) == (iset x: int | x >= 1)",
    ],
)
def test_what_is_not_well_formed_has_no_value(condition):
    declarations = "function Half(n: int): int requires n % 2 == 0 { n / 2 } datatype M = Nothing | Just(value: int)"
    assert isinstance(truth(condition, declarations), str)


@pytest.mark.parametrize(
    "condition",
    [
        "forall i :: Within(i, 4) ==> i * i < 10",
        "forall i, j :: 0 <= i && 0 <= j && i + j < 3 ==> i * j <= 1",
        "forall j, i :: 0 <= i < 3 && i <= j < 2 * i ==> j < 4",
        "!exists k :: k * k == 50",
        "!exists k :: 7 * k == 1000001",
        "exists k :: 7 * k == 7000007",
        "!exists a, b :: a > 1 && b > 1 && a * b == 97",
        "forall d :: d > 0 && 12 % d == 0 && 18 % d == 0 ==> d <= 6",
        "exists k :: 1 <= k <= 1000000000000 && k * k == 144",
        "forall k :: k in {1, 2} <==> k in [2, 1, 1]",
        "forall k :: k !in {1, 2, 3} ==> k !in [2, 1]",
        "forall x :: multiset([1, 2])[x] == multiset([2, 1])[x]",
        "forall i, j :: (i, j) in {(1, 2), (3, 4)} ==> i < j",
        "exists x :: Just(x) == Just(123456)",
        "!exists x :: Just(x) == Nothing",
        "forall x: real :: x == 0.5 ==> x < 1.0",
        "forall p :: p <= [1, 2] ==> |p| <= 2",
        "forall d: Digit :: d < 10",
        "forall p: (bool, bool) :: p.0 || !p.0",
        "forall i :: 1 > 2 ==> i > 0",
        "var s: seq<int> := []; forall i :: |s| > 0 && 0 <= i < s[0] ==> false",
        "forall i :: var n := 3; 0 <= i < n ==> i < 3",
        "5 in iset x: int | x > 0",
        "(imap x: int | true :: x * 2)[21] == 42",
    ],
)
def test_bounds_are_found(condition):
    declarations = """
        predicate Within(i: int, n: int) { 0 <= i < n }
        datatype M = Nothing | Just(value: int)
        type Digit = d: int | Within(d, 10)"""
    assert truth(condition, declarations) is True


def test_without_bounds_only_an_instance_is_definite():
    power = "function Power(n: nat): nat { if n == 0 then 1 else 2 * Power(n - 1) }"
    assert truth("exists n: nat :: Power(n) == 64", power) is True
    assert truth("forall n: nat :: Power(n) < 64", power) is False
    assert truth("exists n: nat :: Power(n) == 65", power) == "`exists n: nat :: Power(n) == 65` has no bounds"
    assert truth("forall n: nat :: Power(n) > 0", power).endswith("has no bounds")
    assert truth("|set n: nat | Power(n) < 9| == 4", power).endswith("has no bounds")


terms = st.recursive(
    st.sampled_from(["x", "y", "x", "y", "0", "1", "2", "5", "(-3)"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
        st.builds("({} {} {})".format, inner, st.sampled_from("/%"), st.sampled_from(["2", "3", "(-2)"])),
    ),
    max_leaves=3,
)
conditions = st.recursive(
    st.builds("{} {} {}".format, terms, st.sampled_from(["<", "<=", "==", "!=", ">", ">="]), terms)
    | st.builds("{} in {{1, 4, -2}}".format, terms),
    lambda inner: (
        st.builds("({}) {} ({})".format, inner, st.sampled_from(["&&", "&&", "||", "==>", "<==>"]), inner)
        | st.builds("!({})".format, inner)
    ),
    max_leaves=4,
)


@settings(max_examples=200)
@given(conditions)
def test_narrowing_loses_no_solution(condition):
    # Written this way the range has to be narrowed, and the condition takes part. `Holds` is opaque to narrowing.
    narrowed = f"set x: int, y: int | x * x <= 36 && y * y <= 36 && ({condition}) :: (x, y)"
    listed = "set x: int, y: int | -6 <= x <= 6 && -6 <= y <= 6 && Holds(x, y) == 1 :: (x, y)"
    holds = f"function Holds(x: int, y: int): int {{ if {condition} then 1 else 0 }}"
    assert truth(f"({narrowed}) == ({listed})", holds) is True


def test_the_name_of_a_result_does_not_hide_a_function_from_the_body():
    declarations = "function max(a: int): int { a } function Top(): (max: int) ensures max == 3 { max(3) }"
    assert truth("Top() == 3", declarations) is True


def test_names_and_strings_mean_nothing_to_python():
    declarations = """
        datatype D = D(cells: int, tag: int, fields: int)
        function eval(frame: string): int { |frame| }"""
    assert truth("""eval("');import os#{0.__class__}") == 26 && D(1, 2, 3).tag == 2""", declarations) is True
    assert truth("open(1) == 1") == "`open` could not be resolved"
    assert truth("[1].count == 1") == "`count` could not be resolved"
