"""Parts of a claim that never apply: an antecedent, a range or a case that cannot hold where it stands."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from dafny_binding.semantics.names.resolution import resolution
from dafny_binding.semantics.names.signatures import PlacedClause, clauses, signature
from dafny_binding.semantics.reasoner.inquiry import Condition, Inquiry, Matched, Situation
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import BOOL
from dafny_binding.semantics.vacuity.claims import Stated, implication, is_literally, is_resolved
from dafny_binding.semantics.vacuity.intent import is_switch
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.operators import conjuncts

Role = Literal["antecedent", "range", "condition", "case"]

# The rest of a routine with more is left unjudged, so that a key in a long proof stays quick.
_MAX_QUESTIONS = 48
# More than a few in one routine have one cause.
_MAX_FOUND = 5
_SIGNS_IN_PROOFS = ("==>", "<==", "forall", "exists", "if")


class DeadGuard(NamedTuple):
    """A part that never holds. `own` has those of its conjuncts that show it, with what `others` and `premises` say."""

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
        if not (claim.is_specification or claim.keyword == "forall" or any(s in text for s in _SIGNS_IN_PROOFS)):
            return
        self._claim, self._pending = claim, [(claim.expression, self._situation(claim))]
        while self._pending and self._questions and len(self.found) < _MAX_FOUND:
            self._visit(*self._pending.pop())

    def _situation(self, claim: Stated) -> Situation:
        if isinstance(claim.part, n.Clause) and claim.keyword == "requires":
            requires = [clause for clause in self._symbol.routine.clauses if clause.keyword == "requires"]
            earlier = [clause.expressions[0] for clause in requires[: requires.index(claim.part)]]
            return Situation("before", (), False).under(*[Condition(part) for e in earlier for part in conjuncts(e)])
        # An iterator's state changes between its steps.
        return Situation("before" if self._symbol.is_function else "after", (), self._symbol.kind != "iterator")

    def _visit(self, node: n.Node, situation: Situation) -> None:
        if isinstance(node, n.Name | n.Literal | n.Lambda | n.Builtin | n.TypeExpr):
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
            # A check that types or circumstances make needless is caution. One that contradicts itself is a slip.
            if len(parts) == 1 or not self._is_dead("condition", parts, Situation(situation.state, (), False)):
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
        is_in_predicate = self._claim.keyword == "body" and signature(self._symbol).result == BOOL
        is_judged = is_conjunction and (is_in_contract or is_in_predicate)
        if not (is_judged and isinstance(body, n.Expr) and self._is_dead("case", conjuncts(body), situation)):
            self._pending.append((body, situation))

    def _is_dead(self, role: Role, parts: Sequence[n.Expr], situation: Situation) -> bool:
        symbol, inquiry = self._symbol, self._inquiry
        if not self._questions or not self._resolve():
            return False
        self._questions -= 1
        supposed = [Condition(part) for part in parts]
        situation = Situation(situation.state, (*self._locals(), *situation.circumstances), situation.granted)
        inquiry.refuel()
        if not inquiry.rules_out(supposed, situation, at_a_glance=role != "case"):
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

    def _resolve(self) -> bool:
        for _, clause in clauses(self._symbol, "requires"):
            resolution(self._symbol).part(clause)
        return is_resolved(self._symbol, self._claim)

    def _locals(self) -> list[Matched]:
        """For a claim in a method's body, the variables that start as a literal and are never assigned."""
        body = self._claim.part
        if not isinstance(body, n.Block):
            return []
        if self._fixed is None:
            self._fixed, assigned = [], set()
            for node in walk(body):
                if isinstance(node, n.VarDecl) and node.operator == ":=" and len(node.values) == len(node.patterns):
                    pairs = map(Matched, node.values, node.patterns)
                    self._fixed += [pair for pair in pairs if isinstance(pair.subject, n.Literal)]
                elif isinstance(node, n.Assign):
                    assigned.update([resolution(self._symbol).target(target) for target in node.targets])
            self._fixed = [pair for pair in self._fixed if pair.pattern not in assigned]
        return self._fixed
