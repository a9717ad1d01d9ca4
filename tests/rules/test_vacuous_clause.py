import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    const Debug := false
    predicate P(x: int)
    predicate Off(x: int) { false }
    predicate Huge(x: int) { x > 1000 }
    predicate Hit(s: seq<int>, i: int) { 0 <= i < |s| ==> s[i] == 0 }
    function Fact(n: nat): nat { if n == 0 then 1 else n * Fact(n - 1) }
    datatype Shape = Dot | Line(length: nat)
    class Cell { var v: int  var next: Cell  function Get(): int reads this { v } }
    function First(a: array<int>): int reads a
"""
INPUTS = "(n: nat, x: int, s: seq<int>, shape: Shape)"

POSITIONS = [
    "lemma L{inputs} requires x < 10 requires P(1) && ({claim}) {{ assert P(1); }}",
    "lemma L{inputs} requires x < 10 ensures P(1) ensures {claim}",
    "method M{inputs} returns (r: int) requires x < 10 ensures r == x && ({claim}) {{ r := x; }}",
    "method M{inputs} requires x < 10 {{ if n > 3 {{ assert {claim}; }} }}",
    "method M{inputs} requires x < 10 {{ for k := 0 to n invariant k <= n invariant {claim} {{ }} }}",
    "lemma L{inputs} requires x < 10 {{ forall k | P(k) ensures {claim} {{ }} }}",
    "predicate Q{inputs} {{ x < 10 && P(2) && ({claim}) }}",
    "predicate Q{inputs} requires x < 10 {{ P(1) && forall k :: P(k) ==> var z := k; P(z) && ({claim}) }}",
    "function F{inputs}: int requires x < 10 {{ assert {claim}; 1 }}",
    "method M{inputs} requires x < 10 {{ ghost var k :| k == 1 && ({claim}); }}",
    "trait T {{ method M{inputs} returns (r: int) requires x < 10 ensures r > x ensures {claim} }}",
    "lemma L{inputs} requires x < 10 }} module B refines A {{ lemma L... ensures {claim} {{ }}",
]

VACUOUS = """
    n < 0 ==> P(n)
    P(n) <== n < 0
    x > 20 ==> P(x)
    Huge(x) ==> P(x)
    P(x) && !P(x) ==> P(n)
    x > 20 || x == 15 ==> P(x)
    shape.Dot? && shape.Line? ==> P(x)
    var twice := 2 * x; twice > 40 ==> P(x)
    match shape { case Dot => P(0) case Line(k) => k < 0 ==> P(k) }
    n > 5 ==> (n < 3 ==> P(n))
    forall i :: |s| <= i < 0 ==> P(i)
    forall i | 10 <= i < x :: P(i)
    n == 0 ==> forall i :: 0 <= i < n ==> P(i)
    forall i :: 0 <= i < i ==> P(i)
    !exists i :: n < i < n && P(i)
    exists i :: 0 <= i < |s| ==> s[i] == x
    exists i :: var j := i + 1; 0 <= j < |s| ==> s[j] == x
    exists i :: Hit(s, i)
    forall i :: 0 <= i < |s| ==> P(s[i]) && x > 0
"""

SOUND = """
    n < 1 ==> P(n)
    x > 8 ==> P(x)
    n < 0 ==> false
    Debug ==> P(x)
    Off(x) ==> P(x)
    Missing(x) && !Missing(x) ==> P(x)
    forall i :: 0 <= i < |s| ==> P(s[i]) && s[i] > x
    (forall i :: 0 <= i < |s| ==> P(s[i])) && x > 0
    (forall i :: 0 <= i < |s| ==> P(s[i]) && x > 0)
    exists i :: 0 <= i < |s| && (x > 0 ==> s[i] == x)
    exists i | 0 <= i < |s| :: P(i) ==> s[i] == x
    exists i :: x > 0 ==> P(i)
    if n < 1 then P(0) else P(1)
