"""From a candidate to a clause that is well-formed, and says something new."""

from collections.abc import Iterator
from itertools import islice

from attrs import evolve, frozen

from dafny_binding.semantics.components import component
from dafny_binding.semantics.names.resolution import Resolution
from dafny_binding.semantics.names.signatures import clauses
from dafny_binding.semantics.reasoner import Premises, triviality
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions import expressions as x
from dafny_binding.suggestions.templates import Candidate
from dafny_binding.suggestions.vocabulary import Vocabulary, mentions
from dafny_binding.suggestions.well_formedness import obligations
from dafny_binding.syntax import nodes as n

_GUARD_ON_INPUTS, _GUARD_ON_OUTPUTS = 1.2, 0.5
_MOST_OBLIGATIONS = 32
_MOST_CHARACTERS = 600


@frozen(eq=False)
class Resolved:
    """A clause that is in no file, resolved as if it were the component's."""

    parsed: x.Parsed
    found: Resolution


def resolved(symbol: Symbol, text: str) -> Resolved | None:
    parsed = x.parse_clause(text)
    found = Resolution(symbol)
    return None if parsed is None or found.part(parsed.clause).unresolved else Resolved(parsed, found)


class Guards:
    """Remembers what it has proved about one component, since many candidates share a precondition."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._symbol = vocabulary, vocabulary.symbol
        self._proved: dict[str, bool] = {}
        self.questions = 0
        """How many have been put to the reasoner."""
        postconditions = component(self._symbol).postconditions
        texts = [x.one_line(p.placed.owner.text(p.placed.clause.expressions[0])) for p in postconditions]
        self._ensured = [text for text, p in zip(texts, postconditions, strict=True) if not p.doubtful]
        preconditions = [x.one_line(owner.text(c.expressions[0])) for owner, c in clauses(self._symbol, "requires")]
        self._required = _conjuncts(preconditions)
        self._bound = [text for text, p in zip(texts, postconditions, strict=True) if p.references]

    def guarded(self, candidate: Candidate) -> Candidate | None:
        """None if it is trivial, follows from the clauses that bind already, or cannot be made well-formed.

        What a spec function requires of the inputs becomes a condition, and what it requires of the outputs a claim.
        """
        clause = resolved(self._symbol, candidate.text)
        if clause is None:
            return None
        if candidate.origin == "spec":
            return None if self._is_idle(candidate.text, []) else candidate
        found = obligations(self._symbol, clause.found, clause.parsed.source, clause.parsed.expression)
        needed = list(islice(found, _MOST_OBLIGATIONS + 1))
        if len(needed) > _MOST_OBLIGATIONS:
            return None
        guards: list[str] = []
        for text, presentable in dict.fromkeys(needed):
            if text is None or not self._follows(text, [*self._ensured, *guards]):
                # The type of an empty display cannot be inferred from a condition on it.
                if text is None or not presentable or "[]" in text:
                    return None
                guards.append(text)
        guarded = self._with_guards(candidate, guards)
        if guarded is None or len(guarded.text) > _MOST_CHARACTERS or self._is_idle(guarded.text, self._bound):
            return None
        return None if self._is_idle(f"!({guarded.text})", []) else guarded

    def _is_idle(self, text: str, premises: list[str]) -> bool:
        """Whether it holds whatever the body does. An impossible precondition is another fault, and no reason."""
        if not self._follows(text, premises):
            return False
        if not self._follows("false", []) or x.canonical(text) in _conjuncts(premises):
            return True
        clause = resolved(self._symbol, text)
        self.questions += 2
        reason = triviality(self._symbol, clause.parsed.expression, clause.found) if clause else None
        return reason is not None and reason.ground != "requires"

    def _with_guards(self, candidate: Candidate, guards: list[str]) -> Candidate | None:
        text, cost, conditions = candidate.text, candidate.cost, list[str]()
        for guard in reversed(guards):
            clause = resolved(self._symbol, guard)
            if clause is None:
                return None
            if mentions(self._vocabulary, clause.found, clause.parsed.expression)[1]:
                text = x.implication(conditions, text)
                text, cost, conditions = x.conjunction([guard, text]), cost + _GUARD_ON_OUTPUTS, []
            else:
                cost, conditions = cost + _GUARD_ON_INPUTS / (1 + len(conditions)), [guard, *conditions]
        text = x.implication(conditions, text)
        return evolve(candidate, text=text, cost=cost)

    def _follows(self, claim: str, premises: list[str]) -> bool:
        """From the preconditions and the premises. It is tried without the premises first, which is far cheaper."""
        if premises and (self._follows(claim, []) or x.canonical(claim) in _conjuncts(premises)):
            return True
        text = x.implication(premises, claim)
        if text not in self._proved:
            clause = resolved(self._symbol, text)
            self._proved[text] = clause is not None and self._holds(clause)
        return self._proved[text]

    def _holds(self, clause: Resolved) -> bool:
        expression = clause.parsed.expression
        is_repeated = x.canonical(clause.parsed.text()) in self._required
        if is_repeated and not (self._vocabulary.before and mentions(self._vocabulary, clause.found, expression)[1]):
            return True
        self.questions += 1
        with Premises(self._symbol) as contract:
            if contract.holds(expression, clause.found):
                return True
        return not self._vocabulary.before and any(self._follows(text, []) for text in self._congruences(clause))

    def _congruences(self, clause: Resolved) -> Iterator[str]:
        """`P(|s|, s)` follows from the precondition `P(n, s)` if `|s| == n` does, however hard `P` is to unfold."""
        call, text = clause.parsed.expression, clause.parsed.text
        if not isinstance(call, n.Call):
            return
        callee = x.canonical(text(call.callee))[0]
        alike = sorted(key[0] for key in self._required if len(key) == 1 and key[0].startswith(f"{callee} ("))
        for known in filter(None, map(x.parse_clause, alike[:2])):
            other = known.expression
            if isinstance(other, n.Call) and not (call.names or other.names):
                pairs = zip(map(text, call.arguments), map(known.text, other.arguments), strict=False)
                equations = [f"({a}) == ({b})" for a, b in pairs if x.canonical(a) != x.canonical(b)]
                if len(call.arguments) == len(other.arguments) and len(equations) == 1:
                    yield equations[0]


def _conjuncts(texts: list[str]) -> set[tuple[str, ...]]:
    parsed = filter(None, map(x.parse_clause, texts))
    return {x.canonical(clause.text(part)) for clause in parsed for part in x.conjuncts(clause.expression)}
