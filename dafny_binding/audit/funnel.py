"""The conditional count: A of all samples, B of those that pass A, and C of those that pass B."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from attrs import frozen

from dafny_binding.audit.rates import Rate, rate

VERDICTS = ("accepted", "rejected", "timeout", "error", "not-run")
POSTCONDITIONS = ("none", "unbound", "bound", "unknown")
BINDINGS = ("bound", "hollow", "inline", "missing", "no-component", "unknown")
BEHAVIOURS = ("tight", "loose", "weak", "wrong", "unknown")


class SampleOutcome(NamedTuple):
    """All that the funnel needs to know of a sample."""

    verifier: str
    postcondition: str
    binding: str
    behaviour: str
    from_tests: bool
    hidden_tests: bool | None
    has_error: bool


@frozen(kw_only=True)
class Funnel:
    """A surface that was not measured is None. Without A, `any_bound` and `bound` are of all samples.

    `end_to_end` is of all samples, and counts those that pass every surface that was measured. `breakdown` has tables
    of rates by name, as `docs/audit.md` lists them.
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

    def as_json(self) -> dict[str, Any]:
        rates = {name: getattr(self, name) for name in ("verified", "any_bound", "bound", "faithful", "end_to_end")}
        return {
            "samples": self.samples,
            "problems": self.problems,
            "errors": self.errors,
            **{name: found and found.as_json() for name, found in rates.items()},
            "breakdown": {
                name: {key: found.as_json() for key, found in table.items()} for name, table in self.breakdown.items()
            },
        }


Test = Callable[[SampleOutcome], bool]


def funnel(samples: Iterable[tuple[object, SampleOutcome]], *, has_a: bool, has_c: bool) -> Funnel:
    """Each sample comes with its problem."""
    by_problem: dict[object, list[SampleOutcome]] = {}
    for problem, outcome in samples:
        by_problem.setdefault(problem, []).append(outcome)
    # Most problems look alike, so each rate is a pass over the kinds and not over the samples.
    kinds = Counter(frozenset(Counter(outcomes).items()) for outcomes in by_problem.values())
    distinct = {outcome for kind in kinds for outcome, _ in kind}

    def share(passes: Test, among: Test) -> Rate:
        counted = {outcome: passes(outcome) for outcome in distinct if among(outcome)}
        problems: Counter[tuple[int, int]] = Counter()
        for kind, count in kinds.items():
            problems[sum(n for o, n in kind if counted.get(o)), sum(n for o, n in kind if o in counted)] += count
        return rate(problems)

    def table(field: str, values: tuple[str, ...], among: Test) -> dict[str, Rate]:
        return {value: share(partial(_has, field, value), among) for value in values}

    def passes_a(outcome: SampleOutcome) -> bool:
        return outcome.verifier == "accepted" or not has_a

    def passes_gate(outcome: SampleOutcome) -> bool:
        return passes_a(outcome) and outcome.postcondition == "bound"

    def passes_b(outcome: SampleOutcome) -> bool:
        return passes_a(outcome) and outcome.binding == "bound"

    def passes_all(outcome: SampleOutcome) -> bool:
        return passes_b(outcome) and (outcome.behaviour == "tight" or not has_c)

    def fails_hidden_tests(among: Test) -> Rate:
        return share(lambda o: not o.hidden_tests, lambda o: among(o) and o.hidden_tests is not None)

    breakdown = {"verifier": table("verifier", VERDICTS, _always)} if has_a else {}
    breakdown["postcondition"] = table("postcondition", POSTCONDITIONS, passes_a)
    breakdown["binding"] = table("binding", BINDINGS, passes_a)
    if has_c:
        breakdown["behaviour"] = table("behaviour", BEHAVIOURS, passes_b)
        breakdown["behaviour_with_tests"] = table("behaviour", BEHAVIOURS, lambda o: passes_b(o) and o.from_tests)
        breakdown["behaviour_without_tests"] = table(
            "behaviour", BEHAVIOURS, lambda o: passes_b(o) and not o.from_tests
        )
    if any(outcome.hidden_tests is not None for outcome in distinct):
        stages = {"any_bound": passes_gate, "bound": passes_b} | ({"faithful": passes_all} if has_c else {})
        breakdown["fail_hidden_tests"] = {name: fails_hidden_tests(among) for name, among in stages.items()}
    errors = share(lambda outcome: outcome.has_error, _always)
    return Funnel(
        samples=errors.of,
        problems=len(by_problem),
        errors=errors.passed,
        verified=breakdown["verifier"]["accepted"] if has_a else None,
        any_bound=breakdown["postcondition"]["bound"],
        bound=breakdown["binding"]["bound"],
        faithful=breakdown["behaviour"]["tight"] if has_c else None,
        end_to_end=share(passes_all, _always),
        breakdown=breakdown,
    )


def _has(field: str, value: str, outcome: SampleOutcome) -> bool:
    return bool(getattr(outcome, field) == value)


def _always(outcome: SampleOutcome) -> bool:
    return True
