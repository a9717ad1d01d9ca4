import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    class Cell {
      var v: int
      var w: int
      var data: array<int>
      const id: int
      ghost var Repr: set<object>
      ghost predicate Valid() reads this, Repr { this in Repr && data in Repr }
      function Value(): int reads this { v }
      function Id(): int reads this { id }
    }
    class Frozen { const id: int }
    predicate Ignores(x: int, y: int) { x > 0 }
    predicate Forwards(x: int, y: int) { Ignores(x, y) }
    predicate Swaps(x: int, y: int) { Ignores(y, x) }
    predicate Carries(n: nat, y: int) { n == 0 || Carries(n - 1, y) }
    predicate Ping(n: nat, y: int) { n == 0 || Pong(n - 1, y) }
    predicate Pong(n: nat, y: int) { n != 0 && Ping(n - 1, y) }
    predicate Rotates(n: nat, x: int, y: int) { if n == 0 then x > 0 else Rotates(n - 1, y, x) }
    predicate Idles(x: int, y: nat) { x > 0 && y >= 0 && (x > 1 || y == y) }
    predicate Abstract(x: int, y: int)
    predicate Long(a: array<int>) reads a { a.Length > 3 }
    predicate Zeroed(a: array<int>) reads a { forall i :: 0 <= i < a.Length ==> a[i] == 0 }
    predicate Opaque(a: array<int>) reads a
    predicate Same(a: array<int>, b: array<int>) { a == b }
    twostate predicate Grew(c: Cell) reads c { c.v > old(c.v) }
