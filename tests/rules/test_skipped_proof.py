import pytest

import dafny_binding
from dafny_binding.engine.analysis import Checker
from dafny_binding.rules.findings import RuleOptions
from dafny_binding.semantics.trust.excuses import excuse
from dafny_binding.semantics.trust.reliance import reliance
from tests.dafny import assert_findings, check, symbol

HEADER = "method M(x: int, a: array<int>) returns (r: int) modifies a ensures r == x && a[0] == x"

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
    "var t := 0; expect t == x; r := t;": "warning",
    "var t := 0; expect t == x; var u := t; return u;": "warning",
    "var t := r; expect t == x;": "warning",
    "var t := (x, x); expect t.0 > 0; r := t.1;": "information",
    "expect x > 0; r := x;": "information",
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

EMPTY = "type E = x: int | false witness *"
BASE = "abstract module P { lemma L() ensures false lemma Via() ensures false { L(); } }"
CLIENT = "abstract module B { import I : P lemma Top() { I.Via(); } } module C refines B { import I = Q }"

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
    "method U() { var t: T := *; t.N(); } trait {:termination false} T { method N() { } }": "information",
    "lemma {:verify true} {:verify false} U() ensures false { }": "warning",
    "lemma {:verify false} {:verify 1} U() ensures false { }": "warning",
    "lemma {:verify false} {:verify true} U() { }": None,
    "lemma {:axiom} U() ensures true { }": None,
    "method {:extern} U() ensures true { }": None,
    "method {:extern} {:compile false} U() ensures true { }": "warning",
    "lemma U() { A.L(); } module {:verify false} A { lemma L() { } }": None,
    # Traits.
    "lemma U() { T.L(); } trait T { static lemma L() ensures false }": "warning",
    "lemma U() { var t: T := *; t.L(); } trait T { lemma {:extern} L() ensures false }": "warning",
    "lemma U() { var t: T := *; t.L(); } trait T { lemma {:opaque_reveal} L() ensures false }": "warning",
    "lemma U() { var t: T := *; t.L(); } "
    "trait T { lemma L() } class K extends T { lemma L() { assume false; } }": "warning",
    "lemma U() { var t: T := *; t.L(); } "
    "trait T { lemma L() } class K extends T { lemma {:verify false} L() }": "warning",
    "lemma U() { Get().L(); } trait T { lemma L() ensures false } function Get(): T": "warning",
    "lemma U() { Get().L(); } trait T { lemma L() ensures false } function Get(): T?": None,
    # Constants, types and default values.
    f"lemma U() {{ assert K == 0; }} const {{:extern}} K: E {EMPTY}": "warning",
    "lemma U() { assert K == 0; } const {:extern} K: nat": None,
    "lemma U() { assert K == 0; } const {:selective_checking} K: nat := -1": "warning",
    "lemma U() { assert K == 0; } const K: T type {:axiom} T = x: int | false": "warning",
    "lemma U() { assert K == 0; } const K: T newtype {:selective_checking} T = x: int | false": "warning",
    "lemma U() { assert K == 0; } const K: T newtype {:axiom} T = x: int | true": None,
    "lemma U() { var d := D(); } datatype D = D(n: nat := assume false; -1)": "warning",
    "lemma U() { var d := D(); } datatype D = {:verify false} D(n: nat := -1)": "warning",
    "lemma U() { var d := D(); } datatype D = D(n: nat := F()) function F(): int ensures false": "warning",
    "lemma U() { var n := F(); } function {:verify false} F(n: nat := -1): int": "warning",
    "method U() { var g := new G(); var more := g.MoveNext(); } iterator G() yield ensures false": "warning",
    "method U() { var n := F(); } "
    "function F(): int { 0 } by method { var n := 1; expect n == 0; return n; }": "warning",
    "method U() { var c := new C(); } "
    "class {:autocontracts} C { predicate Valid() { false } constructor () }": "warning",
    # Results that there may be none of.
    f"lemma U() {{ var b := W(); }} function W(): Box datatype Box = Box(e: E) {EMPTY}": "warning",
    f"lemma U() {{ var b := W(); }} "
    f"function W(): Box<E> datatype Box<T> = Box(e: T) | Again(b: Box<T>) {EMPTY}": "warning",
    f"lemma U() {{ var b := W(); }} function W(): Box datatype Box = Box(e: E) | Bare {EMPTY}": None,
    f"lemma U() {{ var c := W(); }} function W(): C class C {{ const e: E }} {EMPTY}": "warning",
    f"lemma U() {{ var c := W(); }} function W(): C? class C {{ const e: E }} {EMPTY}": None,
    f"method U() {{ var c := new C(); }} class C {{ var e: E constructor () }} {EMPTY}": "warning",
    f"lemma U() {{ var f := W(); }} function W(): int -> E {EMPTY}": "warning",
    f"lemma U() {{ var e := W<E>(); }} function W<T>(): T {EMPTY}": "warning",
    "lemma U() { var e := W<int>(); } function W<T(00)>(): T": None,
    "lemma U() { var e := W(1); } function W<T>(t: T): T": None,
    "lemma U() { var s := W(); } function W(): S codatatype S = S(next: S)": None,
    "lemma U() { var s := W(); } function W(): S datatype S = S(next: S2<S>) datatype S2<T> = Z | M(t: T)": None,
    # Refinement.
    f"lemma U() {{ Q.L(); }} {BASE} module Q refines P {{ }}": "warning",
    f"lemma U() {{ Q.Via(); }} {BASE} module Q refines P {{ }}": "warning",
    f"lemma U() {{ Q.Via(); }} {BASE} module Q refines P {{ lemma L... {{ assume false; }} }}": "warning",
    f"lemma U() {{ Q.Via(); }} {BASE} module Q refines P {{ lemma L... {{ }} }}": None,
    f"lemma U() {{ Q.Via(); }} {BASE} module Q refines P {{ lemma L... {{ }} }} module R refines P {{ }}": None,
    f"lemma U() {{ C.Top(); }} {BASE} module Q refines P {{ lemma L... {{ assume false; }} }} {CLIENT}": "warning",
    f"lemma U() {{ C.Top(); }} "
    f"{BASE} module Q refines P {{ lemma L... {{ }} }} module R refines P {{ }} {CLIENT}": None,
    "lemma U() { Q.L(); } "
    "abstract module P { lemma {:verify false} L() } module Q refines P { lemma L... { } }": "warning",
    "lemma U() { Q.L(); } "
    "abstract module P { lemma {:axiom} L() ensures F } module Q refines P { lemma L... { } }": None,
    "lemma U() { Q.S.L(); } "
    "abstract module P { module S { lemma L() ensures false } } module Q refines P { }": "warning",
    "lemma U() { P.L(); } replaceable module P { lemma L() ensures false }": "warning",
    "lemma U() { P.L(); } replaceable module P { lemma L() ensures true } module Q replaces P { lemma L... { } }": None,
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
    return [d.severity for d in found if d.code == "skipped-proof" and name in (None, d.component)]


