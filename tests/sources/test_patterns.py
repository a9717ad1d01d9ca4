import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding import InputError
from dafny_binding.sources.patterns import match

REGEX = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def as_regex(pattern):
    def translate(part):
        if part[0] in REGEX:
            return REGEX[part[0]]
        return f"(?P={part[1]})" if part[0] in pattern[: part.start()] else f"(?P<{part[1]}>[^/]+)"

    return re.sub(r"\*\*/|\*\*|\*|\?|\{(\w)\}", translate, pattern)


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*REGEX, "{x}", "{y}", "a", "b", "/"]), max_size=5), st.text("aab/", max_size=7))
def test_a_pattern_matches_and_fills_its_fields_as_a_regular_expression_would(parts, path):
    pattern = "".join(parts)
    expected = re.fullmatch(as_regex(pattern), path)
    assert match(pattern, path) == (expected and expected.groupdict())


def test_the_first_field_takes_all_that_it_can_and_the_extension_has_any_case():
    assert match("**/{id}_{model}.dfy", "out/a_b_c.DFY") == {"id": "a_b", "model": "c"}


@pytest.mark.parametrize(
    ("wildcard", "path"), [("*a", "a" * 100), ("**/a/", "a/" * 100), ("**a", "a/" * 50)], ids=lambda text: text[:5]
)
def test_many_wildcards_are_matched_within_the_steps_allowed(wildcard, path):
    assert match(wildcard * 20 + "b", path) is None
    assert match(wildcard * 20 + "*b", path + "ab") == {}


def test_fields_that_repeat_too_freely_are_refused():
    with pytest.raises(InputError, match="takes too long"):
        match("{a}{b}{c}{d}{e}{f}" * 2 + "!", "a" * 200)
