"""Which clauses are proposed. These routines have no body, or none that is run, so types and names decide."""

import pytest

from dafny_binding.suggestions.rank import QUICK
from tests.fixes.support import advice, clauses

FIRST = {
    "arguments by name": (
        "predicate Between(hi: int, r: int, lo: int) { lo < r < hi }  method M(lo: int, hi: int) returns (r: int)",
        "Between(hi, r, lo)",
    ),
    "arguments in order": (
        "function Gap(p: int, q: int): int { p - q }  method M(x: int, y: int) returns (r: int)",
        "r == Gap(x, y)",
    ),
    "a decision": ("predicate Even(n: int) { n % 2 == 0 }  method M(n: int) returns (b: bool)", "b <==> Even(n)"),
    "a length": ("predicate Even(n: int) { n % 2 == 0 }  method M(s: string) returns (b: bool)", "b <==> Even(|s|)"),
    "an array's contents": (
        "predicate Has(s: seq<int>, m: int) { m in s }  method M(a: array<int>) returns (m: int)",
        "Has(a[..], m)",
    ),
    "before and after": (
        "predicate Permutes(s: seq<int>, t: seq<int>) { multiset(s) == multiset(t) }method M(a: array<int>) modifies a",
        "Permutes(old(a[..]), a[..])",
    ),
    "in place": (
        "function Twice(s: seq<int>): seq<int> { s + s }  method M(a: array<int>) modifies a",
        "a[..] == Twice(old(a[..]))",
    ),
    "two states": (
        "class C { var n: int  twostate predicate Grew() reads this { n > old(n) }  method M() modifies this }",
        "Grew()",
    ),
    "an invariant": (
        "class C { var n: int  predicate Valid() reads this { n > 0 }  method M() requires Valid() modifies this }",
        "Valid()",
    ),
    "a constructor": ("class C { var n: int  predicate Valid() reads this { n > 0 }  constructor () }", "Valid()"),
    "a result's member": (
        "datatype D = D(n: int) { predicate Valid() { n > 0 } }  method M() returns (d: D)",
        "d.Valid()",
    ),
    "where a recursion starts": (
        "function Sum(s: seq<int>, k: nat): int { if k < |s| then s[k] + Sum(s, k + 1) else 0 }"
        "method M(s: seq<int>) returns (r: int)",
        "r == Sum(s, 0)",
    ),
    "nesting": (
        "function Digits(n: int): string  function Score(s: string): real  method M(n: int) returns (r: real)",
        "r == Score(Digits(n))",
    ),
    "an inverse": ("function Parse(s: string): real  method M(x: real) returns (s: string)", "Parse(s) == x"),
    "each element": (
        "predicate Even(n: int) { n % 2 == 0 }  method M(i: char) returns (r: array<int>)",
        "forall j :: 0 <= j < r.Length ==> Even(r[j])",
    ),
    "each member": (
        'predicate Vowel(c: char) { c in "aeiou" }  method M() returns (r: set<char>)',
        "forall x :: x in r ==> Vowel(x)",
    ),
    "element by element": (
        "function Code(c: char): real  method M(s: string) returns (r: seq<real>)",
        "|r| == |s| && forall i :: 0 <= i < |r| ==> r[i] == Code(s[i])",
    ),
    "generic": (
        "function Last<T>(s: seq<T>, d: T): T  method M(s: seq<real>, n: int, x: real) returns (r: real)",
        "r == Last(s, x)",
    ),
    "a trait": (
        "trait T { }  class C extends T { }  function Rank(t: T): int  method M(c: C) returns (r: int)",
        "r == Rank(c)",
    ),
    "named and default arguments": (
        'function F(nameonly x: int, y: string := ""): int  method M(x: int) returns (r: int)',
        "r == F(x := x)",
    ),
    "the whole before its part": (
        "function Step(x: int): int  function Run(x: int): int { Step(Step(x)) }  method M(x: int) returns (r: int)",
        "r == Run(x)",
    ),
    "a shared name": (
        "function Min(x: int, y: int): int  function Max(x: int, y: int): int "
        "method FindMax(x: int, y: int) returns (r: int)",
        "r == Max(x, y)",
    ),
    "a function's result": (
        "predicate Above(x: int, r: int) { r > x }  opaque function F(x: int): int ensures F(x) != 0 { x * x + 1 }",
        "Above(x, F(x))",
    ),
}

