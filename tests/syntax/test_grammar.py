import pytest
from attrs.exceptions import FrozenInstanceError

from dafny_binding.syntax import children, literal_value, parse_source, walk
from dafny_binding.syntax import nodes as n
from tests.dafny import DATA


def expression(text):
    source = parse_source(f"function F(): int {{ {text} }}")
    assert source.faults == []
    return source.entries[0].declaration.body


def shape(node):
    match node:
        case n.Name() | n.Variable():
            return node.name + "<>" * bool(getattr(node, "type_arguments", ()))
        case n.Literal():
            return node.text
        case n.TypeName():
            return node.name
    head = getattr(node, "operator", None) or ",".join(getattr(node, "operators", ())) or type(node).__name__
    return f"({' '.join([head, *map(shape, children(node))])})"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a - b - c", "(- (- a b) c)"),
        ("a + b * c % d", "(+ a (% (* b c) d))"),
        ("a ==> b ==> c", "(==> a (==> b c))"),
        ("a <== b <== c", "(<== (<== a b) c)"),
        ("a <==> b ==> c <==> d", "(<==> (<==> a (==> b c)) d)"),
        ("a ==> && b && c", "(==> a (&& b c))"),
        ("a < b <= c == d && e", "(&& (<,<=,== a b c d) e)"),
        ("a * b & c", "(* a (& b c))"),
        ("a << b + c >> d", "(>> (<< a (+ b c)) d)"),
        ("-a as int * b", "(* (as (- a) int) b)"),
        ("!a in b", "(in (! a) b)"),
        ("a !in b", "(!in a b)"),
        ("!inside", "(! inside)"),
        ("a !! b !! c", "(!!,!! a b c)"),
        ("|a| + |b| | c", "(+ (Cardinality a) (| (Cardinality b) c))"),
        ("a + if b then c else d + e", "(+ a (IfExpr (Branch b c) (+ d e)))"),
        ("if a then b else if c then d else e", "(IfExpr (Branch a b) (Branch c d) e)"),
        ("forall i | a :: b ==> c", "(Quantifier (Binder i a) (==> b c))"),
        ("set x <- s | a", "(Comprehension (Binder x s a))"),
        ("a <- b", "(< a (- b))"),
        ("F(a < b, c > d)", "(Call F (< a b) (> c d))"),
        ("F(a < b, c > (d))", "(Call F (Call a<> d))"),
        ("G<seq<seq<int>>>(a)", "(Call G<> a)"),
        ("x => y => x + y", "(Lambda x (Lambda y (+ x y)))"),
        ("var x := a; L(x); x", "(Let (:= x a) (CallStmt (Call L x)) x)"),
        ("t.0.1", "(Member (Member t))"),
        ("s[1..2]", "(Slice s 1 2)"),
        ("a' + 'a' + 'a'b", "(+ (+ a' 'a') 'a'b)"),
        ("a /* b /* c */ d */ + e // f\n", "(+ a e)"),
        (
            "match a case B => match c case D => e case F => g",
            "(MatchExpr a (Case B (MatchExpr c (Case D e) (Case F g))))",
        ),
    ],
)
def test_precedence_and_associativity(text, tree):
    assert shape(expression(text)) == tree


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        ("0xFF", 255),
        ("2.5e1", 25),
        ("5.", 5),
        (r"'\n'", "\n"),
        (r'"\U{1F600}\u00e9\\n"', "😀é\\n"),
        ('@"a\\n""b"', 'a\\n"b'),
        ("null", None),
    ],
)
def test_literal_values(text, value):
    assert literal_value(expression(text)) == value


def test_spans_are_exact_and_nested():
    source = parse_source((DATA / "tour.dfy").read_text(encoding="utf-8"))
    assert source.faults == []
    seen = set()
    for piece in source.pieces:
        for node in (node for item in piece.items if item.declaration for node in walk(item.declaration)):
            seen.add(type(node))
            text = piece.text[node.start : node.end]
            assert text == text.strip()
            if isinstance(node, n.Variable):
                assert text == node.name
            else:
                assert all(node.start <= child.start <= child.end <= node.end for child in children(node)), text
    concrete = {kind for kind in vars(n).values() if isinstance(kind, type) and issubclass(kind, n.Node)}
    assert concrete - seen == {n.Node, n.Expr, n.Stmt, n.TypeExpr}


def test_a_parent_spans_the_parentheses_of_its_operands():
    product = expression("(a + b) * (c)")
    assert (product.end - product.start, product.left.end - product.left.start) == (13, 5)


def test_nodes_are_immutable():
    with pytest.raises(FrozenInstanceError):
        expression("a").name = "b"


@pytest.mark.parametrize(
    ("text", "kind", "modifiers"),
    [
        ("function method F(): int requires true; ensures true; { 1 }", "function", ("compiled",)),
        ("predicate method P() reads {}; { true }", "predicate", ("compiled",)),
        ("inductive predicate P() { true }", "predicate", ("least",)),
        ("inductive lemma L() { }", "lemma", ("least",)),
        ("copredicate P() { true }", "predicate", ("greatest",)),
        ("colemma L() { }", "lemma", ("greatest",)),
        ("protected function F(): int { 1 }", "function", ("protected",)),
        ("method M() { print set x | x in s, y; }", "method", ()),
    ],
)
def test_older_spellings(text, kind, modifiers):
    source = parse_source(text)
    declaration = source.entries[0].declaration
    assert (source.faults, declaration.kind, declaration.modifiers) == ([], kind, modifiers)


def test_directives_disable_text_as_in_dafny():
    source = parse_source("#if X\nnonsense\n#elsif !X\nconst a := 1\n#else\nmore nonsense\n#endif\nconst b := 2")
    assert (source.faults, [entry.declaration.name for entry in source.entries]) == ([], ["a", "b"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("const c := a && b || c", "mixing `&&` and `||`"),
        ("const c := a ==> b <== c", "mixing `==>` and `<==`"),
        ("const c := a & b | c", "mixing `&` and `|`"),
        ("const c := a < b > c", "do not chain"),
        ("const c := a != b != c", "do not chain"),
        ("const c := [1, 2,]", "expected an expression, found `]`"),
        ('const c := "open', "never closed"),
        (r'const c := "\q"', "not an escape"),
        (r"const c := '\U{D800}'", "not a Unicode scalar"),
        ("const c := a \u2264 b", "U+2264"),
        ("const c: map<int>", "two type arguments"),
        ("const c", "expected `:` and a type"),
        ("const _c := 1", "underscore"),
        ("module M { export provides a, reveals b }", "expected a name, found `reveals`"),
        ("method M() { x := 1 }", "expected `;`, found `}`"),
        ("method M() { var x = 1; }", "expected `:=`"),
        ("method M() { calc { a; == } }", "cannot end with an operator"),
        ("method M() decreases *, 1", "must stand alone"),
        ("static static method M()", "repeated"),
        ("ghost lemma L()", "cannot go with"),
        ("lemma L(ghost x: int)", "ghost already"),
        ("predicate P(): int", "returns `bool`"),
        ("var x: int", "cannot stand at the top level"),
        ("class C { class D { } }", "cannot stand inside class `C`"),
        ('const c := 1\ninclude "a.dfy"', "must come before"),
        ("module M {", "`}` is missing in module `M`"),
        ("}", "closes nothing"),
    ],
)
def test_invalid_text_gets_one_fault(text, message):
    (fault,) = parse_source(text).faults
    assert message in fault.message
