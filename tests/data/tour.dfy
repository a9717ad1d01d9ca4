// Every form that the grammar has, once. It parses; it is not meant to resolve.
include "other.dfy"

abstract module {:options "/functionSyntax:4"} Outer.Api {
  import opened Alias = Lib.Inner`{A, B}
  import Open : Lib
  export provides F, C.g reveals *
  export More extends Api reveals T

  type T(==, !new)<+X, -Y(0)> { function Size(): nat }
  type Odd = n: int | n % 2 == 1 ghost witness 1
  type Pair<A> = (A, ghost seq<seq<A>>) -> (A --> A) ~> map<A, array2?<bv8>>
  newtype {:nativeType "byte"} Byte = b | b in {0, 1} witness * { predicate Zero() { this == 0 } }
  datatype Tree<T> = | Leaf | ghost Node(ghost left: Tree<T>, nameonly key: int := 0, T, 1: bool)
  codatatype Stream = More(head: int, tail: Stream)
  opaque ghost const Limit: real := 1.5e-3 + .5 + 5. + 0x1_F as real

  trait {:termination false} Shape<T extends object> extends object {
    ghost var Repr: set<object>, count: int
    static twostate predicate Same(new x: Shape, older y: int): (same: bool) reads x`count, `Repr
  }

  class C extends Shape<int>, Other {
    constructor (x: int) ensures fresh(Repr - {this}) { count := x; new; Repr := {}; }
    constructor Named() { }
  }

  iterator Count(n: nat) yields (i: int) yield requires true yield ensures i < n { yield 0; }

  least predicate Even[nat](n: int) { n == 0 || Even(n - 2) }
  greatest lemma Same(s: Stream) ensures s ==#[_k] s { Same#[_k - 1](s.tail); }

  @IsolateAssertions @Fuel(2)
  function F<T(00)>(s: seq<int>, f: int -> int := x => x): (r: int)
    requires Named: |s| > 0
    reads *
    decreases s, 1
  {
    var (a, Node(_, b)), c := ((1, t), s[1..][..2][0 := 3][1:2:]);
    var d :| d in iset{1} + multiset{2} + multiset(s);
    var e :- Try<int, seq<int>>(key := t.(key := 1).0.1);
    var pair: (int, bool) := (-1, exists k :: !P(k));
    assert a < b <= c by { reveal Named, F(); }
    calc <= { a; == { Lemma(); } b; c; }
    Lemma(a);
    if x: int :| x > 0 then |set i <- s, j | i < j :: i| else if a is Odd then (a decreases to b) else
    match t { case Leaf | Node(-1, 'x', "s", null) => map k | k in s :: k := k >> 1 << 2 case _ => seq(3, i requires true reads {} => i) }
  } by method {
    return {:isolate} 0;
  }

  method {:print} M(ghost g: int) returns (a': int, b?: bool)
    modifies this, m
    ensures old@L(a') !in [] && unchanged(this`count) && allocated(m) && {1} !! {2} && imap[1 := '\U{1F600}'] != m
    decreases *
  {
    var m, n: int := new int[2, 3]((i, j) => 0), *;
    var o := new C.Named(), new [][1, 2];
    a', b? :- expect M(0);
    :- assume {:axiom} M(1);
    n :| assume n > 0;
    M(2) by { hide *; }
    label L: label 2: while * invariant true modifies {} { break break; continue L; }
    while decreases n { case n > 0 => n := n - 1; case true => break L; }
    for i: nat := 3 downto * { print "a\n", @"b
""c""", '\''; }
    if case x :| P(x) => expect false, "no"; case true =>
    if (*) { } else if n < 0 { } else { assume {:axiom} false; }
    match n case 1 => { } case _ => ...;
  }

  twostate lemma Proofs() {
    forall i | 0 <= i < 2 ensures P@L(i) { }
    forall (i: int | i > 0) { m[i, 0] := 0; }
    opaque ensures true { }
    modify this;
    while false
  }
}

module Impl refines Outer.Api {
  class C ... { method M ... { assert ...; if ... { } while ... ...; } }
}
