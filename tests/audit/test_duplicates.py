import pytest

from dafny_binding.audit.duplicates import program_of

PROGRAM = """\
method Total(s: seq<int>) returns (r: int)
  ensures r == Sum(s)
{
  r := 0;
  var i := 0;
  while i < |s|
    invariant i <= |s|
  {
    r := r + s[i];
    i := i + 1;
  }
}
"""


@pytest.mark.parametrize(
    "copy",
    [
        " ".join(PROGRAM.split()),
        "// Adds up.\r\n" + PROGRAM.replace("r := 0;", "r := /* none */ 0;"),
        PROGRAM.replace("Total", "AddUp").replace(" i ", " k ").replace("[i]", "[k]"),
        PROGRAM.replace("    invariant i <= |s|\n", ""),
        PROGRAM.replace("i <= |s|", "r == Sum(s[..i]) && i !in {-1} decreases |s| - i"),
        PROGRAM.replace("r := 0;", "assert s[..0] == []; r := 0; assert r == 0 by { assert true; }"),
    ],
)
def test_layout_comments_names_and_hints_make_no_new_program(copy):
    assert (copy != PROGRAM, program_of(copy)) == (True, program_of(PROGRAM))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sum", "Product"),
        ("r + s[i]", "r - s[i]"),
        ("r + s[i]", "i + s[r]"),
        ("r := 0", "r := 1"),
        ("r := 0;", "assume false; r := 0;"),
        ("  ensures", "  requires s == []\n  ensures"),
    ],
)
def test_another_contract_or_body_is_another_program(old, new):
    assert program_of(PROGRAM.replace(old, new)) != program_of(PROGRAM)


def test_a_hint_does_not_swallow_the_body_or_the_contract():
    head = "function F(n: nat): nat decreases n "
    assert len({program_of(head + rest) for rest in ("{ 1 }", "{ 2 }", "ensures F(n) > 0 { 1 }")}) == 3
