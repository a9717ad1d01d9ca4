"""The functions that a message says would fit are those that a quick fix could call."""

import pytest

from dafny_binding.semantics.types.fits import fitting_functions
from tests.dafny import symbol


@pytest.mark.parametrize(
    ("function", "method", "fits"),
    [
        ("predicate F(s: seq<int>, r: int)", "M(a: array<int>) returns (r: int)", True),
        ("predicate F(a: array<int>, r: int)", "M(s: seq<int>) returns (r: int)", False),
        ("function F(s: seq<int>): int", "M(s: seq<nat>) returns (r: nat)", True),
        ("function F(s: seq<nat>): int", "M(s: seq<int>) returns (r: int)", False),
        ("function F(n: nat): seq<int>", "M(n: int) returns (r: array<int>)", True),
        ("function F<T>(s: seq<T>): seq<T>", "M<U>(s: seq<U>) returns (r: seq<U>)", True),
        ("function F(s: seq<seq<int>>): int", "M(s: seq<array<int>>) returns (r: int)", False),
        ("predicate F(r: Undeclared)", "M() returns (r: Missing)", False),
    ],
)
def test_a_function_fits_only_if_the_values_can_be_passed_to_it(function, method, fits):
    found = fitting_functions(symbol(f"{function.replace(' F', ' MSpec')}\nmethod {method}", "M"))
    assert [each.name for each in found] == (["MSpec"] if fits else [])


FUNCTIONS = """
    predicate IsSorted(s: seq<int>, r: seq<int>)
    predicate Overflows(s: seq<int>, r: seq<int>)
    function reverse_spec(s: seq<int>): seq<int>
    predicate Short(r: seq<int>)
"""


@pytest.mark.parametrize(
    ("name", "is_paired", "fitting"),
    [
        ("Sort", False, ["IsSorted"]),
        ("ComputeReverse", False, ["reverse_spec"]),
        ("Shuffle", False, []),
        ("Get", False, []),
        ("Sort", True, ["IsSorted"]),
        ("Shuffle", True, ["IsSorted", "Overflows", "reverse_spec"]),
    ],
)
def test_types_alone_are_a_fit_only_in_a_paired_spec(name, is_paired, fitting):
    method = f"    method {name}(s: seq<int>) returns (r: seq<int>)"
    found = fitting_functions(symbol(FUNCTIONS + method, name, FUNCTIONS if is_paired else None))
    assert [each.name for each in found] == fitting
