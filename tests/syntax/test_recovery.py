import pytest

from tests.dafny import bindings, check

SPEC = "predicate P(r: int) { r > 0 }\n"
BELOW = "\nmethod Below() returns (r: int) ensures P(r) { r := 1; }\n"


@pytest.mark.parametrize(
    "broken",
    [
        "method M() { if x { ",
        "method M( { }",
        "function F(): int { (1 + }",
        "metho",
        'method M() { print "open; }',
        "datatype D =",
        "method M() { } }",
        "lemma L() { var type := 1; }",
    ],
)
def test_a_broken_declaration_costs_only_itself(broken):
    report = check(SPEC + broken + BELOW)
    assert (report.components[-1].name, report.components[-1].binding) == ("Below", "bound")
    assert {d.line for d in report.diagnostics if d.code == "syntax-error"} == {2}


@pytest.mark.parametrize(
    ("text", "binding"),
    [
        ("method M() returns (r: int) ensures P(r) { r := ", "bound"),
        ("method M() returns (r: int) ensures r > 0 { r := ", "inline"),
        ("method M() returns (r: int) { r := ", "missing"),
        ("method M() returns (r: int) requires 1 + ensures P(r) { }", "bound"),
        ("method M(x: ) returns (r: int) ensures P(r) { }", "bound"),
        ("method M() returns (r: int) ensu { }", "unknown"),
        ("method M() returns (r: int) ensures r > 0 ensures P(r { }", "unknown"),
        ("method M() returns (r: int) requires x {1, 2} ensures r > 0 { }", "unknown"),
        ("method M() retur", "unknown"),
    ],
)
def test_what_was_read_still_counts(text, binding):
    assert bindings(SPEC + text)["M"] == binding


def test_a_predicate_with_a_broken_body_still_binds():
    assert bindings("predicate P(r: int) { r > }" + BELOW)["Below"] == "bound"


def test_a_predicate_that_lost_its_keyword_accuses_nobody():
    assert bindings("P(r: int) { r > 0 }" + BELOW)["Below"] == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        "module A {\n  method M() {\n}\nmodule B {\n  method N() { }\n}",
        "module A {\nmethod M() {\n}\nmodule B {\nmethod N() { }\n}",
        "module A {\n  method M() { } }\n}\nmodule B {\n  method N() { }\n}",
    ],
)
def test_an_unbalanced_brace_leaves_later_modules_in_place(text):
    assert list(bindings(text)) == ["A.M", "B.N"]


def test_indentation_places_members_when_braces_do_not_balance():
    unclosed = "module A {\n  class C {\n    method M() { }\n  method N() { }\n}"
    stray = "class C {\n  method M() {\n  }\n  }\n  method N() { }\n}"
    assert list(bindings(unclosed)) == ["A.C.M", "A.N"]
    assert list(bindings(stray)) == ["C.M", "C.N"]
