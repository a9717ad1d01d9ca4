import subprocess

import pytest

from dafny_binding.generate.translation.mending import mended_for_rust
from dafny_binding.generate.translation.program import parsed
from dafny_binding.generate.translation.results import Obstacle

PROGRAM = """\
datatype Colour = Red | Other(n: int)
type Odd = n: int | n % 2 == 1 witness 7
method Next(n: int) returns (m: int) ensures m == n + 1 {{ m := n + 1; }}
method M(x: int, c: Colour) returns (y: int)
{{
  {}
}}
"""
MENDS = [
    ("var z := x; { var z := 7; z := z + 1; } y := z;", "var z := x; { var z_2 := 7; z_2 := z_2 + 1; } y := z;"),
    ("{ var x := Next(x); y := x; }", "{ var x_2 := Next(x); y := x_2; }"),
    (
        "var x_2 := 0; { var x := x; { var x := x; y := x; } }",
        "var x_2 := 0; { var x_3 := x; { var x_4 := x_3; y := x_4; } }",
    ),
    (
        "match c { case Red => y := x; case Other(x) => y := x; }",
        "match c { case Red => y := x; case Other(x_2) => y := x_2; }",
    ),
    (
        "var s := [1]; assert forall x {:trigger s[x]} | 0 <= x < 1 :: s[x] == 1;",
        "var s := [1]; assert forall x_2 {:trigger s[x_2]} | 0 <= x_2 < 1 :: s[x_2] == 1;",
    ),
    ("var a := new int[3];", "var a := new int[3](_ => 0);"),
    ("var a := new bool[2, 3];", "var a := new bool[2, 3]((_, _) => false);"),
    ("var a := new Odd[3];", "var a := new Odd[3](_ => 7);"),
    ("var a := new (Colour, string)[3];", "var a := new (Colour, string)[3](_ => (Red, []));"),
    (
        "y := |set i | 0 <= i < x && i in {1}|;",
        "y := (var counted_2 := (set i | 0 <= i < x && i in {1}); |counted_2|);",
    ),
    ('var crate := "crate"; y := |crate|;', 'var crate_renamed := "crate"; y := |crate_renamed|;'),
]


def mended(body):
    return mended_for_rust(parsed(PROGRAM.format(body)))


@pytest.mark.parametrize(("before", "after"), MENDS)
def test_a_trap_is_mended_and_noted(before, after):
    result = mended(before)
    assert result.text == PROGRAM.format(after)
    assert result.notes


@pytest.mark.parametrize(
    "body",
    [
        "{ var z := 1; } { var z := 2; } var z := 3;",
        "for i := 0 to 2 { } for i := 0 to 2 { }",
        "match c { case Red => match c { case Red => case _ => } case _ => }",
        "var a := new int[0]; var b := new int[][1]; var d := new int[2](i => i);",
        "assert |set i | i in {1}| >= 0;",
    ],
)
def test_what_is_safe_stays_as_it_is(body):
    assert (mended(body).text, mended(body).notes) == (PROGRAM.format(body), ())


def test_an_array_that_has_no_sure_value_is_refused():
    with pytest.raises(Obstacle, match="line 1 would be uninitialised"):
        mended_for_rust(parsed("method M<T(0)>(n: nat) { var a := new T[n]; }"))


@pytest.mark.live
def test_dafny_verifies_what_the_mends_write(dafny, tmp_path):
    bodies = "\n  ".join(f"{{ {mended(before).text.splitlines()[5]} }}" for before, _ in MENDS)
    (tmp_path / "mended.dfy").write_text(PROGRAM.format(f"y := 0; {bodies}"))
    arguments = ["/compile:0"] if dafny.legacy else ["verify", "--allow-warnings"]
    run = subprocess.run([*dafny.command, *arguments, "mended.dfy"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and " 0 errors" in run.stdout, run.stdout
