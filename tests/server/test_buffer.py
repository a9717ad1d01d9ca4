import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from dafny_binding.syntax import parse_source
from dafny_binding_server.buffer import Buffer
from dafny_binding_server.protocol.positions import to_offset, to_range

texts = st.text(st.sampled_from("ab \r\n\f\u2028é😀\ud800"), max_size=12)
encodings = st.sampled_from(["utf-8", "utf-16", "utf-32"])


def places(text):
    """A position cannot name the middle of a CRLF."""
    middles = {match.start() + 1 for match in re.finditer("\r\n", text)}
    return st.sampled_from([offset for offset in range(len(text) + 1) if offset not in middles])


@given(texts, encodings, st.data())
def test_edits_give_what_slicing_gives(text, encoding, data):
    buffer = Buffer(text)
    for new in data.draw(st.lists(texts, max_size=5)):
        start, end = sorted([data.draw(places(text)), data.draw(places(text))])
        source = parse_source(text)
        span = to_range(source, start, end, encoding)
        assert (to_offset(source, span.start, encoding), to_offset(source, span.end, encoding)) == (start, end)
        assert buffer.apply(types.TextDocumentContentChangePartial(span, new), encoding) == (start, end, len(new))
        text = text[:start] + new + text[end:]
        assert buffer.text == text


@given(texts, texts)
def test_a_whole_text_is_an_edit_too(old, new):
    buffer = Buffer(old)
    start, end, length = buffer.apply(types.TextDocumentContentChangeWholeDocument(new), "utf-16")
    assert buffer.text == new == old[:start] + new[start : start + length] + old[end:]


@pytest.mark.parametrize(
    ("text", "line", "column", "edited"),
    [("abc", 0, 99, "abc!"), ("abc\nd", 0, 4, "abc!\nd"), ("abc\n", 7, 2, "abc\n!"), ("a😀", 0, 2, "a!😀")],
)
def test_a_position_that_is_nowhere_means_the_nearest_before_it(text, line, column, edited):
    buffer, at = Buffer(text), types.Position(line, column)
    buffer.apply(types.TextDocumentContentChangePartial(types.Range(at, at), "!"), "utf-16")
    assert buffer.text == edited
