"""Where a clause or a comment goes."""

import pytest

from dafny_binding import InputError
from dafny_binding.engine.suppression import shown
from dafny_binding.fixes.actions import fixes_for
from tests.fixes.support import analyse, bindings, fixed, offered

SPEC = "predicate P(x: int, r: int) { r > x }\n"
HEAD = "method M(x: int) returns (r: int)"

LAYOUTS = {
    "brace below": ("H\n{\n  r := x + 1;\n}\n", "H\n  ensures P(x, r)\n{\n  r := x + 1;\n}\n"),
    "brace beside": ("H {\n    r := x + 1;\n}\n", "H\n    ensures P(x, r)\n{\n    r := x + 1;\n}\n"),
    "tabs": ("H\n{\n\tr := x + 1;\n}\n", "H\n\tensures P(x, r)\n{\n\tr := x + 1;\n}\n"),
    "one line": ("H { r := x + 1; } // done\n", "H ensures P(x, r) { r := x + 1; } // done\n"),
    "one line, no body": ("H requires x > 0\n", "H requires x > 0 ensures P(x, r)\n"),
    "no body": ("H\n", "H\n  ensures P(x, r)\n"),
    "no last line end": ("H // later", "H // later\n  ensures P(x, r)"),
    "after the last clause": (
        "H\n   requires x > 0 // why\n   decreases x; /* a\n b */\n// body\n{ r := x + 1; }\n",
        "H\n   requires x > 0 // why\n   decreases x; /* a\n b */\n   ensures P(x, r)\n// body\n{ r := x + 1; }\n",
    ),
    "parenthesised clause": ("H\n  requires (x > 0)\n", "H\n  requires (x > 0)\n  ensures P(x, r)\n"),
    "comment before the brace": (
        "H /* c */ {\n  r := x + 1;\n}\n",
        "H\n  ensures P(x, r) /* c */ {\n  r := x + 1;\n}\n",
    ),
    "in a class": (
        "class C {\n    H\n    {\n        r := x + 1;\n    }\n}\n",
        "class C {\n    H\n        ensures P(x, r)\n    {\n        r := x + 1;\n    }\n}\n",
    ),
    "class on one line": ("class C { H }\n", "class C { H ensures P(x, r) }\n"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_clause_goes_in_as_the_file_is_laid_out(layout, newline):
    before, after = ((SPEC + text.replace("H", HEAD)).replace("\n", newline) for text in LAYOUTS[layout])
    assert fixed(before, "ensures") == after
    assert "missing" not in bindings(after).values()


def test_an_iterator_is_given_a_yield_ensures():
    text = SPEC + "iterator Up(x: int) yields (r: int)\n"
    assert fixed(text, "ensures").endswith("\n  yield ensures P(x, r)\n")


def test_an_edit_refuses_any_other_text():
    text = SPEC + HEAD
    (change,) = offered(text, "ensures")[0].changes
    with pytest.raises(InputError, match="has changed since"):
        change.apply(" " + text)


def test_only_the_first_clause_is_preferred_and_ignoring_comes_last():
    analysis = analyse(SPEC + "function F(x: int): int { x + 1 }\n" + HEAD + " { r := x + 1; }")
    found = fixes_for(analysis.world, analysis.findings[0])
    assert [fix.preferred for fix in found] == [True] + [False] * (len(found) - 1)
    assert [fix.kind for fix in found[-2:]] == ["ensures", "ignore"]


IGNORED = {
    "first line": ("H {}\n", "// dafny-binding: ignore[missing-ensures]\nH {}\n"),
    "below its comment": (
        "class C {\r\n\t/** Does. */\r\n\tH {}\r\n}",
        "class C {\r\n\t/** Does. */\r\n\t// dafny-binding: ignore[missing-ensures]\r\n\tH {}\r\n}",
    ),
    "joins another": (
        "// dafny-binding: ignore[stale-ignore] later\nH\n",
        "// dafny-binding: ignore[stale-ignore, missing-ensures] later\nH\n",
    ),
    "spares the module": ("module A { H {} }", "module A {\n  // dafny-binding: ignore[missing-ensures]\n  H {} }"),
}


@pytest.mark.parametrize("case", IGNORED)
def test_an_ignore_comment_silences_its_finding(case):
    before, after = (text.replace("H", HEAD) for text in IGNORED[case])
    fix = next(fix for fix in offered(before, "ignore") if "missing-ensures" in fix.title)
    assert fix.changes[0].apply(before) == after
    analysis = analyse(after)
    assert shown(analysis.world.root, analysis.findings, {}) == []
