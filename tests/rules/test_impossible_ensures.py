import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    type Positive = x: int | x > 0 witness 1
    newtype Byte = x: int | 0 <= x < 256
    datatype Option = None | Some(value: int)
    predicate P(x: int)
    predicate Largest(s: seq<int>, r: int) { r in s && forall x <- s :: x <= r }
    function Hash(x: int): int
    function Sum(s: seq<int>): int { if s == [] then 0 else s[0] + Sum(s[1..]) }
    class Cell { var v: int  function Count(): int  function Size(): int reads this }
"""

IMPOSSIBLE = """
    method M() returns (r: int) ensures 6 <= r <= 1
    method M() returns (r: int) ensures r > 0 ensures P(r) ensures r < 0
    method M() returns (r: nat) ensures r < 0
    method M() returns (r: int) ensures false
    method {:extern} M(x: int) returns (r: nat) ensures r == x
    method M(s: seq<int>) returns (r: int) ensures Largest(s, r)
    method M(s: set<int>) returns (r: int) ensures r in s
    method M(a: array<int>) returns (r: int) ensures 0 <= r < a.Length
    method M(x: int, y: int) returns (r: int) ensures r * y == x
    method M(low: int, high: int) returns (r: int) requires low <= high ensures low <= r < high
    method M(x: int) returns (r: int) requires x >= 100 ensures 100 < r <= x
    method M(s: seq<int>, x: int) returns (i: int) requires |s| > 0 ensures 0 <= i < |s| && s[i] == x
    method M(o: Option) returns (r: nat) requires o.Some? ensures r < o.value
    lemma {:axiom} L(s: seq<int>) ensures Sum(s) >= 0
    method M(o: Option) returns (r: int) ensures o == Some(r)
    method M(c: Cell, n: nat) returns (r: nat) requires c.v > 0 ensures r < n
    method M(c: Cell) modifies c ensures c.Count() == old(c.Count()) + 1
    method M(c: Cell) ensures c.v == old(c.v) + 1
    method M(c: Cell) modifies c ensures unchanged(c) ensures c.v == old(c.v) + 1
    method M(c: Cell) modifies c ensures unchanged(c`v) && c.v > old(c.v)
    method M(a: array<int>) requires a.Length > 0 modifies a ensures unchanged(a) && a[0] == old(a[0]) + 1
    method M(c: Cell) ensures fresh(c)
    method M(c: Cell) returns (d: Cell) ensures fresh(d) ensures d == c
    trait T { method M() returns (t: T) ensures fresh(t) && t == this }
    method M(n: nat) returns (r: nat) ensures r < n { assume false; }
    function F(x: int): nat ensures F(x) < x
    function F(x: int): (r: int) ensures r > x && r < x
    function {:verify false} F(s: seq<int>): (t: seq<int>) ensures |t| == |s| - 1 { s }
    function F(x: Byte): (y: Byte) ensures y as int == x as int + 1
    function F(x: bv8): (y: bv8) ensures y > x
    trait T { var held: nat  method M(n: nat) modifies this ensures held == old(held) - n }
    trait T { var s: seq<int>  method M() returns (x: int) modifies this ensures old(s) == s + [x] }
    lemma {:axiom} L() ensures false
    lemma {:axiom} L(x: int) requires x > 0 ensures false
    lemma {:axiom} L(x: int) ensures x * x > 0
    lemma {:axiom} L(x: real) ensures x * x > 0.0
    lemma {:axiom} L() ensures forall x: int :: x * x > 0
    lemma {:axiom} L(x: int, y: int) ensures Hash(x) != Hash(y)
    lemma {:axiom} L() ensures forall x: int, y: int :: Hash(x) < Hash(y)
    lemma {:axiom} L(x: int) ensures P(x) ensures x != 7
"""

POSSIBLE = """
    method M() returns (r: int) ensures 6 <= r <= 1 { r := 0; }
    method {:extern} Exit(code: int) ensures false
    function F(x: Byte): (y: Byte) requires x < 255 ensures y as int == x as int + 1
    function F(x: bv8): (y: bv8) ensures y == x + 1
    trait T { var held: int  method M(n: nat) modifies this ensures held == old(held) - n }
    trait T { var held: nat  method M(n: nat) requires n <= held modifies this ensures held == old(held) - n }
    trait T { var k: nat  predicate Ok() reads this  method M() requires Ok() modifies this ensures k == old(k) - 1 }
    trait T { var s: seq<int>  method M() requires s != [] modifies this ensures |s| == |old(s)| - 1 }
    method M(x: nat) returns (r: nat) ensures r == x
    method M(x: Positive) returns (r: nat) ensures r < x
    method M(s: seq<int>) returns (r: int) requires |s| > 0 ensures Largest(s, r)
    method M(a: array<int>) returns (r: int) requires a.Length > 0 ensures 0 <= r < a.Length
    method M(x: int) returns (r: nat) requires P(x) ensures r == x
    method M(x: int) returns (r: nat) requires Missing(x) ensures r == x
    method M(c: Cell, n: nat) returns (r: nat) requires c.v > 0 && n == c.v ensures r < n
    method M(c: Cell) modifies c ensures c.Size() == old(c.Size()) + 1
    method M(c: Cell) returns (d: Cell) requires c.v == 0 ensures fresh(d) && d.v == 1
    method M(c: Cell, d: Cell) modifies c, d ensures unchanged(d) || c.v == old(c.v) + 1
    method M(c: Cell, d: Cell) requires c != d modifies c, d ensures unchanged(d) && c.v == old(c.v) + 1
    class Two { var v: int  var w: int  method M() modifies this ensures unchanged(`v) && w == old(w) + 1 }
    class Own { var me: Own?  constructor() ensures fresh(this) && me == this }
    method M(c: Cell?) returns (d: Cell?) ensures d == c || fresh(d)
    method M(b: bv2) returns (r: bv2) ensures r == b
    lemma {:axiom} L(x: int) ensures x * x >= 0
    lemma {:axiom} L() ensures forall x: Positive :: x * x > 0
    lemma {:axiom} L(x: int, y: int) requires x != y ensures Hash(x) != Hash(y)
    lemma {:axiom} L(x: int, y: int) requires x != y && Hash(x) == Hash(y) ensures false
    lemma {:axiom} L(x: int) requires x > 0 && x < 0 ensures x == 1