"""

# A method's header from its parameters on, and the outputs that it leaves free.
ROWS = """
    (x: int) returns (p: int, q: int) ensures p == x                                    -> q
    (x: int) returns (p: int, ghost q: int) ensures x > 0                               -> p q
    (x: int) returns (p: int, q: int) ensures p + q == x                                ->
    (x: int) returns (p: int, q: int) ensures q > 0 ==> p == x                          ->
    (x: int) returns (p: int, q: ()) ensures p == x                                     ->
    (x: int) returns (p: int, q: nat) ensures p == x && q >= 0                          -> q
    (x: int) returns (p: int, q: int) ensures p == x ensures q == q                     -> q
    () returns (p: int, q: nat) ensures Idles(p, q)                                     -> q
    () returns (p: int, q: int) ensures p > q - q                                       -> q
    () returns (p: int, q: int) ensures false                                           ->
    () returns (p: int, q: int) ensures Forwards(p, q)                                  -> q
    () returns (p: int, q: int) ensures Swaps(p, q)                                     -> p
    () returns (p: int, q: int) ensures Ignores(y := q, x := p)                         -> q
    () returns (p: nat, q: int) ensures Carries(p, q)                                   -> q
    () returns (p: nat, q: int) ensures Ping(p, q)                                      -> q
    (n: nat) returns (p: int, q: int) ensures Rotates(n, p, q)                          ->
    () returns (p: int, q: int) ensures Abstract(p, q)                                  ->
    () returns (p: int, q: int) ensures var t := q; p > 0                               -> q
    () returns (p: int, q: int) ensures var t := q; var u := t; p > u                   ->
    () returns (p: int, q: int) ensures var t :| t == q; p > t                          ->
    () returns (p: int, q: int) ensures assert q == q; p > 0                            -> q
    () returns (p: int, q: int) ensures forall q :: 0 <= q < 3 ==> p > q                -> q
    () returns (p: int, q: int) ensures forall i {:trigger Abstract(i, q)} :: i < p     -> q
    () returns (p: int, q: int) ensures forall i | i < q :: i < p                       ->
    () returns (p: int, q: int) ensures p > 0 && Missing(p)                             ->
    (a: array<int>) returns (p: int) modifies a ensures p == a.Length                   -> a
    (a: array<int>) returns (p: int) modifies a ensures p == old(a[0])                  -> a
    (a: array<int>) returns (p: int) modifies a ensures p == old(a)[0]                  ->
    (a: array<int>) modifies a ensures Long(a)                                          -> a
    (a: array<int>) modifies a ensures old(Zeroed(a))                                   -> a
    (a: array<int>) modifies a ensures Zeroed(a)                                        ->
    (a: array<int>) modifies a ensures Opaque(a)                                        ->
    (a: array<int>) modifies a ensures unchanged(a)                                     ->
    (a: array<int>) modifies a ensures var b := a; b[0] == 1                            ->
    (a: array<int>) returns (r: array<int>) modifies a ensures r == a && Zeroed(r)      ->
    (a: array2<int>) modifies a ensures a[0, 0] == 1                                    ->
    (a: array<int>, b: array<int>) modifies a, b ensures Zeroed(a)                      -> b
    (a: array<int>, b: array<int>) requires a != b modifies a, b ensures a[..] == [1]   -> b
    (a: array<int>, b: array<int>) modifies a, b ensures a[..] == old(b[..])            -> b
    (a: array<int>, b: array<int>) requires Same(a, b) modifies b ensures Zeroed(a)     ->
    (c: Cell) modifies c ensures c.id == 1 && c.Id() == 1                               -> c
    (c: Cell) modifies c ensures c.Value() == 1                                         ->
    (c: Cell) modifies c ensures Grew(c)                                                ->
    (c: Cell, d: Cell) modifies c, d ensures c.v == old(d.v)                            -> d
    (c: Cell, d: Cell) modifies d ensures c.v == old(c.v)                               ->
    (c: Cell, d: Cell) modifies d ensures unchanged(c)                                  ->
    (c: Cell, d: Cell) modifies d ensures Grew(c)                                       ->
    (c: Cell, d: Cell) requires c.v > 0 modifies d ensures c.v > 0                      ->
    (c: Cell, d: Cell) requires c != d modifies d ensures c.v == old(c.v) + 1           -> d
    (a: array<int>, b: array<int>) modifies b ensures a[..] == old(a[..])               ->
    (a: array<bool>, b: array<int>) modifies b ensures a[..] == old(a[..]) + [true]     -> b
    (c: Cell) modifies c`v, c`w ensures c.v == 1                                        -> c`w
    (c: Cell) modifies c, c.data ensures c.v == 1                                       -> c.data
    (c: Cell) modifies c, c.data ensures Zeroed(c.data)                                 ->
    (c: Cell) modifies c, c.data ensures c.Valid() && c.v == 1                          ->
    (c: Cell) requires c.Valid() modifies c.Repr ensures c.v == 1                       ->
    (s: set<Cell>) modifies s ensures |s| > 0                                           -> s
    (s: set<Cell>) modifies s ensures forall c <- s :: c.v == 0                         ->
    (s: seq<array<int>>) modifies s ensures Zeroed(s[0])                                ->
    (f: Frozen) returns (p: int) modifies f, {} ensures p == 1                          ->
    (c: Cell, f: () ~> bool) modifies c ensures f()                                     ->
    (a: array<int>, f: int -> bool) modifies a ensures f(1)                             -> a
"""


def is_of_whole(diagnostic):
    """A finding about single fields of an object is the subject of `test_free_fields.py`."""
    return diagnostic.code == "unconstrained-output" and "Callers lose" not in diagnostic.message


@pytest.mark.parametrize("row", [" ".join(row.split()) for row in ROWS.strip().split("\n")])
def test_the_outputs_that_no_clause_depends_on(row):
    header, _, free = row.rpartition("->")
    line = f"method M{header} {{ }}"
    found = check(PRELUDE + "\n    " + line).diagnostics
    assert not [d.message for d in found if d.code == "syntax-error"]
    assert [line[d.column - 1 : d.end_column - 1] for d in found if is_of_whole(d)] == free.split()


def test_the_message_says_why_a_mention_does_not_count():
    assert_findings(
        """
        predicate Fits(a: int, g: int) { a > 0 }
        method A(a: int) returns (g: int) ensures Fits(a, g)
        //                        ^ unconstrained-output warning: it is passed to `Fits`
        method B(a: int) returns (g: int) ensures forall g :: g < a
        //                        ^ unconstrained-output: another variable, which hides it
        method C(a: int) returns (g: nat, h: int) ensures h == a && g >= 0
        //                        ^ unconstrained-output: `g >= 0` says of it holds whatever the body does
        method D(a: array<int>, b: array<int>) returns (g: int) modifies b ensures a.Length > 0 && g == a[0]
        //                                                               ^ unconstrained-output: the same as `a`
        """,
        only={"unconstrained-output"},
    )


def test_a_lemmas_results_are_judged_too():
    assert_findings(
        """
        lemma Split(x: nat) returns (half: nat, rest: nat) ensures 2 * half <= x
        //                                      ^ unconstrained-output warning: depends on `rest`
        lemma Both(x: nat) returns (half: nat, rest: nat) ensures 2 * half + rest == x
        """,
        only={"unconstrained-output"},
    )


PASSED_ON = """
    method {:extern} Commit(n: nat) returns (count: nat, ok: bool) ensures count == n
    //                                                   ^ unconstrained-output SEVERITY
    method Save(n: nat) returns (count: nat, ok: bool) ensures count == n { count, ok := Commit(n); }
    //                                       ^ unconstrained-output SEVERITY
"""


def test_where_no_more_could_be_proved_it_is_a_hint_unless_a_spec_is_paired():
    assert_findings(PASSED_ON.replace("SEVERITY", "hint"), only={"unconstrained-output"})
    assert_findings(PASSED_ON.replace("SEVERITY", "warning"), PASSED_ON, only={"unconstrained-output"})


def test_a_functions_result_is_its_output():
    assert_findings(
        """
        opaque function Named(x: int): (r: int) ensures r > x { x + 1 }
        opaque function Applied(x: int): int ensures Applied(x) > x { x + 1 }
        opaque function Mutual(x: int): int ensures Big(x) { x + 1 } predicate Big(x: int) { Mutual(x) > x }
        opaque function Free(x: int): int ensures x * x * x != 2 { x }
        //              ^ unconstrained-output: its result
        """,
        only={"unconstrained-output"},
    )


def test_members_are_read_through_this():
    assert_findings(
        """
        class Counter {
          var count: int
          var log: array<int>
          method Step() modifies `count ensures count == old(count) + 1
          method Record() modifies log ensures log[0] == count
          method Peek() returns (r: int) modifies this ensures r == old(count)
          //                                      ^ unconstrained-output: the final state of `this`
        }
        """,
        only={"unconstrained-output"},
    )


def test_one_finding_is_enough_for_no_contract_and_for_an_empty_one():
    assert_findings(
        "method A() returns (r: int) method B() returns (r: int) ensures true", only={"unconstrained-output"}
    )
