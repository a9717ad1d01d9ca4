"""Questions about the parts of a claim, each in the circumstances in which it stands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from dafny_binding.semantics.names.members import representation
from dafny_binding.semantics.names.signatures import PlacedClause
from dafny_binding.semantics.reasoner.contract import Premises
from dafny_binding.semantics.reasoner.frames import HeapState, Unfolding
from dafny_binding.semantics.reasoner.terms import TRUE, OutOfBudgetError, Term
from dafny_binding.semantics.reasoner.theories import FINITE
from dafny_binding.syntax import nodes as n

# A guard is mostly a comparison or a small predicate, and a routine may have dozens.
_UNFOLDING_FOR_A_PART = 120
# The nearest are kept. To forget one can only cost a finding.
_MAX_CIRCUMSTANCES = 32


class Condition(NamedTuple):
    """A resolved expression that is known, or supposed, to be true or to be false."""

    claim: n.Expr
    holds: bool = True


class Matched(NamedTuple):
    """A value that fits a pattern: in a `case`, or in a `var`."""

    subject: n.Expr
    pattern: n.Pattern


Circumstance: TypeAlias = Condition | Matched


class Situation(NamedTuple):
    """Where an expression stands: in which heap, and under what. `granted` says that the preconditions hold."""

    state: HeapState
    circumstances: tuple[Circumstance, ...] = ()
    granted: bool = True

    def under(self, *more: Circumstance) -> Situation:
        return Situation(self.state, (self.circumstances + more)[-_MAX_CIRCUMSTANCES:], self.granted)


class Contradiction(NamedTuple):
    """As few conditions and preconditions as were found to rule each other out."""

    conditions: tuple[Condition, ...]
    premises: tuple[PlacedClause, ...]


class Inquiry(Premises):
    """The questions about the parts of one routine. A variable that nothing binds has any value of its type."""

    _frames: dict[HeapState, Unfolding]
    _formulas: dict[Circumstance, Term]

    def __enter__(self) -> Inquiry:
        self._frames, self._formulas = {}, {}
        return self

    def rules_out(self, supposed: Sequence[Condition], situation: Situation, *, at_a_glance: bool = False) -> bool:
        """Whether the conditions cannot all hold there. A glance tries only a few cases, and no instances."""
        try:
            if situation.granted and not self._start():
                return False
            formulas = [self._formula(known, situation.state) for known in (*situation.circumstances, *supposed)]
            given = self._given if situation.granted else None
            if at_a_glance:
                return self._search.refutes_at_a_glance(formulas, given)
            return self._search.refutes([*formulas, *self._translator.lemmas], given)
        except OutOfBudgetError:
            return False

    def contradiction(self, supposed: Sequence[Condition], situation: Situation) -> Contradiction:
        """For conditions that were just ruled out."""
        parts: dict[Condition | PlacedClause, Term] = {}
        if situation.granted and self._premises:
            parts.update(self._premises.items())
        matches = []
        for known in (*situation.circumstances, *supposed):
            if isinstance(known, Condition):
                parts[known] = self._formulas[known]
            else:
                matches.append(self._formulas[known])
        needed = self._fewest(parts, matches)
        conditions = [part for part in needed if isinstance(part, Condition)]
        return Contradiction(tuple(conditions), tuple([part for part in needed if isinstance(part, PlacedClause)]))

    def prepare(self, conditions: Sequence[Condition], situation: Situation) -> None:
        """Translates conditions that are the main question, so that they share a whole budget for unfolding."""
        try:
            if situation.granted:
                self._start()
            for known in situation.circumstances:
                self._formula(known, situation.state)
            for position, condition in enumerate(conditions):
                self._formula(condition, situation.state, self._share(len(conditions) - position))
        except OutOfBudgetError:
            pass

    def is_identity(self, claim: n.Expr, state: HeapState) -> bool:
        """Whether a claim is `true` once it is in normal form, as `a + b == b + a` is."""
        try:
            return self._formula(Condition(claim), state) is TRUE
        except OutOfBudgetError:
            return False

    def is_unchanged(self, value: n.Expr) -> bool:
        """Whether `modifies` leaves the body no way to change what a resolved expression is."""
        try:
            now, earlier = self._kept_frame("after"), self._kept_frame("after").copy()
            earlier.state = earlier.old
            one, other = self._translator.translate(value, now), self._translator.translate(value, earlier)
            return self._follows(self._translator.same(one, other))
        except OutOfBudgetError:
            return False

    def only_value(self, parameter: n.Variable) -> int | None:
        """The one value, or for a collection the one size, that the preconditions plainly leave to a parameter."""
        translator, frame = self._translator, self._kept_frame("before")
        try:
            if not self._start() or self._given is None:
                return None
            term, shape = translator.parameter(parameter, frame), representation(frame.type_of(parameter))
            if shape.rank == 1:
                term = translator.length(term, "Length")
            elif shape.symbol is None and shape.name in FINITE:
                term = translator.size(term)
            elif shape.name != "int":
                return None
        except OutOfBudgetError:
            return None
        low = self._given.lower.get(term)
        return low[0] if low is not None and low == self._given.upper.get(term) else None

    def _kept_frame(self, state: HeapState) -> Unfolding:
        """One frame serves all questions about a heap, since no two binders share a variable."""
        if state not in self._frames:
            if state == "after":
                self._know_frame()
            self._frames[state] = self._frame(state, None)
        return self._frames[state]

    def _formula(self, known: Circumstance, state: HeapState, allowance: int = _UNFOLDING_FOR_A_PART) -> Term:
        if known not in self._formulas:
            translator, frame = self._translator, self._kept_frame(state)
            if isinstance(known, Matched):
                subject = self._translated(known.subject, frame, allowance)
                self._formulas[known] = translator.matches(known.pattern, subject, frame)
            else:
                formula = self._translated(known.claim, frame, allowance)
                self._formulas[Condition(known.claim, True)] = formula
                self._formulas[Condition(known.claim, False)] = translator.negated(formula)
        return self._formulas[known]
