"""An ill-typed program gets a quiet `unknown`, and a bug of the evaluator is never taken for one."""

import pytest

from dafny_binding.execute.compiler import members, operators
from dafny_binding.execute.contract import CompiledContract
from dafny_binding.execute.quantifiers import intervals, sweeps
from dafny_binding.execute.search import outputs, repair
from dafny_binding.execute.verdict import judge
from dafny_binding.testcases.fixtures import observations
from tests.dafny import symbol
from tests.execute.support import truth

WELL_TYPED = """
datatype Box = Empty | Box(item: int)
function Half(n: int): int { n / 2 }
method M(s: seq<int>, n: int) returns (r: Box)
  requires |s| > 1 && s[0] < s[1] && n > 3
  ensures r.Box? && r.item == Half(n)
  ensures forall i :: i * i < n ==> i < n
  ensures forall x :: x in s || x in s[1..] ==> x in s
  ensures forall x :: multiset(s)[x] <= |s|
{ r := Box(n / 2); }
method Main() { var r := M([1, 2], Half(8)); expect r == Box(2); }
"""


def broken(error):
    def fail(*arguments, **options):
        raise error("injected")

    return fail


@pytest.mark.parametrize("error", [AttributeError, TypeError, KeyError, IndexError, ZeroDivisionError])
@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (operators, "arithmetic"),
        (members, "implementation"),
        (intervals, "_offer"),
        (sweeps, "_sweep"),
        (repair.Repair, "_relation"),
        (outputs, "mutant"),
    ],
)
def test_a_bug_propagates(monkeypatch, owner, name, error):
    monkeypatch.setattr(owner, name, broken(error))
    with pytest.raises(error, match="injected"):
        judge(CompiledContract(symbol(WELL_TYPED, "M")))


def test_a_bug_in_an_operator_propagates_though_another_operand_settles_the_answer(monkeypatch):
    monkeypatch.setitem(operators._INTEGER, "/", broken(TypeError))
    with pytest.raises(TypeError, match="injected"):
        truth("4 / 2 == 2 || true")


def test_a_bug_propagates_from_a_fixture(monkeypatch):
    monkeypatch.setitem(operators._INTEGER, "/", broken(AttributeError))
    with pytest.raises(AttributeError, match="injected"):
        observations(symbol(WELL_TYPED, "Main"))


@pytest.mark.parametrize(
    "condition",
    [
        "|3| == 1",
        "1 in 2",
        "[1] < 2",
        "1 + {1} == 2",
        "[1][[]] == 1",
        "F([1]) == 1",
        "G() + 1 == 1",
        "forall i :: 0 <= i < 1 ==> P(i)",
        "var (a, b) := (1, 2, 3); a == b",
        "((x: int) => x)(1, 2) == 1",
    ],
)
def test_an_ill_typed_expression_has_no_value(condition):
    declarations = "function F(n: int): int { n * n } function G(): int { [1] } predicate P(n: int) { n in n }"
    assert truth(condition, declarations) == "an expression is not well typed"
    assert truth(f"({condition}) || true", declarations) is True


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("[1][1] == 1", "an index or a key is out of range"),
        ("map[1 := 2][2] == 1", "an index or a key is out of range"),
        ("1 / 0 == 1", "a division by zero"),
        ("1 % 0 == 1", "a division by zero"),
        ("1.0 / 0.0 == 1.0", "a division by zero"),
        ("var a: array?<int> := null; a.Length == 0", "an expression is not well typed"),
        ("(iset x: int | x > 0) <= iset{1}", "infinite collections cannot be compared"),
    ],
)
def test_what_a_well_typed_program_does_wrong_is_no_bug(condition, reason):
    assert truth(condition) == reason
