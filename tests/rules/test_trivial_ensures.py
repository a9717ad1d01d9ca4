import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    type Even = x: int | x % 2 == 0
    type Positive = x: nat | x > 0 witness 1
    type NonEmpty = s: seq<int> | |s| > 0 witness [0]
    newtype Byte = x: int | 0 <= x < 256
    datatype Color = Red | Green | Blue
    datatype Option<T> = None | Some(value: T)
    datatype Count = Count(n: nat)
    class Cell { var v: int  var n: nat  const id: int }
    const Limit := 10
    const Unset: int
    predicate Always<T>(x: T) { true }
    opaque predicate Hidden(x: int) { x == x }
    predicate Abstract(x: int)
    predicate Sorted(s: seq<int>) { forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j] }
    predicate Ordered(a: array<int>) reads a { forall i :: 0 < i < a.Length ==> a[i - 1] <= a[i] }
    predicate Above(x: int, floor: int := 0) { x >= floor }
    function Abs(x: int): int { if x < 0 then -x else x }
    function Max(x: int, y: int): int { if x < y then y else x }
    function Fact(n: nat): nat { if n == 0 then 1 else n * Fact(n - 1) }
    function Narrow(x: int): nat requires x >= 0 { x }
    function Half(x: nat): nat { x / 2 }
    function Id<T>(x: T): T { x }
    ghost predicate Single<T(!new)>() { forall x: T, y: T :: x == y }
