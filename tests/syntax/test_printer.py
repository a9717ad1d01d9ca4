"""The printer: what it prints parses to the same tree, and has no parentheses to spare."""

import random
from pathlib import Path

import pytest
from attrs import fields

from dafny_binding.syntax import builders as b
from dafny_binding.syntax import children, parse_source, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.fragments import parse_expression
from dafny_binding.syntax.printer import printed, rewritten

DATA = Path(__file__).parent.parent / "data"


def structure(value):
    """Everything in a tree but its spans."""
    if isinstance(value, n.Node):
        names = [field.name for field in fields(type(value)) if field.name not in ("start", "end")]
        return (type(value).__name__, *[structure(getattr(value, name)) for name in names])
    return tuple([structure(item) for item in value]) if isinstance(value, tuple) else value


def expression(text):
    parsed = parse_expression(text)
    assert parsed is not None, text
    return parsed.expression


def reparsed(node):
    text = printed(node)
    if isinstance(node, n.Expr):
        return expression(text)
    if isinstance(node, n.TypeExpr):
        return expression(f"forall x: {text} :: true").binders[0].variable.type
    source = parse_source(f"{'iterator' if text.startswith('yield') else 'method'} M() {text}")
    assert not source.faults, text
    routine = source.entries[0].declaration
    return routine.body if isinstance(node, n.Block) else routine.clauses[0]


def outermost(text):
    """The expressions, types, clauses and bodies of a file's declarations."""
    pieces = [piece for piece in parse_source(text).pieces if not piece.faults]
    pending = [item.declaration for piece in pieces for item in piece.items if item.declaration]
    while pending:
        node = pending.pop()
        if not isinstance(node, n.Expr | n.TypeExpr | n.Clause | n.Block):
            pending += children(node)
        elif not isinstance(node, n.Wildcard):
            yield node


def test_every_program_of_the_test_data_survives_a_round_trip():
    nodes = [node for path in DATA.rglob("*.dfy") for node in outermost(path.read_text("utf-8", errors="replace"))]
    assert len(nodes) > 500
    assert [printed(node) for node in nodes if structure(reparsed(node)) != structure(node)] == []


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c) - d * (e + f) << 2",
        "(a ==> b) ==> c ==> (d <== e <== f)",
        "(a && b) || (c <==> d)",
        "(a & b) | c | (d ^ e)",
        "(a < b) == (0 <= i < j) && x ==#[k] y",
        "-(x as int) + -x as real + (-x).Floor",
        "(forall i: nat <- s {:trigger P(i)} | i > 0, j :: P(i)) && exists j :: Q(j)",
        "(if a then b else if c then d else e) + if a then b else c",
        "|(a | b)| + |(set x | x in s)| + | |s| + 1 |",
        "F((set x | P(x)), y, n := x => x, m := (x: int, y) requires x > 0 reads o`f => y)",
        "F((a < b), c > (d + 1) * 2)",
        "match t { case Leaf | Node(_, -1) => 0 case (a, b: int) => if a then 1 else 2 }",
        "var (a, b) := p; ghost var c :| c > a; assert L: c > 0 by { reveal F(); } c",
        "(Lemma(x); calc { a; <= { Other(); } b; } x)",
        "s[1..][..2][i := 3][1 : 2 :][0].(f := 1).0.1",
        "map[1 := [2], 3 := []] == map x | x in {1} :: x := multiset{x}",
        "old@L(F@L(x)) + P#[k](x) + seq<int>(3, i => i)[0] + M.G<int, seq<T>>(this)",
        "(a, b decreases to c) && (ghost 1) == (1, 2)",
        "g as (seq<int> -> bool) == var y :| (assume P(1); P(y)); y",
        "f is ((int, int)) -> (int -> bool) ~> () --> A.B<(ghost int)>",
    ],
)
def test_text_with_no_parentheses_to_spare_is_printed_as_it_is(text):
    assert printed(expression(text)) == text


def test_spare_parentheses_and_layout_go():
    assert (
        printed(expression("((a*b)) + (c) /* why */ ==\n (F((x))) ==> (p ==> (q))")) == "a * b + c == F(x) ==> p ==> q"
    )


OPERATORS = ["<==>", "==>", "<==", "&&", "||", "==", "<", ">", "in", "<<", "+", "-", "*", "&", "|"]
FORMS = [
    *[f"$ {operator} $" for operator in OPERATORS],
    *["!$", "-$", "$ as T", "|$|", "$.f", "$[$]", "$[$ := $]", "$[$..$]", "F($, $)", "map[$ := $, $ := $]"],
    *["if $ then $ else $", "forall x | $ :: $", "exists x <- $ :: $", "set x | $", "set x | $ :: $"],
    *["map x | $ :: $", "map x | $ :: $ := $", "x => $", "x requires $ => $", "var x := $; $", "L($); $"],
    *["assert $; $", "match $ case A => $ case B => $", "$ decreases to $"],
]


def random_text(chance, depth):
    first, *rest = (chance.choice(FORMS) if depth else chance.choice("abc")).split("$")
    return first + "".join(f"({random_text(chance, chance.randrange(depth))}){part}" for part in rest)


def test_any_nesting_of_operators_survives_a_round_trip():
    chance = random.Random(0)
    for _ in range(1_000):
        node = expression(f"({random_text(chance, 4)})")
        assert structure(reparsed(node)) == structure(node), printed(node)


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (b.conjunction(["x>0 && y>0", "p||q", "forall i::P(i)"]), "x>0 && y>0 && (p||q) && forall i::P(i)"),
        (b.conjunction(["a && forall i :: P(i)", "&& b", "(c || d)"]), "(a && forall i :: P(i)) && (&& b) && (c || d)"),
        (b.implication(["a ==> b"], "c <==> d"), "(a ==> b) ==> (c <==> d)"),
        (b.cardinality("a|b"), "|(a|b)|"),
        (b.index("s+t", "i+1"), "(s+t)[i+1]"),
        (b.negation('s == "<==>"'), '!(s == "<==>")'),
    ],
)
def test_text_in_a_tree_keeps_its_spelling_and_its_meaning(tree, text):
    assert printed(tree) == text


def test_substitution_adds_parentheses_only_where_they_are_needed():
    source = "x*2  ==  F(x,(x)) + x[0x0] && x<y"
    node = expression(source)
    values = {name: b.tree("a+1") for name in walk(node) if isinstance(name, n.Name) and name.name == "x"}
    assert printed(node, values) == "(a+1) * 2 == F(a+1, a+1) + (a+1)[0x0] && a+1 < y"
    assert rewritten(source, node, values) == "(a+1)*2  ==  F(a+1,(a+1)) + (a+1)[0x0] && a+1<y"


@pytest.mark.parametrize("text", ["", "a b", "a ensures b", "a method M()", "a && b || c", "(" * 5_000])
def test_what_is_not_one_expression_is_refused(text):
    assert parse_expression(text) is None


def test_a_type_parameter_keeps_its_characteristics():
    routine = parse_source("method M<A(==, !new)(00), B /* (0) */>()").entries[0].declaration
    assert [parameter.characteristics for parameter in routine.type_parameters] == [("==", "!new", "00"), ()]


def test_a_tree_deeper_than_the_stack_is_printed():
    tree = b.name("x")
    for _ in range(1_000):
        tree = b.binary(tree, "+", "1")
    assert printed(tree) == "x" + " + 1" * 1_000
