"""Clauses that have as good as been written: the paired spec's own, loop invariants, and closing assertions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import implementation, signature
from dafny_binding.semantics.pairing.spec import counterpart, is_spec_function
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions.advice import Origin
from dafny_binding.suggestions.expressions import Resolved, canonical, resolved
from dafny_binding.suggestions.spellings import Quotation, transplant
from dafny_binding.suggestions.templates import Candidate, unused
from dafny_binding.suggestions.vocabulary import ClauseVocabulary, mentions
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax import token_texts, walk
from dafny_binding.syntax.fragments import Fragment, one_line, parse_expression
from dafny_binding.syntax.operators import MIRRORED, conjuncts, sides
from dafny_binding.syntax.printer import printed, rewritten

# These bound the work on a huge body. What a proof ends with is near its exit, and short.
_MOST_CLAUSES = 24
_MOST_STATEMENTS = 100
_DEEPEST_BLOCK = 8
_MOST_CHARACTERS = 600
_LONGEST_VALUE = 80
_PAST_THE_BOUND = {"<": 0, ">": 0, "!=": 0, "<=": 1, ">=": -1}
"""How far past its bound a counter is when a loop with this guard ends."""

_Values = Mapping[n.Variable, str]


def from_spec(symbol: Symbol) -> Iterator[Candidate]:
    """The clauses of the spec's version of this routine that the solution lacks. Those that bind come first."""
    original = counterpart(symbol)
    if original is None or original is symbol or not original.is_routine:
        return
    ours, theirs = signature(symbol), signature(original)
    if (len(ours.parameters), len(ours.results)) != (len(theirs.parameters), len(theirs.results)):
        return
    pairs = zip(theirs.parameters + theirs.results, ours.parameters + ours.results, strict=True)
    values = {variable: own.name for variable, own in pairs}
    placed = [postcondition.placed for postcondition in component(symbol).postconditions]
    present = {canonical(one_line(owner.text(clause.expressions[0]))) for owner, clause in placed}
    missing: list[str] = []
    for postcondition in component(original).postconditions:
        holder, clause = postcondition.placed
        text = transplant(Quotation(original, holder, resolution(original), clause.expressions[0]), symbol, values)
        if len(missing) == _MOST_CLAUSES:
            return
        if text and clause.keyword == "ensures" and canonical(text) not in present:
            # The last term, always below 1, keeps the spec's order.
            cost = -WEIGHTS.from_spec - (WEIGHTS.binds if postcondition.functions else 0) - 1 / (2 + len(missing))
            yield Candidate(text, cost, postcondition.functions, "spec", tuple(missing))
            missing.append(text)


def from_proof(vocabulary: ClauseVocabulary, costs: Mapping[Symbol, float]) -> Iterator[Candidate]:
    """What the body's invariants and assertions say of the spec on exit. `costs` has that of each function."""
    symbol = vocabulary.symbol
    holder = implementation(symbol)
    body = holder and holder.routine.body
    if holder is None or not isinstance(body, n.Block) or holder.piece.words.isdisjoint(("invariant", "assert")):
        return
    resolution(symbol).part(body)
    for text, origin in islice(_Proof(symbol, holder, body).claims(), _MOST_CLAUSES):
        if clause := resolved(symbol, text):
            functions = tuple(dict.fromkeys(filter(is_spec_function, clause.mentioned)))
            inputs, outputs = mentions(vocabulary, clause.found, clause.expression)
            if functions and outputs:
                cost = (
                    -WEIGHTS.from_proof
                    + WEIGHTS.per_token * len(token_texts(text))
                    + unused(vocabulary, inputs, outputs)
                )
                cost += min(costs.get(f, 0.0) for f in functions) + (WEIGHTS.accumulating if _is_step(clause) else 0)
                yield Candidate(text, cost, functions, origin, inputs=inputs)


