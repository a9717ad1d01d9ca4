import pytest

import dafny_binding
from dafny_binding.engine.analysis import Checker
from dafny_binding.rules.findings import RuleOptions
from tests.dafny import assert_findings, check

HEADER = "method M(x: int, a: array<int>) returns (r: int) modifies a ensures r == x"

BODIES = {
    "assume false;": "warning",
    "if x > 0 { while r < x { assume {:axiom} r == x; } }": "warning",
    "r := (assume x > 0; x);": "warning",
    "assert r == x by { assume false; }": "warning",
    "calc { r; { assume r == x; } x; }": "warning",
    "r :| assume r == x;": "warning",
    "var t :| assume {:axiom} t == x; r := t;": "warning",
    "var t :- assume Try(); r := t;": "warning",
    "expect r == x;": "warning",
    "expect a[0] == x;": "warning",
    "expect false;": "warning",
    "while r != x invariant true": "warning",
    "if x > 0 { for i := 0 to x }": "warning",
    "forall i | 0 <= i < x ensures i == r": "warning",
    "assert true by { forall i: int ensures i == r }": "warning",
    "r := (forall i: int ensures i == x; 0);": "warning",
    "assert r == x by { ghost var i := 0; while r != x }": "warning",
    "assert {:only} true;": "warning",
    "expect x > 0;": "information",
    "if x < 0 { expect false; }": "information",
    "var t :- expect Try(); r := t;": "information",
    'r := x; assert r == x; // assume false;\n print "assume false";': None,
    "r :| r == x;": None,
    "var t :- assert Try(); r := t;": None,
    "assume true; r := x;": None,
    "while r != x { r := x; } forall i | 0 <= i < x ensures i < x { }": None,
}

DIVERGENT = {
    "while true decreases * { }": "warning",
    "while 0 < 1 decreases * { while true { break; } continue; }": "warning",
    "if x > 0 { while true decreases * { } } else { r := M(x, a); }": "warning",
    "for i := 0 to * decreases * { }": "warning",
    "r := 0; while r >= 0 invariant r >= 0 decreases * { r := r + 1; }": "warning",
    "var i: nat := 0; while i >= 0 decreases * { i := i + 1; }": "warning",
    "var busy := true; while busy decreases * { if false { break; } }": "warning",
    "var busy := true; while busy decreases * { busy := r != x; }": "information",
    "return M(x, a);": "warning",
    "while true decreases * { if r == x { break; } }": "information",
    "while true decreases * { if r == x { return; } }": "information",
    "label Outer: while true decreases * { while true decreases * { break Outer; } }": "information",
    "while r != x decreases * { r := r + 1; }": "information",
    "if x > 0 { return x; } while true decreases * { }": "information",
}

# What `M` uses, by calling `U()`.
USED = {
    "lemma {:axiom} U() ensures false": "warning",
    "@Axiom lemma U() ensures false": "warning",
    "lemma U() ensures false": "warning",
    "lemma {:verify false} U() ensures false { }": "warning",
    "lemma {:selective_checking} U() ensures false { }": "warning",
    "method {:extern} U() ensures false": "warning",
    "method U() ensures false { expect false; }": "warning",
    "lemma U() ensures false { V(); } lemma V() ensures false { U(); assume false; }": "warning",
    "lemma U() { assert F() == 0; } function F(): int ensures false": "warning",
    "lemma U() { assert K == 0; } const K := assume false; 0": "warning",
    "lemma U() { assert F() == 0; } function F(): int { 0 } by method { assume false; }": "warning",
    "lemma U() { assert K >= 0; } const {:verify false} K: nat := -1": "warning",
    "lemma U() { var e: E := *; } type {:verify false} E = x: int | false witness 0": "warning",
    "lemma U() { var e: E := *; } type E = x: int | false witness assume false; 0": "warning",
    "lemma U() { var e: E := *; } type {:verify false} E = int": None,
    "lemma {:ignore} U() ensures false { }": "warning",
    "lemma {:inline 1} U() ensures false { }": "warning",
    "lemma U() ensures false { assert {:verified_under true} false; }": "warning",
    "lemma {:ignore false} {:inline} U() { }": None,
    "lemma U() { var e := W(); } function W(): E type E = x: int | false witness *": "warning",
    "method U() { var e := W(); } method W() returns (e: (int, F)) type F = E type E = x | x < x witness *": "warning",
    "lemma U() { var e := W(); } function W(): seq<E> type E = x: int | false witness *": None,
    "lemma {:verify (false)} U() ensures false { }": "warning",
    "method U() { var c := new C(); } class C { constructor () ensures false }": "warning",
    "method U() { var t := *; T.N(t); } trait {:termination false} T { static method N(t: T) { } }": "information",
    "lemma U() { assert F() == F(); } function F(): int": None,
    "method {:extern} U()": None,
    "lemma {:verify true} U() { }": None,
    "lemma U() { } lemma {:axiom} Unused() ensures false": None,
    "method U() { expect 1 < 2; }": None,
    "method U() { var t: T := *; t.N(); } trait T { method N() ensures false }": None,
}


def severities(text, spec=None, name="M"):
    found = check(text, spec).diagnostics
    assert not [d.message for d in found if d.code == "syntax-error"]
    return [d.severity for d in found if d.code == "skipped-proof" and d.component == name]