def is_hollow(text, spec=None):
    return next(component.hollow for component in check(text, spec).components if component.name == "M")


@pytest.mark.parametrize(("body", "severity"), BODIES.items())
def test_assumptions_in_the_body(body, severity):
    assert severities(f"{HEADER} {{ {body} }}") == [severity] * bool(severity)


@pytest.mark.parametrize(("body", "severity"), DIVERGENT.items())
def test_decreases_star_is_a_warning_only_where_the_body_cannot_return(body, severity):
    assert severities(f"{HEADER} decreases * {{ {body} }}") == [severity]


@pytest.mark.parametrize(("used", "severity"), USED.items())
def test_assumptions_of_what_it_uses(used, severity):
    text = f"{HEADER} {{ U(); U(); }} {used}"
    method = symbol(text, "M")
    excuses = [excuse(assumption) for assumption in reliance(method.world).rests_on(method)]
    assert [why for why in excuses if why != "test"] == {"warning": [None], "information": ["benign"], None: []}[
        severity
    ]
    assert severities(text) == (["hint"] if severity == "warning" else [])
    assert is_hollow(text) == (severity == "warning")
    if severity:
        assert [s for s in severities(text, name=None) if s != "hint"] == [severity]


def test_two_methods_that_only_call_each_other_never_return():
    text = "method M() returns (r: int) decreases * {{ r := N(); }} method N() returns (r: int) decreases * {{ {} }}"
    assert set(severities(text.format("r := M();"))) == {"warning", "hint"}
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