QUALIFIED = {
    "import S": "S.P(r)",
    "import T = S": "T.P(r)",
    "import opened S": "P(r)",
    "import opened S  const P := 1": "S.P(r)",
    "import opened S  import opened Other": "S.P(r)",
}

GUARDED = {
    "requires x > 0": ("", "x > 0 ==> P(x, r)"),
    "requires x > 0 && x < 9": ("requires x > 1", "x < 9 ==> P(x, r)"),
    "requires x >= 0": ("requires Positive(x)", "P(x, r)"),
    "requires r != 0": ("", "r != 0 && P(x, r)"),
    "requires r > 0": ("ensures r > 5", "P(x, r)"),
    "requires Positive(x) requires r < x": ("", "Positive(x) ==> r < x && P(x, r)"),
    "requires forall y :: Positive(y) ==> x != y": ("", "(forall y :: Positive(y) ==> x != y) ==> P(x, r)"),
}
NULLABLE = "function F(a: array<int>, n: nat): real  method M(a: array?<int>, n: int) returns (r: real)"


def guarded_text(precondition):
    spec = f"predicate Positive(n: int) {{ n > 0 }}  predicate P(x: int, r: int) {precondition} {{ r % 7 == x }}"
    return f"{spec}  method M(x: int) returns (r: int) {GUARDED[precondition][0]}"


@pytest.mark.parametrize("case", FIRST)
def test_the_likeliest_clause_comes_first(case):
    text, wanted = FIRST[case]
    assert clauses(text)[0] == clauses(text, effort=QUICK)[0] == wanted


@pytest.mark.parametrize("imports", QUALIFIED)
def test_a_name_is_qualified_as_the_scope_needs(imports):
    modules = "module S { predicate P(r: int) { r > 0 } }  module Other { predicate P(r: char) { r > 'a' } }"
    assert clauses(f"{modules} module I {{ {imports}  method M() returns (r: int) }}") == [QUALIFIED[imports]]


@pytest.mark.parametrize("precondition", GUARDED)
def test_what_the_function_requires_and_the_method_does_not_give_becomes_a_guard(precondition):
    assert clauses(guarded_text(precondition))[0] == GUARDED[precondition][1]


def test_a_guard_is_spelled_for_the_place_that_it_moves_to():
    text = """
        module S {
          const Limit := 9
          type Small = n: int | n < Limit
          function F(n: Small, s: seq<int>): real requires forall i :: 0 <= i < |s| ==> s[i] < n
        }
        module I { import S  method M(i: int, s: seq<int>) returns (r: real) }"""
    assert clauses(text)[0] == "i < S.Limit && (forall j :: 0 <= j < |s| ==> s[j] < i) ==> r == S.F(i, s)"


def test_a_precondition_with_an_equal_argument_needs_no_guard():
    text = """
        predicate Onto(n: int, s: seq<int>) {
          |s| == n && forall k :: 0 <= k < n ==> exists i :: 0 <= i < n && s[i] == k
        }
        function F(s: seq<int>): real requires Onto(|s|, s)
        method M(n: int, s: seq<int>) returns (r: real) requires Onto(n, s)"""
    assert clauses(text)[0] == "r == F(s)"


def test_nat_and_null_are_guarded():
    assert clauses(NULLABLE)[0] == "a != null && n >= 0 ==> r == F(a, n)"


NOTHING = {
    "trivial": "predicate P(r: int) { r == r }  method M() returns (r: int)",
    "implied by a type": "predicate P(r: int) { r >= 0 }  method M() returns (r: nat)",
    "never true": "predicate P(r: int) { r < r }  method M() returns (r: int)",
    "already there": "function F(): real  method M() returns (r: real) ensures F() == r",
    "follows from what is there": "predicate Q(r: real) { r > 0.0 }  predicate P(r: real) { Q(r) && r < 1.0 }"
    "method M() returns (r: real) ensures P(r)",
    "a newtype is no int": "newtype N = int  predicate P(r: N)  method M() returns (r: int)",
    "arrays are invariant": "predicate P(a: array<int>) reads a  method M(a: array<nat>) modifies a",
    "a shadowed function": "predicate r(n: int)  method M() returns (r: int)",
    "not exported": "module S { export provides Q  predicate P(r: int)  predicate Q() }"
    "module I { import S  method M() returns (r: int) }",
    "not imported": "module S { predicate P(r: int) }  module I { method M() returns (r: int) }",
    "objects for (!new)": "class C {}  predicate P<T(!new)>(r: T)  method M() returns (r: C)",
    "a set of objects keeps its size": "class C {}  predicate P(n: int)  method M(s: set<C>) modifies s",
    "a constant field": "class C { const k: int  static predicate P(n: int)  method M() modifies this }",
    "only constants to pass": "function F(n: int): real  method M() returns (r: real)",
    "a new object for two states": "twostate predicate P(a: array<int>) reads a  method M() returns (r: array<int>)",
    "an abstract module": "abstract module S { predicate P(r: int) }  method M() returns (r: int)",
    "another export set": "module S { export provides M  predicate P(r: int)  method M() returns (r: int) }",
    "a hidden definition": "module S { export provides D  datatype D = D(n: int) }"
    "module I { import S  predicate P(n: int)  method M() returns (r: S.D) }",
    "calls back": "predicate P(r: real) { r == F() }  function F(): (r: real) ensures r > 0.0",
}


