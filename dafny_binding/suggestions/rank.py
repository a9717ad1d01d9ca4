"""The best clauses for one component: the likeliest that its body does not refute, and the strongest of those."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from dafny_binding.host import collector_paused
from dafny_binding.semantics.components import component
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions.advice import Advice, Suggestion
from dafny_binding.suggestions.candidates import candidates
from dafny_binding.suggestions.effort import QUICK, THOROUGH, Effort
from dafny_binding.suggestions.expressions import canonical, resolved
from dafny_binding.suggestions.functions import MOST_VARIABLES, is_invariant, is_too_wide
from dafny_binding.suggestions.guards import Guards
from dafny_binding.suggestions.intent import was_meant
from dafny_binding.suggestions.spellings import variable_names
from dafny_binding.suggestions.templates import Candidate
from dafny_binding.suggestions.vocabulary import vocabulary
from dafny_binding.suggestions.weights import WEIGHTS
from dafny_binding.syntax import builders as b
from dafny_binding.syntax import nodes as n
from dafny_binding.syntax.fragments import parse_expression
from dafny_binding.syntax.operators import conjuncts
from dafny_binding.syntax.printer import printed

if TYPE_CHECKING:
    from dafny_binding.execute.examples import Tests
    from dafny_binding.suggestions.body_runs import BodyRuns, Measure

__all__ = ["QUICK", "THOROUGH", "Effort", "advise", "obstacle"]

_LARGEST_SET = 3
"""More clauses than this are more than a user will read in one menu item."""
_MOST_DOUBTS = 3
"""Of the clauses that the body breaks, those for which guards are sought. Each takes questions to the reasoner."""
_MOST_CLAUSES = 300
"""Every candidate is compared with those that the routine has."""


class _Ranked(NamedTuple):
    """A suggestion, with its final cost, the candidate that it came from, and the wrong outputs that it rejects."""

    cost: float
    candidate: Candidate
    suggestion: Suggestion
    rejected: frozenset[int] = frozenset()


def advise(
    symbol: Symbol, effort: Effort = THOROUGH, *, seed: int = 0, budget: float = 1.0, tests: Tests = lambda _: ()
) -> Advice:
    """Postconditions to add to a routine of the root file. `budget` multiplies the effort of running it."""
    if obstacle(symbol):
        return Advice(component=symbol.qualified_name)
    with collector_paused():
        ranking = _Ranking(symbol, effort)
        if not effort.inputs or not ranking.candidates:
            return ranking.advice(None)
        # The evaluator takes longer to import than the quick effort takes in all.
        from dafny_binding.execute.contract import CompiledContract
        from dafny_binding.execute.runtime.faults import FAULTS
        from dafny_binding.suggestions.body_runs import BodyRuns

        contract = CompiledContract(symbol)
        try:
            body = BodyRuns(contract, tests, effort, seed, budget, is_bound=ranking.is_bound)
            if body.runs:
                return ranking.advice(body)
        except FAULTS as error:  # An ill-typed program can give values that cannot be shown or compared.
            contract.machine.raise_if_bug(error)
        return ranking.advice(None)


def obstacle(symbol: Symbol) -> str | None:
    """Why no clause is looked for."""
    if symbol.declaration.damage == "header":
        return "its header does not parse"
    if len(symbol.routine.clauses) > _MOST_CLAUSES:
        return f"it has more than {_MOST_CLAUSES} clauses"
    return f"it has more than {MOST_VARIABLES} parameters and results" if is_too_wide(symbol) else None


class _Ranking:
    """One component's candidates, which can be ranked with or without runs of its body."""

    def __init__(self, symbol: Symbol, effort: Effort) -> None:
        self._symbol, self._effort = symbol, effort
        words = vocabulary(symbol)
        self._guards = Guards(words)
        self.candidates = candidates(words, effort.functions, effort.width)[: effort.screened]
        self.is_bound = component(symbol).binding == "bound"
        self._broken: list[tuple[Candidate, str]] = []
        """The candidates that the body breaks, with their counterexamples, likeliest first."""

    def advice(self, body: BodyRuns | None) -> Advice:
        self._broken, self._guards.questions = [], 0
        ranked = sorted(self._entries(body), key=lambda entry: entry.cost)
        best = min((entry.cost for entry in ranked if entry.suggestion.origin != "spec"), default=inf)
        ranked = [entry for entry in ranked if entry.cost <= best + self._effort.margin]
        own, refuted = [entry for entry in ranked if entry.suggestion.origin == "spec"], None
        if any(entry.candidate.functions or entry.suggestion.counterexample for entry in own):
            # The spec says what is wanted, and a guess beside that could only lead away from it.
            ranked = own
        if body and (likelier := self._likelier(_together(ranked, body) or ranked[:1], body)):
            refuted = likelier.suggestion if was_meant(self._symbol, likelier.candidate) else None
            ranked = [
                entry._replace(suggestion=evolve(entry.suggestion, instead_of=likelier.suggestion.ensures))
                for entry in ranked
                if not _is_far_fetched(entry, likelier.candidate, body)
            ]
        return Advice(
            component=self._symbol.qualified_name,
            suggestions=tuple(entry.suggestion for entry in ranked[: self._effort.offered]),
            together=tuple(entry.suggestion for entry in _together(ranked, body)),
            refuted=refuted,
        )

    def _likelier(self, chosen: list[_Ranked], body: BodyRuns) -> _Ranked | None:
        """A clause that the body breaks, and that its author may well have meant in place of the chosen ones."""
        doubts = [entry for entry in self._broken if _casts_doubt(entry[0], chosen, body)]
        # A contract that the author's own proof states in full is not doubted for a guess.
        if chosen and _is_complete(chosen, body) and all(entry.suggestion.origin != "signature" for entry in chosen):
            doubts = [entry for entry in doubts if was_meant(self._symbol, entry[0])]
        for candidate, counterexample in doubts[:_MOST_DOUBTS]:
            if guarded := self._guards.guarded(candidate):
                return _Ranked(
                    guarded.cost, candidate, evolve(self._suggestion(guarded), counterexample=counterexample)
                )
        return None

    def _entries(self, body: BodyRuns | None) -> Iterator[_Ranked]:
        """The candidates that survive. Guards and tests only add cost, so it stops at one that starts far behind."""
        best, seen = inf, set[tuple[str, ...]]()
        for candidate in self.candidates:
            # It goes on for longer while it has nothing to offer.
            is_spent = self._guards.questions >= self._effort.questions * (1 if seen else 2)
            if candidate.origin != "spec" and (is_spent or candidate.cost > best + self._effort.margin):
                return
            entry = self._judged(candidate, body)
            if entry is not None and (key := canonical(entry.suggestion.ensures)) not in seen:
                seen.add(key)
                best = best if candidate.origin == "spec" else min(best, entry.cost)
                yield entry

    def _judged(self, candidate: Candidate, body: BodyRuns | None) -> _Ranked | None:
        is_own = candidate.origin == "spec"
        bare = resolved(self._symbol, candidate.text) if body and not is_own else None
        if body and bare and (screened := body.screen(bare)).failed:
            self._note_broken(candidate, screened)
            return None
        guarded = self._guards.guarded(candidate)
        if guarded is None:
            return None
        clause = resolved(self._symbol, printed(b.conjunction([*guarded.needs, guarded.text]))) if body else None
        if body is None or clause is None:
            return _Ranked(guarded.cost, candidate, self._suggestion(guarded))
        measure = body.measure(clause)
        if measure.failed and not is_own:
            self._note_broken(candidate, measure)
            return None
        if measure.passed and bare and guarded.text != candidate.text and body.applies_seldom(bare):
            measure = evolve(measure, passed=False)
        if self.is_bound and not (is_own or measure.rejected):
            return None
        return self._weighed(guarded, measure, body)._replace(candidate=candidate)

    def _weighed(self, candidate: Candidate, measure: Measure, body: BodyRuns) -> _Ranked:
        suggestion, wrong = self._suggestion(candidate), len(body.wrong)
        accepted = wrong - len(measure.rejected) - len(measure.undecided) / 2
        cost = WEIGHTS.weakness * accepted / max(wrong, 1)
        if measure.counterexample and not measure.by_choice:
            suggestion = evolve(suggestion, counterexample=measure.counterexample)
        elif measure.passed:
            rejected, decided = len(measure.rejected), wrong - len(measure.undecided)
            suggestion = evolve(suggestion, evidence="tested", inputs=measure.held, rejected=rejected, wrong=decided)
            if suggestion.wrong and not measure.rejected:
                cost += WEIGHTS.rejects_nothing
        else:
            cost += WEIGHTS.untested
        total = candidate.cost if candidate.origin == "spec" else candidate.cost + cost
        return _Ranked(total, candidate, suggestion, measure.rejected)

    def _note_broken(self, candidate: Candidate, measure: Measure) -> None:
        """Keeps a candidate that the body breaks. One that only rejects a user's test says nothing against the body."""
        if measure.counterexample:
            choice = ", for one choice of what it leaves open" if measure.by_choice else ""
            self._broken.append((candidate, measure.counterexample + choice))

    def _suggestion(self, candidate: Candidate) -> Suggestion:
        name = self._symbol.qualified_name
        return Suggestion(component=name, ensures=candidate.text, origin=candidate.origin, needs=candidate.needs)


