"""The graph of what rests on what follows edits, and an edit costs nothing of what is only included."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding.engine.analysis import Checker
from dafny_binding.semantics.trust import reliance
from dafny_binding.semantics.trust.assumptions import assumptions
from dafny_binding.semantics.trust.attributes import has_automatic_requires
from dafny_binding.syntax import File, Program, parse_source
from tests.dafny import reported, symbol

# The forms of each line of two files, of which the second includes the first.
LIBRARY = [
    ["module Lib {"],
    ["type E = x: int | true", "type E = x: int | false witness *", "type {:axiom} E = x: int | false", "type E = int"],
    ["datatype Box = Box(e: E)", "datatype Box = Box(e: E) | Bare", "datatype Box = Box(e: E := Get().e)"],
    ["function Get(): Box", "function Get(): Box { Box(0) }", "function Get(): Cell", ""],
    ["const K := Get()", "const K: Box := Get()", "const {:extern} K: Box"],
    ["trait T { lemma F() ensures false", "trait {:termination false} T { lemma F()", "class T { lemma F() { }"],
    ["static lemma S() { }", "static lemma S() ensures false", "lemma {:only} S() { }", ""],
    ["} class {:autocontracts} Cell {", "} class Cell {"],
    ["predicate Valid() { true }", "predicate Valid() { assume false; true }", ""],
    ["constructor () { }", "constructor ()", "constructor () ensures false", ""],
    ["lemma F() { }", "lemma F() { assume false; }", ""],
    ["} lemma Run(t: T) ensures false { t.F(); }", "} lemma Run(t: T) ensures false { T.S(); K.F(); }"],
    ["} abstract module P {", "} module P {", "} replaceable module P {"],
    ["lemma L() ensures false", "lemma L()", "lemma {:axiom} L() ensures false", "lemma L() { assume false; }", ""],
    ["lemma Via() ensures false { L(); }", "lemma Via() ensures false { }", "lemma {:verify false} Via()"],
    ["}"],
]
USER = [
    ["module Q refines P {", "module Q {", "abstract module Q refines P {"],
    ["", "lemma L... { }", "lemma L... { assume 1 == 2; }", "lemma L() ensures true", "lemma L() ensures"],
    ["", "lemma Via... ensures 2 == 3", "lemma Via... { ...; }"],
    ["} module App { import opened Lib import Q"],
    ["class K1 extends T {", "class K1 {"],
    ["lemma F() { }", "lemma F() { assume false; assume false; }", "lemma F() { A(); }", "lemma G() { A(); }", ""],
    ["}"],
    ["lemma A() ensures false { B(); }", "lemma A() ensures false { Q.Via(); }", "lemma {:only} A() { }", ""],
    ["lemma B() ensures false { A(); }", "lemma B(t: T) ensures false { Run(t); }", "lemma B() ensures K.e > 0 { }"],
    ["method M() returns (r: int) { B(); }", "method M() returns (r: int) { var c := new Cell(); expect r > 0; }"],
    ["", "lemma {:axiom} B() ensures true", "lemma Run(t: T) { }", "const K := 0"],
    ["}"],
]
FORMS = LIBRARY + USER


class Files:
    def __init__(self):
        self.library = self.user = None

    def program(self, library, user):
        self.library, self.user = parse_source(library, self.library), parse_source(user, self.user)
        return Program(File("user.dfy", self.user), (File("library.dfy", self.library),))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, len(FORMS) - 1), st.integers(0, 59)), min_size=12, max_size=24))
def test_an_updated_graph_equals_a_fresh_one(edits):
    lines, checker, files = [forms[0] for forms in FORMS], Checker(), Files()
    for line, form in edits:
        lines[line] = FORMS[line][form % len(FORMS[line])]
        program = files.program("\n".join(lines[: len(LIBRARY)]), "\n".join(lines[len(LIBRARY) :]))
        updated, fresh = checker.update(program), Checker().update(program)
        assert (updated.crash, updated.account.counts) == (None, fresh.account.counts)
        assert skipped(updated) == skipped(fresh)


def skipped(analysis):
    return [diagnostic for diagnostic in reported(analysis).diagnostics if diagnostic.code == "skipped-proof"]


@pytest.mark.parametrize(
    ("new", "read"),
    [
        ("lemma A() ensures 1 < 2 { L0(); }", ["A"]),
        ("lemma A() { L0(); assume false; }", ["A"]),
        ("lemma A(x: int) { L0(); }", ["A", "B"]),
        ("lemma A() { L0(); } lemma New() { L5(); }", ["A", "New"]),
    ],
)
def test_an_edit_reads_only_what_it_may_have_changed(monkeypatch, new, read):
    links = [f"lemma L{i}() {{ L{i + 1}(); }}" for i in range(30)]
    library = "\n".join([*links, "lemma {:axiom} L30() ensures false"])
    user = "lemma A() { L0(); }\nlemma B() { A(); }\nlemma C() { B(); }"
    checker, files, names, steps = Checker(), Files(), [], reliance.steps
    checker.update(files.program(library, user))
    monkeypatch.setattr(reliance, "steps", lambda at, *rest: names.append(at.symbol.name) or steps(at, *rest))
    assert "C" in checker.update(files.program(library, user.replace("lemma A() { L0(); }", new))).hollow()
    assert sorted(names) == read


def test_an_assumption_is_known_by_what_it_is():
    def identities(text):
        return [assumption.identity for assumption in assumptions(symbol(text, "L"))]

    first, second, third = identities("lemma L(x: int) { assume x>0; assume x<9; assume x>0; }")
    assert (first.occurrence, second.occurrence, third) == (1, 1, first._replace(occurrence=2))
    assert identities("\n\nlemma L(x: int) { assert true;\n assume x /* so */ > 0; }") == [first]
    assert identities("lemma {:axiom} L() ensures 1 < 2") != identities("lemma {:axiom} L() ensures 2 < 1")


@pytest.mark.parametrize(
    ("text", "has"),
    [
        ("module A { class C { function F(): int } }", False),
        ("module A { class C { function {:autoReq} F(): int } }", True),
        ("module A { @AutoRequires class C { function F(): int } }", True),
        ("module {:autoReq} A { class C { function F(): int } }", True),
        ("module {:autoReq} A { class {:autoReq false} C { function F(): int } }", False),
        ("module A { class C { function {:autoReq false} {:autoReq} F(): int } }", True),
        ("abstract module {:autoReq} B { } module A refines B { class C { function F(): int } }", True),
        (
            "module B { class C { function {:autoReq} F(): int } } module A refines B { class C... { function F... } }",
            True,
        ),
    ],
)
def test_automatic_requires_is_inherited(text, has):
    assert has_automatic_requires(symbol(text, "A.C.F")) == has
