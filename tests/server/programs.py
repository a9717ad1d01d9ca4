"""Dafny texts for the server's tests, in what both Dafny 2.3 and Dafny 4 read."""

SPEC = "predicate IsMax(a: int, b: int, r: int) { r >= a && r >= b && (r == a || r == b) }\n"

MISSING = """\
method Max(a: int, b: int) returns (r: int)
{
  r := if a < b then b else a;
}
"""


def ensuring(clause):
    return MISSING.replace("\n{", f"\n  ensures {clause}\n{{")


BOUND = ensuring("IsMax(a, b, r)")
INLINE = ensuring("r >= a && r >= b && (r == a || r == b)")
