"""The few words of a sample that are counted, and what it means to pass."""

from collections.abc import Callable
from typing import NamedTuple

from attrs import frozen

from dafny_binding.audit.reasons import verdict_on_c
from dafny_binding.audit.records import SampleRecord


class SampleOutcome(NamedTuple):
    """A sample's verdicts. Most samples have one of a few."""

    verifier: str
    postcondition: str
    binding: str
    behaviour: str
    from_tests: bool
    hidden_tests: bool | None
    has_error: bool
    reference: str | None = None


class CountedSample(NamedTuple):
    """All that is kept of a sample in memory."""

    problem: str
    outcome: SampleOutcome
    program: str | None
    tokens: float | None
    rounds: float | None


Criterion = Callable[[SampleOutcome], bool]


@frozen
class Criteria:
    """What an audit asks of a sample, given what it measured."""

    has_a: bool
    has_c: bool
    has_hidden_tests: bool

    def verified(self, outcome: SampleOutcome) -> bool:
        return outcome.verifier == "accepted" or not self.has_a

    def any_bound(self, outcome: SampleOutcome) -> bool:
        return self.verified(outcome) and outcome.postcondition == "bound"

    def bound(self, outcome: SampleOutcome) -> bool:
        return self.verified(outcome) and outcome.binding == "bound"

    def tight(self, outcome: SampleOutcome) -> bool:
        return self.verified(outcome) and outcome.behaviour == "tight"

    def end_to_end(self, outcome: SampleOutcome) -> bool:
        return self.bound(outcome) and (outcome.behaviour == "tight" or not self.has_c)

    def hidden_tests(self, outcome: SampleOutcome) -> bool:
        return outcome.hidden_tests is True

    def with_hidden_tests(self, outcome: SampleOutcome) -> bool:
        return self.end_to_end(outcome) and self.hidden_tests(outcome)

    def by_name(self) -> dict[str, Criterion]:
        """Those that were measured. Each can be asked of any sample, so pass@k and differences are given for them."""
        measured = [
            (self.verified, self.has_a),
            (self.any_bound, True),
            (self.bound, True),
            (self.tight, self.has_c),
            (self.end_to_end, True),
            (self.hidden_tests, self.has_hidden_tests),
            (self.with_hidden_tests, self.has_hidden_tests),
        ]
        return {criterion.__name__: criterion for criterion, is_measured in measured if is_measured}


def outcome_of(record: SampleRecord) -> SampleOutcome:
    result = record.result
    return SampleOutcome(
        result.verifier,
        result.postcondition,
        result.binding,
        verdict_on_c(result),
        result.from_tests,
        record.sample.hidden_tests,
        result.error is not None,
        result.reference,
    )