"""


def rows(text):
    return [row.strip() for row in text.strip().split("\n")]


def codes(text):
    found = check(f"abstract module A {{ {PRELUDE} {text} }}").diagnostics
    return [d.code for d in found if d.code in ("vacuous-clause", "syntax-error")]


@pytest.mark.parametrize("claim", rows(VACUOUS))
def test_a_vacuous_claim_is_found_in_every_position(claim):
    for position in POSITIONS:
        text = position.format(inputs=INPUTS, claim=f"true && {claim}" if claim.endswith("x > 0") else claim)
        assert codes(text) == ["vacuous-clause"], text


@pytest.mark.parametrize("claim", rows(SOUND))
def test_its_look_alike_is_left_alone(claim):
    for position in POSITIONS:
        assert codes(position.format(inputs=INPUTS, claim=claim)) == [], position


DEFINITIONS = [
    "type T = s: seq<int> | {claim} witness *",
    "type T = s: seq<int> | |s| > 1 && ({claim}) witness *",
    "ghost const s: seq<int>  ghost const Fact0 := {claim}",
    "class C {{ const s: seq<int>  ghost const ok: bool := P(0) && ({claim}) }}",
]


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("exists i :: 0 <= i < |s| ==> s[i] == 0", "exists i :: 0 <= i < |s| && s[i] == 0"),
        ("forall i :: |s| <= i < 0 ==> P(s[i])", "forall i :: 0 <= i < |s| ==> P(s[i])"),
        ("|s| < 0 ==> P(1)", "|s| < 4 ==> P(1)"),
        ("s[0] <= s[0]", "s[0] <= s[1]"),
        ("s == [1] || (|s| > 3 && |s| < 2)", "s == [1] || (|s| > 3 && |s| < 9)"),
    ],
)
def test_a_type_and_a_constant_make_claims_too(slip, meant):
    for position in DEFINITIONS:
        assert codes(position.format(claim=slip)) == ["vacuous-clause"], position
        assert codes(position.format(claim=meant)) == [], position


def test_a_constraint_is_not_taken_to_hold_of_its_own_variable():
    assert codes("newtype N = x: int | (x < 0 ==> P(x)) && 0 <= x witness *") == []
    assert codes("newtype N = x: int | 0 <= x && (x < 0 ==> P(x))") == ["vacuous-clause"]
    assert codes("type T = x: nat | x < 0 ==> P(x)") == ["vacuous-clause"]


def test_a_constant_that_is_set_by_others_is_left_alone():
    assert codes("const Trace := Debug ==> P(1)") == []
    assert codes("const Size := 0  const All := set i | 0 <= i < Size") == []


def test_the_range_of_a_forall_statement_holds_in_its_conclusion():
    lemma = "lemma L(n: nat) {{ forall i | 0 <= i < n ensures {} ==> P(i) {{ }} }}"
    assert codes(lemma.format("i > n")) == ["vacuous-clause"]
    assert codes(lemma.format("i > 3")) == []


def test_the_message_names_what_rules_a_guard_out():
    assert_findings(
        """
        predicate P(x: int)
        lemma L(x: int, y: int) requires y > 0 requires x < 10
          ensures x > 20 ==> P(x)
        //        ^ vacuous-clause warning: `x > 20` never holds, given `x < 10`.
        {
          forall i | 0 <= i < -y ensures P(i) { }
        //           ^ vacuous-clause: The range `0 <= i < -y` never holds, given `y > 0`.
          var armed := false;
          assert armed && y > 3 ==> P(y);
        //       ^ vacuous-clause: `armed` is false
        }
        """,
        only={"vacuous-clause"},
    )


def test_a_promise_is_dead_in_any_words():
    method = "method M(n: nat) returns (r: int) requires n < 9 ensures r == n ensures {} {{ r := n; }}"
    for claim in ("n <= 20 || P(r)", "if n > 20 then P(r) else r < 9", "r < 0 ==> P(r)"):
        assert codes(method.format(claim)) == ["vacuous-clause"], claim
    assert codes(method.format("n <= 5 || P(r)")) == []
    assert codes("method M(n: nat) requires n < 9 { var m := n + 1; assert m > 20 ==> P(m); }") == ["vacuous-clause"]


def test_what_a_body_can_change_rules_nothing_out():
    assert codes("method M(c: Cell) requires c.v == 0 modifies c { c.v := 1; assert c.v > 0 ==> P(1); }") == []
    assert codes("method M() { var k := 0; k := 1; assert k > 0 ==> P(k); }") == []
    assert codes("method M() { var k := 0; var j := k; k := 1; assert j < k ==> P(k); }") == []
    assert codes("lemma L(x: int) requires x > 0 ==> P(x) requires !P(x) ensures x <= 0 { }") == []


def test_an_action_that_is_never_enabled_is_found_inside_its_predicate():
    assert_findings(
        """
        datatype Node = Node(held: bool, epoch: nat)
        predicate Grant(s: Node, t: Node) {
          if s.held then
            !t.held && t.epoch == s.epoch && t.held == s.held
        //  ^ vacuous-clause: `!t.held` and `t.held == s.held` contradict each other, given `s.held`
          else
            t == s
        }
        predicate Next(s: Node, t: Node) {
          || (t.epoch > s.epoch && t == s)
        //    ^ vacuous-clause: The case never holds
          || (t.held && t.epoch == s.epoch)
        }
        predicate Keep(s: Node, t: Node) { t.held == s.held && t.epoch == t.epoch }
        //                                                     ^ vacuous-clause: compares a value with itself
        lemma Mention(s: Node) { assert Keep(s, s) == Keep(s, s); }
        """,
        only={"vacuous-clause"},
    )


OLD = """
    yes modifies a ensures r == a[1] ensures a[0] == old(a)[0] + 1
    yes modifies a ensures r == a[1] ensures multiset(a[..]) == multiset(old(a)[..])
    yes modifies a ensures r == a[1] ensures a == old(a)
    yes modifies a ensures r == First(old(a))
    yes modifies a ensures var before := old(a); r == before[0]
    yes modifies c ensures r == old(c).v
    yes modifies c ensures r == old(c).Get()
    yes modifies c.next ensures r == old(c.next).v { r := c.next.v; }
    yes modifies c, c.next ensures c.next == old(c.next) && r == old(c.next).v
    yes modifies a ensures r == a[0] { while r < 3 invariant a[0] == old(a)[0] { } }
    no modifies a ensures r == old(a[0])
    no modifies a ensures r == old(a).Length + a[0]
    no ensures r == old(a)[0]
    no modifies c, c.next ensures r == old(c.next).v
    no modifies c ensures c.next == old(c.next) && r == c.v
