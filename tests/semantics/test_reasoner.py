"""The reasoner against Z3. Each generated formula is a pair: its Dafny text, and what that means to Z3."""

import operator

import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from dafny_binding.semantics.names.resolution import Resolution
from dafny_binding.semantics.reasoner import triviality
from tests.dafny import check, symbol

PRELUDE = """
    function Abs(x: int): int { if x < 0 then -x else x }
    function Narrow(x: int): nat requires x >= 0 { x }
    function Free(x: int): int
    type Digit = d: int | 0 <= d < 10
    datatype Pair = Pair(first: int, second: int)
"""
PARAMETERS = (
    "x: int, y: int, n: nat, d: Digit, p: bool, u: real, v: real, a: bv3, b: bv3, "
    "s: seq<int>, t: seq<int>, A: set<int>, B: set<int>, e: Pair, f: Pair, "
    "g: map<int, int>, h: map<int, int>"
)

x, y, n, d = z3.Ints("x y n d")
u, v = z3.Reals("u v")
a, b = z3.BitVecs("a b", 3)
s, t = z3.Consts("s t", z3.SeqSort(z3.IntSort()))
A, B = z3.Consts("A B", z3.SetSort(z3.IntSort()))
FREE = z3.Function("Free", z3.IntSort(), z3.IntSort())
PAIR, MAKE_PAIR, (FIRST, SECOND) = z3.TupleSort("Pair", [z3.IntSort(), z3.IntSort()])
e, f = z3.Consts("e f", PAIR)
TYPES = [n >= 0, d >= 0, d < 10]

ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}
UNSIGNED = ORDER | {"<": z3.ULT, "<=": z3.ULE, ">": z3.UGT, ">=": z3.UGE}
SUMS = {"+": operator.add, "-": operator.sub}
BITS = SUMS | {"*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor}
CONNECTIVES = {"&&": z3.And, "||": z3.Or, "==>": z3.Implies, "<==>": operator.eq, "<==": lambda p, q: z3.Implies(q, p)}


def partial_order(included):
    return {
        "<=": included,
        ">=": lambda p, q: included(q, p),
        "<": lambda p, q: z3.And(included(p, q), p != q),
        "==": operator.eq,
    }


class Generator:
    """Few variables and small numbers, so that tautologies and contradictions are common."""

    def __init__(self, random, theories):
        self.pick, self.theories = random.choice, theories
        self.bound, self.atoms = [], []

    def joined(self, operators, left, right):
        name = self.pick(list(operators))
        return f"({left[0]} {name} {right[0]})", operators[name](left[1], right[1])

    def formula(self, depth):
        form = self.pick(["atom", "not", "joined", "joined", "joined", "quantifier"]) if depth else "atom"
        if form == "not":
            text, meaning = self.formula(depth - 1)
            return f"!{text}", z3.Not(meaning)
        if form == "joined":
            return self.joined(CONNECTIVES, self.formula(depth - 1), self.formula(depth - 1))
        if form == "quantifier" and "quantified" in self.theories:
            return self.quantifier(depth)
        if self.atoms and self.pick([True, False, False]):
            return self.pick(self.atoms)
        atom = getattr(self, self.pick(self.theories))()
        self.atoms += [] if self.bound else [atom]
        return atom

    def quantifier(self, depth):
        name, kind, domain = f"i{len(self.bound)}", self.pick(["forall", "exists"]), self.pick(["int", "nat"])
        variable = z3.Int(name)
        self.bound.append((name, variable))
        text, body = self.formula(depth - 1)
        self.bound.pop()
        typed = variable >= 0 if domain == "nat" else z3.BoolVal(True)
        meaning = (
            z3.ForAll(variable, z3.Implies(typed, body))
            if kind == "forall"
            else z3.Exists(variable, z3.And(typed, body))
        )
        return f"({kind} {name}: {domain} :: {text})", meaning

    def integer(self, depth, forms):
        form, k = self.pick(["leaf", "leaf", "sum", "scaled", *forms]) if depth else "leaf", self.pick([-3, -2, 2, 3])
        if form == "leaf":
            number = self.pick([-1, 0, 0, 1, 2, 10])
            return self.pick(
                [("x", x), ("x", x), ("y", y), ("n", n), ("d", d), (f"({number})", z3.IntVal(number)), *self.bound * 3]
            )
        if form == "sum":
            return self.joined(SUMS, self.integer(depth - 1, forms), self.integer(depth - 1, forms))
        text, value = self.integer(depth - 1, forms)
        return {
            "scaled": (f"({k} * {text})", k * value),
            "div": (f"({text} / {k})", value / k),
            "mod": (f"({text} % {k})", value % k),
            "abs": (f"Abs({text})", z3.If(value < 0, -value, value)),
            "free": (f"Free({text})", FREE(value)),
            "guarded": (f"(var k := {text}; if k >= 0 then Narrow(k) as int else k)", value),
        }[form]

    def linear(self, forms=()):
        return self.joined(ORDER, self.integer(1, forms), self.integer(1, forms))

    def arithmetic(self):
        forms = ["div", "mod", "abs", "free", "guarded"]
        return self.joined(ORDER, self.integer(2, forms), self.integer(1, forms))

    def products(self):
        factors = [("x", x), ("y", y), ("n", n), ("d", d), ("(d - 3)", d - 3), ("(2 - x)", 2 - x)]
        product = self.joined({"*": operator.mul}, self.pick(factors), self.pick(factors))
        number = self.pick([-6, -1, 0, 2, 4, 7, 12])
        return self.joined(ORDER, self.pick([product, product, self.pick(factors)]), (f"({number})", number))

    def records(self):
        pairs = [("e", e), ("f", f), ("e.(first := x)", MAKE_PAIR(x, SECOND(e))), ("Pair(x, 0)", MAKE_PAIR(x, 0))]
        pairs.append(("f.(second := f.second + 1)", MAKE_PAIR(FIRST(f), SECOND(f) + 1)))
        parts = [(f"{text}.first", FIRST(value)) for text, value in pairs] + [("x", x)]
        parts += [(f"{text}.second", SECOND(value)) for text, value in pairs]
        equation = self.joined({"==": operator.eq}, self.pick(pairs), self.pick(pairs))
        return self.pick([equation, self.joined(ORDER, self.pick(parts), self.pick(parts))])

    def quantified(self):
        return self.linear(["free"])

    def boolean(self):
        return self.pick([("p", z3.Bool("p")), ("true", z3.BoolVal(True)), ("false", z3.BoolVal(False))])

    def real(self):
        def term():
            leaves = [("u", u), ("v", v), ("0.5", z3.RealVal("1/2")), ("1.0", z3.RealVal(1)), ("(u / 2.0)", u / 2)]
            leaves += [("(x as real)", z3.ToReal(x)), ("(u.Floor as real)", z3.ToReal(z3.ToInt(u)))] * (
                "linear" in self.theories
            )
            return self.pick([self.pick(leaves), self.joined(SUMS, self.pick(leaves), self.pick(leaves))])

        return self.joined(ORDER, term(), term())

    def bits(self):
        variables = [("a", a), ("b", b), ("(!a)", ~a), ("(-b)", -b), ("(a << 1)", a << 1), ("(b >> 1)", z3.LShR(b, 1))]
        leaves = variables + [(str(k), z3.BitVecVal(k, 3)) for k in (0, 1, 7)]
        return self.joined(UNSIGNED, self.joined(BITS, self.pick(variables), self.pick(leaves)), self.pick(leaves))

    def sequences(self):
        leaves = [("s", s), ("t", t), ("[x]", z3.Unit(x)), ("s[..0]", z3.Empty(s.sort()))]
        left = self.pick([self.pick(leaves), self.joined({"+": z3.Concat}, self.pick(leaves), self.pick(leaves))])
        prefixes = {name: meaning for name, meaning in partial_order(z3.PrefixOf).items() if name != ">="}
        length = self.joined(ORDER, (f"|{left[0]}|", z3.Length(left[1])), self.pick([("|t|", z3.Length(t)), ("1", 1)]))
        member = (f"(y in {left[0]})", z3.Contains(left[1], z3.Unit(y)))
        return self.pick([self.joined(prefixes, left, self.pick(leaves)), length, member])

    def maps(self):
        def entry(name):
            return name, z3.Const(f"{name}Keys", A.sort()), z3.Array(f"{name}Values", z3.IntSort(), z3.IntSort())

        maps = [entry("g"), entry("h")]
        maps += [(f"{text}[x := y]", z3.SetAdd(keys, x), z3.Store(values, x, y)) for text, keys, values in maps]
        (text, keys, values), other = self.pick(maps), self.pick(maps)
        name, key = self.pick([("x", x), ("n", n)])
        equation = (f"({text} == {other[0]})", z3.And(keys == other[1], values == other[2]))
        found = (f"({name} in {text} && {text}[{name}] == y)", z3.And(z3.IsMember(key, keys), values[key] == y))
        return self.pick([equation, found, (f"({name} in {text})", z3.IsMember(key, keys))])

    def sets(self):
        empty = z3.EmptySet(z3.IntSort())
        leaves = [("A", A), ("B", B), ("{x}", z3.SetAdd(empty, x)), ("{x, y}", z3.SetAdd(z3.SetAdd(empty, x), y))]
        operators = {"+": z3.SetUnion, "*": z3.SetIntersect, "-": z3.SetDifference}
        left = self.pick([self.pick(leaves), self.joined(operators, self.pick(leaves), self.pick(leaves))])
        member = (f"(y in {left[0]})", z3.IsMember(y, left[1]))
        return self.pick([self.joined(partial_order(z3.IsSubset), left, self.pick(leaves)), member])


def solved(*formulas):
    solver = z3.SimpleSolver()
    solver.set(rlimit=300_000)
    # The newer solver for arithmetic can overrun that limit without end on a product.
    solver.set("arith.solver", 2)
    solver.add(*TYPES, *formulas)
    return solver.check()


def judged(random, theories, depth):
    """A random contract, the finding that it gets, and its meaning."""
    generator = Generator(random, theories)
    premise, claim = generator.formula(depth - 1), generator.formula(depth)
    text = f"method M({PARAMETERS}) returns (r: int) requires {premise[0]} ensures {claim[0]} {{ }}"
    codes = {diagnostic.code for diagnostic in check(PRELUDE + text).diagnostics}
    assert "syntax-error" not in codes, text
    return text, codes, premise[1], claim[1]


THEORIES = [
    ["linear", "boolean"],
    ["arithmetic"],
    ["real", "linear"],
    ["bits"],
    ["sequences"],
    ["sets"],
    ["quantified"],
    ["products"],
    ["records"],
]


@settings(max_examples=1_000)
@given(st.randoms(use_true_random=True), st.sampled_from(THEORIES))
def test_no_finding_has_a_counterexample(random, theories):
    text, codes, premise, claim = judged(random, theories, 2)
    if "impossible-requires" in codes:
        assert solved(premise) != z3.sat, text
    if "trivial-ensures" in codes:
        assert solved(premise, z3.Not(claim)) != z3.sat, text


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_it_decides_propositions_over_the_reals(random):
    text, codes, premise, claim = judged(random, ["real", "boolean"], 2)
    is_possible = solved(premise) == z3.sat
    assert ("impossible-requires" not in codes) == is_possible, text
    assert ("trivial-ensures" in codes) == (is_possible and solved(premise, z3.Not(claim)) == z3.unsat), text


def subjects(random, theories, template):
    """The findings on a declaration made of three random formulas, and their meanings."""
    generator = Generator(random, theories)
    formulas = [generator.formula(1) for _ in range(3)]
    text = template.format(PARAMETERS, *[written for written, _ in formulas])
    found = check(PRELUDE + text).diagnostics
    assert "syntax-error" not in {diagnostic.code for diagnostic in found}, text
    return text, found, [meaning for _, meaning in formulas]


@settings(max_examples=250)
@given(st.randoms(use_true_random=True), st.sampled_from([*THEORIES, ["maps"]]))
def test_a_constant_predicate_has_no_other_value(random, theories):
    text, found, (premise, one, other) = subjects(random, theories, "predicate Q({}) requires {} {{ {} && {} }}")
    for diagnostic in found:
        if diagnostic.code == "constant-predicate":
            body = z3.And(one, other)
            assert solved(premise, body if "never true" in diagnostic.message else z3.Not(body)) != z3.sat, text


@settings(max_examples=250)
@given(st.randoms(use_true_random=True), st.sampled_from(THEORIES))
def test_a_dead_antecedent_never_holds_and_an_empty_conclusion_always_does(random, theories):
    template = "lemma L({}) requires {} ensures\ntrue && {} ==>\n{} {{ }}"
    text, found, (premise, guard, claim) = subjects(random, theories, template)
    line = PRELUDE.count("\n") + 2
    for diagnostic in found:
        # Only the outermost antecedent is `true && ...`, and only it starts the line.
        if diagnostic.code == "vacuous-clause" and (diagnostic.line, diagnostic.column) == (line, 1):
            assert solved(premise, guard) != z3.sat, text
        if diagnostic.code == "trivial-ensures":
            assert solved(premise, guard, z3.Not(claim)) != z3.sat, text


@settings(max_examples=250)
@given(st.randoms(use_true_random=True), st.sampled_from(THEORIES))
def test_an_impossible_postcondition_fails_on_its_witness(random, theories):
    template = "lemma {{:axiom}} L({}) requires {} ensures {} ensures {}"
    text, found, (premise, one, other) = subjects(random, theories, template)
    variables = {str(variable): variable for variable in (x, y, n, d, u, v, a, b, s, t, A, B, e, f, z3.Bool("p"))}
    nothing = z3.EmptySet(z3.IntSort())
    values = {"[]": z3.Empty(s.sort()), "[0]": z3.Unit(z3.IntVal(0)), "{}": nothing, "{0}": z3.SetAdd(nothing, 0)}
    values |= {"true": True, "false": False, "[-1]": z3.Unit(z3.IntVal(-1)), "{-1}": z3.SetAdd(nothing, -1)}
    values["Pair(0, 0)"] = MAKE_PAIR(0, 0)
    for diagnostic in found:
        if diagnostic.code == "impossible-ensures":
            shown = diagnostic.witness["input"] if diagnostic.witness else {}
            given = [variables[name] == values.get(value, value) for name, value in shown.items()]
            assert solved(*given, premise, one, other) != z3.sat, text
            assert not shown or solved(*given) != z3.unsat, text


def test_a_candidate_clause_that_was_parsed_apart_can_be_judged():
    method = symbol("method M(n: int) returns (r: nat) requires n > 5", "M")

    def ground(candidate):
        clause = symbol(f"method Apart() ensures {candidate}", "Apart").routine.clauses[0]
        found = Resolution(method)
        found.part(clause)
        why = triviality(method, clause.expressions[0], found)
        return why and why.ground

    assert ground("r == r") == "folding"
    assert ground("r < 3 || r > 1") == "logic"
    assert ground("r >= 0") == "types"
    assert ground("n + r > 0") == "requires"
    assert ground("r > n") is None