def _casts_doubt(broken: Candidate, chosen: list[_Ranked], body: BodyRuns) -> bool:
    """Whether the author more likely meant the clause that the body breaks than the chosen ones, which hold.

    That some clause holds is no sign that the body is right, since one does for almost any body. So the costs decide.
    The broken clause must be clearly likelier if the chosen ones are a complete contract, or call the same functions.
    Otherwise a tie is enough, since the broken clause may say what they leave out.
    """
    if not chosen:
        return True
    lead = min(entry.candidate.cost for entry in chosen) - broken.cost
    if _is_complete(chosen, body):
        return lead > WEIGHTS.near_tie and not any(broken.inputs < entry.candidate.inputs for entry in chosen)
    is_variant = any(broken.functions == entry.candidate.functions for entry in chosen)
    return lead > (WEIGHTS.near_tie if is_variant else -WEIGHTS.near_tie)


def _is_far_fetched(entry: _Ranked, refuted: Candidate, body: BodyRuns) -> bool:
    """Whether a clause seems to hold by accident, as `IsAbs(0, r)` does where the body breaks `IsAbs(x, r)`."""
    is_alternative = refuted.inputs <= entry.candidate.inputs and _is_complete([entry], body)
    return entry.candidate.cost > refuted.cost + WEIGHTS.far_fetched and not is_alternative