"""


@pytest.mark.parametrize("row", rows(OLD))
def test_old_round_a_reference_that_stays_the_same(row):
    is_slip, contract = row.split(" ", 1)
    found = codes(f"method M(a: array<int>, c: Cell) returns (r: int) requires a.Length > 1 {contract}")
    assert found == (["vacuous-clause"] if is_slip == "yes" else [])


def test_old_round_a_field_is_a_slip_only_if_the_body_keeps_the_object():
    text = (
        "class C {{ var a: array<int> method M() returns (r: int) modifies this, a ensures r == old(a)[0] {{ {} }} }}"
    )
    assert codes(text.format("a[0] := 1;")) == ["vacuous-clause"]
    assert codes(text.format("a := new int[1];")) == []


SWALLOWING = [
    "&& a\n&& b ==> c\n&& d",
    "&& a ==> b\n&& c",
    "&& a\n&& b ==> c",
    "&& a // why (not)\n&& b <==> c\n&& d",
    "a &&\nb ==> c &&\nd",
    "a ==> b &&\nc ==> d",
    "   a\n&& (b || d) ==> c\n&& (d || a)",
    "&& a\n&& forall i :: 0 <= i < 9 ==> P(i)\n&& b",
    "forall i | 0 <= i < 9 :: P(i) &&\nforall j :: P(j)",
]

AS_IT_LOOKS = [
    "&& a\n&& (b ==> c)\n&& d",
    "a ==> b\n      && c",
    "a &&\nb ==> c",
    "&& a\n&& b\n==>\n&& c\n&& d",
    "a ==>\n  && b\n  && c",
    "forall i ::\n  && 0 <= i < 9\n  && P(i) ==> P(i + 1)\n  && P(i + 2)",
    "&& a\n&& forall i :: 0 <= i < 9 ==>\n     && P(i)\n     && b",
    "&& a\n&& forall i :: 0 <= i < 9 ==> P(i)\n&& P(i + 1)",
]


@pytest.mark.parametrize("body", SWALLOWING + AS_IT_LOOKS)
def test_an_operator_that_takes_in_the_lines_beside_it(body):
    found = codes(f"predicate Q(a: bool, b: bool, c: bool, d: bool) {{\n{body}\n}}")
    assert found == (["vacuous-clause"] if body in SWALLOWING else [])


def test_a_precondition_that_leaves_one_input():
    assert_findings(
        """
        function Fact(n: nat): nat { if n == 0 then 1 else n * Fact(n - 1) }
        method A(n: nat) returns (r: nat)
          requires n < 1
        //^ vacuous-clause: allows only `n == 0`
          ensures r == Fact(n)
        method B(n: nat) returns (r: nat)
          requires n == 0
        //^ vacuous-clause: allows only `n == 0`
          ensures r == Fact(n)
        method Fixed(s: seq<int>, n: nat) returns (r: nat) requires |s| == 4 && n == 3 ensures r == Fact(n) + |s|
        lemma Base(n: nat) requires n < 1 ensures Fact(n) == 1 { }
        """,
        only={"vacuous-clause"},
    )


def test_an_invariant_is_read_under_the_bounds_before_it():
    loop = "method M(n: nat) {{ var i := 0; while i < n invariant 0 <= i <= n invariant {} {{ i := i + 1; }} }}"
    assert codes(loop.format("i > n ==> P(i)")) == ["vacuous-clause"]
    assert codes(loop.format("forall k :: i <= k < 0 ==> P(k)")) == ["vacuous-clause"]
    assert codes(loop.format("i >= n ==> P(i)")) == []


def test_a_precondition_on_all_elements_rules_a_guard_out():
    method = """
        method M(s: seq<int>) returns (t: seq<int>) requires forall i :: 0 <= i < |s| ==> s[i] >= 0
          ensures |t| == |s| ensures forall i :: 0 <= i < |s| && {} ==> t[i] == 0
    """
    assert codes(method.format("s[i] < 0")) == ["vacuous-clause"]
    assert codes(method.format("s[i] <= 0")) == []


def test_a_dead_antecedent_in_a_lemma_is_told_as_that():
    assert codes("lemma L(n: nat) requires n < 9 ensures P(n) && (n > 20 ==> Fact(n) == 3)") == ["vacuous-clause"]


def test_the_slip_that_makes_a_whole_contract_trivial_is_named():
    method = "method M(s: seq<int>) returns (r: int) ensures exists i :: 0 <= i < |s| ==> s[i] == r { r := 0; }"
    assert codes(method) == ["vacuous-clause"]


def test_an_else_takes_in_the_rest_of_a_list():
    assert_findings(
        """
        predicate Loose(a: int, on: bool) {
          && if on then a > 0 else a == 0
        //   ^ vacuous-clause: The `else` takes in `a < 10`
          && a < 10
        }
        predicate Bracketed(a: int, on: bool) {
          && (if on then a > 0 else a == 0)
          && a < 10
        }
        predicate Indented(a: int, on: bool) {
          && if on then a > 0 else
               && a >= 0
               && a < 10
        }
        """,
        only={"vacuous-clause"},
    )


def test_old_round_an_object_of_a_trait_is_the_same_object():
    method = "trait T {{ var v: int }} method M(t: T) returns (r: int) modifies t ensures r == {} && t.v == 0"
    assert codes(method.format("old(t).v")) == ["vacuous-clause"]
    assert codes(method.format("old(t.v)")) == []
