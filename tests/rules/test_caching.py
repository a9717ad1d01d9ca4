"""After any edit, the six rules say what they would say of the same text seen for the first time."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding.engine.analysis import Checker
from dafny_binding.syntax import File, Program, parse_source
from tests.dafny import reported

# The first form of each declaration is the spec's.
FORMS = [
    ["const K := 1", "const K := 0", "const K := assume false; 1", ""],
    ["type T = x: int | x > K witness 9", "type T = int", "type T = x: int | x > 100 witness 101"],
    ["", "type U = x: T | x < 1 ==> F(x) > 0 witness *", "const Ok := K > 0 ==> F(K) > 0"],
    ["function F(x: int): int", "function F(x: int): int { x }", "function F(x: int): int { G(x) }", ""],
    ["", "function G(x: int): int { K }", "function {:verify false} G(x: int): int { F(x) }"],
    ["predicate P(x: int, y: int) { y > F(x) }", "predicate P(x: int, y: int) { x > K }", ""],
    ["lemma A() ensures K > 0 { B(); }", "lemma A() ensures K > 0 { }", "lemma {:only} A() ensures K > 0 { }"],
    ["lemma {:axiom} B() ensures K > 0", "lemma B() ensures K > 0 { A(); }", "lemma B() { assume K > 0; A(); }"],
    [
        "method M(x: T) returns (r: int) requires x < 50 ensures P(x, r)",
        "method M(x: T) returns (r: int) requires x < 50 ensures P(x, r) { A(); }",
        "method M(x: T) returns (r: int) ensures x > 0 { r := N(); }",
        "",
    ],
    ["", "method N() returns (r: int) ensures P(r, 0) { B(); }", "method N() returns (r: int) decreases * { }"],
]
SPEC = Program(File("spec.dfy", parse_source("\n".join(forms[0] for forms in FORMS))))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, len(FORMS) - 1), st.integers(0, 11)), min_size=8, max_size=16), st.booleans())
def test_cached_findings_equal_fresh_ones(edits, is_paired):
    lines, checker, source, spec = [forms[0] for forms in FORMS], Checker(), None, SPEC if is_paired else None
    for line, form in edits:
        lines[line] = FORMS[line][form % len(FORMS[line])]
        source = parse_source("\n".join(lines), source)
        program = Program(File("solution.dfy", source))
        assert (
            reported(checker.update(program, spec)).diagnostics == reported(Checker().update(program, spec)).diagnostics
        )