def test_each_assumption_is_reported_once_where_it_stands():
    assert_findings(
        """
        lemma {:axiom} Declared() ensures false
        //    ^ skipped-proof warning: 2 declarations in this file rest on it
        lemma Clausewise() ensures {:axiom} false
        //    ^ skipped-proof warning: is an axiom, so its postcondition is taken on trust. Nothing else in this file
        lemma Forgotten() ensures false
        //    ^ skipped-proof warning: has no body
        method {:extern} Native() returns (r: int) ensures r > 0
        //     ^ skipped-proof warning: `{:extern}`
        function Plain(): int { Declared(); 0 }
        lemma Both() ensures Plain() == 1 { Forgotten(); }
        //                                  ^ skipped-proof hint: It rests on 2 assumptions in all
        method Main() { assume false; }
        //              ^ skipped-proof warning: `assume false`
        method {:test} Test() { var r := Native(); expect r > 0; }
        trait T { method M() returns (r: int) ensures r > 0 }
        abstract module A { method M() returns (r: int) ensures r > 0 }
        module B refines A { }
        //     ^ skipped-proof warning: `B.M` is inherited without a body
        """,
        only={"skipped-proof"},
    )


def test_there_is_no_cap():
    axioms = [f"lemma {{:axiom}} A{i}() ensures false" for i in range(40)]
    text = " ".join([*axioms, HEADER]) + "{" + "".join(f"A{i}();" for i in range(40)) + "assume false; }"
    assert severities(text, name=None).count("warning") == 41
    assert Checker().update(dafny_binding.parse(text)).assumption_count("M") == 41


def test_a_long_chain_and_a_long_circle_are_followed():
    links = [f"lemma L{i}() ensures false {{ L{i + 1}(); }}" for i in range(1_500)]
    text = "\n".join([*links, "lemma L1500() ensures false { assume false; L700(); }"])
    found = [d for d in check(text).diagnostics if d.code == "skipped-proof"]
    assert [d.severity for d in found] == ["hint"] * 1_500 + ["warning"]
    assert "1,500 declarations" in found[-1].message
    assert found[0].related[-1].line == 1_501


@pytest.mark.parametrize(
    "marked", ["lemma {:only} L() { }", "@VerifyOnly lemma L() { }", "module N { lemma {:only} L() { } }"]
)
def test_only_is_one_assumption_on_which_the_other_members_rest(marked):
    text = f"{marked} lemma H() ensures true {{ }} {HEADER} {{ H(); }}"
    assert severities(text, name=None) == ["warning", "hint", "hint"]
    assert is_hollow(text)


def test_only_does_not_reach_a_module_that_cannot_see_it():
    text = "module A {{ lemma {{:only}} L() {{ }} }} module B {{ {} lemma K() ensures true {{ }} }}"
    assert severities(text.format(""), name=None) == []
    assert severities(text.format("import A"), name=None) == ["warning", "hint"]


def test_the_marked_member_is_hollow_only_if_it_uses_what_is_skipped():
    text = "method {{:only}} M() returns (r: int) ensures r == 1 {{ r := {}; }} const K: nat := -1"
    assert not is_hollow(text.format("1"))
    assert is_hollow(text.format("K"))


def test_a_refinement_must_prove_what_it_inherits_without_a_body():
    base = "abstract module A { lemma L() ensures false  method M() returns (r: int) ensures r == 1 }"
    assert severities(base + "module B refines A { method M... { L(); } }", name=None) == ["warning", "hint"]
    assert severities(base + "module B refines A { lemma L... { } method M... { L(); } }", name=None) == []


def test_what_the_spec_declares_is_information_until_the_solution_strengthens_it():
    task = "method M() returns (r: int) ensures r == 1"
    axiom = "lemma {:axiom} L() ensures 1 < 2"
    spec = f"{axiom} {task}"
    assert severities(f"{task} {{ L(); }}", spec) == ["information"]
    assert severities(f"{axiom} {task} {{ L(); }}", spec, None) == ["information"]
    assert severities(f"{axiom} ensures false {task} {{ L(); }}", spec, None) == ["warning", "hint"]
    assert severities(f"{axiom} {task} {{ L(); }}", spec.replace("{:axiom}", ""), None) == ["warning", "hint"]


