"""The guards that make a candidate well-formed, and the test of whether it then says anything new."""

from collections.abc import Iterator
from itertools import islice

from attrs import evolve

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.reasoner import Premises, triviality
from dafny_binding.suggestions.expressions import Resolved, canonical, resolved
from dafny_binding.suggestions.templates import Candidate
from dafny_binding.suggestions.vocabulary import ClauseVocabulary, mentions
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.suggestions.well_formedness import obligations
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import children, walk
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.fragments import Fragment, one_line, parse_expression
from dafny_binding.syntax.operators import conjuncts
from dafny_binding.syntax.printer import printed

# A clause past these limits is too involved for anyone to want it suggested.
_MOST_OBLIGATIONS = 32
_MOST_CHARACTERS = 600
_MOST_CONGRUENCES = 2
"""Each takes a question to the reasoner, and few routines require one predicate more often."""


class Guards:
    """The maker of guards for one component. It remembers what it has proved, since candidates share conditions."""

    def __init__(self, vocabulary: ClauseVocabulary) -> None:
        self._vocabulary, self._symbol = vocabulary, vocabulary.symbol
        self._proved: dict[str, bool] = {}
        self.questions = 0
        """How many have been put to the reasoner."""
        postconditions = component(self._symbol).postconditions
        texts = [one_line(p.placed.owner.text(p.placed.clause.expressions[0])) for p in postconditions]
        self._ensured = [text for text, p in zip(texts, postconditions, strict=True) if not p.doubtful]
        preconditions = [one_line(owner.text(c.expressions[0])) for owner, c in clauses(self._symbol, "requires")]
        self._required = _claims(preconditions)
        self._bound = [text for text, p in zip(texts, postconditions, strict=True) if p.references]

    def guarded(self, candidate: Candidate) -> Candidate | None:
        """The candidate with its guards.

        None if it is trivial, follows from the clauses that bind already, or cannot be made well-formed. What a spec
        function requires of the inputs becomes a condition, and what it requires of the outputs a claim.
        """
        clause = resolved(self._symbol, candidate.text)
        if clause is None:
            return None
        if candidate.origin == "spec":
            return None if self._says_nothing(candidate.text, []) else candidate
        found = obligations(self._symbol, clause)
        needed = list(islice(found, _MOST_OBLIGATIONS + 1))
        if len(needed) > _MOST_OBLIGATIONS:
            return None
        guards: list[str] = []
        for text, presentable in dict.fromkeys(needed):
            if text is None or not self._follows(text, [*self._ensured, *guards]):
                if text is None or not presentable or _has_empty_display(text):
                    return None
                guards.append(text)
        guarded = self._with_guards(candidate, guards)
        if guarded is None or len(guarded.text) > _MOST_CHARACTERS or self._says_nothing(guarded.text, self._bound):
            return None
        return None if self._says_nothing(printed(b.negation(guarded.text)), []) else guarded

    def _says_nothing(self, text: str, premises: list[str]) -> bool:
        """Whether it holds whatever the body does. An impossible precondition is another fault, and no reason."""
        if not self._follows(text, premises):
            return False
        if not self._follows("false", []) or canonical(text) in _claims(premises):
            return True
        clause = resolved(self._symbol, text)
        self.questions += 2
        reason = triviality(self._symbol, clause.expression, clause.found) if clause else None
        return reason is not None and reason.ground != "requires"

    def _with_guards(self, candidate: Candidate, guards: list[str]) -> Candidate | None:
        claim, cost, conditions = b.tree(candidate.text), candidate.cost, list[str]()
        for guard in reversed(guards):
            clause = resolved(self._symbol, guard)
            if clause is None:
                return None
            if mentions(self._vocabulary, clause.found, clause.expression)[1]:
                claim = b.conjunction([guard, b.implication(conditions, claim)])
                cost, conditions = cost + WEIGHTS.guard_on_outputs, []
            else:
                cost, conditions = cost + WEIGHTS.guard_on_inputs / (1 + len(conditions)), [guard, *conditions]
        return evolve(candidate, text=printed(b.implication(conditions, claim)), cost=cost)

    def _follows(self, claim: str, premises: list[str]) -> bool:
        """Whether the preconditions and premises imply the claim. It first tries without the premises, for speed."""
        if premises and (self._follows(claim, []) or canonical(claim) in _claims(premises)):
            return True
        text = printed(b.implication(premises, claim)) if premises else claim
        if text not in self._proved:
            clause = resolved(self._symbol, text)
            self._proved[text] = clause is not None and self._holds(clause)
        return self._proved[text]

    def _holds(self, clause: Resolved) -> bool:
        expression = clause.expression
        is_repeated = canonical(clause.source) in self._required
        if is_repeated and not (self._vocabulary.before and mentions(self._vocabulary, clause.found, expression)[1]):
            return True
        self.questions += 1
        with Premises(self._symbol) as contract:
            if contract.holds(expression, clause.found):
                return True
        return not self._vocabulary.before and any(self._follows(text, []) for text in self._congruences(clause))

    def _congruences(self, clause: Resolved) -> Iterator[str]:
        """`P(|s|, s)` follows from the precondition `P(n, s)` if `|s| == n` does, however hard `P` is to unfold."""
        call = clause.expression
        if not isinstance(call, n.Call) or call.names:
            return
        callee = canonical(clause.text(call.callee))
        calls = [(known, other) for known, other in self._required.values() if isinstance(other, n.Call)]
        alike = [(known, other) for known, other in calls if canonical(known.text(other.callee)) == callee]
        for known, other in alike[:_MOST_CONGRUENCES]:
            if not other.names and len(call.arguments) == len(other.arguments):
                pairs = zip(map(clause.text, call.arguments), map(known.text, other.arguments), strict=True)
                unequal = [(ours, theirs) for ours, theirs in pairs if canonical(ours) != canonical(theirs)]
                if len(unequal) == 1:
                    yield printed(b.binary(unequal[0][0], "==", unequal[0][1]))


def _claims(texts: list[str]) -> dict[tuple[str, ...], tuple[Fragment, n.Expr]]:
    """The conjuncts of some clauses, each with its clause, under their `canonical` keys."""
    parsed = filter(None, map(parse_expression, texts))
    return {canonical(clause.text(part)): (clause, part) for clause in parsed for part in conjuncts(clause.expression)}


def _has_empty_display(text: str) -> bool:
    """Whether a guard has a `[]` or a `map[]`, whose type Dafny could not infer from a condition on it."""
    parsed = parse_expression(text)
    return parsed is not None and any(map(_is_empty_display, walk(parsed.expression)))


def _is_empty_display(node: n.Node) -> bool:
    is_listed = isinstance(node, n.MapDisplay) or (isinstance(node, n.Display) and node.kind == "seq")
    return is_listed and not children(node)