"""


def codes(text):
    return [d.code for d in check(PRELUDE + text).diagnostics if d.code in ("impossible-ensures", "syntax-error")]


@pytest.mark.parametrize("text", [row.strip() for row in IMPOSSIBLE.strip().split("\n")])
def test_a_trusted_postcondition_that_nothing_meets(text):
    assert codes(text) == ["impossible-ensures"]


@pytest.mark.parametrize("text", [row.strip() for row in POSSIBLE.strip().split("\n")])
def test_one_that_can_be_met_or_that_dafny_checks(text):
    assert codes(text) == []


def test_the_message_has_the_input_or_the_cause():
    assert_findings(
        """
        trait Door {
          predicate Shut()
          method Unlock() requires Shut() modifies this
            ensures !Shut()
        //  ^ impossible-ensures warning: `Shut` has no `reads`, so it is the same in every state. Give it `reads this`.
          method Pick(s: seq<int>) returns (r: int) ensures r > 0
            ensures r in s
        //  ^ impossible-ensures: For s = [], nothing can meet `r in s`.
        }
        abstract module A { function F(x: int): int ensures F(x) > x }
        abstract module B refines A {
          function F...
            ensures F(x) < x
        //  ^ impossible-ensures: `F(x) > x` and `F(x) < x` together
        }
        """,
        only={"impossible-ensures"},
    )


def test_the_input_is_the_witness():
    found = check("lemma {:axiom} L(x: int, y: nat) ensures x + y >= 0").diagnostics
    assert [d.witness for d in found if d.code == "impossible-ensures"] == [{"input": {"x": "-1", "y": "0"}}]
