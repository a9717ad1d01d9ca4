"""The fixes for a field that is left free."""

import pytest

from tests.fixes.support import codes, fixed, offered

STATE = "datatype S = S(held: bool, epoch: nat, owner: int)\n"
TAKE = "t.held && t.epoch == s.epoch + 1"
KEPT = "t.owner == s.owner"
ACTIONS = f"predicate Take(a: S, b: S) {{ b.held && b.epoch == 1 }}  predicate Stay(a: S, b: S) {{ b == a }}\n{STATE}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (TAKE, f"{TAKE} && {KEPT}"),
        (f"t == s || ({TAKE})", f"t == s || ({TAKE} && {KEPT})"),
        (f"if s.held then {TAKE} else t == s", f"if s.held then {TAKE} && {KEPT} else t == s"),
        (
            f"{TAKE} && forall i :: 0 < i < 3 ==> i < s.epoch",
            f"({TAKE} && forall i :: 0 < i < 3 ==> i < s.epoch) && {KEPT}",
        ),
        ("\n  && t.held\n  && t.epoch == 1\n", f"\n  && t.held\n  && t.epoch == 1\n  && {KEPT}\n"),
        ("Take(s, t) || Stay(s, t)", f"(Take(s, t) && {KEPT}) || Stay(s, t)"),
    ],
)
def test_an_action_keeps_the_field(before, after):
    text = fixed(f"{ACTIONS}predicate Go(s: S, t: S) {{ {before} }}", "ensures")
    assert text == f"{ACTIONS}predicate Go(s: S, t: S) {{ {after} }}"
    assert codes(text) == set()


CELL = "class Cell { var v: int  var w: int\n"


@pytest.mark.parametrize(
    ("method", "clause"),
    [
        ("M() modifies this ensures v == 1 { v := 1; }", "w == old(w)"),
        ("M(w: int) modifies this ensures v == w { v := w; }", "this.w == old(this.w)"),
        ("M(c: Cell) modifies c ensures c.v == 1 { c.v := 1; }", "c.w == old(c.w)"),
        ("M() modifies this ensures v == 1 { v, w := 1, 2; }", None),
    ],
)
def test_a_method_promises_to_keep_a_field_that_it_leaves_alone(method, clause):
    titles = [fix.title for fix in offered(f"{CELL}method {method} }}", "ensures")]
    assert titles == ([f"Add `ensures {clause}`"] if clause else [])