@pytest.mark.parametrize("case", NOTHING)
def test_nothing_is_proposed_that_would_be_idle_or_refused(case):
    assert clauses(NOTHING[case]) == []


def test_an_exported_method_may_use_what_is_exported_with_it():
    text = "module S { predicate Q(r: int) }  module I { import S  export provides M, P, S  predicate P(r: int)"
    assert clauses(text + "  method M() returns (r: int) }") == ["P(r)", "S.Q(r)"]


def test_only_a_paired_specs_functions_are_used():
    solution = "function Own(x: int): real  method M(x: int) returns (r: real)"
    assert clauses(solution, "predicate Large(r: real) { r > 9.0 }") == ["Large(r)"]


def test_the_specs_own_clause_comes_first_with_those_that_it_needs():
    spec = """
        predicate Wanted(x: int, r: int)
        predicate Odd(s: seq<int>, k: nat) requires k < |s|
        method M(s: seq<int>, x: int) returns (k: int) ensures 0 <= k < |s| ensures Odd(s + [x], k + 1)"""
    best = advice("method M(t: seq<int>, x: int) returns (k: int)", spec).suggestions[0]
    assert (best.origin, best.needs, best.ensures) == ("spec", ("0 <= k < |t|",), "Odd(t + [x], k + 1)")


SUM = "function Sum(s: seq<int>, bias: real): int\n"
PROOFS = {
    "var i, t := 0, 0; while i < |s| invariant t == Sum(s[..i], 0.5) { t := t + 1; i := i + 1; } return t;": (
        "r == Sum(s, 0.5)"
    ),
    "var n := |s|; for i := 0 to n invariant r == 2 * Sum(s[0..i], 0.5) { r := r + 1; }": "r == 2 * Sum(s, 0.5)",
    "var i := 1; while i <= |s| invariant r == Sum(s[..i - 1], 0.5) { i := i + 1; }": "r == Sum(s, 0.5)",
    "var i := |s|; while 0 < i invariant r == Sum(s[i..], 0.5) { i := i - 1; }": "r == Sum(s, 0.5)",
    "var t := 3; assert t > 0 && t - 1 < Sum(s + s, 0.5); r := t;": "r - 1 < Sum(s + s, 0.5)",
    "assert r == Sum(s, 0.5); r := r + 1;": None,
    "var t := 1; t := 2; assert r == Sum(s, 0.5) + t;": None,
}


@pytest.mark.parametrize("body", PROOFS)
def test_invariants_and_closing_assertions_are_read_as_of_the_exit(body):
    found = clauses(f"{SUM}method M(s: seq<int>) returns (r: int) {{ {body} }}", effort=QUICK)
    assert found == [*filter(None, [PROOFS[body]])]


def test_a_quantified_invariant_brings_the_size_that_makes_it_well_formed():
    text = """
        predicate Near(x: int, y: int, by_at_most: real)
        method M(s: seq<int>) returns (r: seq<int>) {
          r := [];
          for i := 0 to |s| invariant |r| == i invariant forall k :: 0 <= k < i ==> Near(s[k], r[k], 0.5) {
            r := r + [s[i]];
          }
        }"""
    assert clauses(text) == ["|r| == |s| && forall k :: 0 <= k < |s| ==> Near(s[k], r[k], 0.5)"]


def test_a_wide_signature_is_searched_without_trying_every_order():
    names = [f"x{i}" for i in range(40)]
    parameters = ", ".join(f"{name}: int" for name in names)
    functions = "".join(f"function F{i}({parameters}): int\n" for i in range(60))
    assert clauses(f"{functions}method M({parameters}) returns (r: int)")[0].endswith(f"({', '.join(names)})")