class _Proof:
    """A body's invariants and assertions, restated in terms of the parameters and results."""

    def __init__(self, symbol: Symbol, holder: Symbol, body: n.Block) -> None:
        self._symbol, self._holder, self._body, self._found = symbol, holder, body, resolution(symbol)
        declared = signature(symbol)
        self._values = {variable: variable.name for variable in declared.parameters + declared.results}
        assignments = Counter(self._assigned(body))
        declarations = (inner for inner in walk(body) if isinstance(inner, n.VarDecl) and inner.operator == ":=")
        for statement in islice(declarations, _MOST_STATEMENTS):
            self._define(statement, assignments)

    def claims(self) -> Iterator[tuple[str, Origin]]:
        return self._closing(self._body.statements, self._values, 0)

    def _define(self, statement: n.VarDecl, assignments: Mapping[object, int]) -> None:
        """A local that is never assigned again, such as `var n := |s|`, stands for its value."""
        if len(statement.patterns) != len(statement.values):
            return
        for variable, value in zip(statement.patterns, statement.values, strict=True):
            targets = [self._found.target(node) for node in walk(value)]
            is_pure = not any(isinstance(t, Symbol) and t.is_routine and not t.is_function for t in targets)
            is_fixed = not any(target in assignments for target in (variable, *targets))
            if isinstance(variable, n.Variable) and is_pure and is_fixed and not isinstance(value, n.New | n.NewArray):
                text = self._text(value, self._values)
                self._values |= {variable: text} if text and len(text) < _LONGEST_VALUE else {}

    def _closing(self, statements: Sequence[n.Stmt], values: _Values, depth: int) -> Iterator[tuple[str, Origin]]:
        """The claims, last first. `values` has what each variable is called on exit."""
        if depth > _DEEPEST_BLOCK:
            return
        for statement in reversed(statements[-_MOST_STATEMENTS:]):
            if isinstance(statement, n.Claim) and statement.keyword == "assert":
                yield from ((text, "assertion") for text in self._naming_spec([statement.condition], values))
            elif isinstance(statement, n.While | n.For):
                invariants = [c.expressions[0] for c in statement.clauses if c.keyword == "invariant"]
                on_exit = {**values, **self._exit_values(statement, values)}
                yield from ((text, "invariant") for text in self._naming_spec(invariants, on_exit))
            elif isinstance(statement, n.Block):
                yield from self._closing(statement.statements, values, depth + 1)
            elif isinstance(statement, n.If) and statement.otherwise and _others_are_short(statement):
                yield from self._closing(statement.otherwise.statements, values, depth + 1)
            values = self._before(statement, values)

    def _before(self, statement: n.Stmt, values: _Values) -> _Values:
        pairs: list[tuple[object, n.Expr]] = []
        if isinstance(statement, n.Simple) and statement.keyword == "return":
            pairs = list(zip(signature(self._symbol).results, statement.values, strict=False))
        elif isinstance(statement, n.Assign) and statement.operator == ":=":
            pairs = list(zip(map(self._found.target, statement.targets), statement.values, strict=False))
        overwritten = {*self._assigned(statement), *[target for target, _ in pairs]}
        earlier = {variable: text for variable, text in values.items() if variable not in overwritten}
        for target, value in pairs:
            source = self._found.target(value) if isinstance(value, n.Name) else None
            is_local = isinstance(source, n.Variable) and source not in signature(self._symbol).parameters
            if isinstance(target, n.Variable) and target in values and isinstance(source, n.Variable) and is_local:
                earlier[source] = values[target]
        return earlier

    def _exit_values(self, loop: n.While | n.For, values: _Values) -> dict[n.Variable, str]:
        if isinstance(loop, n.For):
            last = None if isinstance(loop.last, n.Wildcard) else self._text(loop.last, values)
            return {loop.variable: last} if last else {}
        guard, changing = conjuncts(loop.guard)[0], set(self._assigned(loop))
        if not isinstance(guard, n.Comparison) or len(guard.operators) > 1 or guard.operators[0] not in _PAST_THE_BOUND:
            return {}
        (left, right), operator = guard.operands, guard.operators[0]
        for counter, limit, relation in ((left, right, operator), (right, left, MIRRORED[operator])):
            variable = self._found.target(counter)
            if isinstance(variable, n.Variable) and variable in changing and variable not in values:
                bound, past = self._text(limit, values), _PAST_THE_BOUND[relation]
                if bound:
                    return {variable: printed(b.binary(bound, "+" if past > 0 else "-", "1")) if past else bound}
        return {}

    def _naming_spec(self, claims: list[n.Expr], values: _Values) -> Iterator[str]:
        """The conjuncts that call the spec. A quantified one comes with those about sizes, which it may need."""
        parts = [part for claim in claims for part in conjuncts(claim)]
        sizes = [text for part in parts if _is_about_size(part) and (text := self._text(part, values))]
        for part in parts:
            targets = [self._found.target(node) for node in walk(part)]
            names_spec = any(isinstance(target, Symbol) and is_spec_function(target) for target in targets)
            if names_spec and (text := self._text(part, values)):
                yield printed(b.conjunction([*sizes, text])) if isinstance(part, n.Quantifier) else text

    def _text(self, node: n.Expr, values: _Values) -> str | None:
        if node.end - node.start > _MOST_CHARACTERS:
            return None
        text = transplant(Quotation(self._symbol, self._holder, self._found, node), self._symbol, values)
        return text and _tidied(self._symbol, text)

    def _assigned(self, statement: n.Stmt) -> list[object]:
        assignments = [inner for inner in walk(statement) if isinstance(inner, n.Assign)]
        return [self._found.target(t) for inner in assignments for t in inner.targets if isinstance(t, n.Name)]


