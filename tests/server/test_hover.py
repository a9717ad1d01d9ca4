from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dafny_binding_server.protocol.markup import CodeBlock, Prose, markdown
from tests.server.programs import BOUND, INLINE, MISSING, SPEC, ensuring


def test_an_ensures_shows_the_definition_that_it_binds_to(editor, tmp_path):
    (tmp_path / "max.spec.dfy").write_text(SPEC)
    text = editor.open(tmp_path / "max.dfy", BOUND).hover("ensures")
    assert text == f"Binds to `IsMax` \\(max\\.spec\\.dfy, line 1\\)\\.\n\n```dafny\n{SPEC}```"


def test_an_ensures_that_binds_through_a_function_of_its_own_says_so(editor, tmp_path):
    (tmp_path / "max.spec.dfy").write_text(SPEC)
    own = "predicate Mine(a: int, b: int, r: int) { IsMax(a, b, r) }\n"
    text = editor.open(tmp_path / "max.dfy", own + ensuring("Mine(a, b, r)")).hover("ensures")
    assert "`IsMax`" in text and "through a function of this solution" in text


def test_an_unbound_ensures_says_so_and_explains_its_finding(editor, tmp_path):
    text = editor.open(tmp_path / "max.dfy", INLINE).hover("r >= b")
    assert "binds to nothing" in text and "`unbound-ensures`" in text


def test_there_is_no_hover_in_a_body(editor, tmp_path):
    assert editor.open(tmp_path / "max.dfy", MISSING).hover("then") is None


def test_each_component_has_a_lens_and_nothing_else_does(editor, tmp_path):
    others = INLINE.replace("Max", "Other") + "lemma Nothing() { }\n"
    buffer = editor.open(tmp_path / "max.dfy", SPEC + BOUND + others)
    assert buffer.lenses() == ["not verified · bound to IsMax", "not verified · unbound"]
    assert (buffer.status()["bound"], buffer.status()["components"]) == (1, 2)


def test_a_client_without_markdown_gets_plain_text_and_no_extras(start, tmp_path):
    editor = start(capabilities={})
    assert (
        editor.open(tmp_path / "max.dfy", SPEC + BOUND).hover("ensures") == f"Binds to `IsMax` (line 1).\n\n{SPEC[:-1]}"
    )
    assert {message.get("method") for message in editor.history} == {None, "textDocument/publishDiagnostics"}


fragments = st.sampled_from([*"`\\\n *_#>-|!~a", "```", "~~~", "[a](b)", "<b>", "&amp;", "1. ", "    ", "---", "==="])


@given(st.lists(fragments).map("".join))
def test_a_programs_text_stays_text(text):
    tokens = MarkdownIt().parse(markdown([Prose(text), CodeBlock(text), Prose(f"`{text}`")]))
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close", "fence"}
    assert [token.content for token in tokens if token.type == "fence"] == [text + "\n"]
    assert {child.type for token in tokens for child in token.children or ()} <= {"text", "code_inline"}
