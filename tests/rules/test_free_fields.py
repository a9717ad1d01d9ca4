"""`unconstrained-output` for one field of a result, of an object, or of an action's next state."""

import re

import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    datatype Seat = Seat(row: int, place: int)
    datatype Ticket = Ticket(seat: Seat, fare: int) { predicate IsFree() { fare == 0 } }
    datatype Sale = Sale(row: int, fare: nat)
    datatype Option<T> = None | Some(value: T)
    datatype Reply = Booked(left: int, price: int) | Refused(code: int, why: string)
    datatype List = Nil | Cons(head: int, tail: List)
    type Front = s: Seat | s.place == 0 witness Seat(0, 0)
    type Same = Seat
    predicate InRow(s: Seat, row: int) { s.row == row }
    predicate Forwards(s: Seat, row: nat) { if row == 0 then InRow(s, 0) else Forwards(s, row - 1) }
    predicate Abstract(s: Seat)
    function View(s: Seat): Option<int> { Some(s.row) }
    function Length(l: List): nat { if l.Nil? then 0 else 1 + Length(l.tail) }
    class Cell {
      var v: int
      var w: int
      const id: int
      predicate Valid() reads this { v >= 0 }
      function Value(): int reads this { v }
    }
"""

# A method's header from its results on, and the fields that it leaves free.
RESULTS = """
    returns (r: Seat) ensures r.row == x                                                -> r.place
    returns (r: Same) ensures InRow(r, x)                                               -> r.place
    returns (r: Seat) ensures InRow(row := x, s := r)                                   -> r.place
    returns (r: Seat) ensures Forwards(r, x)                                            -> r.place
    returns (r: Seat) ensures var s := r; s.row == x                                    -> r.place
    returns (r: Seat) ensures var Seat(a, b) := r; b == x                               -> r.row
    returns (r: Seat) ensures match r { case Seat(a, _) => a == x }                     -> r.place
    returns (r: Seat) ensures match r { case Seat(a, 0) => a == x case _ => false }     ->
    returns (r: Seat) ensures r.row == x ensures r.place < x                            ->
    returns (r: Seat) ensures r == Seat(x, 0)                                           ->
    returns (r: Seat) ensures r.row == x && Abstract(r)                                 ->
    returns (r: Seat) ensures View(r) == Some(x)                                        ->
    returns (r: Seat) ensures r.row == x && Missing(x)                                  ->
    returns (r: Sale) ensures r.row == x && r.fare >= 0                                 -> r.fare
    returns (r: Sale) ensures r.fare == x && r.row >= 0                                 ->
    returns (r: Front) ensures r.row == x                                               ->
    returns (r: Ticket) ensures InRow(r.seat, x)                                        -> r.fare r.seat.place
    returns (r: Ticket) ensures x > 0 ==> r.IsFree()                                    -> r.seat
    returns (r: (int, int)) ensures r.0 == x                                            -> r.1
    returns (r: Option<int>) ensures r.Some? <==> x > 0                                 -> r.value
    returns (r: Option<()>) ensures r.Some? <==> x > 0                                  ->
    returns (r: Option<Seat>) ensures r.Some? ==> r.value.row == x                      -> r.value.place
    returns (r: Option<int>, y: int) ensures r.None? && y == x                          ->
    returns (r: Option<int>, y: int) ensures !r.Some? && y == x                         ->
    returns (r: Reply) ensures r.Booked? ==> r.left == x                                -> r.price
    returns (r: Reply) ensures r.Refused? <==> x > 0 ensures r.Refused? ==> r.code == 1 ->
    returns (r: List) ensures Length(r) == x                                            ->
    returns (r: Cell) ensures fresh(r) && r.v == c.v + x                                -> r.w
    returns (r: Cell) ensures fresh(r) && r.v == x && r.w == 0                          ->
    returns (r: Cell) ensures fresh(r) && r.v == x && r.Valid()                         ->
    returns (r: Cell) ensures r.v == x                                                  ->
    modifies c ensures c.Value() == x                                                   -> c.w
    modifies c ensures c.Valid() && c.v == x                                            ->
    modifies c ensures c.v == x && unchanged(c`w)                                       ->
    modifies c`v ensures c.v == x                                                       ->
    modifies {c} ensures c.v == x                                                       ->
"""


def free_fields(text, pattern):
    found = check(text).diagnostics
    assert not [d.message for d in found if d.code == "syntax-error"]
    said = [re.search(pattern, d.message)[1] for d in found if d.code == "unconstrained-output"]
    return [name for names in said for name in re.findall(r"`(.*?)`", names)]


def rows(table):
    return [tuple(" ".join(part.split()) for part in row.rsplit("->", 1)) for row in table.strip().split("\n")]


@pytest.mark.parametrize(("header", "free"), rows(RESULTS))
def test_the_fields_of_an_output(header, free):
    text = f"{PRELUDE}\n    method M(x: nat, c: Cell) {header} {{ }}"
    assert free_fields(text, r"depends on (.*?)\. Callers") == free.split()


def test_a_function_is_judged_only_where_it_fills_a_hole():
    spec = "datatype P = P(a: int, b: int)\nfunction Make(x: int): P ensures Make(x).a == x"
    assert_findings(spec + " { P(x, 0) }", only={"unconstrained-output"})
    marked = spec + " { P(x, 0) }\n//       ^ unconstrained-output warning: `Make(...).b`"
    assert_findings(marked, spec, only={"unconstrained-output"})


def test_a_dropped_invariant_leaves_its_fields_free():
    assert_findings(
        """
        class Stack {
          var items: seq<int>
          var n: nat
          predicate Valid() reads this { n == |items| }
          method Push(x: int) requires Valid() modifies this ensures items == old(items) + [x] { }
          //                                            ^ unconstrained-output warning: the final value of `n`
        }
        """,
        only={"unconstrained-output"},
    )


STATE = """
    datatype S = S(held: bool, epoch: nat, owner: int)
    datatype Move = Take | Drop
    predicate Release(a: S, b: S) { a.held && b == a.(held := false) }
"""
TAKE = "t.held && t.epoch == s.epoch + 1"
CHOICE = "predicate Go(a: S, b: S) { A(a, b) || Release(a, b) }"

ACTIONS = f"""
    predicate A(s: S, t: S) {{ {TAKE} }}                                                 -> t.owner
    predicate A(s: S, t: S) {{ {TAKE} && t.owner == s.owner }}                           ->
    predicate A(s: S, t: S) {{ {TAKE} && t.owner > 0 }}                                  ->
    predicate A(n: int, v: S, v': S) {{ v'.owner == n && v'.held == v.held }}            -> v'.epoch
    predicate A(pre: S, post: S) {{ exists n :: post.owner == n && !post.held }}         -> post.epoch
    predicate A(s: S, t: S) {{ if s.held then t == s else {TAKE} }}                      -> t.owner
    predicate A(s: S, t: S, m: Move) {{ match m case Drop => t == s case Take => {TAKE} }} -> t.owner
    predicate A(s: S, t: S) {{ t.owner == s.owner && (Release(s, t) || ({TAKE})) }}      ->
    predicate A(s: S, t: S) {{ {TAKE} }} predicate Next(s: S, t: S) {{ A(s, t) || Release(s, t) }} -> t.owner
    predicate A(a: S, b: S) {{ b.held && b.epoch == 1 }} {CHOICE}        -> b.owner
    predicate Ticks(s: S, t: S) {{ t.epoch == s.epoch + 1 }}                             ->
    predicate Frame(s: S, t: S) {{ t.epoch == s.epoch && t.held == s.held }}             ->
    predicate Before(s: S, t: S) {{ s.epoch < t.epoch || (s.epoch == t.epoch && s.owner < t.owner) }} ->
    predicate Follows(a: S, b: S) {{ b.epoch == a.epoch + 1 && b.held == a.held }}       ->
"""


@pytest.mark.parametrize(("declarations", "free"), rows(ACTIONS))
def test_the_fields_of_a_next_state(declarations, free):
    assert free_fields(f"{STATE}\n    {declarations}", r"says nothing of (.*?), so") == free.split()


@pytest.mark.parametrize(
    ("members", "free"),
    [
        ("predicate A(next: S) { next.x == x + 1 && next.y == this.y }", ["next.z"]),
        ("predicate A(next: S) { next.x == x + 1 && next.y == y && next.z == z }", []),
        ("predicate Keeps(next: S) { next.x == x && next.y == this.y }", []),
        ("predicate Follows(other: S) { other.x == x + 1 && other.y == y }", []),
    ],
)
def test_an_action_may_be_a_member_of_its_state(members, free):
    assert free_fields(f"datatype S = S(x: int, y: int, z: int) {{ {members} }}", r"says nothing of (.*?), so") == free


def test_one_free_field_of_two_in_a_choice_of_actions():
    text = """
        datatype S = S(x: int, y: int)
        predicate Right(a: S, b: S) { b.x == a.x + 1 }
        predicate Up(a: S, b: S) { b == a.(y := a.y + 1) }
        predicate Move(a: S, b: S) { Right(a, b) || Up(a, b) }
    """
    assert free_fields(text, r"says nothing of (.*?), so") == ["b.y"]


def test_a_free_field_of_a_witness_is_a_hint():
    assert_findings(
        """
        datatype Pair = Pair(low: int, high: int)
        lemma Below(n: int) returns (p: Pair) ensures p.low < n { p := Pair(n - 1, 0); }
        //                           ^ unconstrained-output hint: `p.high`
        method Lower(n: int) returns (p: Pair) ensures p.low < n { p := Pair(n - 1, 0); }
        //                            ^ unconstrained-output warning: `p.high`
        class Span { ghost var low: int  ghost var high: int }
        ghost method Widen(s: Span) modifies s ensures s.low < old(s.low) { s.low := s.low - 1; }
        //                                   ^ unconstrained-output warning: `s.high`
        """,
        only={"unconstrained-output"},
    )