def _is_complete(entries: list[_Ranked], body: BodyRuns) -> bool:
    """Whether the clauses together accept next to no wrong output."""
    left = body.uncaught.difference(*[entry.rejected for entry in entries])
    return len(left) <= (1 - WEIGHTS.nearly_all) * len(body.uncaught)


def _together(ranked: list[_Ranked], body: BodyRuns | None) -> list[_Ranked]:
    """The clauses to offer as a set, or none.

    They are all of the spec's own; or else the best one, and then each time the one that rejects most of what is left.
    An object's invariant is always among them, since its other methods require it.
    """
    own = [entry for entry in ranked if entry.suggestion.origin == "spec"]
    tested = [entry for entry in ranked if entry.suggestion.evidence == "tested"]
    if own or body is None or not tested or tested[0] is not ranked[0]:
        return own if len(own) > 1 else []
    chosen, left = tested[:1], body.uncaught - tested[0].rejected
    while len(chosen) < _LARGEST_SET:
        helpful = max(tested, key=lambda entry: len(entry.rejected & left))
        if not helpful.rejected & left:
            break
        chosen.append(helpful)
        left -= helpful.rejected
    if any(len(body.uncaught - entry.rejected) <= len(left) for entry in tested):
        chosen = tested[:1]
    invariants = [entry for entry in tested if _keeps_invariant(entry, body.symbol)]
    claimed = {canonical(text) for entry in chosen for text in _conjunct_texts(entry.suggestion.ensures)}
    chosen += [entry for entry in invariants if canonical(entry.suggestion.ensures) not in claimed]
    return chosen if len(chosen) > 1 else []


def _keeps_invariant(entry: _Ranked, symbol: Symbol) -> bool:
    """Whether it is `Valid()` or `other.Valid()`. The invariant of a field is the object's own business."""
    functions, parsed = entry.candidate.functions, parse_expression(entry.suggestion.ensures)
    if len(functions) != 1 or not is_invariant(functions[0]) or parsed is None:
        return False
    match parsed.expression:
        case n.Call(callee=n.Name()):
            return True
        case n.Call(callee=n.Member(target=n.Name(name=receiver))):
            return receiver in variable_names(symbol)
    return False


def _conjunct_texts(text: str) -> list[str]:
    parsed = parse_expression(text)
    return [parsed.text(part) for part in conjuncts(parsed.expression)] if parsed else [text]
