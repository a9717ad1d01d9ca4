import pytest

from dafny_binding.syntax.limits import MAX_DECLARATION_TOKENS, MAX_TREE_DEPTH
from tests.dafny import check

SHAPES = {
    "parentheses": lambda n: "(" * n + "r > 0" + ")" * n,
    "negations": lambda n: "! " * n + "P(r)",
    "sum": lambda n: "r" + " + r" * n + " > 0",
    "implications": lambda n: "r > 0 ==> " * n + "r > 1",
    "calls": lambda n: "r == " + "F(" * n + "1" + ")" * n,
    "slices": lambda n: "r in [1]" + "[..]" * n,
    "types": lambda n: "forall s: " + "seq<" * n + "int" + ">" * n + " :: r > |s|",
}
FLAT = {
    "conjunction": lambda n: " && ".join(f"r != {i}" for i in range(n)),
    "lets and lemmas": lambda n: "(" + "var x := 1; L(x); " * n + "r > x)",
    "comparisons in a list": lambda n: "true in [" + ", ".join(["r < r"] * n) + "]",
    "else if": lambda n: "".join(f"if r == {i} then true else " for i in range(n)) + "false",
    "doubling types": lambda n: "var x := (r, r); " + "var x := (x, x); " * n + "x == x && r > 0",
}


def report(clause):
    return check(
        "predicate P(r: int) { r > 0 } function F(x: int): int { x + 1 } lemma L(x: int) { }\n"
        f"method M() returns (r: int) ensures {clause} {{ r := 1; }}\n"
        "method Below() returns (r: int) ensures P(r) { r := 1; }"
    )


def assert_answered(found):
    assert found.components[-2].binding in ("bound", "inline")
    assert not {d.code for d in found.diagnostics} & {"limit-exceeded", "syntax-error"}


def assert_refused(found, words):
    (diagnostic,) = found.diagnostics
    assert (diagnostic.code, diagnostic.line) == ("limit-exceeded", 2)
    assert words in diagnostic.message
    assert [component.binding for component in found.components[-2:]] == ["unknown", "bound"]


@pytest.mark.parametrize("shape", SHAPES)
def test_nesting_up_to_the_limit_is_answered(shape):
    assert_answered(report(SHAPES[shape](MAX_TREE_DEPTH - 10)))


@pytest.mark.parametrize("depth", [MAX_TREE_DEPTH + 1, 40_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_deeper_nesting_is_refused(shape, depth):
    assert_refused(report(SHAPES[shape](depth)), "1,000 levels")


@pytest.mark.parametrize("shape", FLAT)
def test_long_runs_are_not_nesting(shape):
    assert_answered(report(FLAT[shape](3 * MAX_TREE_DEPTH)))


def test_an_overlong_declaration_is_refused():
    assert_refused(report("r in [" + "1, " * MAX_DECLARATION_TOKENS + "1]"), "200,000 tokens")


@pytest.mark.parametrize("number", ["9" * 5000, "1e999999999"], ids=["digits", "exponent"])
def test_an_enormous_number_is_refused(number):
    assert_refused(report(f"r as real > {number}"), "4,000 digits")


def test_deep_modules_are_refused():
    found = check("module M {" * 5000 + "}" * 5000 + "method Below() returns (r: int)")
    assert found.diagnostics[0].code == "limit-exceeded"
    assert [component.name for component in found.components] == ["Below"]