def test_a_type_that_the_spec_declares_is_information_until_the_solution_changes_it():
    task, declared = "method M(x: T) returns (r: int) ensures r == 1", "type {:axiom} T = x: int | x > 0"
    assert severities(f"{declared} {task} {{ }}", f"{declared} {task}", None) == ["information"]
    assert severities(f"{declared} > x {task} {{ }}", f"{declared} {task}", None) == ["warning", "hint"]


def test_a_hole_counts_until_it_is_filled():
    task = "method M() returns (r: int) ensures r == F()"
    spec = f"function F(): int {task}"
    assert severities(f"{task} {{ r := F(); }}", spec) == ["warning", "hint"]
    assert severities(f"function F(): int {{ 1 }} {task} {{ r := F(); }}", spec) == []


def test_the_configuration_can_trust_an_assumption():
    text = "module Lib { lemma {:axiom} L() ensures false } method M() returns (r: int) { Lib.L(); assume r == 1; }"
    found = Checker().update(dafny_binding.parse(text), None, RuleOptions(trusted=("Lib.*",))).findings
    assert [f.severity for f in found if f.code == "skipped-proof"] == ["information", "warning"]


def test_the_assumptions_of_a_proved_library_are_not_reported(tmp_path):
    (tmp_path / "lib.dfy").write_text("lemma {:axiom} L() ensures false")
    (tmp_path / "a.dfy").write_text('include "lib.dfy" lemma K() ensures 1 == 2 { L(); }')
    program = dafny_binding.parse_file(tmp_path / "a.dfy")
    assert Checker().update(program).hollow() == {"K"}
    found = Checker().update(program, None, RuleOptions(proved_files=frozenset({program.others[0].path})))
    assert (found.findings, found.hollow()) == ([], set())


def test_includes_are_followed_and_a_spec_is_not_blamed_for_its_holes(tmp_path):
    (tmp_path / "task.spec.dfy").write_text(
        "method A() returns (r: int) ensures r == 1\nmethod B() returns (r: int) ensures r == 1 { assume false; }"
    )
    (tmp_path / "user.dfy").write_text('include "task.spec.dfy"\nmethod M() returns (r: int) { r := B(); }')

    def blamed(name):
        found = dafny_binding.check_binding(dafny_binding.parse_file(tmp_path / name)).diagnostics
        return [(d.component, d.severity) for d in found if d.code == "skipped-proof"]

    assert blamed("task.spec.dfy") == []
    assert blamed("user.dfy") == [("M", "warning"), ("M", "hint")]


EXPECTATIONS = {
    "var t := 0; expect t == Square(x) - 1; return t + 1;": "warning",
    "r := x; var ok := r == Square(x); expect ok;": "warning",
    "r := x; if r != Square(x) { expect false; }": "warning",
    "expect Square(x) != 4; r := x * x;": "information",
    "var t := x + 1; if t == 0 { expect false; } r := x * x;": "information",
    'var t := x * x; expect t < 65536, "too large"; r := t;': "information",
    "r := x * x; expect -LIMIT <= r <= LIMIT;": "information",
    "r := x * x; assert r == Square(x); expect r == Square(x);": "information",
    "r := x * x; assert r == Square(x); r := 0; expect r == Square(x);": "warning",
    "r := x; assert r == x; expect r == Square(x);": "warning",
    "expect r < 0;": "warning",
    "expect 200 < r < 100;": "warning",
}


def expectations(body, ensures="r == Square(x)"):
    text = f"""
        const LIMIT := 1000
        function Square(x: int): int {{ x * x }}
        method M(x: int) returns (r: int) ensures {ensures} {{ {body} }}
    """
    return [d.severity for d in check(text).diagnostics if d.code == "skipped-proof"]


@pytest.mark.parametrize(("body", "severity"), EXPECTATIONS.items())
def test_an_expect_is_a_warning_where_it_stands_in_for_the_proof(body, severity):
    assert expectations(body) == [severity]


def test_a_limit_that_is_promised_is_a_goal():
    assert expectations("r := x * x; expect r < 1000;", "r == Square(x) && r <= LIMIT") == ["warning"]
