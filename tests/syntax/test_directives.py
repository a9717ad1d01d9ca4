import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding.syntax import parse_source, token_texts
from dafny_binding.syntax.directives import live_text
from tests.dafny import check

READ = {
    "#ifdef X\na\n#endif\nb": "b",
    "#if !X\na\n#elsif !Y\nb\n#else\nc\n#endif": "a",
    "#if ! !X\na\n#elsif X\nb\n#else\nc\n#endif": "c",
    "#if X\n#if !Y\na\n#else\nb\n#endif\n#else\nc\n#endif": "c",
    "\ufeff#if X\r\na\r\n\t#endif \r\nb": "b",
    "\xa0#if X\ra\r#endif\rb": "b",
    # Only the whole line ends a branch.
    "#if X\n#else // no\na\n#endif.\nb\n#endif\nc": "c",
    "a #if X\nb": "a # if X b",
    # They are applied before comments are read.
    "/*\n#if X\n/*\n#endif\n*/ a // */": "a",
    "/*\n#if X\n*/\n#endif\na */ b": "b",
    "a /*\n#endif\n*/ b": "a",
}


@pytest.mark.parametrize(("text", "tokens"), READ.items())
def test_what_is_read(text, tokens):
    live = live_text(text)
    assert " ".join(token_texts(live)) == tokens
    assert [len(line) for line in live.splitlines()] == [len(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("text", "line"), [("#endif", 1), ("#if !X\nconst a := 1", 1), ("#if X\n#else\n#elsif Y\n#endif", 3)]
)
def test_a_directive_out_of_place_is_a_syntax_error(text, line):
    assert [(d.code, d.line) for d in check(text).diagnostics] == [("syntax-error", line)]


def test_a_directive_in_a_comment_can_hide_a_clause():
    text = "predicate P(r: int) { r > 0 }\nmethod M() returns (r: int)\n/*\n#if X\n*/ ensures P(r) /*\n#endif\n*/ { }"
    assert [component.binding for component in check(text).components] == ["exempt", "missing"]


LINES = ["#if X", "#if !X", "#else", "#endif", "/*", "*/", "const a := 1", "lemma L() {", "}", "const b := 2"]


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(LINES), max_size=12), min_size=2, max_size=3))
def test_an_edit_to_a_directive_reaches_the_text_far_from_it(parts):
    def outline(source):
        return [piece.text for piece in source.pieces], source.faults

    head, *tails = ["\n".join(part) + "\n" for part in parts]
    source = None
    for text in [first + second for tail in tails for first, second in ((head, tail), (tail, tail), (tail, head))]:
        source = parse_source(text, source)
        assert outline(source) == outline(parse_source(text))
