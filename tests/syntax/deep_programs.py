"""Programs as deep, and chains as long, as the limits allow. Each takes thousands of frames if walked naively."""

from dafny_binding.syntax.limits import MAX_CONTAINER_DEPTH, MAX_TREE_DEPTH, MAX_TYPE_DEPTH

DEEP = MAX_TREE_DEPTH - 10
HALF = DEEP // 2
LONG = 600

_PREAMBLE = """
predicate P(r: int) { r > 0 } function F(x: int): int { x + 1 } datatype L = Nil | Cons(next: L)
"""
_TYPE = "seq<" * MAX_TYPE_DEPTH + "int" + ">" * MAX_TYPE_DEPTH


def contract(claim, preamble="", parameters="x: int, l: L, s: seq<int>, t: set<int>", body="r := 1;"):
    return f"{_PREAMBLE}{preamble}\nmethod M({parameters}) returns (r: int) ensures {claim} {{ {body} }}"


def each(pattern, count=LONG):
    return "".join(pattern.replace("#", str(i)).replace("NEXT", str(i + 1)) + " " for i in range(count))


PROGRAMS = {
    "parentheses": contract("(" * DEEP + "r == r" + ")" * DEEP),
    "negations": contract("!" * DEEP + "(r == r)"),
    "sum": contract("r" + " + r" * DEEP + f" == {DEEP + 1} * r"),
    "conjunction": contract("true" + each("&& r != #", 3 * DEEP)),
    "implications": contract("x > 0 ==> " * DEEP + "true"),
    "calls": contract("r == " + "F(" * DEEP + "1" + ")" * DEEP),
    "displays": contract("r == |" + "[" * DEEP + "1" + "]" * DEEP + "|"),
    "members": contract("l" + ".next" * DEEP + ".Nil? || true"),
    "unknown members": contract("absent" + ".next" * DEEP),
    "concatenation": contract("|s" + " + s" * 400 + "| >= 0"),
    "union": contract("x in t" + each("+ {#}", 300) + " || true"),
    "updates": contract("s" + "[x := 1]" * 300 + "[0] == r"),
    "constructors": contract("Cons(" * 300 + "l" + ")" * 300 + " != " + "Cons(" * 300 + "Nil" + ")" * 300),
    "quantifiers": contract(each("forall i#: int ::", HALF) + "r > i0"),
    "else if": contract(each("if x == # then r != # else", 3 * DEEP) + "true"),
    "nested if": contract("if x > 0 then " * 400 + "true" + " else true" * 400),
    "case pattern": contract("match l case " + "Cons(" * DEEP + "_" + ")" * DEEP + " => true case _ => true"),
    "let pattern": contract("var " + "Cons(" * DEEP + "m" + ")" * DEEP + " := l; m == m"),
    "types": contract("a == b", parameters=f"a: {_TYPE}, b: {_TYPE}"),
    "qualified type": contract("true", parameters="a: " + "A." * DEEP + "T"),
    "blocks": contract("r > x", body="{" * DEEP + "assume P(x); r := 1;" + "}" * DEEP),
    "labels": contract("r > x", body=each("label L#:", DEEP) + "assume P(x);"),
    "branches": contract("r > x", body="if x > 0 {" * 300 + "assume P(x);" + "}" * 300),
    "calculations": contract("r > x", body="assume P(x);" + "calc { 1; " * 300 + "1; }" * 300),
    "chain of constants": contract("C0 == 1", each("const C# := CNEXT + 0") + f"const C{LONG} := 1"),
    "chain of types": contract("a >= 0", each("type T# = TNEXT") + f"type T{LONG} = nat", "a: T0"),
    "chain of functions": contract("P0(r)", each("predicate P#(r: int) { PNEXT(r) }")),
    "chain of refinements": contract(
        "A0.Q(r)", each("module A# refines ANEXT { }") + f"module A{LONG} {{ predicate Q(r: int) {{ true }} }}"
    ),
    "chain of aliases": contract(
        "A0.Q(r)", each("import A# = ANEXT") + f"module A{LONG} {{ predicate Q(r: int) {{ true }} }}"
    ),
    "nested modules": "module A { " * MAX_CONTAINER_DEPTH + contract("true") + "}" * MAX_CONTAINER_DEPTH,
}

TOO_DEEP = {
    "parentheses": contract("(" * 40_000 + "r" + ")" * 40_000),
    "negations": contract("!" * 100_000 + "P(r)"),
    "blocks": contract("true", body="{" * 2_000 + "}" * 2_000),
    "types": contract("true", parameters=f"a: seq<{_TYPE}>"),
}
