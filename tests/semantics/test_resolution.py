import pytest

from dafny_binding.semantics.names.resolution import resolved
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import walk
from tests.dafny import check, symbol

LIB = "module Lib { predicate P(r: int) { r > 0 } predicate Q(r: int) { r > 1 } }\n"
M = "method M() returns (r: int) ensures"


def references(text):
    (component,) = [c for c in check(text).components if c.name.rpartition(".")[2] == "M"][-1:]
    return " ".join(component.references) or component.binding


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LIB + f"{M} Lib.P(r)", "Lib.P"),
        (LIB + f"module A {{ import L = Lib {M} L.P(r) }}", "Lib.P"),
        (LIB + f"module A {{ import opened Lib {M} P(r) && Lib.Q(r) }}", "Lib.P Lib.Q"),
        (LIB + f"module A {{ import Lib {M} P(r) }}", "unknown"),
        (LIB + f"module A {{ import opened Lib predicate P(r: int) {M} P(r) }}", "A.P"),
        (LIB + f"module A {{ module B {{ import Lib {M} Lib.P(r) }} }}", "Lib.P"),
        (LIB + f"module A {{ import Lib }} module B {{ import A {M} A.Lib.P(r) }}", "Lib.P"),
        (LIB + f"abstract module A {{ import X : Lib {M} X.P(r) }}", "Lib.P"),
        (LIB + f"module A {{ import opened Lib }} module B refines A {{ {M} P(r) }}", "Lib.P"),
        (f"predicate P(r: int) module A {{ {M} P(r) }}", "unknown"),
        (f"module X.Y {{ predicate P(r: int) }} module A {{ import X.Y {M} Y.P(r) }}", "X.Y.P"),
        (f"module A {{ import B = C import C = B {M} B.P(r) }}", "unknown"),
        (f"module A refines B {{ }} module B refines A {{ predicate P(r: int) {M} P(r) }}", "B.P"),
        (f"module A {{ import opened Std.Math {M} r == Max(1, 2) }}", "unknown"),
        (f"module A {{ import opened Std.Math {M} r == 2 }}", "inline"),
        ("module A refines Absent { method M() returns (r: int) }", "unknown"),
        (
            "module O { datatype O = N { static predicate P(r: int) } predicate Q(r: int) }"
            f"module A {{ import opened O {M} O.P(r) && O.Q(r) }}",
            "O.O.P O.Q",
        ),
    ],
)
def test_modules(text, expected):
    assert references(text) == expected


@pytest.mark.parametrize(("suffix", "expected"), [("", "Other.P"), ("`All", "Lib.P"), ("`{Lib, All}", "Lib.P")])
def test_an_export_set_hides_names(suffix, expected):
    text = f"""
        module Lib {{ export provides Q export All extends Lib reveals P predicate P(r: int) predicate Q(r: int) }}
        module Other {{ predicate P(r: int) }}
        module A {{ import opened Lib{suffix} import opened Other {M} P(r) }}"""
    assert references(text) == expected


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("var P := (x: int) => true; P(r)", "inline"),
        ("(var P := 1; P > 0) && P(r)", "P"),
        ("var P := P(r); P", "P"),
        ("forall P: int -> bool :: P(r)", "inline"),
        ("match (r, r) case (P, _) => P > 0", "inline"),
        ("if P: int :| P > r then P > 0 else true", "inline"),
        ("forall x {:trigger P(x)} :: x != r", "inline"),
        ("seq(2, P) == [true, r > 0]", "P"),
        ("D(r) == D(1)", "inline"),
    ],
)
def test_shadowing_and_what_counts_as_a_reference(clause, expected):
    assert references(f"predicate P(r: int) datatype D = D(b: int, c: bool := P(b)) {M} {clause}") == expected


TYPES = """
    trait Base { predicate Valid() }
    class Leaf extends Base { }
    class Box<T> { var f: T  const next: Box?<T>  predicate Valid()  function Get(): T }
    datatype Option<T> = None | Some(value: T) {
      predicate IsFailure() function PropagateFailure<U>(): Option<U> function Extract(): T }
    type Full = b: Box<Leaf> | true
    newtype Byte = n | 0 <= n < 256 { predicate Valid() }
    function Id<T>(x: T): T
    const table := map[1 := 2 as Byte]
"""


@pytest.mark.parametrize(
    ("parameter", "clause", "expected"),
    [
        ("Box<Leaf>", "x.f.Valid()", "Base.Valid"),
        ("Box<Leaf>", "x.next.Get().Valid()", "Box.Get Base.Valid"),
        ("Full", "old(x.f).Valid()", "Base.Valid"),
        ("array<Byte>", "x[1..][0].Valid()", "Byte.Valid"),
        ("map<int, Leaf>", "forall v <- x.Values :: v.Valid()", "Base.Valid"),
        ("set<Leaf>", "forall v :: v.Valid() ==> v in x", "Base.Valid"),
        ("(int, Byte)", "Id(x).1.Valid()", "Id Byte.Valid"),
        ("Option<Leaf>", "match x case Some(v) => v.Valid() case None => true", "Base.Valid"),
        ("Option<Leaf>", "(var v :- x; Some(v.Valid())).Some?", "Base.Valid"),
        ("int -> Leaf", "x(1).Valid()", "Base.Valid"),
        ("object", "(x as Leaf).Valid()", "Base.Valid"),
        ("int", "table[x].Valid()", "Byte.Valid"),
        ("Absent", "x.Valid()", "unknown"),
    ],
)
def test_types_find_the_member(parameter, clause, expected):
    assert references(f"{TYPES} method M(x: {parameter}) returns (r: int) ensures {clause}") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("var v := 1;", "int"),
        ("var v := 1; v := v + b;", "bv8"),
        ("var v := 1.5 * 2.0;", "real"),
        ("var v := []; v := v + ['a'];", "string"),
        ("var v := k - 1;", "int"),
        ("var v := set i | 0 <= i < k :: (i, true);", "set<(int, bool)>"),
        ("var v := new Box(); v.f := b;", "Box<bv8>"),
        ("var u, v := Two();", "char"),
        ("assert forall v :: v < 3 ==> Even(v);", "nat"),
        ("assert forall v :: v < k;", "int"),
        ("var v := x => x + 1.0;", "(real) -> real"),
    ],
)
def test_inferred_types(body, expected):
    found = symbol(
        "class Box<T> { var f: T constructor () } method Two() returns (a: int, c: char) predicate Even(n: nat)"
        f"method M(b: bv8, k: nat) {{ {body} }}",
        "M",
    )
    variable = next(node for node in walk(found.declaration) if isinstance(node, n.Variable) and node.name == "v")
    assert repr(resolved(found).type_of(variable)) == expected


def test_circular_definitions_end():
    text = (
        f"type A = B type B = A const a := b const b := a trait T extends T {{ }} {M} a.f == (r as A).g == (r as T).h"
    )
    assert references(text) == "unknown"