"""

# Each row is a method's header from its parameters on.
TRIVIAL = """
    () returns (r: int) ensures true ensures 1 + 1 == 2
    () returns (r: int) ensures r == r
    () returns (r: int) ensures r < r + 1
    (x: int) returns (r: int) ensures r < x || r >= x
    (x: int) returns (r: int) ensures r == x ==> x == r
    (x: int) returns (r: int) ensures r + x - x == r
    (x: int) returns (r: int) ensures r > x ==> r >= x + 1
    (x: int, y: int) returns (r: int) ensures x < y < r ==> x < r
    (x: int) returns (r: int) ensures 2 * r != 2 * x + 1
    (x: int) returns (r: int) ensures r * x == x * r && r * r >= 0 && r * 0 == 0
    () returns (r: int) ensures r % 2 == 0 || r % 2 == 1
    () returns (r: int) ensures 0 <= r % -3 < 3
    (d: int) returns (r: int) requires d > 0 ensures r % d < d
    () returns (b: bool) ensures b || !b
    () returns (b: bool) ensures b == true || b == false
    (a: bool) returns (b: bool) ensures (a ==> b) <==> (!b ==> !a)
    () returns (r: int) ensures if r > 0 then r >= 0 else r <= 0
    () returns (r: int) ensures var t := r; t == r
    () returns (r: int) ensures var (p, q) := (r, r); p == q
    () returns (r: int) ensures Always(r) && Hidden(r)
    () returns (r: int) ensures Abs(r) >= 0 && Max(r, 3) >= r
    () returns (r: int) ensures Id(r) == r
    () returns (r: int) ensures Abstract(r) ==> Abstract(r)
    (x: int) returns (r: int) ensures r == x ==> Abstract(r) == Abstract(x)
    () returns (r: int) ensures Fact(3) == 6 || r == 0
    () returns (r: nat) ensures Fact(r) >= 0 && Half(r) >= 0
    () returns (r: nat) ensures Above(r) && Above(floor := -1, x := r)
    () returns (r: int) ensures Limit > 5 || r == 0
    () returns (r: int) ensures (x => x == x)(r)
    () returns (r: int) ensures assert true; r <= r
    () returns (r: Even) ensures r % 2 == 0
    () returns (r: Positive) ensures r != 0 && r >= 0
    () returns (r: NonEmpty) ensures r != []
    () returns (r: Byte) ensures 0 <= r as int <= 255
    () returns (r: seq<nat>) ensures forall i :: 0 <= i < |r| ==> r[i] >= 0
    () returns (r: set<nat>) ensures forall x :: x in r ==> x >= 0
    () returns (r: map<int, nat>) ensures forall k <- r :: r[k] >= 0
    () returns (r: map<int, int>) ensures forall k :: k in r.Keys ==> k in r
    () returns (r: int -> int) ensures r == Abs || r != Abs
    () returns (r: (nat, int)) ensures r.0 >= 0
    () returns (r: Count) ensures r.n >= 0
    () returns (r: Option<nat>) ensures r.Some? ==> r.value >= 0
    () returns (r: Option<int>) ensures r.Some? || r.None?
    () returns (r: Option<int>) ensures match r { case None => true case Some(v) => v == v }
    () returns (r: Color) ensures r == Red || r == Green || r == Blue
    () returns (r: array<int>) ensures r != null && r.Length >= 0 && |r[..]| == r.Length
    () returns (r: array2<int>) ensures r.Length0 >= 0
    () returns (r: Cell) ensures r.n >= 0
    () returns (r: string) ensures r == "" || |r| > 0
    () returns (r: seq<int>) ensures r + [] == r && r[..] == r && r[0..|r|] == r && |r + r| == 2 * |r|
    () returns (r: seq<int>) ensures multiset(r) == multiset(r) && |multiset(r)| == |r|
    () returns (r: seq<int>) ensures forall i :: 0 <= i < |r| ==> r[i] in r
    () returns (r: seq<int>) ensures r == [1, 2] ==> |r| == 2 && r[0] == 1
    () returns (r: set<int>) ensures {} <= r <= r && r - r == {}
    (s: set<int>) returns (r: set<int>) ensures r < s ==> |r| < |s|
    () returns (r: int) ensures r !in {} && r in {r, 1} && r in [r]
    () returns (r: multiset<int>) ensures r[0] >= 0
    () returns (r: real) ensures r < r + 0.5 && (r > 0.0 ==> r / 2.0 < r)
    (x: real, y: real) returns (r: real) ensures r / 2.0 + r / 2.0 + x < y && 0.0 < x ==> r < y
    () returns (r: real) ensures r.Floor as real <= r
    () returns (r: bv8) ensures r <= 255 && r + 1 != r && r ^ r == 0 && r & 15 <= 15
    () returns (r: char) ensures r < 'a' || r >= 'a'
    () returns (r: int) ensures forall x :: x in {} ==> x == r
    () returns (r: int) ensures forall i | 5 < i < 3 :: Abstract(i + r)
    () returns (r: int) ensures forall i: nat :: i < 0 ==> r == i
    () returns (r: int) ensures exists k :: k == r
    () returns (r: int) ensures exists k :: k > r
    (s: seq<int>) returns (r: int) ensures exists i :: 0 <= i < |s| ==> s[i] == r
    (s: seq<int>) returns (r: seq<int>) requires s == [] ensures forall i :: 0 <= i < |s| ==> r == s
    (s: seq<int>) returns (r: int) requires Sorted(s) ensures Sorted(s)
    (s: seq<int>) returns (r: int) requires Sorted(s) ensures forall k, m :: 0 <= k < m < |s| ==> s[k] <= s[m]
    (s: seq<int>) returns (r: int) requires Sorted(s) && |s| > 2 ensures s[0] <= s[1]
    (x: int) returns (r: int) requires x > 10 ensures x > 0 || r == 1
    (x: int) returns (r: int) ensures x == old(x)
    (a: array<int>) returns (r: int) requires Ordered(a) ensures Ordered(a) && a[..] == old(a[..])
    (a: array<int>) modifies a ensures a == old(a) && |a[..]| == |old(a[..])|
    (a: array<int>) modifies a ensures a[..] == old(a)[..]
    (a: array<int>, b: array<int>) requires a != b modifies a ensures b[..] == old(b[..])
    (c: Cell) modifies c ensures c.id == old(c.id) && old(c).v == c.v
    (c: Cell) modifies c`n ensures c.v == old(c.v)
    (c: Cell) returns (r: int) ensures unchanged(c)
"""

MEANINGFUL = """
    () returns (r: int) ensures r >= 0
    () returns (r: int) ensures false
    () returns (r: nat) ensures r > 0
    (x: int) returns (r: int) ensures true ensures r == x
    (x: int) returns (r: int) ensures r < x || r > x
    (x: real) returns (r: real) ensures r > x ==> r >= x + 1.0
    (x: real) returns (r: real) ensures 2.0 * r != 2.0 * x + 1.0
    () returns (r: real) ensures 0.0 < r < 1.0 ==> false
    () returns (r: int) ensures r / 2 * 2 == r
    () returns (r: bv8) ensures r + 1 > r
    () returns (r: bv8) ensures r - 1 < r
    () returns (r: bv8) ensures r > 0 ==> 2 * r != 0
    () returns (r: ORDINAL) ensures 1 + r == r + 1
    (s: set<int>) returns (r: set<int>) ensures r <= s || s <= r
    (s: set<int>) returns (r: set<int>) ensures r < s || r >= s
    (s: set<int>) returns (r: set<int>) ensures r + s - s == r
    (s: set<int>) returns (r: set<int>) ensures |r + s| == |r| + |s|
    (x: int) returns (r: int) ensures |{r, x}| == 2
    (x: int) returns (r: int) ensures {r, x} != {x}
    () returns (r: multiset<int>) ensures r + r == r
    (s: multiset<int>) returns (r: multiset<int>) ensures 1 in s ==> 1 !in r - s
    (s: seq<int>) returns (r: seq<int>) ensures r <= s || s <= r
    (s: seq<int>) returns (r: seq<int>) ensures r + s == s + r
    (s: map<int, int>) returns (r: map<int, int>) ensures r + s == s + r
    (s: seq<nat>) returns (r: seq<int>) ensures forall i :: 0 <= i < |s + r| ==> (s + r)[i] >= 0
    (s: seq<nat>, b: bool) returns (r: seq<int>) ensures forall x <- (if b then s else r) :: x >= 0
    () returns (r: int) ensures r >= 0 && Narrow(r) == r
    () returns (r: int) ensures r >= 0 && Half(r) >= 0
    (c: Count) returns (r: int) ensures r >= 0 && (c == Count(r) ==> c.n == r)
    () returns (r: int) ensures Unset == r || Unset > 0
    () returns (r: Color) ensures r == Red || r == Green
    () returns (r: Cell?) ensures r != null
    () returns (r: Cell) ensures fresh(r)
    () returns (r: int) ensures exists k: nat :: k == r
    () returns (r: int) ensures exists k: Even :: k == r
    () returns (r: int) ensures exists k :: 0 <= k < r
    () returns (r: int) ensures exists k :: 2 * k == r
    () returns (r: int) ensures Single<bool>() == Single<()>() || r == 0
    () returns (r: int) ensures Missing(r) || true
    () returns (r: Missing) ensures r == r
    (s: seq<int>) returns (r: seq<int>) requires Sorted(s) ensures Sorted(r)
    () returns (r: Cell) requires forall c: Cell :: allocated(c) ==> c.v > 0 ensures r.v > 0
    (a: array<int>) requires Ordered(a) modifies a ensures Ordered(a)
    (a: array<int>) modifies a ensures a[..] == old(a[..])
    (a: array<int>, b: array<int>) modifies a ensures b[..] == old(b[..])
    (s: set<Cell>, c: Cell) modifies s ensures c.v == old(c.v)
    (c: Cell) requires c.v > 0 modifies c ensures c.v > 0
    (c: Cell) modifies c ensures unchanged(c)
    (c: Cell, f: () ~> int) requires f() > 0 modifies c ensures f() > 0
"""


def codes(text):
    return [d.code for d in check(text).diagnostics if d.code in ("trivial-ensures", "syntax-error")]


@pytest.mark.parametrize("header", [row.strip() for row in TRIVIAL.strip().split("\n")])
def test_a_contract_that_any_body_meets_is_trivial(header):
    assert codes(f"{PRELUDE} method M{header} {{ }}") == ["trivial-ensures"]


@pytest.mark.parametrize("header", [row.strip() for row in MEANINGFUL.strip().split("\n")])
def test_a_contract_that_some_body_breaks_is_not(header):
    assert codes(f"{PRELUDE} method M{header} {{ }}") == []


def test_the_message_says_why_in_the_users_terms():
    assert_findings(
        """
        predicate IsSorted(s: seq<int>) { true }
        method A(s: seq<int>) returns (t: seq<int>)
          ensures IsSorted(t)
        //^ trivial-ensures warning: `IsSorted` unfolds to `true`
        method B(n: int, m: int) returns (r: int) requires m > 0 requires n >= 0
          ensures n < 0 ==> r == n
        //^ trivial-ensures: `n < 0` never holds, given `n >= 0`.
        method C() returns (n: nat)
          ensures n >= 0
        //^ trivial-ensures: follows from `n: nat`
        method D(a: array<int>) requires a.Length > 0 modifies a
          ensures a[0] == old(a)[0]
        //^ trivial-ensures: `old(a)` is just `a`
        """,
        only={"trivial-ensures"},
    )


def test_a_real_clause_does_not_excuse_a_hollow_binding():
    assert_findings(
        """
        predicate Valid(n: int) { n > 0 }
        method M(n: int) returns (r: int) requires Valid(n)
          ensures r == n
          ensures Valid(n)
        //^ trivial-ensures: The only postcondition of `M` that references the spec
        method Bound(n: int) returns (r: int) ensures Valid(r) ensures n == n
        """,
        only={"trivial-ensures"},
    )


def test_the_customary_invariant_beside_a_real_clause_is_no_fault():
    box = (
        "class Box { var v: int predicate Valid() reads this { v >= 0 } method Get() returns (r: int) requires Valid()"
    )
    assert codes(box + " ensures Valid() ensures r == v { r := v; } }") == []
    assert codes(box + " ensures Valid() { r := v; } }") == ["trivial-ensures"]


def test_a_function_is_not_unfolded_in_its_own_postcondition():
    assert_findings(
        """
        opaque function Real(x: int): int ensures Real(x) > x { x + 1 }
        opaque function Hollow(x: int): nat
          ensures Hollow(x) >= 0 { 0 }
        //^ trivial-ensures
        """,
        only={"trivial-ensures"},
    )


HABITS = """
    opaque function Bits(n: nat): nat
      ensures Bits(n) >= 0 { n / 2 }
    //^ trivial-ensures SEVERITY
    class Log {
      var size: int
      predicate Valid() reads this { size >= 0 }
      method {:extern} Commit() returns (ok: bool)
        requires Valid()
        ensures Valid()
      //^ trivial-ensures SEVERITY
      method Flush() returns (ok: bool)
        requires Valid()
        ensures Valid() { ok := true; }
      //^ trivial-ensures warning
      method {:extern} Abort() returns (ok: bool)
        ensures ok == ok
      //^ trivial-ensures warning
    }
    opaque function Half(n: nat): nat
      ensures Half(n) == Half(n) { n / 2 }
    //^ trivial-ensures warning
"""


def test_a_clause_that_is_there_from_habit_is_a_hint_unless_a_spec_is_paired():
    assert_findings(HABITS.replace("SEVERITY", "hint"), only={"trivial-ensures"})
    assert_findings(HABITS.replace("SEVERITY", "warning"), HABITS, only={"trivial-ensures"})


def test_a_constructor_must_establish_what_it_promises():
    assert codes("class C { var x: int constructor () ensures x == old(x) || x > 0 { x := 1; } }") == []


def test_two_refinements_of_one_function_are_two_functions():
    text = """
        abstract module Base { function Step(): int  function Twice(): int { 2 * Step() } }
        module A refines Base { function Step(): int { 1 } }
        module B refines Base { function Step(): int { 2 } }
        method M() returns (r: int) ensures A.Twice() == B.Twice() || r == 0
    """
    assert codes(text) == []


def test_an_impossible_precondition_is_reported_in_its_place():
    assert codes("method M(x: nat) returns (r: int) requires x < 0 ensures r * r == x") == []
