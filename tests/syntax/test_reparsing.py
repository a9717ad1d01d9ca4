import re

from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding.syntax import parse_source
from tests.dafny import DATA
from tests.edits import edits, versions

TOUR = (DATA / "tour.dfy").read_text(encoding="utf-8")
DENSE = 'ghost const a := 1 @A(1) least lemma L() { } class C { var x: int function method F(): int { "}" } }\n' * 3
MODULES = (
    "module A {\n  class C {\n    const x := 1\n  }\n const y := 2\n}\nmodule B {\nlemma L() { }\n} trait T {\n}\n" * 3
)


def dump(source):
    def entries(found):
        return [(entry.offset, repr(entry.declaration), entries(entry.members)) for entry in found]

    return entries(source.entries), source.faults, [piece.text for piece in source.pieces], source.first_lines


@settings(max_examples=400)
@given(st.sampled_from([TOUR, DENSE, DENSE, MODULES, MODULES]), edits)
def test_reparsing_equals_a_fresh_parse(text, chosen):
    source = parse_source(text)
    for edited in versions(text, chosen):
        source = parse_source(edited, source)
        assert dump(source) == dump(parse_source(edited))


def test_reparsing_reuses_every_untouched_declaration():
    before = parse_source(TOUR)
    after = parse_source(TOUR.replace("Even(n - 2)", "Even(n -\n 22)"), before)
    (changed,) = set(after.pieces) - set(before.pieces)
    assert changed.items[0].declaration.name == "Even"


def test_reparsing_reuses_the_members_of_untouched_modules():
    before = parse_source(MODULES)
    after = parse_source("// A comment.\nconst first := 0\n" + MODULES, before)
    assert after.entries[-3].members is before.entries[-3].members


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from([*TOUR.split(), "\n", "\r", "\r\n", "\f"]), max_size=30).map(" ".join))
def test_any_text_parses_whole_and_has_the_right_lines(text):
    source = parse_source(text)
    assert "".join(piece.text for piece in source.pieces) == text
    assert all(0 <= fault.start <= fault.end <= len(text) for fault in source.faults)
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    assert [source.line_start(line) for line in range(len(starts) + 1)] == [*starts, len(text)]
    assert [source.position(start) for start in starts] == [(line, 0) for line in range(len(starts))]
