import pytest

from dafny_binding.syntax import parse_source
from dafny_binding.syntax.limits import (
    MAX_DECLARATION_TOKENS,
    MAX_DECLARATIONS,
    MAX_FILE_FAULTS,
    MAX_SOURCE_CHARACTERS,
    MAX_TREE_DEPTH,
    MAX_TYPE_DEPTH,
)
from tests.dafny import check

SHAPES = {
    "parentheses": lambda n: "(" * n + "r > 0" + ")" * n,
    "negations": lambda n: "! " * n + "P(r)",
    "sum": lambda n: "r" + " + r" * n + " > 0",
    "implications": lambda n: "r > 0 ==> " * n + "r > 1",
    "calls": lambda n: "r == " + "F(" * n + "1" + ")" * n,
    "slices": lambda n: "r in [1]" + "[..]" * n,
}
TYPES = {
    "arguments": lambda n: "seq<" * n + "int" + ">" * n,
    "tuples": lambda n: "(int, " * n + "int" + ")" * n,
    "arrows": lambda n: "int -> " * n + "int",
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


@pytest.mark.parametrize("shape", TYPES)
def test_types_have_a_limit_of_their_own(shape):
    assert_answered(report(f"forall s: {TYPES[shape](MAX_TYPE_DEPTH)} :: r > 0"))
    for depth in (MAX_TYPE_DEPTH + 1, 40_000):
        assert_refused(report(f"forall s: {TYPES[shape](depth)} :: r > 0"), "64 levels")


@pytest.mark.parametrize("fault", ["}\n", "method M( {}\n"])
def test_syntax_errors_are_cut_off_with_a_last_one_that_says_so(fault):
    assert not any("left out" in d.message for d in check(fault * MAX_FILE_FAULTS).diagnostics)
    text = fault * 1_000 + "method Below() returns (r: int) { }"
    found = check(text)
    errors = [d for d in found.diagnostics if d.code == "syntax-error"]
    assert [d.line for d in errors] == list(range(1, MAX_FILE_FAULTS + 2))
    assert "left out" in errors[-1].message
    assert (found.components[-1].name, found.components[-1].binding) == ("Below", "missing")
    assert parse_source(text).fault_count == 1_000


def test_too_long_a_file_is_refused_whole_and_keeps_its_lines():
    text = "method M() { }\n//".ljust(MAX_SOURCE_CHARACTERS)
    source = parse_source(text)
    assert source.faults == []
    (diagnostic,) = check(text + "x").diagnostics
    assert (diagnostic.code, diagnostic.line) == ("limit-exceeded", 1)
    assert "4,000,000 characters" in diagnostic.message
    refused = parse_source(text + "x", source)
    assert (refused.entries, refused.line_text(0), refused.position(16)) == ([], "method M() { }", (1, 1))
    assert [entry.declaration.name for entry in parse_source(text, refused).entries] == ["M"]


def test_too_many_declarations_are_refused_afresh_and_after_an_edit():
    text = "const a := 1\nconst b := 2\ndatatype D = " + "|C" * (MAX_DECLARATIONS - 3) + "\n"
    source = parse_source(text)
    assert source.faults == []
    longer = "const c := 3\n" + text
    for refused in (parse_source(longer), parse_source(longer, source)):
        (fault,) = refused.faults
        assert fault.over_limit
        assert "50,000 declarations" in fault.message
    assert parse_source(text.replace("a :=", "z :="), source).faults == []


def test_an_overlong_declaration_is_refused():
    assert_refused(report("r in [" + "1, " * MAX_DECLARATION_TOKENS + "1]"), "200,000 tokens")


@pytest.mark.parametrize("number", ["9" * 5000, "1e999999999"], ids=["digits", "exponent"])
def test_an_enormous_number_is_refused(number):
    assert_refused(report(f"r as real > {number}"), "4,000 digits")


def test_deep_modules_are_refused():
    found = check("module M {" * 5000 + "}" * 5000 + "method Below() returns (r: int)")
    assert found.diagnostics[0].code == "limit-exceeded"
    assert [component.name for component in found.components] == ["Below"]