@pytest.mark.parametrize(("body", "severity"), BODIES.items())
def test_assumptions_in_the_body(body, severity):
    assert severities(f"{HEADER} {{ {body} }}") == [severity] * bool(severity)


@pytest.mark.parametrize(("body", "severity"), DIVERGENT.items())
def test_decreases_star_is_a_warning_only_where_the_body_cannot_return(body, severity):
    assert severities(f"{HEADER} decreases * {{ {body} }}") == [severity]


@pytest.mark.parametrize(("used", "severity"), USED.items())
def test_assumptions_of_what_it_uses(used, severity):
    assert severities(f"{HEADER} {{ U(); U(); }} {used}") == [severity] * bool(severity)


def test_two_methods_that_only_call_each_other_never_return():
    text = "method M() returns (r: int) decreases * {{ r := N(); }} method N() returns (r: int) decreases * {{ {} }}"
    assert set(severities(text.format("r := M();"))) == {"warning"}
    assert severities(text.format("if * { r := M(); }")) == ["information"]


def test_two_paths_to_one_assumption_give_one_finding_with_the_shorter_chain():
    text = """
        lemma {:axiom} Magic() ensures false
        lemma Near() ensures false { Magic(); }
        lemma Far() ensures false { Near(); }
        method M() returns (r: int) ensures r == 1 { Far(); Near(); }
    """
    [found] = [d for d in check(text).diagnostics if (d.code, d.component) == ("skipped-proof", "M")]
    assert "rests (through `Near`) on `Magic`" in found.message
    assert [note.line for note in found.related] == [5, 3, 2]


def test_who_is_told():
    assert_findings(
        """
        lemma {:axiom} Declared() ensures false
        lemma Clausewise() ensures {:axiom} false
        lemma Forgotten() ensures false
        //    ^ skipped-proof warning: has no body
        method {:extern} Native() returns (r: int) ensures r > 0
        //     ^ skipped-proof warning: `{:extern}`
        method Main() { assume false; }
        method {:test} Test() { var r := Native(); expect r > 0; }
        trait T { method M() returns (r: int) ensures r > 0 }
        abstract module A { method M() returns (r: int) ensures r > 0 }
        """,
        only={"skipped-proof"},
    )


@pytest.mark.parametrize(
    "marked", ["lemma {:only} L() { }", "@VerifyOnly lemma L() { }", "module N { lemma {:only} L() { } }"]
)
def test_only_elsewhere_skips_the_proof_once(marked):
    assert severities(f"{marked} lemma H() ensures true {{ }} {HEADER} {{ H(); }}") == ["warning"]


def test_the_marked_member_itself_is_verified():
    assert severities("method {:only} M() returns (r: int) ensures r == 1 { r := 1; } lemma Other() { }") == []


def test_a_refinement_must_prove_what_it_inherits_without_a_body():
    base = "abstract module A { lemma L() ensures false  method M() returns (r: int) ensures r == 1 }"
    assert severities(base + "module B refines A { method M... { L(); } }", name="B.M") == ["warning"]
    assert severities(base + "module B refines A { lemma L... { } method M... { L(); } }", name="B.M") == []


def test_what_the_spec_declares_is_information_until_the_solution_strengthens_it():
    task = "method M() returns (r: int) ensures r == 1"
    spec = f"lemma {{:axiom}} L() ensures 1 < 2 {task}"
    assert severities(f"{task} {{ L(); }}", spec) == ["information"]
    assert severities(f"lemma {{:axiom}} L() ensures 1 < 2 {task} {{ L(); }}", spec) == ["information"]
    assert severities(f"lemma {{:axiom}} L() ensures 1 < 2 ensures false {task} {{ L(); }}", spec) == ["warning"]
    assert severities(f"lemma {{:axiom}} L() ensures 1 < 2 {task} {{ L(); }}", spec.replace("{:axiom}", "")) == [
        "warning"
    ]


def test_a_hole_counts_until_it_is_filled():
    task = "method M() returns (r: int) ensures r == F()"
    spec = f"function F(): int {task}"
    assert severities(f"{task} {{ r := F(); }}", spec) == ["warning"]
    assert severities(f"function F(): int {{ 1 }} {task} {{ r := F(); }}", spec) == []


def test_the_configuration_can_trust_an_assumption():
    text = "module Lib { lemma {:axiom} L() ensures false } method M() returns (r: int) { Lib.L(); assume r == 1; }"
    found = Checker().update(dafny_binding.parse(text), None, RuleOptions(trusted=("Lib.*",))).findings
    assert [f.severity for f in found if f.code == "skipped-proof"] == ["warning", "information"]


def test_includes_are_followed_and_a_spec_is_not_blamed_for_its_holes(tmp_path):
    (tmp_path / "task.spec.dfy").write_text(
        "method A() returns (r: int) ensures r == 1\nmethod B() returns (r: int) ensures r == 1 { assume false; }"
    )
    (tmp_path / "user.dfy").write_text('include "task.spec.dfy"\nmethod M() returns (r: int) { r := B(); }')

    def blamed(name):
        found = dafny_binding.check_binding(dafny_binding.parse_file(tmp_path / name)).diagnostics
        return [d.component for d in found if d.code == "skipped-proof"]

    assert blamed("task.spec.dfy") == []
    assert blamed("user.dfy") == ["M"]