def _is_step(clause: Resolved) -> bool:
    """Whether it equates two calls of one function, as `Gcd(g, 0) == Gcd(m, n)` does on the way to `g == Gcd(m, n)`."""
    callees = [clause.text(side.callee) for side in sides(clause.expression) if isinstance(side, n.Call)]
    return len(callees) == 2 and callees[0] == callees[1]


def _others_are_short(statement: n.If) -> bool:
    """Whether only the `else` can hold a loop, as in `if |s| == 0 { r := 0; } else { ... }`."""
    return not any(isinstance(node, n.While | n.For) for branch in statement.branches for node in walk(branch))


def _is_about_size(claim: n.Expr) -> bool:
    if not isinstance(claim, n.Comparison) or claim.operators != ("==",):
        return False
    return any(isinstance(s, n.Cardinality) or (isinstance(s, n.Member) and s.name == "Length") for s in claim.operands)


def _tidied(symbol: Symbol, text: str) -> str:
    """The text without what exit values leave behind: `n + 1 - 1`, `s[..|s|]` and `a[0..a.Length]`."""
    parsed = parse_expression(text)
    if parsed is None:
        return text
    for node in walk(parsed.expression):
        if simpler := _simpler(symbol, parsed, node):
            return _tidied(symbol, rewritten(text, parsed.expression, {node: simpler}))
    return text


def _simpler(symbol: Symbol, parsed: Fragment, node: n.Node) -> n.Expr | None:
    text = parsed.text
    if isinstance(node, n.Slice) and (node.low or node.high):
        whole = text(node.target)
        is_from_start = node.low is None or text(node.low) == "0"
        sizes = (b.cardinality(whole), b.member(whole, "Length"))
        is_to_end = node.high is None or text(node.high) in map(printed, sizes)
        if is_from_start and is_to_end and (clause := resolved(symbol, parsed)):
            return b.contents(whole) if representation(clause.found.type_of(node.target)).rank else b.tree(whole)
    if isinstance(node, n.Binary) and isinstance(node.left, n.Binary):
        cancels = {node.operator, node.left.operator} == {"+", "-"}
        if cancels and text(node.right) == text(node.left.right) == "1":
            return b.tree(text(node.left.left))
    return None
