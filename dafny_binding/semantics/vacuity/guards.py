"""Parts of a claim that never apply: an antecedent, a range or a case that cannot hold where it stands."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, signature
from dafny_binding.semantics.reasoner.inquiry import Circumstance, Condition, Inquiry, Matched, Situation
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.semantics.vacuity.claims import Stated, implication, is_literally, is_resolved, statements
from dafny_binding.semantics.vacuity.intent import is_switch
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

Role = Literal["antecedent", "range", "condition", "case", "disjunct"]

# The rest of a routine with more is left unjudged, so that a key in a long proof stays quick.
_MAX_QUESTIONS = 48
# More than a few in one routine have one cause.
_MAX_FOUND = 5
_WORD = re.compile(r"[^\W\d][\w'?]*")
_MEASURE = re.compile(rf"\|?{_WORD.pattern}(\||\.Length)?")
_MEASURE_OR_NUMBER = re.compile(rf"{_MEASURE.pattern}|\d+")
_PLAIN = (n.Literal, n.Unary, n.Binary, n.Logical, n.Comparison, n.Cardinality)
_SIGNS = re.compile(r"==>|<==|\|\||forall|exists|if|match|set|map")
# A longer expression is not searched for signs, or each level of a deep one would be searched again.
_MAX_SEARCHED = 500
_SIGNS_IN_PROOFS = re.compile("==>|<==|forall|exists|if")


class DeadGuard(NamedTuple):
    """A part that never holds or, as a `disjunct`, always does. `own`
    has those of its conjuncts that show it, with what `others` and `premises` say.
    """

    role: Role
    start: int
    end: int
    own: tuple[n.Expr, ...]
    others: tuple[Condition, ...]
    premises: tuple[PlacedClause, ...]


def dead_guards(symbol: Symbol, claims: Iterable[Stated], inquiry: Inquiry) -> list[DeadGuard]:
    """The outermost ones. A predicate that is called is not looked into: it is shared, and judged for itself."""
    search = _Search(symbol, inquiry)
    for claim in claims:
        search.look_into(claim)
    return sorted(search.found, key=lambda dead: dead.start)


class _Search:
    """A walk that knows the circumstances of each part, and resolves and translates only when it has a question."""

    def __init__(self, symbol: Symbol, inquiry: Inquiry) -> None:
        self.found: list[DeadGuard] = []
        self._symbol = symbol
        self._inquiry = inquiry
        self._questions = _MAX_QUESTIONS
        self._pending: list[tuple[n.Node, Situation]] = []
        self._claim: Stated
        self._fixed: list[Matched] | None = None

    def look_into(self, claim: Stated) -> None:
        text = self._symbol.text(claim.expression)
        is_range = claim.keyword == "forall"
        if not (is_range or (_SIGNS if claim.is_specification else _SIGNS_IN_PROOFS).search(text)):
            return
        self._claim, self._pending = claim, [(claim.expression, self._situation(claim))]
        while self._pending and self._questions and len(self.found) < _MAX_FOUND:
            self._visit(*self._pending.pop())

    def _situation(self, claim: Stated) -> Situation:
        symbol = self._symbol
        is_precondition = isinstance(claim.part, n.Clause) and claim.keyword == "requires"
        # An iterator's state changes between its steps.
        is_granted = not is_precondition and symbol.kind != "iterator"
        is_on_entry = is_precondition or symbol.is_function or not symbol.is_routine
        situation = Situation("before" if is_on_entry else "after", (), is_granted)
        if is_precondition or (self._is_postcondition(claim) and symbol.kind != "lemma"):
            return situation.under(*self._earlier_clauses[claim.part])
        return situation.under(
            *[Condition(part) for earlier in claim.earlier for part in conjuncts(earlier) if self._is_bound(part)]
        )

    def _is_bound(self, claim: n.Expr) -> bool:
        """As in `0 <= i <= n`. The rest of what a loop keeps is costly to translate, and seldom rules a guard out."""
        return isinstance(claim, n.Comparison) and all(
            _MEASURE_OR_NUMBER.fullmatch(self._symbol.text(x)) for x in claim.operands
        )

    @cached_property
    def _earlier_clauses(self) -> dict[n.Node, tuple[Circumstance, ...]]:
        """For each clause, what those of its kind before it say."""
        so_far = dict.fromkeys(("requires", "ensures"), Situation("before"))
        found: dict[n.Node, tuple[Circumstance, ...]] = {}
        for clause in (clause for clause in self._symbol.routine.clauses if clause.keyword in so_far):
            found[clause] = so_far[clause.keyword].circumstances
            so_far[clause.keyword] = so_far[clause.keyword].under(*map(Condition, conjuncts(clause.expressions[0])))
        return found

    def _is_postcondition(self, claim: Stated) -> bool:
        return isinstance(claim.part, n.Clause) and claim.keyword == "ensures"

    def _visit(self, node: n.Node, situation: Situation) -> None:
        if isinstance(node, n.Name | n.Literal | n.Lambda | n.Builtin | n.TypeExpr):
            return
        is_short = node.end - node.start < _MAX_SEARCHED and not isinstance(node, n.Quantifier)
        if is_short and not _SIGNS.search(self._symbol.piece.text, node.start, node.end):
            return
        if sides := implication(node):
            self._implication(*sides, "antecedent", situation)
        elif isinstance(node, n.Logical):
            self._logical(node, situation)
        elif isinstance(node, n.Quantifier | n.Comprehension):
            self._binding(node, situation)
        elif isinstance(node, n.IfExpr):
            self._if(node, situation)
        elif isinstance(node, n.MatchExpr):
            for case in node.cases:
                self._case(case.body, situation.under(Matched(node.subject, case.pattern)))
        elif isinstance(node, n.Let):
            self._let(node, situation)
        else:
            self._pending += [(child, situation) for child in children(node)]

    def _implication(self, guard: n.Expr, consequent: n.Expr, role: Role, situation: Situation) -> None:
        # `A ==> false` is a way to say that `A` never holds.
        if is_literally(consequent, "false") or not self._is_dead(role, conjuncts(guard), situation):
            self._case(consequent, situation.under(*map(Condition, conjuncts(guard))))
            self._pending.append((guard, situation))

    def _logical(self, node: n.Logical, situation: Situation) -> None:
        if node.operator == "||":
            # `!A || B` is an implication too.
            if self._is_postcondition(self._claim) and self._is_dead("disjunct", node.operands[:1], situation):
                return
            for operand in node.operands:
                if len(self.found) < _MAX_FOUND:
                    self._case(operand, situation)
            return
        inner = []
        for operand in conjuncts(node):
            inner.append((operand, situation))
            situation = situation.under(Condition(operand))
        self._pending += reversed(inner)

    def _binding(self, node: n.Quantifier | n.Comprehension, situation: Situation) -> None:
        ranges = [part for binder in node.binders if binder.range for part in conjuncts(binder.range)]
        body = node.body if isinstance(node, n.Quantifier) else node.term
        # A proof may well say that a set is empty.
        if isinstance(node, n.Comprehension) and not self._claim.is_specification:
            return
        if is_literally(body, "false") or (ranges and self._is_dead("range", ranges, situation)):
            return
        inner = situation.under(*map(Condition, ranges))
        if not isinstance(node, n.Quantifier):
            self._pending += [(body, inner)] if body else []
        elif node.kind == "exists":
            self._existence(conjuncts(node.body), inner)
        elif sides := implication(node.body):
            self._implication(*sides, "antecedent" if ranges else "range", inner)
        else:
            self._pending.append((node.body, inner))

    def _existence(self, parts: list[n.Expr], situation: Situation) -> None:
        """The first conjunct stands for the range. That the rest never holds may be what a `!exists` is to say."""
        if len(parts) == 1 or not self._is_dead("range", parts[:1], situation):
            self._pending += [(part, situation.under(*map(Condition, parts[:at]))) for at, part in enumerate(parts)]

    def _if(self, node: n.IfExpr, situation: Situation) -> None:
        for branch in node.branches:
            if isinstance(branch.guard, n.BindingGuard):
                self._pending.append((branch.body, situation))
                continue
            parts = conjuncts(branch.guard)
            # Outside a promise, a check that is needless is only caution. One that contradicts itself is a slip.
            if self._is_postcondition(self._claim):
                is_dead = self._is_dead("condition", parts, situation)
            else:
                is_dead = len(parts) > 1 and self._is_dead("condition", parts, Situation(situation.state, (), False))
            if not is_dead:
                self._case(branch.body, situation.under(*map(Condition, parts)))
                self._pending.append((branch.guard, situation))
            situation = situation.under(Condition(branch.guard, False))
        self._case(node.otherwise, situation)

    def _let(self, node: n.Let, situation: Situation) -> None:
        for step in node.steps:
            if isinstance(step, n.VarDecl):
                self._pending += [(value, situation) for value in step.values]
                if step.operator == ":=" and len(step.patterns) == len(step.values):
                    situation = situation.under(*map(Matched, step.values, step.patterns))
        self._pending.append((node.body, situation))

    def _case(self, body: n.Node, situation: Situation) -> None:
        """One way for a claim to hold, such as an action of a state machine. Its conjuncts must not conflict."""
        inner = body.body if isinstance(body, n.Let) else body
        is_conjunction = isinstance(inner, n.Logical) and inner.operator == "&&"
        is_in_contract = isinstance(self._claim.part, n.Clause)
        is_boolean = not self._symbol.is_routine or signature(self._symbol).result == BOOL
        is_in_predicate = self._claim.keyword == "body" and is_boolean
        is_judged = is_conjunction and (is_in_contract or is_in_predicate)
        if not (is_judged and isinstance(body, n.Expr) and self._is_dead("case", conjuncts(body), situation)):
            self._pending.append((body, situation))

    def _is_dead(self, role: Role, parts: Sequence[n.Expr], situation: Situation) -> bool:
        symbol, inquiry = self._symbol, self._inquiry
        situation = situation._replace(circumstances=self._bearing_on(parts, situation))
        if not self._questions or self._is_open_range(parts, situation) or not self._resolve():
            return False
        self._questions -= 1
        supposed = [Condition(part, role != "disjunct") for part in parts]
        inquiry.refuel()
        if not inquiry.rules_out(supposed, situation, at_a_glance=not (role == "case" or self._needs_instances(parts))):
            return False
        with Inquiry(symbol, is_switch) as second:
            if not second.rules_out(supposed, situation):
                return True
            conditions, premises = second.contradiction(supposed, situation)
        own = tuple([condition.claim for condition in conditions if condition in supposed])
        if own:
            others = tuple([condition for condition in conditions if condition not in supposed])
            self.found.append(DeadGuard(role, parts[0].start, parts[-1].end, own, others, premises))
        return True

    def _needs_instances(self, parts: Sequence[n.Expr]) -> bool:
        """Whether a promise's guard is about elements, of which a precondition may say something for all."""
        if not self._is_postcondition(self._claim) or not any("[" in self._symbol.text(part) for part in parts):
            return False
        return any("forall" in owner.text(clause) for owner, clause in clauses(self._symbol, "requires"))

    def _is_open_range(self, parts: Sequence[n.Expr], situation: Situation) -> bool:
        """Most guards are `0 <= i < n` with nothing known of `n`, and need no reasoner."""
        guard = parts[0]
        if len(parts) > 1 or not isinstance(guard, n.Comparison) or len(guard.operands) < 3:
            return False
        low, *indices, high = guard.operands
        if not is_literally(low, "0") or not set(guard.operators) <= {"<", "<="}:
            return False
        if not all(isinstance(index, n.Name) for index in indices) or not _MEASURE.fullmatch(self._symbol.text(high)):
            return False
        words = [word for operand in guard.operands for word in self._words(operand) - {"Length"}]
        if len(set(words)) < len(words) or situation.circumstances:
            return False
        required = [owner.text(clause) for owner, clause in clauses(self._symbol, "requires")]
        return set(words).isdisjoint(_WORD.findall(" ".join(required)))

    def _bearing_on(self, parts: Sequence[n.Expr], situation: Situation) -> tuple[Circumstance, ...]:
        """The circumstances worth translating: the definitions and the plain facts that share a word with the parts."""
        words = set().union(*map(self._words, parts))
        kept: list[Circumstance] = []
        for known in reversed((*self._locals(), *situation.circumstances)):
            if isinstance(known, Matched):
                if not words.isdisjoint(self._words(known.pattern) | self._words(known.subject)):
                    words |= self._words(known.subject)
                    kept.append(known)
                continue
            is_plain = not isinstance(known.claim, n.Quantifier) and not implication(known.claim)
            if is_plain and not words.isdisjoint(self._words(known.claim)):
                kept.append(known)
        return tuple(reversed(kept))

    def _words(self, node: n.Node) -> set[str]:
        return set(_WORD.findall(self._symbol.piece.text, node.start, node.end))

    def _resolve(self) -> bool:
        for _, clause in clauses(self._symbol, "requires", "ensures"):
            resolution(self._symbol).part(clause)
        return is_resolved(self._symbol, self._claim)

    def _locals(self) -> list[Matched]:
        if not isinstance(self._claim.part, n.Block):
            return []
        if self._fixed is None:
            self._fixed = _fixed_locals(self._symbol, self._claim.part)
        return self._fixed


def _fixed_locals(symbol: Symbol, body: n.Block) -> list[Matched]:
    """The variables that are never assigned, and that start as plain arithmetic on parameters and on each other."""
    declared: list[Matched] = []
    assigned = set()
    for node in statements(body):
        if isinstance(node, n.VarDecl) and node.operator == ":=" and len(node.values) == len(node.patterns):
            declared += map(Matched, node.values, node.patterns)
        elif isinstance(node, n.Assign):
            assigned.update([target.name for target in node.targets if isinstance(target, n.Name)])
    candidates = [
        pair for pair in declared if isinstance(pair.pattern, n.Variable) and pair.pattern.name not in assigned
    ]
    candidates = [
        pair for pair in candidates if all(isinstance(node, (n.Name, *_PLAIN)) for node in walk(pair.subject))
    ]
    found, fixed = resolution(symbol), []
    if candidates:
        found.part(body)
    steady: set[object] = set(signature(symbol).parameters)
    for pair in candidates:
        if all(found.target(node) in steady for node in walk(pair.subject) if isinstance(node, n.Name)):
            fixed.append(pair)
            steady.add(pair.pattern)
    return fixed
