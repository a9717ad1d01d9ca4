import pytest

import dafny_binding
from tests.dafny import assert_findings, bindings, check

SPEC = "predicate P(r: int) { r > 0 }\n"


@pytest.mark.parametrize(
    ("text", "binding"),
    [
        ("method X() returns (r: int) { }", "missing"),
        ("method X(a: array<int>) modifies a { }", "missing"),
        ("method X() { print 1; }", "exempt"),
        ("ghost method X() returns (r: int) { }", "exempt"),
        ("lemma X() returns (r: int) ensures P(r)", "exempt"),
        ("method {:main} X() returns (r: int) { }", "exempt"),
        ("@Test method X() returns (r: int) { }", "exempt"),
        ("iterator X() yields (r: int) yield ensures P(r)", "bound"),
        ("class C { constructor () { } }", "exempt"),
        ("class C { const c: int constructor () { } }", "missing"),
        ("trait T { var c: int } class C extends T { constructor () { } }", "missing"),
        ("class {:autocontracts} C { var c: int predicate Valid() constructor () { } }", "bound"),
        ("function X(): (r: int) ensures P(r) { 1 }", "exempt"),
        ("function {:opaque} X(): (r: int) ensures P(r) { 1 }", "bound"),
        ("function X(): int ensures X() > 0", "inline"),
        ("function X(): int", "exempt"),
    ],
)
def test_who_owes_a_contract(text, binding):
    assert check(SPEC + text).components[-1].binding == binding


def test_a_refinement_inherits_signature_and_clauses():
    text = f"abstract module A {{ {SPEC} method M() returns (r: int) ensures P(r) }}"
    text += "module B refines A { method M ... { } }"
    assert bindings(text)["B.M"] == "bound"


METHOD = "method M() returns (r: int) ensures {} {{ r := 1; }}"


@pytest.mark.parametrize(
    ("solution", "clause", "binding"),
    [
        ("", "P(r)", "bound"),
        ("predicate P( r : int ) { /* same */ r>0 }", "P(r)", "bound"),
        ("predicate P(r: int) decreases r { assert true; r > 0 }", "P(r)", "bound"),
        ("predicate P(r: int) { r >= 0 }", "P(r)", "inline"),
        ("predicate Own(r: int) { r > 0 }", "Own(r)", "inline"),
        ("predicate Own(r: int) { Inner(r) } predicate Inner(r: int) { Own(r) || P(r) }", "Own(r)", "bound"),
        ("predicate Own(r: int) { assert P(1); r > 0 }", "Own(r)", "inline"),
        ("predicate Own(r: int) { Absent(r) }", "Own(r)", "unknown"),
    ],
)
def test_what_counts_as_the_paired_spec(solution, clause, binding):
    assert bindings(solution + METHOD.format(clause), SPEC)["M"] == binding


def test_a_filled_hole_is_spec_and_a_component():
    header = "function F(x: int): (r: int) ensures P(r)"
    found = bindings(f"{header} {{ 1 }} " + METHOD.format("r == F(0)"), f"{SPEC} {header}")
    assert found == {"F": "bound", "M": "bound"}


def test_a_spec_fills_in_what_a_module_lacks():
    assert bindings(f"module A {{ {METHOD.format('P(r)')} }}", f"module A {{ {SPEC} }}") == {"A.M": "bound"}


def test_a_spec_that_does_not_parse_is_named_and_accuses_nobody():
    report = check("predicate Q(r: int) { r > 0 }" + METHOD.format("Q(r)"), "predicate (r: int) { r > 0 }")
    assert report.components[-1].binding == "unknown"
    assert [d.code for d in report.diagnostics] == ["broken-spec"]


@pytest.mark.parametrize(("names", "binding"), [(["P"], "bound"), ({"Lib.Q"}, "bound"), (["R"], "unknown")])
def test_a_spec_of_names_need_not_be_declared(names, binding):
    assert bindings(SPEC + METHOD.format("P(r) && Lib.Q(r)"), names)["M"] == binding


def test_an_empty_list_of_names_binds_nothing():
    assert bindings(SPEC + METHOD.format("P(r)"), [])["M"] == "inline"


def test_the_two_gates():
    lemma_only = check(SPEC + "lemma L() ensures P(1) { }" + METHOD.format("r > 0"))
    with_helper = check(METHOD.format("P(r)") + "method H() returns (r: int) { }", SPEC + METHOD.format("P(r)"))
    assert (lemma_only.any_bound, lemma_only.bound) == (True, False)
    assert (with_helper.any_bound, with_helper.bound) == (True, True)
    assert {d.severity for d in with_helper.diagnostics} == {"hint"}
    assert (check(SPEC).any_bound, check(SPEC).bound) == (False, False)


def test_messages_name_what_would_fit():
    assert_findings(
        """
        predicate Valid(s: seq<int>) { |s| > 0 }
        predicate IsMax(s: seq<int>, m: int) { m in s }
        predicate Elsewhere(c: char, m: int) { c as int == m }
        method Max(a: array<int>) returns (m: int) requires Valid(a[..]) { }
        //     ^ missing-ensures warning: `m`. Add an `ensures`. Going by its signature, `IsMax` would fit.
        method Sign(x: real) returns (c: char) ensures c == '+' { }
        //                                     ^ unbound-ensures information: postcondition references no spec predicate
        """,
        only={"missing-ensures", "unbound-ensures"},
    )


def test_wrong_arguments_say_what_is_wanted():
    with pytest.raises(TypeError, match="parse_file"):
        dafny_binding.parse(b"method M()")
    with pytest.raises(TypeError, match="result of parse"):
        dafny_binding.check_binding("method M()")
    with pytest.raises(TypeError, match="collection of names"):
        dafny_binding.check_binding(dafny_binding.parse(""), "P")


def test_the_invariant_that_dafny_gives_an_iterator_binds():
    iterator = "iterator Count() yields (n: int) { }"
    method = "method M() returns (c: Count) ensures c.Valid() && c.ns == []"
    assert check(iterator + method).components[-1].references == ("Count.Valid",)
    assert check(iterator + method, iterator).components[-1].references == ("Count.Valid",)
    assert bindings(iterator + method, "predicate P()")["M"] == "inline"
    assert bindings(iterator + method.replace("c.Valid() && ", ""))["M"] == "inline"
