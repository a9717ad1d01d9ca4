"""The best clauses for one component: the likeliest that its body does not refute, and the strongest of those."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve, frozen

from dafny_binding.host import collector_paused
from dafny_binding.semantics.components import component
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.suggestions import expressions as x
from dafny_binding.suggestions.advice import Advice, Suggestion
from dafny_binding.suggestions.candidates import candidates
from dafny_binding.suggestions.functions import MOST_VARIABLES, is_invariant, is_too_wide
from dafny_binding.suggestions.guards import Guards, resolved
from dafny_binding.suggestions.spellings import variable_names
from dafny_binding.suggestions.templates import Candidate
from dafny_binding.suggestions.vocabulary import vocabulary

if TYPE_CHECKING:
    from dafny_binding.execute.examples import Tests
    from dafny_binding.suggestions.body_runs import Bench, Measure

_WEAKNESS, _UNTESTED, _REJECTS_NOTHING = 3.0, 0.5, 2.0
_NEAR_TIE, _FAR_FETCHED = 0.25, 2.0
_NEARLY_ALL = 0.9
_LARGEST_SET = 3
_MOST_CLAUSES = 300


@frozen
class Effort:
    """Limits on work, never on time, so that the same text always gets the same answer.

    It tries `width` argument lists for each of so many `functions`, runs `screened` candidates on so many `inputs`, and
    spends so many `questions` to the reasoner on guards. What costs `margin` more than the best is not `offered`.
    """

    functions: int
    width: int
    inputs: int
    screened: int
    questions: int
    margin: float
    offered: int


QUICK = Effort(functions=12, width=4, inputs=0, screened=12, questions=8, margin=3.0, offered=3)
THOROUGH = Effort(functions=40, width=8, inputs=60, screened=300, questions=120, margin=4.0, offered=5)


class _Ranked(NamedTuple):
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
        contest = _Contest(symbol, effort)
        if not effort.inputs or not contest.candidates:
            return contest.advice(None)
        # The evaluator takes longer to import than a quick look takes in all.
        from dafny_binding.execute.runtime.machine import FAULTS
        from dafny_binding.suggestions.body_runs import Bench

        with suppress(*FAULTS):  # An ill-typed program can give values that cannot be shown or compared.
            bench = Bench(symbol, tests, effort.inputs, seed, budget, news_only=contest.is_bound)
            if bench.runs:
                return contest.advice(bench)
        return contest.advice(None)


def obstacle(symbol: Symbol) -> str | None:
    """Why no clause is looked for."""
    if symbol.declaration.damage == "header":
        return "its header does not parse"
    if len(symbol.routine.clauses) > _MOST_CLAUSES:
        return f"it has more than {_MOST_CLAUSES} clauses"
    return f"it has more than {MOST_VARIABLES} parameters and results" if is_too_wide(symbol) else None


class _Contest:
    def __init__(self, symbol: Symbol, effort: Effort) -> None:
        self._symbol, self._effort = symbol, effort
        words = vocabulary(symbol)
        self._guards = Guards(words)
        self.candidates = candidates(words, effort.functions, effort.width)[: effort.screened]
        self.is_bound = component(symbol).binding == "bound"
        self._broken: list[tuple[Candidate, str]] = []
        """With their counterexamples, likeliest first."""

    def advice(self, bench: Bench | None) -> Advice:
        self._broken, self._guards.questions = [], 0
        ranked = sorted(self._entries(bench), key=lambda entry: entry.cost)
        best = min((entry.cost for entry in ranked if entry.suggestion.origin != "spec"), default=inf)
        ranked = [entry for entry in ranked if entry.cost <= best + self._effort.margin]
        own, refuted = [entry for entry in ranked if entry.suggestion.origin == "spec"], None
        if any(entry.candidate.functions or entry.suggestion.counterexample for entry in own):
            # The spec says what is wanted, and a guess beside that could only lead away from it.
            ranked = own
        if bench and (likelier := self._likelier(_together(ranked, bench) or ranked[:1], bench)):
            refuted = likelier.suggestion
            ranked = [
                entry._replace(suggestion=evolve(entry.suggestion, instead_of=refuted.ensures))
                for entry in ranked
                if not _is_far_fetched(entry, likelier.candidate, bench)
            ]
        return Advice(
            component=self._symbol.qualified_name,
            suggestions=tuple(entry.suggestion for entry in ranked[: self._effort.offered]),
            together=tuple(entry.suggestion for entry in _together(ranked, bench)),
            refuted=refuted,
        )

    def _likelier(self, chosen: list[_Ranked], bench: Bench) -> _Ranked | None:
        """A clause that the body breaks, and that its author may well have meant in place of the chosen ones."""
        rivals = [entry for entry in self._broken if _casts_doubt(entry[0], chosen, bench)]
        for candidate, counterexample in rivals[:_LARGEST_SET]:
            if guarded := self._guards.guarded(candidate):
                return _Ranked(
                    guarded.cost, candidate, evolve(self._suggestion(guarded), counterexample=counterexample)
                )
        return None

    def _entries(self, bench: Bench | None) -> Iterator[_Ranked]:
        """Guards and tests only add to a cost, so it can stop at the first candidate that starts too far behind."""
        best, seen = inf, set[tuple[str, ...]]()
        for candidate in self.candidates:
            is_spent = self._guards.questions >= self._effort.questions * (1 if seen else 2)
            if candidate.origin != "spec" and (is_spent or candidate.cost > best + self._effort.margin):
                return
            entry = self._judged(candidate, bench)
            if entry is not None and (key := x.canonical(entry.suggestion.ensures)) not in seen:
                seen.add(key)
                best = best if candidate.origin == "spec" else min(best, entry.cost)
                yield entry

    def _judged(self, candidate: Candidate, bench: Bench | None) -> _Ranked | None:
        is_own = candidate.origin == "spec"
        bare = resolved(self._symbol, candidate.text) if bench and not is_own else None
        if bench and bare and (glance := bench.screen(bare)).failed:
            self._note_broken(candidate, glance)
            return None
        guarded = self._guards.guarded(candidate)
        if guarded is None:
            return None
        clause = resolved(self._symbol, x.conjunction([*guarded.needs, guarded.text])) if bench else None
        if bench is None or clause is None:
            return _Ranked(guarded.cost, candidate, self._suggestion(guarded))
        measure = bench.measure(clause)
        if measure.failed and not is_own:
            self._note_broken(candidate, measure)
            return None
        if measure.passed and bare and guarded.text != candidate.text and bench.applies_seldom(bare):
            measure = evolve(measure, passed=False)
        if self.is_bound and not (is_own or measure.rejected):
            return None
        return self._weighed(guarded, measure, bench)._replace(candidate=candidate)

    def _weighed(self, candidate: Candidate, measure: Measure, bench: Bench) -> _Ranked:
        suggestion, wrong = self._suggestion(candidate), len(bench.wrong)
        accepted = wrong - len(measure.rejected) - len(measure.undecided) / 2
        cost = _WEAKNESS * accepted / max(wrong, 1)
        if measure.counterexample and not measure.by_choice:
            suggestion = evolve(suggestion, counterexample=measure.counterexample)
        elif measure.passed:
            rejected, decided = len(measure.rejected), wrong - len(measure.undecided)
            suggestion = evolve(suggestion, evidence="tested", inputs=measure.held, rejected=rejected, wrong=decided)
            cost += _REJECTS_NOTHING * bool(suggestion.wrong and not measure.rejected)
        else:
            cost += _UNTESTED
        return _Ranked(candidate.cost + cost * (candidate.origin != "spec"), candidate, suggestion, measure.rejected)

    def _note_broken(self, candidate: Candidate, measure: Measure) -> None:
        """One that only rejects a test has no counterexample, and is simply wrong."""
        if measure.counterexample:
            choice = ", for one choice of what it leaves open" * measure.by_choice
            self._broken.append((candidate, measure.counterexample + choice))

    def _suggestion(self, candidate: Candidate) -> Suggestion:
        name = self._symbol.qualified_name
        return Suggestion(component=name, ensures=candidate.text, origin=candidate.origin, needs=candidate.needs)


def _casts_doubt(broken: Candidate, chosen: list[_Ranked], bench: Bench) -> bool:
    """Some clause holds for almost any body, however wrong. So one that is left must be as likely as this one, and
    where the two tie it must leave this one nothing to add."""
    if not chosen:
        return True
    lead = min(entry.candidate.cost for entry in chosen) - broken.cost
    if _settles(chosen, bench):
        return lead > _NEAR_TIE and not any(broken.inputs < entry.candidate.inputs for entry in chosen)
    is_variant = any(broken.functions == entry.candidate.functions for entry in chosen)
    return lead > (_NEAR_TIE if is_variant else -_NEAR_TIE)


def _is_far_fetched(entry: _Ranked, refuted: Candidate, bench: Bench) -> bool:
    """As `IsAbs(0, r)` is, where the body breaks `IsAbs(x, r)`."""
    is_rival = refuted.inputs <= entry.candidate.inputs and _settles([entry], bench)
    return entry.candidate.cost > refuted.cost + _FAR_FETCHED and not is_rival


def _settles(entries: list[_Ranked], bench: Bench) -> bool:
    """Whether they leave next to no wrong output."""
    left = bench.uncaught.difference(*[entry.rejected for entry in entries])
    return len(left) <= (1 - _NEARLY_ALL) * len(bench.uncaught)


def _together(ranked: list[_Ranked], bench: Bench | None) -> list[_Ranked]:
    """All of the spec's own clauses; or the best one, and then each time the one that catches most of what is left.

    An object's invariant is always among them, since its other methods require it.
    """
    own = [entry for entry in ranked if entry.suggestion.origin == "spec"]
    tested = [entry for entry in ranked if entry.suggestion.evidence == "tested"]
    if own or bench is None or not tested or tested[0] is not ranked[0]:
        return own if len(own) > 1 else []
    chosen, left = tested[:1], bench.uncaught - tested[0].rejected
    while len(chosen) < _LARGEST_SET:
        helpful = max(tested, key=lambda entry: len(entry.rejected & left))
        if not helpful.rejected & left:
            break
        chosen.append(helpful)
        left -= helpful.rejected
    if any(len(bench.uncaught - entry.rejected) <= len(left) for entry in tested):
        chosen = tested[:1]
    invariants = [entry for entry in tested if _keeps_invariant(entry, bench.symbol)]
    chosen += [e for e in invariants if not any(c.suggestion.ensures.startswith(e.suggestion.ensures) for c in chosen)]
    return chosen if len(chosen) > 1 else []


def _keeps_invariant(entry: _Ranked, symbol: Symbol) -> bool:
    """`Valid()` or `other.Valid()`, but not that of a field, which is the object's own business."""
    functions, (receiver, _, call) = entry.candidate.functions, entry.suggestion.ensures.rpartition(".")
    is_plain = len(functions) == 1 and call == f"{functions[0].name}()" and receiver in {"", *variable_names(symbol)}
    return is_plain and is_invariant(functions[0])
