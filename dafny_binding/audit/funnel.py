"""The conditional count: A of all samples, B of those that pass A, and C of those that pass B; and more beside."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, get_args

from attrs import field, frozen

from dafny_binding.assessment.measurement import PaperGate, SampleBinding
from dafny_binding.audit.estimates import Estimate, ks_for, pass_at
from dafny_binding.audit.outcomes import CountedSample, Criteria, Criterion, SampleOutcome
from dafny_binding.audit.rates import Rate, rate
from dafny_binding.engine.results import to_json
from dafny_binding.verdicts import Verdict

_BEHAVIOURS = ("tight", "loose", "weak", "wrong", "unknown", "faulty")
_AGAINST_REFERENCE = ("equivalent", "weaker", "stronger", "different", "no-stronger", "no-weaker", "unknown")


@frozen
class Mean:
    """The mean of a number, over the `of` samples that have it."""

    value: float
    of: int


@frozen(kw_only=True)
class Funnel:
    """A surface that was not measured is None. Without A, `any_bound` and `bound` are of all samples.

    `end_to_end` is of all samples, and counts those that pass every surface that was measured. `breakdown` has tables
    of rates by name. `pass_at_k` is by criterion and k, `distinct` counts programs with near-duplicates as one, and
    `means` has `tokens` and `rounds`. `docs/audit.md` lists the keys of each.
    """

    samples: int
    problems: int
    errors: int
    verified: Rate | None
    any_bound: Rate
    bound: Rate
    faithful: Rate | None
    end_to_end: Rate
    breakdown: Mapping[str, Mapping[str, Rate]]
    pass_at_k: Mapping[str, Mapping[int, Estimate]] = field(factory=dict)
    distinct: Mapping[str, int] = field(factory=dict)
    means: Mapping[str, Mean] = field(factory=dict)

    def as_json(self) -> dict[str, Any]:
        rates = {name: getattr(self, name) for name in ("verified", "any_bound", "bound", "faithful", "end_to_end")}
        return {
            "samples": self.samples,
            "problems": self.problems,
            "errors": self.errors,
            **{name: found and found.as_json() for name, found in rates.items()},
            "breakdown": {name: _table_json(table) for name, table in self.breakdown.items()},
            "pass_at_k": {name: _table_json(table) for name, table in self.pass_at_k.items()},
            "distinct": dict(self.distinct),
            "means": {name: to_json(mean) for name, mean in self.means.items()},
        }


def funnel(samples: Sequence[CountedSample], criteria: Criteria) -> Funnel:
    problems = _Problems(samples)
    breakdown = _breakdown(problems, criteria)
    return Funnel(
        samples=len(samples),
        problems=len(problems.sizes),
        errors=sum(sample.outcome.has_error for sample in samples),
        verified=breakdown["verifier"]["accepted"] if criteria.has_a else None,
        any_bound=breakdown["postcondition"]["bound"],
        bound=breakdown["binding"]["bound"],
        faithful=breakdown["behaviour"]["tight"] if criteria.has_c else None,
        end_to_end=rate(problems.scores(criteria.end_to_end, _always)),
        breakdown=breakdown,
        pass_at_k=_pass_at_k(problems, criteria),
        distinct={
            "samples": _programs(samples),
            "end_to_end": _programs(sample for sample in samples if criteria.end_to_end(sample.outcome)),
        },
        means=_means(samples),
    )


class _Problems:
    """The outcomes of each problem. Most problems look alike, so a count is a pass over their kinds."""

    def __init__(self, samples: Sequence[CountedSample]) -> None:
        by_problem: dict[str, list[SampleOutcome]] = {}
        for sample in samples:
            by_problem.setdefault(sample.problem, []).append(sample.outcome)
        self._kinds = Counter(frozenset(Counter(outcomes).items()) for outcomes in by_problem.values())
        self.sizes = list(map(len, by_problem.values()))
        self.outcomes = {outcome for kind in self._kinds for outcome, _ in kind}

    def scores(self, passes: Criterion, among: Criterion) -> Counter[tuple[int, int]]:
        """How many problems have so many samples that pass, of so many that are counted."""
        counted = {outcome: passes(outcome) for outcome in self.outcomes if among(outcome)}
        found: Counter[tuple[int, int]] = Counter()
        for kind, count in self._kinds.items():
            found[sum(n for o, n in kind if counted.get(o)), sum(n for o, n in kind if o in counted)] += count
        return found


def _breakdown(problems: _Problems, criteria: Criteria) -> dict[str, dict[str, Rate]]:
    def table(name: str, values: tuple[str, ...], among: Criterion) -> dict[str, Rate]:
        return {value: rate(problems.scores(partial(_has, name, value), among)) for value in values}

    def fails_hidden_tests(among: Criterion) -> Rate:
        return rate(problems.scores(lambda o: not o.hidden_tests, lambda o: among(o) and o.hidden_tests is not None))

    bound = criteria.bound
    tables = {"verifier": table("verifier", get_args(Verdict), _always)} if criteria.has_a else {}
    tables["postcondition"] = table("postcondition", get_args(PaperGate), criteria.verified)
    tables["binding"] = table("binding", get_args(SampleBinding), criteria.verified)
    if criteria.has_c:
        tables["behaviour"] = table("behaviour", _BEHAVIOURS, bound)
        tables["behaviour_with_tests"] = table("behaviour", _BEHAVIOURS, lambda o: bound(o) and o.from_tests)
        tables["behaviour_without_tests"] = table("behaviour", _BEHAVIOURS, lambda o: bound(o) and not o.from_tests)
        tables["behaviour_of_verified"] = table("behaviour", _BEHAVIOURS, criteria.verified)
    if any(outcome.hidden_tests is not None for outcome in problems.outcomes):
        stages = {"any_bound": criteria.any_bound, "bound": bound}
        if criteria.has_c:
            stages["faithful"] = criteria.end_to_end
        tables["fail_hidden_tests"] = {name: fails_hidden_tests(among) for name, among in stages.items()}
    if any(outcome.reference for outcome in problems.outcomes):
        tables["reference"] = table("reference", _AGAINST_REFERENCE, lambda o: o.reference is not None)
    if criteria.has_hidden_tests:
        tables["hidden_tests"] = {
            "passed": rate(problems.scores(criteria.hidden_tests, _always)),
            "end_to_end": rate(problems.scores(criteria.with_hidden_tests, _always)),
        }
    return tables


def _pass_at_k(problems: _Problems, criteria: Criteria) -> dict[str, dict[int, Estimate]]:
    ks = ks_for(problems.sizes)
    if not ks:
        return {}
    scores = {name: problems.scores(passes, _always) for name, passes in criteria.by_name().items()}
    return {name: {k: pass_at(k, found) for k in ks} for name, found in scores.items()}


def _programs(samples: Iterable[CountedSample]) -> int:
    return len({sample.program for sample in samples} - {None})


def _means(samples: Sequence[CountedSample]) -> dict[str, Mean]:
    means = {}
    for name in ("tokens", "rounds"):
        if values := [value for sample in samples if (value := getattr(sample, name)) is not None]:
            means[name] = Mean(math.fsum(values) / len(values), len(values))
    return means


def _table_json(table: Mapping[str, Rate] | Mapping[int, Estimate]) -> dict[str, Any]:
    return {str(key): found.as_json() for key, found in table.items()}


def _has(name: str, value: str, outcome: SampleOutcome) -> bool:
    return bool(getattr(outcome, name) == value)


def _always(outcome: SampleOutcome) -> bool:
    return True
