import pytest

from tests.dafny import assert_findings, check

PRELUDE = """
    function Vat(net: int): int { net * 2 / 100 }
    function Add(a: int, b: int): int { a + b }
    function Checked(net: int): (tax: int) ensures 5 * tax <= net { net / 5 }
    function Abstract(net: int): int
    predicate Even(n: int) { n % 2 == 0 }
    predicate IsVat(net: int, tax: int) { tax == Vat(net) }
    predicate IsFifth(net: int, tax: int) { 5 * tax <= net < 5 * tax + 5 }
    method Other(x: int) returns (r: int) ensures r == x { r := x; }
"""
METHOD = "method M(x: int, y: int) returns (r: int)"
CLASS = "class C { var total: int "

RESTATED = [
    f"{METHOD} ensures r == Vat(x) {{ r := Vat(x); }}",
    f"{METHOD} ensures Vat(x) == r {{ return Vat(x); }}",
    f"{METHOD} ensures r <= x && r == Vat(x) + y {{ assert x == x; r := (Vat(x)) + y; }}",
    f"{METHOD} ensures r == Vat(x + y) {{ var net := x + y; var tax := Vat(net); print tax; r := tax; }}",
    f"{METHOD} ensures IsVat(y, r) {{ r := Vat(y); }}",
    f"{METHOD} ensures var tax := Vat(x); r == tax {{ r := Vat(x); }}",
    "method M(x: int) returns (q: int, b: bool) ensures q > x ensures b <==> Even(x) { q, b := x + 1, Even(x); }",
    "function F(x: int): (r: int) ensures r == Vat(x) { Vat(x) }",
    "function F(x: int): int ensures F(x) == Vat(x) { Vat(x) }",
    CLASS + "method M(x: int) modifies this ensures total == Add(old(total), x) { total := Add(total, x); } }",
    CLASS + "constructor (x: int) ensures total == Vat(x) { this.total := Vat(x); } }",
    "abstract module A { function F(x: int): int { x } method M(x: int) returns (r: int) ensures r == F(x) }"
    " module B refines A { method M(x: int) returns (r: int) { r := F(x); } }",
]
STATED_APART = [
    f"{METHOD} ensures IsFifth(x, r) {{ r := Vat(x); }}",
    f"{METHOD} ensures r == Vat(x) ensures IsFifth(x, r) {{ r := Vat(x); }}",
    f"{METHOD} ensures r == Checked(x) {{ r := Checked(x); }}",
    f"{METHOD} ensures r == Abstract(x) {{ r := Abstract(x); }}",
    f"{METHOD} ensures r == x + y {{ r := x + y; }}",
    f"{METHOD} ensures r == Add(x, y) {{ r := Add(y, x); }}",
    f"{METHOD} ensures r == Vat(x) {{ r := x * 2 / 100; }}",
    f"{METHOD} ensures r == Vat(x) {{ var x := y; r := Vat(x); }}",
    f"{METHOD} ensures r == Vat(x) {{ r := Vat(x); r := x / 50; }}",
    f"{METHOD} ensures r == Vat(x) {{ r := Vat(x); r := Other(r); }}",
    f"{METHOD} ensures r == Vat(x) {{ if x < 50 {{ return 0; }} r := Vat(x); }}",
    f"{METHOD} ensures r <= Vat(x) {{ r := Vat(x); }}",
]


@pytest.mark.parametrize("text", RESTATED + STATED_APART)
def test_a_body_that_is_its_own_postcondition(text):
    codes = [d.code for d in check(PRELUDE + text).diagnostics if d.code in ("restated-spec", "syntax-error")]
    assert codes == (["restated-spec"] if text in RESTATED else [])


def test_the_message_names_what_is_unchecked():
    assert_findings(
        """
        function Vat(net: nat): nat { net * 2 / 100 }
        method Tax(net: nat) returns (tax: nat) ensures tax == Vat(net) {
          tax := Vat(net);
          //     ^ restated-spec information: holds whatever `Vat` computes
        }
        """
    )
