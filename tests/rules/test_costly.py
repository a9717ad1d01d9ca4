"""Deep, long and explosive contracts get an answer, and never a crash or a false finding."""

import pytest

from dafny_binding.codes import HOLLOW
from tests.dafny import check

SIZE = 400


def each(pattern, count, separator=" "):
    return separator.join(pattern.format(i=i, j=i + 1) for i in range(count))


def contract(claim, preamble="", parameters="x: int"):
    return f"{preamble} method M({parameters}) returns (r: int) ensures {claim} {{ }}"


def pigeons(count):
    holes = range(count - 1)
    placed = [" || ".join(f"P({p}, {h}, r)" for h in holes) for p in range(count)]
    apart = [f"!P({p}, {h}, r) || !P({q}, {h}, r)" for h in holes for p in range(count) for q in range(p)]
    return " && ".join(f"({clause})" for clause in placed + apart)


MEANINGFUL = {
    "doubling calls": lambda n: contract(
        "P0(r)",
        each("predicate P{i}(x: int) {{ P{j}(2 * x) || P{j}(2 * x + 1) }}", n) + f"predicate P{n}(x: int) {{ x > 0 }}",
    ),
    "doubling lets": lambda n: contract(
        "var v0 := [r];" + each("var v{j} := v{i} + v{i};", n) + f"1 in v{n} || |v{n}| == 0"
    ),
    "squared numbers": lambda n: contract("var v0 := 3;" + each("var v{j} := v{i} * v{i};", n) + f"r != v{n}"),
    "chained lets": lambda n: contract(
        "var v0 := r;" + each("var v{j} := Free(v{i});", n) + f"v{n} > 0", "function Free(x: int): int"
    ),
    "long sum": lambda n: contract(f"r + {each('x{i}', min(n, 900), '+')} != 0", "", each("x{i}: int", n, ",")),
    "nested quantifiers": lambda n: contract(each("forall i{i}: int :: ", min(n, 200)) + "r > i0"),
    "many cases": lambda n: contract(each("if x == {i} then r != {i} else ", n) + "true"),
    "many clauses": lambda n: contract(each("x > {i} ==> r != {i}", n, " ensures ")),
    "pigeons": lambda n: contract(f"!({pigeons(9)}) && r != 0", "predicate P(p: int, h: int, r: int)"),
    "endless recursion": lambda n: contract("r != F(0)", "function F(n: int): int { F(n + 1) + F(n + 2) }"),
    "circular definitions": lambda n: contract(
        "r != A || x != 0", "const A: int := B const B: int := A type T = y: T | y > 0", "x: T"
    ),
    "self-applied lambda": lambda n: contract("var f := g => g(g); f(f) || r != 0"),
    "wide bit-vector": lambda n: contract("x * x + 1 != 0 || r != 0", "", "x: bv99999"),
}
WITHOUT_X = {
    "doubling calls",
    "doubling lets",
    "squared numbers",
    "chained lets",
    "nested quantifiers",
    "pigeons",
    "endless recursion",
    "self-applied lambda",
}


def hollow(text, spec=None):
    found = check(text, spec).diagnostics
    assert not [d.message for d in found if d.code in ("syntax-error", "limit-exceeded")]
    return [d for d in found if d.code in HOLLOW]


@pytest.mark.parametrize("name", MEANINGFUL)
def test_a_costly_contract_gets_no_false_finding(name):
    assert [d.code for d in hollow(MEANINGFUL[name](SIZE))] == (["ignored-input"] if name in WITHOUT_X else [])


def test_a_long_chain_of_axioms_gives_each_lemma_a_bounded_number_of_findings():
    found = hollow(each("lemma L{i}(x: int) ensures x > 0 {{ assume x > 0; L{j}(x); }}", SIZE))
    assert {d.component for d in found} == {f"L{i}" for i in range(SIZE)}
    assert len(found) <= 10 * SIZE


def test_a_change_at_the_end_of_a_long_chain_is_found():
    spec = contract(
        "r == x + F0()", each("function F{i}(): int {{ F{j}() }}", SIZE) + f"function F{SIZE}(): int {{ 1 }}"
    )
    assert [d.code for d in hollow(spec.replace("{ 1 }", "{ 2 }"), spec)] == ["spec-altered"]
